"""Train every surrogate under every coupler on both solvers, briefly, and print a table of R²."""

import json
import subprocess
import sys
from itertools import product
from pathlib import Path

BUDGET = {
    "data.train": 64,
    "data.extra": 0,
    "data.validation": 4,
    "training.rehearse": "false",
    "data.calibration": 0,
    "data.test": 8,
    "training.steps": 1500,
    "training.validations": 3,
}
# A rollout of the plate has 1,386 unknowns in every row, so it gets a short run and few designs.
SHORT_PLATE = {
    "solver.end_time": 0.25,
    "data.train": 4,
    "data.validation": 1,
    "training.steps": 100,
}

chosen = sys.argv[1:]
for study, coupler, surrogate in product(
    ("building", "box-impact"), ("impedance", "force", "rollout"), ("dvbf", "lstm", "pgml")
):
    if not set(chosen) <= {study, coupler, surrogate}:
        continue
    settings = BUDGET | {"coupler.name": coupler, "surrogate.name": surrogate}
    if (study, coupler) == ("box-impact", "rollout"):
        settings |= SHORT_PLATE
    if (surrogate, coupler) == ("lstm", "force"):
        settings |= {"surrogate.window": 200, "training.batch": 16}
    folder = Path("out", "combinations", study)
    (folder / "metrics.json").unlink(missing_ok=True)
    sets = [f"--set={key}={value}" for key, value in settings.items()]
    command = [sys.executable, "-m", "femin", "run", study, "-o", folder, *sets]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    if not (folder / "metrics.json").exists():
        sys.exit(process.stderr)
    metrics = json.loads((folder / "metrics.json").read_text())
    scores = metrics["coupled"]
    r2 = f"{scores['combined']['r2']:.4f}" if scores else "none"
    error = f"{scores['displacement']['worst_relative_l2']:.1e}" if scores else "none"
    print(
        f"| {study} | {coupler} | {surrogate} | {r2} | {error} | {metrics['diverged']} |",
        flush=True,
    )
