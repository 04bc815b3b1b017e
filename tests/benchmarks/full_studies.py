"""Run built-in studies as a user would, from nothing, and check time, memory and accuracy."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

# minutes, least combined R²
TARGETS = {
    "box-impact": (15, 0.997),
    "tct": (15, 0.997),
    "building": (15, 0.95),
    "sdof": (3, 1 - 1e-6),
    "mdof": (3, 1 - 1e-6),
}
MOST_GIGABYTES = 4

missed = []
for name in sys.argv[1:] or TARGETS:
    folder = Path("out", "studies", name)
    shutil.rmtree(folder, ignore_errors=True)
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "femin", "run", name, "-o", folder])
    _, status, usage = os.wait4(process.pid, 0)
    minutes, gigabytes = (time.perf_counter() - began) / 60, usage.ru_maxrss * 1024 / 1e9
    if status:
        sys.exit(f"{name} failed.")
    r2 = json.loads((folder / "metrics.json").read_text())["coupled"]["combined"]["r2"]
    print(f"{name}: {minutes:.1f} minutes, {gigabytes:.2f} GB, combined R² {r2:.4f}", flush=True)
    if minutes > TARGETS[name][0] or gigabytes > MOST_GIGABYTES or r2 < TARGETS[name][1]:
        missed.append(name)
sys.exit(f"Missed a target: {', '.join(missed)}" if missed else None)
