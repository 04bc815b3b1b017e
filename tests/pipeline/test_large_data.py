"""Training on more runs than the memory budget holds."""

import io
from collections import Counter

import numpy as np
import pytest
from support.farms import workspace_of

import femin
from femin.learning.rota import Rota
from femin.learning.shelf import Shelf
from femin.pipeline.examples import scratch_file
from femin.pipeline.generation import generate_runs
from femin.pipeline.preparation import prepare
from femin.progress import ignore


def by_step(rota, *stretches):
    return [runs for steps in stretches for turn, runs in rota.turns(steps) for _ in turn]


def test_every_run_gets_its_share_of_steps_wherever_training_pauses():
    rota = Rota(runs=10, room=4, steps=240, seed=3)
    whole = by_step(rota, range(240))
    assert by_step(rota, range(7), range(7, 133), range(133, 240)) == whole
    assert {len(set(runs)) for runs in whole} == {4}
    shares = Counter(run for runs in whole for run in runs)
    assert min(shares[run] for run in range(10)) >= 240 / 3
    assert by_step(rota._replace(seed=4), range(240)) != whole
    assert list(rota._replace(room=10).turns(range(240))) == [(range(240), list(range(10)))]


def test_shelves_share_a_file_and_refuse_runs_of_another_size():
    file = io.BytesIO()
    first = Shelf(file, ({"x": np.full(2, k), "name": "a"} for k in range(3)))
    second = Shelf(file, ({"x": -run["x"]} for run in first))
    assert first.stacked([2, 0])["name"] == "a"
    assert first.stacked([2, 0])["x"].tolist() == [[2, 2], [0, 0]]
    assert second.stacked([1])["x"].tolist() == [[-1, -1]]
    with pytest.raises(femin.InputError, match="differ in size"):
        Shelf(file, [np.zeros(2), np.zeros(3)])


def test_training_stays_within_the_budget_and_resumes_to_the_same_weights(toy_study, monkeypatch):
    def measured(shelf, indices):
        loaded.append(list(indices))
        assert len(indices) * shelf.run_bytes <= budget
        return stacked(shelf, indices)

    loaded, stacked, budget = [], Shelf.stacked, 2500
    monkeypatch.setattr(Shelf, "stacked", measured)
    settings = {"steps": 70, "shards": 1, "warmup_steps": 5, "learning_rate": 0.05}
    settings["memory"] = budget / 1e9
    workspace = workspace_of(toy_study, None, {f"training.{k}": v for k, v in settings.items()})
    generate_runs(workspace, ["train", "validation"])
    with scratch_file(workspace) as file:
        untrained, trainer, *_ = prepare(workspace, file)
        start = trainer.start(untrained.driver.surrogate)
        paused, _ = trainer.advance(start, range(23), ignore)
        whole, _ = trainer.advance(start, range(70), ignore)
        resumed, _ = trainer.advance(paused, range(23, 70), ignore)
    assert 1 < max(map(len, loaded)) < 6
    assert set().union(*loaded) == set(range(6))
    assert np.array_equal(resumed.surrogate.weights, whole.surrogate.weights)
    assert trainer.validation_loss(whole.surrogate) < trainer.validation_loss(start.surrogate) / 2
