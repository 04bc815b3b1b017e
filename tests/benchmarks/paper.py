"""Rebuild docs/paper.md, going on where it stopped. With --stored, nothing is run."""

import json
from pathlib import Path

import jinja2
import numpy as np
import paper_runs as runs
import reliability

import femin

HERE = Path(__file__).parent
FIELDS = ("displacement", "velocity", "force", "combined")
PLATES = ("box-impact", "tct")
# Tables 1, 2 and 5 of Thel et al.
PUBLISHED = {
    "box-impact": {
        "dvbf": (0.9977, 0.9917, 0.9604, 0.9832),
        "lstm": (0.9966, 0.9919, 0.9537, 0.9807),
        "lstm on windows": (0.9923, 0.9838, 0.9302, 0.9688),
    },
    "box-impact without p": {
        "dvbf": (0.9981, 0.9939, 0.9575, 0.9831),
        "lstm": (0.9690, 0.9493, 0.9449, 0.9544),
        "lstm on windows": (0.9939, 0.9843, 0.9274, 0.9685),
    },
    "tct": {
        "dvbf": (0.9972, 0.9510, 0.9993, 0.9825),
        "lstm": (0.9288, 0.5818, 0.9856, 0.8320),
        "lstm on windows": (0.8858, -4.738, 0.9776, -0.9583),
    },
}


def number(value):
    return (f"{value:.4f}" if value > -1 else f"{value:.4g}").replace("-", "\N{MINUS SIGN}")


def cells(*seeds):
    """R² of each field, diverged runs and minutes of training: means over the seeds."""
    if not all(seeds):
        return "not run | | | | |"
    scores = ["none"] * len(FIELDS)
    if all(each["coupled"] for each in seeds):
        scores = [number(np.mean([m["coupled"][name]["r2"] for m in seeds])) for name in FIELDS]
    diverged = sum(each["diverged"] for each in seeds)
    minutes = np.mean([each["timings"]["train_seconds"] for each in seeds]) / 60
    return " | ".join([*scores, f"**{diverged}**" if diverged else "0", f"{minutes:.1f}"])


def judged(target, value):
    return f"{target}: {'met' if value >= target else '**missed**'}"


def measured(study, name, function):
    """Kept for as long as the study's surrogate is the same."""
    folder = runs.folder_of(study)
    if not (folder / "surrogate" / "surrogate.json").exists():
        return None
    trained = femin.read_surrogate(folder)
    path = runs.OUT / f"{study}-{name}-{trained.training_key}-{trained.calibration_key}.json"
    if not path.exists() and not runs.STORED_ONLY:
        path.write_text(json.dumps(function(folder)))
    return json.loads(path.read_text()) if path.exists() else None


def verdicts(study):
    if study == "front-end":
        return measured(study, "verdicts", reliability.front_end_verdicts)
    return measured(study, "verdicts", lambda folder: reliability.plate_verdicts(study, folder))


def divergences(study, designs, length):
    def count(folder):
        return reliability.divergences(study, folder, designs, length)

    return measured(study, f"{designs}-runs-{length}", count)


def tally(trials):
    off = [each for each in trials if each["error"] > reliability.OFF]
    counts = (
        len(trials),
        sum(not each["trusted"] for each in trials),
        len(off),
        sum(not each["trusted"] for each in off),
        sum(not each["by_signals"] for each in off),
        sum(each["error"] == np.inf for each in trials),
    )
    return " | ".join(map(str, counts))


if __name__ == "__main__":
    environment = jinja2.Environment(
        trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    template = environment.from_string((HERE / "paper.md.jinja").read_text(encoding="utf-8"))
    page = template.render(globals())
    (HERE.parents[1] / "docs" / "paper.md").write_text(page, encoding="utf-8")
    print(page)
