import numpy as np
import pytest
from support import DECKS

import femin
from femin.study.designs import designs
from femin.study.overrides import parse_setting
from femin.study.study import load_study
from femin.study.tables import SPLITS

TEXT = """# größe
[solver]
name = "shell"
deck = "plate.k"

[design]
GAUGE = [1, 2]

[data]
train = 5
"""


@pytest.fixture
def study(tmp_path):
    (tmp_path / "plate.k").write_bytes((DECKS / "parameters.k").read_bytes())
    (tmp_path / "study.toml").write_text(TEXT, encoding="utf-8")
    return tmp_path / "study.toml"


def test_paths_are_relative_to_the_study_and_defaults_fill_in(study):
    loaded = load_study(study)
    assert loaded.solver.settings.deck == study.parent / "plate.k"
    assert (loaded.ranges, loaded.nominal) == ({"gauge": (1, 2)}, {"gauge": 1.2})
    assert (loaded.surrogate.name, loaded.coupler.name) == ("dvbf", "impedance")


def test_a_study_saved_on_windows_is_the_same(study):
    clean = load_study(study)
    study.write_text(TEXT, encoding="utf-8-sig", newline="\r\n")
    assert load_study(study) == clean


def test_overrides_change_tables_and_fix_parameters(study):
    settings = ["data.train = 7", "surrogate.name=lstm", "gauge=1.5", "region.replace=x > 3"]
    loaded = load_study(study, dict(map(parse_setting, settings)))
    assert (loaded.data.train, loaded.surrogate.name) == (7, "lstm")
    assert (loaded.fixed, loaded.ranges, loaded.region.replace) == ({"gauge": 1.5}, {}, "x > 3")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("train", "trian", r"line 10: unknown key 'trian' in \[data\]. Did you mean 'train'"),
        ("[data]", "[dta]", r"unknown table \[dta\]. Did you mean 'data'"),
        ("= 5", "= 0", "line 10: data.train = 0: input should be greater"),
        ("= 5", "= 1e12", "line 10: data.train"),
        ("= 5", "= true", "line 9: .*train does not take true or false"),
        ("= 5", "= 5,5", "not valid TOML.*line 10"),
        ('"shell"', '"shel"', "line 3: There is no solver named 'shel'. Did you mean 'shell'"),
        ("deck", "dek", "line 4: unknown key 'dek'.*Did you mean 'deck'"),
        ("plate.k", "gone.k", "line 4: .*there is no file"),
        ("GAUGE", "gage", "line 7: the model has no parameter 'gage'. Did you mean 'gauge'"),
        ("[1, 2]", "[2, 1]", "line 7: .*low < high"),
        ("[1, 2]", "[1, inf]", "line 7: .*neither a number nor a range"),
        ("# größe", "seed = 1", "line 1: 'seed' is not a table"),
    ],
)
def test_mistakes_are_located_and_explained(study, old, new, message):
    study.write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(femin.InputError, match=message):
        load_study(study)


def test_designs_fill_the_space_and_splits_share_none():
    study = load_study("box-impact", {"data.train": 16})
    points = {split: [tuple(d.values()) for d in designs(study, split)] for split in SPLITS}
    everything = [point for split in points.values() for point in split]
    assert len(set(everything)) == len(everything)
    cells, _, _ = np.histogram2d(*np.transpose(points["train"]), 4, [(-30, -10), (-15, 15)])
    assert (cells == 1).all()


def test_more_designs_keep_the_earlier_ones():
    few, many = (load_study("tct", {"data.train": count}) for count in (5, 40))
    assert designs(many, "train")[:5] == designs(few, "train")
    assert designs(many, "test") == designs(few, "test")


@pytest.mark.parametrize(
    ("name", "overrides", "coupler", "rehearse"),
    [
        ("box-impact", {}, "ImpedanceCoupler", True),
        ("box-impact", {"surrogate.noise": 0.1}, "PlainCoupler", False),
        ("box-impact", {"training.rehearse": False}, "PlainCoupler", False),
        ("building", {}, "PlainCoupler", False),
        ("building", {"training.rehearse": True}, "ImpedanceCoupler", True),
    ],
)
def test_which_studies_rehearse(name, overrides, coupler, rehearse):
    loaded = load_study(name, overrides)
    assert (loaded.coupler.component.__name__, loaded.training.rehearse) == (coupler, rehearse)
    assert (loaded.training.optimiser == "soap") == loaded.surrogate.settings.linear == rehearse


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"coupler.name": "rollout", "training.rehearse": True}, "has no echo"),
        ({"coupler.tolerance": 0.01}, "applies only to a rehearsal"),
    ],
)
def test_settings_that_would_do_nothing_are_refused(overrides, message):
    with pytest.raises(femin.InputError, match=message):
        load_study("building", {"coupler.name": "impedance"} | overrides)
