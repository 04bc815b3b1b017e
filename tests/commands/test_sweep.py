"""`femin sweep`, and responses in the other commands. All share one trained toy."""

import csv
import json
import shutil
from dataclasses import replace

import equinox as eqx
import jax
import numpy as np
import pytest
from support import toy

import femin
from femin.commands.summaries import response_lines
from femin.pipeline import sweep_runs
from femin.pipeline.evaluation import evaluate
from femin.pipeline.generation import generate_runs
from femin.pipeline.sweep_cost import break_even
from femin.pipeline.training import stored_surrogate
from femin.pipeline.workspace import Workspace, open_workspace
from femin.report.page import render_report

RESPONSES = """
[responses]
travel = { curve = "u1", goal = "min" }
speed = { curve = "v1", take = "max", goal = "max", at_most = 1.3 }
masses = { fact = "masses" }
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    (folder / "toy.toml").write_text(toy.STUDY + RESPONSES)
    with pytest.MonkeyPatch.context() as patch:
        toy.install(patch)
        femin.sweep(folder / "toy.toml", folder / "out", designs=12, confirm=2, audit=4)
    return folder


@pytest.fixture
def swept(original, tmp_path, monkeypatch):
    toy.install(monkeypatch)
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    return tmp_path / "toy.toml", tmp_path / "out"


@pytest.fixture
def unplotted(monkeypatch):
    monkeypatch.setattr("femin.commands.sweep.render_sweep", lambda *_: "")


def rows_of(folder):
    with (folder / "sweep.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_sweep_ranks_confirms_and_audits(swept):
    study, folder = swept
    summary, rows = json.loads((folder / "sweep.json").read_text()), rows_of(folder)
    # The first mass is never again as fast as its kick.
    assert [row["feasible"] == "true" for row in rows] == [float(r["kick"]) <= 1.3 for r in rows]
    assert {row["rank"] for row in rows if "confirm" in row["rerun"]} == {"1", "2"}
    assert all(bool(row["travel_full"]) == bool(row["rerun"]) for row in rows)
    audited = [row for row in rows if "audit" in row["rerun"]]
    errors = [abs(float(row["travel"]) / float(row["travel_full"]) - 1) for row in audited]
    assert len(errors) == 4
    assert summary["audit"]["responses"]["travel"] == pytest.approx(
        {"worst_error": max(errors), "mean_error": np.mean(errors), "spearman": 1}
    )
    assert summary["audit"]["responses"]["masses"]["spearman"] is None
    assert (folder / "sweep.html").read_text(encoding="utf-8").count("data:image/png") == 3

    with open_workspace(study, folder, {}) as workspace:
        seen = [
            case
            for split in ("train", "validation", "calibration")
            for case in workspace.cases(split)
        ]
    assert not {case.design["kick"] for case in seen} & {float(row["kick"]) for row in rows}
    generation = sum(femin.read_run(case.path).solve_seconds for case in seen)
    assert summary["cost"]["generation_seconds"] == pytest.approx(generation)


def test_only_missing_or_stale_results_are_simulated(swept, unplotted, monkeypatch):
    simulate, counts = sweep_runs.simulate_cases, []

    def counting(workspace, cases, *others):
        counts[-1] += len(cases)
        return simulate(workspace, cases, *others)

    monkeypatch.setattr(sweep_runs, "simulate_cases", counting)
    for designs, overrides in [
        (12, {}),
        (14, {"responses.speed.at_most": 1.0}),
        (2, {"responses.speed.take": "min"}),
    ]:
        counts.append(0)
        femin.sweep(*swept, overrides, designs=designs, confirm=0)
    assert counts == [0, 2, 2]

    trained = femin.read_surrogate(swept[1] / "surrogate")
    network = jax.tree.map(
        lambda x: x / 2 if eqx.is_inexact_array(x) else x, trained.driver.surrogate
    )
    retrained = replace(trained, driver=replace(trained.driver, surrogate=network))
    monkeypatch.setattr("femin.commands.sweep.train_surrogate", lambda _: retrained)
    counts.append(0)
    femin.sweep(*swept, designs=3, confirm=0)
    assert counts[-1] == 3


def test_an_edit_that_leaves_the_training_designs_alone_is_noticed(swept, unplotted, monkeypatch):
    file = swept[0].with_name("designs.csv")
    file.write_text("kick\n1.6\n")
    before = femin.sweep(*swept, from_file=file, confirm=0)["designs"][0]
    build = toy.Toy.build

    def capped(settings, design, whole=True):
        return build(settings, design | {"kick": min(design["kick"], 1.5)}, whole)

    monkeypatch.setattr(toy.Toy, "build", capped)
    after = femin.sweep(*swept, from_file=file, confirm=0)["designs"][0]
    assert (before["coupled"]["speed"], after["coupled"]["speed"]) == (1.6, 1.5)


def test_designs_from_a_file_fail_alone_and_keep_their_text(swept, cli, monkeypatch):
    study, folder = swept
    build = toy.Toy.build

    def picky(settings, design, whole=True):
        if design["kick"] < 0:
            raise femin.InputError("The kick is negative.")
        return build(settings, design, whole)

    monkeypatch.setattr(toy.Toy, "build", picky)
    file = study.with_name("designs.csv")
    file.write_text(
        "@name;kick;travel\n=1+1;0,9;7\n<b>far;2;7\nwild;1e9;7\nodd;-1;7\nagain;0,9;7\n"
    )
    error, printed = cli("sweep", study, "-o", folder, "--from", file, "--confirm", 1)
    assert error is None
    assert "5 designs: 2 feasible, 2 Pareto-optimal, 2 trusted, 1 failed" in printed
    good, far, wild, odd, again = rows_of(folder)
    assert good["'@name"] == "'=1+1"
    assert good["travel"] == again["travel"] != "7"
    assert "outside the trained range" in far["doubts"]
    assert "grew" in wild["doubts"]
    for row in far, wild:  # ranked by their full runs
        assert (row["travel"], row["rerun"]) == (row["travel_full"], "untrusted")
        assert row["travel_deviation"] == row["failure"] == ""
    assert float(good["travel_deviation"]) > 0
    assert (odd["failure"], odd["kick"], odd["travel"]) == ("The kick is negative.", "-1.0", "")
    assert "&lt;b&gt;far" in (folder / "sweep.html").read_text(encoding="utf-8")

    cli("sweep", study, "-o", folder, "--from", file, "--confirm", 0, "--no-rerun")
    assert not any(row["rerun"] for row in rows_of(folder))

    file.write_text("kick\n-1\n")
    assert "Every design failed" in cli("sweep", study, "-o", folder, "--from", file)[0]


def test_what_cannot_be_swept_is_refused_before_training(toy_study, cli, tmp_path):
    assert "[responses]\npeak_force = {" in cli("sweep", toy_study)[0]
    toy_study.write_text(toy.STUDY + RESPONSES)
    (tmp_path / "designs.csv").write_text("kick,stiffness\n1,3\n")
    for options, message in [
        (["--from", "designs.csv"], "stiffness = 3 changes the replaced region"),
        (["--from", "designs.csv", "--designs", 3], "not both"),
        (["--from", "out/toy/sweep.csv"], "would overwrite"),
        (["--designs", 0], "--designs takes 1 to"),
        (["--set", "responses.rank.curve=u1"], "Rename that response"),
    ]:
        assert message in cli("sweep", toy_study, *options)[0]
    assert not (tmp_path / "out/toy/runs").exists()


@pytest.mark.parametrize("coupler", ["impedance", "rollout"])
def test_a_bad_value_does_not_hide_what_an_untrained_parameter_changes(
    toy_study, tmp_path, monkeypatch, coupler
):
    build = toy.Toy.build

    def picky(settings, design, whole=True):
        if design.get("stiffness", 1) < 0:
            raise femin.InputError("The stiffness is negative.")
        return build(settings, design, whole)

    monkeypatch.setattr(toy.Toy, "build", picky)
    monkeypatch.setattr(toy.Toy, "step_limit", lambda self, _: 0.02 / self.stiffness)
    toy_study.write_text(toy.STUDY + RESPONSES)
    (file := tmp_path / "designs.csv").write_text("stiffness\n-1\n1\n2\n")
    with pytest.raises(femin.InputError, match="stiffness = 1 changes"):
        femin.sweep(toy_study, tmp_path / "out", {"coupler.name": coupler}, from_file=file)


def test_a_design_whose_full_run_is_refused_is_not_trusted(swept, unplotted, cli, monkeypatch):
    def refuse(*_):
        raise femin.InputError("Contact 1 crosses the cut.")

    monkeypatch.setattr("femin.pipeline.generation.vet_run", refuse)
    study, folder = swept
    (file := study.with_name("designs.csv")).write_text("kick\n0.9\n")
    error, printed = cli("sweep", study, "-o", folder, "--from", file)
    assert error is None
    assert "0 trusted" in printed
    assert "Design 1: In full: Contact 1 crosses the cut." in printed


def test_a_sweep_needs_no_test_designs(swept, unplotted, monkeypatch):
    cases = Workspace.cases

    def picky(workspace, split):
        if split == "test":
            raise femin.InputError("It cannot be built.")
        return cases(workspace, split)

    monkeypatch.setattr(Workspace, "cases", picky)
    assert femin.sweep(*swept, designs=2, confirm=0)["cost"]["generation_runs"] == 11


def test_a_result_of_a_later_release_is_refused(swept):
    path = next((swept[1] / "sweep").iterdir())
    path.write_text(path.read_text().replace('"format_version": 2', '"format_version": 3'))
    with pytest.raises(femin.InputError, match="Upgrade femin"):
        femin.sweep(*swept, designs=12)


def test_break_even():
    assert break_even(100, full=4, coupled=1)["break_even_designs"] == 34
    assert break_even(100, full=1, coupled=1)["verdict"].startswith("There is no break-even")


def test_run_and_simulate_agree_on_the_responses(swept, cli):
    study, folder = swept
    _, printed = cli("run", study, "-o", folder)
    assert (folder / "sweep.csv").exists()
    metrics = json.loads((folder / "metrics.json").read_text())
    values = [row["responses"]["travel"] for row in metrics["test"]]
    worst = max(abs(value["coupled"] / value["full"] - 1) for value in values)
    assert metrics["responses"]["travel"]["worst_error"] == pytest.approx(worst)
    assert f"{worst:.2%}" in printed
    inside = [abs(v["coupled"] - v["full"]) <= 1.96 * v["deviation"] for v in values]
    assert metrics["responses"]["travel"]["picp"] == np.mean(inside) > 0.5
    assert "ISO/TS 18571" in (folder / "report.html").read_text(encoding="utf-8")
    for side, surrogate in ("full", None), ("coupled", folder):
        summary = femin.simulate(study, None, metrics["test"][0]["design"], surrogate=surrogate)[1]
        # A single full run is sampled more often, so it sees the peak more closely.
        assert summary["responses"]["travel"] == pytest.approx(values[0][side], rel=1e-3)
    assert summary["response_deviations"]["travel"] == pytest.approx(values[0]["deviation"])


def test_baselines_are_scored_beside_the_network(swept, monkeypatch):
    for slow in ("curves_figure", "training_figure"):
        monkeypatch.setattr(f"femin.report.figures.{slow}", lambda *_: "")

    def scaled(each, factor):
        history = {name: factor * values for name, values in each.full.history.items()}
        return each._replace(coupled=replace(each.full, history=history))

    with open_workspace(*swept, {}) as workspace:
        trained = stored_surrogate(workspace)
        generate_runs(workspace, ["test"])
        tests = evaluate(workspace, trained, {}).comparisons
        baselines = {
            "superelement": [scaled(each, 1.25) for each in tests],
            "rigid-mass": [each._replace(coupled=None) for each in tests],
        }
        evaluation = evaluate(workspace, trained, baselines)
        evaluation.metrics["absent_baselines"] = {"other": "It is supported."}
        page = render_report(workspace.problem, trained, evaluation, baselines)
    superelement, rigid = evaluation.metrics["region_baselines"].values()
    assert superelement["responses"]["travel"]["mean_error"] == pytest.approx(0.25)
    assert (superelement["combined_r2"], rigid["combined_r2"], rigid["diverged"]) == (1, None, 3)
    assert "<td>rigid-mass</td>" in page
    assert "25.00 %" in page
    assert "No other: It is supported." in page
    assert "No other: It is supported." in response_lines(evaluation.metrics)
