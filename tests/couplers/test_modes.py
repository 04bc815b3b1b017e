"""What `impedance` and `force` learn from runs, and whether their echoes are runs themselves."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import femin
from femin.learning.oracle import Oracle
from femin.testing.reference import REGION
from femin.testing.reference import STEP as CHAIN_STEP
from femin_couplers.force import ForceCoupler
from femin_couplers.impedance import ImpedanceCoupler

CHANNELS, RANK, STEP = 9, 3, 0.1
FIELDS = ("displacement", "velocity", "force")


class Unloaded(femin.testing.Chain):
    def region_loads(self, time):
        return jnp.zeros(0)


def taught(kind, samples=1):
    """On two runs that differ in their initial velocity, and move in the same few shapes."""
    rng = np.random.default_rng(0)
    channels = tuple(femin.Channel(node, "x") for node in range(CHANNELS))
    interface = femin.Interface(channels, np.full(CHANNELS, 4.0), np.zeros(CHANNELS), "")
    built = kind.build(kind.Settings(), femin.Timing(STEP, STEP, samples * STEP), interface)
    shapes = rng.normal(size=(RANK, CHANNELS))
    runs = [{name: rng.normal(1, size=(41, RANK)) @ shapes for name in FIELDS} for _ in range(2)]
    return built, built.learn(runs), runs[0]


@pytest.mark.parametrize("kind", [ImpedanceCoupler, ForceCoupler])
def test_the_echo_is_what_the_signals_of_a_disturbed_run_show(kind):
    built, learned, _ = taught(kind)
    coupler = built.knowing(learned)
    assert (coupler.modes, coupler.totals) == (RANK, 3)
    waves = kind is ImpedanceCoupler
    width = (5 + waves) * RANK
    echo, changes = coupler.echo(key=jax.random.key(1)), [np.zeros(width + coupler.echo_states)]
    errors = np.random.default_rng(1).normal(size=(6, RANK))
    for error in errors:
        changes.append(np.asarray(echo(changes[-1], error)))

    heard = np.array(changes)
    velocity = heard[:, 4 * RANK : 5 * RANK] @ coupler.shapes.T / coupler.weight
    force = heard[:, -RANK:] @ coupler.shapes.T * coupler.weight
    fields = {"displacement": STEP * velocity.cumsum(0), "velocity": velocity, "force": force}
    signals = coupler.signals(fields, Unloaded.build(Unloaded.Settings(), {}))
    assert signals.targets[1:] == pytest.approx(errors, abs=1e-5)
    assert signals.inputs[1:] == pytest.approx(heard[:-1, :width], abs=1e-5)


def test_as_many_terms_as_samples_give_back_the_wave():
    built, learned, run = taught(ImpedanceCoupler, samples=4)
    coupler = built.knowing(learned | {"terms": np.array(4)})
    targets = coupler.signals(run, Unloaded.build(Unloaded.Settings(), {})).targets
    loads = [coupler.load(targets[1], None, phase).force for phase in (np.arange(4) - 1.5) / 4]
    assert np.array(loads) == pytest.approx((run["force"] + 4 * run["velocity"])[1:5])


def test_terms_are_added_until_the_replay_loses_under_a_third_of_the_tolerance():
    built, learned, _ = taught(ImpedanceCoupler, samples=10)
    losses = {2: 0.01, 3: 0.0011, 4: 0.0009}
    assert built.refine(learned, lambda trial: losses[int(trial["terms"])])["terms"] == 4


def test_motion_outside_the_modes_is_unheard():
    built, learned, run = taught(ImpedanceCoupler)
    coupler = built.knowing(learned)
    other = np.linalg.svd(coupler.shapes)[0][:, -1] * np.arange(41)[:, None]
    moved = run | {"displacement": run["displacement"] + other}
    assert coupler.unheard(run).max() < 0.1
    assert coupler.unheard(moved)[1:] == pytest.approx(2 * np.arange(1, 41))


def test_a_surrogate_that_pushes_for_ever_runs_out_of_energy():
    cut = femin.testing.Chain.cut(None, {}, REGION)
    timing = femin.Timing(*[CHAIN_STEP] * 3)
    built = ImpedanceCoupler.build(ImpedanceCoupler.Settings(), timing, cut.interface)
    stepper = femin.Stepper(cut.kept, np.array(CHAIN_STEP), "interface")

    def given(within, after, rows):
        coupler = built.knowing({"allowances": np.array([within, after]), "trained_rows": rows})
        pushing = Oracle(coupler, np.full((1, built.modes), 50.0))
        return femin.most_energy_given(femin.integrate(stepper, pushing).fields)

    unbounded = given(np.inf, np.inf, 0)
    assert given(2 * unbounded, 0, 1000) == pytest.approx(unbounded)
    assert given(unbounded / 10, np.inf, 1000) < 0.11 * unbounded
    assert given(np.inf, unbounded / 10, 0) < 0.11 * unbounded


def test_force_does_not_sum_a_force_that_swings():
    built, _, run = taught(ForceCoupler)
    swinging = run | {"force": run["force"] - run["force"].mean(axis=0)}
    assert len(built.knowing(built.learn([swinging])).quantities().inputs) == 2 * RANK
