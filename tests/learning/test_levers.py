"""SOAP, blended runs and mirror images."""

import jax
import numpy as np
import optax
import pytest

import femin
from femin.learning.blending import blends
from femin.learning.soap import soap
from femin.pipeline.symmetry import Mirror
from femin_shell import Shell


def test_soap_solves_a_regression_whose_inputs_are_too_correlated_for_adam():
    rng = np.random.default_rng(0)
    inputs = (
        rng.normal(size=(200, 8)) * np.logspace(0, -2, 8) @ np.linalg.qr(rng.normal(size=(8, 8)))[0]
    )
    true = rng.normal(size=(8, 4))

    def error(rule):
        def step(carry, rows):
            weights, state = carry
            change, state = rule.update(rows.T @ rows @ (weights - true), state, weights)
            return (weights + change, state), None

        start, batches = 0 * true, np.tile(inputs, (40, 1)).reshape(800, 10, 8)
        return abs(jax.lax.scan(step, (start, rule.init(start)), batches)[0][0] - true).max()

    schedule = optax.linear_schedule(0.1, 0, 800)
    assert error(soap(schedule, 0)) < error(optax.adam(schedule)) / 2


@pytest.mark.parametrize(("frequencies", "count"), [((1, 2), 72), ((20, 200), 0)])
def test_runs_are_blended_only_if_they_vary_smoothly(frequencies, count):
    points = np.linspace(0, 1, 12)[:, None]
    time = np.linspace(0, 1, 50)[:, None]
    targets = np.sin(np.interp(points, [0, 1], frequencies)[:, None] * time)
    made = list(blends(femin.Signals(2 * targets, targets, targets[..., :0], points), points))
    assert len(made) == count
    for run in made:
        assert run.inputs == pytest.approx(2 * run.targets)
        assert run.targets == pytest.approx(np.sin((1 + run.parameters) * time), abs=0.01)


def test_a_reflection_turns_a_rigid_motion_into_its_mirror_image():
    settings = Shell.Settings(model="front-end")
    cut = Shell.cut(settings, {}, femin.Region(replace="x > 380"))
    model, channels = cut.full.remarks.model, cut.interface.channels
    points = model.coordinates[[model.node_ids.tolist().index(each.node) for each in channels]]
    dofs = [["x", "y", "z", "rx", "ry", "rz"].index(each.direction) for each in channels]

    def rigid(travel, turn):
        motion = np.hstack([travel + np.cross(turn, points), np.tile(turn, (len(points), 1))])
        return motion[None, np.arange(len(dofs)), dofs]

    travel, turn, flip = np.array([1.0, 2, 3]), np.array([0.1, 0.2, 0.3]), np.array([1, -1, 1])
    images = [
        Mirror("", each).fields({"u": rigid(travel, turn)})["u"] for each in cut.reflections()
    ]
    assert any(np.allclose(image, rigid(flip * travel, -flip * turn)) for image in images)
