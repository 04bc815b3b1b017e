"""Bands, and the surprise behind a verdict, on made-up runs whose truth is known."""

import numpy as np
import pytest

from femin.interfaces.energy import energy_given
from femin.learning.bands import Attempt, fit_band
from femin.learning.expectation import Expectation

TIME = np.linspace(0, 1, 601)[:, None]


def attempt(rng):
    """The error is large during a burst, at a time of its own, and larger in the second channel."""
    burst = np.exp(-(((TIME - rng.uniform(0.2, 0.8)) / 0.1) ** 2))
    deviation = (0.05 + burst) * [0.2, 6]
    fields = {"force": deviation * np.sin(300 * TIME)}
    error = np.abs(deviation * rng.normal(size=deviation.shape))[1:]
    return Attempt(fields, error, np.ones_like(error)), deviation[1:]


def test_a_band_follows_the_error_of_a_surrogate_that_has_no_deviation():
    rng = np.random.default_rng(0)
    band = fit_band([attempt(rng)[0] for _ in range(10)], 600)
    unseen, true = zip(*(attempt(rng) for _ in range(20)), strict=True)
    found = np.array([band.deviation(each.fields, each.spread, 600) for each in unseen])
    inside = np.array([each.error for each in unseen]) <= 1.96 * found
    assert inside.mean(axis=(0, 1)) == pytest.approx([0.95, 0.95], abs=0.02)
    assert np.corrcoef(found[..., 1].ravel(), np.array(true)[..., 1].ravel())[0, 1] > 0.9


def test_an_exact_surrogate_has_a_finite_band_also_in_a_longer_run():
    still, nothing = {"force": np.zeros((601, 2))}, np.zeros((600, 2))
    band = fit_band([Attempt(still, nothing, nothing)], 600)
    longer = band.deviation({"force": np.ones((1801, 2))}, np.ones((1800, 2)), 600)
    assert longer.shape == (1800, 2)
    assert 0 < longer.min() <= longer.max() < 1e-20


def swing(amplitude, frequency, time=TIME):
    return {"force": amplitude * np.sin(frequency * time * [1, 2])}


def test_a_known_level_on_an_unknown_course_is_a_surprise_from_when_it_turns():
    rng = np.random.default_rng(0)
    expected = Expectation.of((swing(*rng.uniform([1, 6], [2, 7])) for _ in range(30)), 600)
    usual = swing(1.5, 6.4)
    turned = {"force": np.where(TIME > 0.8, -1, 1) * usual["force"]}
    for length in 201, 601:
        assert expected.surprise({"force": usual["force"][:length]})[-1] < 1e-3
    assert expected.surprise(swing(1.5, 6.4, np.linspace(0, 3, 1801)[:, None]))[-1] < 1e-3
    surprise = expected.surprise(turned)
    assert surprise[-1] > 0.1
    assert surprise[25] < surprise[-1] / 2


def test_a_spring_gives_back_what_it_took_and_a_damper_nothing():
    velocity = np.cos(2 * np.pi * TIME)
    spring = energy_given({"velocity": velocity, "force": -np.sin(2 * np.pi * TIME)})
    assert spring.max() / 600 == pytest.approx(1 / (4 * np.pi), rel=1e-3)
    assert not energy_given({"velocity": velocity, "force": -velocity}).any()
