"""What a coupled run itself shows of where its errors are large, without the true answer."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from jaxtyping import Float

from ..interfaces.coupler import Fields

Binned = Float[np.ndarray, "bin channel"]

BINS = 200  # in a run as long as those of training
_SMOOTHING = 0.3, 0.05  # the share of each new bin in two running means
_KNOTS = 7  # of a polygon in time
_FLOOR = 0.02  # of a clue's mean over the channels, below which channels do not differ


def binned(values: Float[np.ndarray, "sample channel"], span: int) -> Binned:
    """Means over `span` samples; the last bin may have fewer."""
    starts = np.arange(0, len(values), span)
    return np.add.reduceat(values, starts, dtype=float) / np.diff([*starts, len(values)])[:, None]


def running_mean(values: np.ndarray, share: float) -> np.ndarray:
    means = np.array(values, float)
    for row in range(1, len(means)):
        means[row] += (1 - max(share, 1 / (row + 1))) * (means[row - 1] - means[row])
    return means


def clues(fields: Fields, spread: Binned, span: int, bins: int, chosen: Any) -> Iterator[Binned]:
    """Of the `chosen` channels, some with a single column. No clue looks ahead in time.

    `fields` start at time zero. Runs of training have `bins` bins.
    """

    def own_and_shared(sizes: Binned) -> Iterator[Binned]:
        shared = sizes.mean(axis=1, keepdims=True)
        shared += 1e-3 * np.maximum.accumulate(shared) + 1e-30
        yield np.log(sizes[:, chosen] / shared + _FLOOR)
        yield np.log(shared)

    yield from own_and_shared(spread)
    for values in fields.values():
        roughness = binned(np.abs(np.diff(values, axis=0)), span)
        travel = binned(np.abs(values[1:] - values[0]), span)
        for share in _SMOOTHING:
            yield from own_and_shared(running_mean(roughness, share))
        yield from own_and_shared(running_mean(travel, _SMOOTHING[0]))
        yield from own_and_shared(np.maximum.accumulate(travel))
    place = np.minimum(np.arange(len(spread))[:, None] / bins, 1) ** 0.5 * _KNOTS
    for knot in range(_KNOTS):
        yield np.maximum(1 - np.abs(place - knot), 0)
