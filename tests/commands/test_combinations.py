"""Every solver, surrogate and coupler together, from the CLI, on too small a budget to learn."""

import json

import pytest

BRIEF = {
    "data.train": 2,
    "data.validation": 1,
    "data.calibration": 1,
    "data.test": 1,
    "training.steps": 4,
    "training.batch": 2,
    "training.rehearse": "false",  # each surrogate's own loss; other tests rehearse
    "training.validations": 1,
    "report.baselines": "false",
}
END_TIMES = {"tct": 0.015, "building": 0.5}


@pytest.mark.parametrize("surrogate", ["dvbf", "lstm", "pgml"])
@pytest.mark.parametrize("coupler", ["force", "impedance", "rollout"])
@pytest.mark.parametrize("study", END_TIMES)
def test_combination_runs(cli, tmp_path, study, coupler, surrogate):
    chosen = {
        "surrogate.name": surrogate,
        "coupler.name": coupler,
        "solver.end_time": END_TIMES[study],
    }
    sets = [f"--set={key}={value}" for key, value in (BRIEF | chosen).items()]
    assert cli("run", study, "-o", "trained", *sets)[0] is None
    metrics = json.loads((tmp_path / "trained" / "metrics.json").read_text())
    assert (metrics["surrogate"], metrics["coupler"], metrics["diverged"]) == (
        surrogate,
        coupler,
        0,
    )
    # Even untrained, a rollout has the diagonal correction.
    assert metrics["coupled"]["combined"]["r2"] > (0.99 if coupler == "rollout" else -1e6)
    assert cli("simulate", study, "--surrogate", "trained", sets[-1])[0] is None
