import pytest
from support.toy import STUDY

import femin

SMALL_DVBF = {"surrogate.name": "dvbf", "surrogate.latent": 8, "surrogate.window": 20}
FORCE = {"coupler.name": "force", "data.interval": 0.05}
REHEARSED = {"surrogate.name": "gru", "surrogate.units": 16, "training.rehearse": True}


@pytest.mark.parametrize(
    "overrides",
    [{}, {"surrogate.window": 12}, SMALL_DVBF, FORCE, REHEARSED, FORCE | REHEARSED],
    ids=["lstm", "lstm on windows", "dvbf", "force coupler", "rehearsed", "rehearsed force"],
)
def test_surrogates_learn_a_hidden_mass(toy_study, tmp_path, overrides):
    toy_study.write_text(STUDY.replace("units = 16", ""))
    budget = {"training.steps": 400, "training.batch": 8, "data.train": 16, "data.calibration": 12}
    metrics = femin.run(toy_study, tmp_path / "out", budget | overrides)
    assert metrics["coupled"]["combined"]["r2"] > 0.98
    assert metrics["coupled"]["force"]["picp"] > 0.8
