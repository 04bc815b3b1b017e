"""Proper orthogonal decomposition of more snapshots than fit in memory."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float

from femin import most_energy_given

from .region import Exchange

Rows = Float[np.ndarray, "row channel"]

_SPARE = 4  # times as many shapes are carried along, which leaves the leading ones all but exact
_ONE_SIDED = 0.3
_SNAPSHOTS = 250  # of one run


class Survey(NamedTuple):
    """The training runs' displacement, velocity and force, made comparable by a weight."""

    summaries: list[Rows]  # few rows with the mean square, in any direction, of all snapshots
    variances: Float[np.ndarray, "3"]  # over time, summed over the channels
    starts_vary: bool  # whether the runs differ in their initial velocity
    swings: bool  # whether most of the impulse on the interface is taken back again
    most_given: Float[np.ndarray, "2"]  # energy, by the region: in a run, and in its last quarter
    samples: int  # of a run

    @classmethod
    def of(cls, runs: Iterable[dict[str, Any]], weight: np.ndarray, modes: int) -> "Survey":
        """In one pass, at a cost that is linear in the number of channels."""
        summaries = [np.zeros((modes, len(weight)))] * 3
        variances, starts, snapshots, impulses = [], set(), 0, np.zeros(2)
        given = np.zeros(2)
        for run in runs:
            samples = len(run["force"]) - 1
            late = {name: values[3 * samples // 4 :] for name, values in run.items()}
            given = np.maximum(given, [most_energy_given(run), most_energy_given(late)])
            stride = -(-len(run["force"]) // _SNAPSHOTS)
            blocks = [
                run[name][::stride] * factor
                for name, factor in zip(Exchange._fields, (weight, weight, 1 / weight), strict=True)
            ]
            summaries = [
                _condensed(np.vstack(rows), _SPARE * modes)
                for rows in zip(summaries, blocks, strict=True)
            ]
            variances.append([block.var(axis=0).sum() for block in blocks])
            starts.add(hash((run["velocity"][0] + 0.0).tobytes()))
            impulses += (
                np.linalg.norm(blocks[2].sum(axis=0)),
                np.linalg.norm(blocks[2], axis=1).sum(),
            )
            snapshots += len(blocks[0])
        means = np.mean(variances, axis=0)
        return cls(
            [rows / np.sqrt(snapshots) for rows in summaries],
            np.where(means > 0, means, 1.0),
            len(starts) > 1,
            bool(impulses[0] < _ONE_SIDED * impulses[1]),
            given,
            samples,
        )

    def shapes_of_motion(self, count: int) -> Float[np.ndarray, "channel count"]:
        """Orthonormal, the most important first."""
        return np.linalg.svd(self.summaries[0], full_matrices=False)[2][:count].T.copy()

    def shapes_of_all(self) -> tuple[Float[np.ndarray, "channel mode"], np.ndarray]:
        """And for each, the mean share of the three variances that lies outside those up to it."""
        shares = zip(self.summaries, 3 * self.variances, strict=True)
        _, sizes, shapes = np.linalg.svd(
            np.vstack([rows / np.sqrt(variance) for rows, variance in shares]), full_matrices=False
        )
        return shapes.T.copy(), np.sum(sizes**2) - np.cumsum(sizes**2)


def _condensed(rows: Rows, count: int) -> Rows:
    _, sizes, shapes = np.linalg.svd(rows, full_matrices=False)
    return (sizes[:, None] * shapes)[:count]
