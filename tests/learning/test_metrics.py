import numpy as np
import pytest
from scipy.stats import norm

from femin.learning.metrics import Outcome, confidence, score, unexplained

RNG = np.random.default_rng(0)
TRUE = RNG.normal(size=(3, 50, 4)) * np.linspace(0.1, 2, 50)[:, None] + np.arange(4)
PREDICTED = TRUE + 0.3 * RNG.normal(size=TRUE.shape)


def test_r2_across_channels_is_equations_32_and_33():
    each = 1 - ((TRUE - PREDICTED) ** 2).sum(2) / ((TRUE - TRUE.mean(2, keepdims=True)) ** 2).sum(2)
    weighted = np.average(each, weights=TRUE.var(2))
    assert 1 - unexplained(TRUE, PREDICTED, "channels") == pytest.approx(weighted)


def test_r2_over_time_gives_no_credit_for_the_means():
    means = np.broadcast_to(TRUE.mean(1, keepdims=True), TRUE.shape)
    assert unexplained(TRUE, means, "time") == pytest.approx(1)


def test_one_channel_has_no_r2_across_channels():
    assert unexplained(TRUE[..., :1], PREDICTED[..., :1], "channels") is None


def test_confidence_of_an_honest_deviation():
    deviation = np.linspace(1, 3, 20_000)[:, None] * np.ones(2)
    error = deviation * np.random.default_rng(1).normal(size=deviation.shape)
    scores = confidence(error, 0 * error, deviation)
    assert scores["picp"] == pytest.approx(0.95, abs=0.005)
    assert scores["ac"] == pytest.approx(2 * 1.96 * 2)
    assert scores["nll"] == pytest.approx(-norm.logpdf(error, scale=deviation).sum(1).mean())
    assert scores["pearson_r"] > 0.99


def test_rotations_are_scored_apart_and_combined_is_the_mean():
    wrong = TRUE[0] + [0, 0, 0, 1]
    outcome = Outcome({"u": TRUE[0], "f": TRUE[0]}, {"u": wrong, "f": PREDICTED[0]}, {})
    scores = score([outcome], np.arange(4) == 3, "time")
    assert (scores["u"]["mse"], scores["rotation"]["u"]["mse"]) == (0, pytest.approx(1))
    assert scores["combined"]["r2"] == pytest.approx((1 + scores["f"]["r2"]) / 2)
