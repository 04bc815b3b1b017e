"""The one-minute `femin run` of the README, and what a user then does with its surrogate."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import DECKS, read_table, relative_l2

import femin

README = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    folder = tmp_path_factory.mktemp("main")
    (command,) = re.findall(
        r"^femin (run box-impact -o out/quick.*)", README.replace("\\\n", ""), re.M
    )
    subprocess.run([sys.executable, "-m", "femin", *shlex.split(command)], cwd=folder, check=True)
    return folder / "out" / "quick"


def test_metrics_and_report(quick):
    metrics = json.loads((quick / "metrics.json").read_text())
    assert metrics["diverged"] == 0
    assert metrics["speedup"] > 0
    for name in ("displacement", "velocity", "force", "combined"):
        assert metrics["coupled"][name]["r2"] > 0.9
        assert metrics["coupled"][name]["mse"] > 0
    assert 0.7 < metrics["coupled"]["force"]["picp"] <= 1
    page = (quick / "report.html").read_text(encoding="utf-8")
    links = re.findall(r'(?:src|href)="(.{5})', page)
    assert len(links) >= 6
    assert set(links) == {"data:"}


def test_the_surrogate_serves_a_deck_with_the_same_replaced_region(quick, cli, tmp_path):
    deck = DECKS / "bi_v20_x5.k"
    error, _ = cli("simulate", deck, "--surrogate", quick)
    assert "Add --set v0=VALUE --set x0=VALUE" in error
    design = ["--set", "v0=-20", "--set", "x0=5"]
    assert (
        cli("simulate", deck, "--surrogate", quick, *design, "--nodes", "106,116", "-o", "c")[0]
        is None
    )
    summary = json.loads((tmp_path / "c" / "summary.json").read_text())
    assert (summary["elements"], summary["steps"]) == (100, 6000)
    coupled = read_table(tmp_path / "c" / "history.csv")
    full = femin.simulate(deck, nodes=[116]).history
    assert relative_l2(coupled["wall1_fy"][::10], full["wall1_fy"]) < 0.5
    energy = coupled["internal_energy"] + coupled["hourglass_energy"] + coupled["kinetic_energy"]
    assert energy - coupled["interface_work"] - coupled["wall_work"] == pytest.approx(
        energy[0], abs=0.01 * energy.max()
    )


def test_a_design_outside_training_is_not_trusted(quick, tmp_path):
    summary = femin.simulate("box-impact", tmp_path, {"v0": -34}, surrogate=quick).summary
    assert summary["trusted"] is False
    assert "v0 = -34 is outside the trained range" in summary["doubts"][0]


def test_another_replaced_region_is_refused(quick, cli, tmp_path):
    thinner = tmp_path / "thin.k"
    thinner.write_text((DECKS / "bi_v20_x5.k").read_text().replace("       3.5", "       3.0"))
    error, _ = cli("simulate", thinner, "--surrogate", quick, "--set", "v0=-20", "--set", "x0=5")
    assert "the replaced region differs" in error


def test_the_plate_is_found_symmetric_and_its_window_fine_enough(quick):
    schooling = femin.read_surrogate(quick).schooling
    assert schooling.mirrored == "x0"
    assert 0 < schooling.replay_error < 0.001


def test_a_changed_deck_loses_trust_with_its_parameters_in_range(quick, tmp_path):
    deck = tmp_path / "flat.k"
    wall = "*RIGIDWALL_PLANAR\n0\n0,-2,0,0,1,0\n*END"
    deck.write_text((DECKS / "bi_v20_x5.k").read_text().replace("*END", wall))
    history, summary, _ = femin.simulate(deck, tmp_path, {"v0": -20, "x0": 5}, surrogate=quick)
    assert not summary["trusted"]
    assert any("a course unlike any in training" in doubt for doubt in summary["doubts"])
    assert 0 <= summary["trust_lost_at"] < 1
    assert all(history[f"interface116_{symbol}y_deviation"][1:].min() > 0 for symbol in "fuv")
