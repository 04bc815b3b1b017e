import numpy as np
import pytest

import femin
from femin_couplers.modal import ModalCoupler
from femin_couplers.region import Exchange
from femin_couplers.shapes import Survey

CHANNELS, MODES, INTERVAL = 9, 3, 0.1


def runs_of(*motions):
    return [dict.fromkeys(Exchange._fields, motion) for motion in motions]


@pytest.fixture
def coupler():
    rng = np.random.default_rng(0)
    channels = tuple(femin.Channel(node, "x") for node in range(CHANNELS))
    interface = femin.Interface(channels, rng.uniform(1, 9, CHANNELS), np.zeros(CHANNELS), "")
    settings = ModalCoupler.Settings(modes=MODES, window=INTERVAL)
    built = ModalCoupler.build(settings, femin.Timing(INTERVAL, INTERVAL, INTERVAL), interface)
    motion = rng.normal(size=(20, MODES)) @ rng.normal(size=(MODES, CHANNELS))
    return built.knowing(built.learn(runs_of(motion))), motion


def test_shapes_found_block_by_block_are_those_of_all_snapshots():
    rng = np.random.default_rng(0)
    snapshots = rng.normal(size=(300, 40)) * 0.6 ** np.arange(40) @ rng.normal(size=(40, 40))
    exact = np.linalg.svd(snapshots)[2][:4]
    found = Survey.of(runs_of(*np.split(snapshots, 10)), np.ones(40), 4).shapes_of_motion(4)
    assert abs(exact @ found) == pytest.approx(np.eye(4), abs=1e-4)


def test_shapes_are_orthonormal_even_if_nothing_moved():
    shapes = Survey.of(runs_of(np.zeros((2, 7))), np.ones(7), 5).shapes_of_motion(5)
    assert shapes.T @ shapes == pytest.approx(np.eye(5))


def test_the_spring_opposes_only_what_training_never_saw(coupler):
    coupler, motion = coupler
    zero = np.zeros(CHANNELS)

    def force(displacement):
        return coupler.load(np.zeros(MODES), Exchange(displacement, *[zero[None]] * 2), 0.0).force

    unseen = np.eye(CHANNELS)[0]
    assert force(motion[3]) == pytest.approx(zero, abs=1e-10)
    assert force(unseen) @ unseen < 0
    assert force(unseen) @ motion[3] == pytest.approx(0, abs=1e-10)
