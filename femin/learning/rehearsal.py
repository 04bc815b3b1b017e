"""Training in a closed loop: a surrogate hears its own errors, as it will when coupled.

On recorded inputs alone it learns to repeat the last window, and so cannot correct a drift. Each
lane of a batch goes through a run, a stretch of rows at each step, and keeps its state in between.
"""

from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import PRNGKeyArray

from ..arrays import Array
from ..interfaces.surrogate import Signals, Surrogate
from .coupled import Coupled
from .lessons import Examples

_STRETCH = 100  # rows through which a gradient goes back, at most
_ECHOES = 6  # drawn in turn for one run, as a kept part yields and unloads
_NOISE = 0.005  # on the scaled inputs
_WORST = 0.3  # a larger misfit is scaled back to this, so that an unstable loop stays finite
_FURTHEST = 0.4  # that one scaled input strays, over a row's usual length; sums know no bound
_DEVIATION_WEIGHT = 0.01


class Lane(NamedTuple):
    deal: Array
    run: Array
    row: Array  # the next to predict
    seed: Array  # of its echoes
    memory: Any
    change: Array  # of the inputs, by the errors so far; then the echo's own states


class Rehearsal(NamedTuple):
    driver: Coupled
    size: int  # of a batch

    def first_place(self, surrogate: Surrogate, run: Examples) -> Lane:
        signals = jax.tree.map(lambda group: group[None], run.signals)
        lane = eqx.filter_eval_shape(self._lane, surrogate, signals, *np.zeros(4, np.int32))
        lanes = jax.tree.map(lambda leaf: np.zeros((self.size, *leaf.shape), leaf.dtype), lane)
        return lanes._replace(deal=lanes.deal - 1)

    def loss(
        self, surrogate: Surrogate, place: Lane, data: Examples, deal: Array, key: PRNGKeyArray
    ) -> tuple[Array, tuple[Array, Lane]]:
        signals = data.signals
        runs, rows = signals.inputs.shape[:2]
        count, length = _stretches(rows)

        def take(lane: Lane, index: Array, key: PRNGKeyArray) -> tuple[Lane, tuple[Array, Array]]:
            draw_key, noise_key = jax.random.split(key)
            run, seed = jax.random.randint(draw_key, (2,), 0, np.array([runs, 2**30]), jnp.int32)
            dealt = lane.deal != deal
            # Lanes start spread over the run, so that every batch holds all of its phases.
            row = (dealt * (index * count // self.size) * length).astype(jnp.int32)
            fresh = self._lane(surrogate, signals, deal.astype(jnp.int32), run, row, seed)
            over = dealt | (lane.row >= rows)
            lane = jax.tree.map(lambda new, old: jnp.where(over, new, old), fresh, lane)
            return self._stretch(surrogate, signals, lane, noise_key)

        keys = jax.random.split(key, self.size)
        lanes, (misfits, surprises) = jax.vmap(take)(place, jnp.arange(self.size), keys)
        # The logarithm keeps a lane that has gone astray from drowning out the others.
        floor = lax.stop_gradient(jnp.median(misfits)) + 1e-12
        loss = jnp.mean(jnp.log(misfits + floor) + _DEVIATION_WEIGHT * surprises)
        return loss, (misfits.mean(), lanes)

    def held_out(self, surrogate: Surrogate, data: Examples) -> Array:
        signals = data.signals
        runs, rows = signals.inputs.shape[:2]
        keys = jax.random.split(jax.random.key(0), _stretches(rows)[0])

        def whole(seed: Array) -> Array:
            first = self._lane(surrogate, signals, seed, seed % runs, 0 * seed, seed)
            return lax.scan(lambda *step: self._stretch(surrogate, signals, *step), first, keys)[1][
                0
            ]

        return jax.vmap(whole)(jnp.arange(max(runs, self.size), dtype=jnp.int32)).mean()

    def _lane(
        self,
        surrogate: Surrogate,
        signals: Signals,
        deal: Array,
        run: Array,
        row: Array,
        seed: Array,
    ) -> Lane:
        first = signals.rows((run, row))._replace(parameters=signals.parameters[run])
        change = jnp.zeros(len(first.inputs) + self.driver.coupler.echo_states, jnp.float32)
        return Lane(deal, run, row + 1, seed, surrogate.init(first), change)

    def _stretch(
        self, surrogate: Surrogate, signals: Signals, lane: Lane, key: PRNGKeyArray
    ) -> tuple[Lane, tuple[Array, Array]]:
        """The lane after it, and the means of the misfit and of the deviation's own loss."""
        coupler, scaling = self.driver.coupler, self.driver.scaling
        scale = scaling.targets.scale.astype(jnp.float32)
        inverse = scaling.inputs.inverse.astype(jnp.float32)
        limit = _FURTHEST * len(inverse) ** 0.5 / inverse
        limit = jnp.pad(limit, (0, coupler.echo_states), constant_values=jnp.inf)
        total = signals.inputs.shape[1]
        rows = lane.row + jnp.arange(_stretches(total)[1], dtype=jnp.int32)
        recorded = signals.rows((lane.run, jnp.minimum(rows, total - 1)))
        noise = jax.random.uniform(key, recorded.inputs.shape, jnp.float32, -1, 1)
        turn = lane.row * _ECHOES // total
        echo = coupler.echo(key=jax.random.fold_in(jax.random.key(lane.seed), turn))
        assert echo is not None

        def row(carry: tuple[Any, Array], given: tuple[Array, Array]) -> tuple[Any, Any]:
            (memory, change), (inputs, targets) = carry, given
            heard = inputs + change[: len(inputs)] * inverse
            memory, (mean, deviation) = surrogate.step(memory, heard)
            error = mean - targets
            change = echo(change, error * scale)
            misfit = coupler.misfit(change)
            if misfit is None:
                misfit = error * scale / (jnp.linalg.norm(scale) + 1e-30)
            square = jnp.sum(misfit**2)
            change *= lax.stop_gradient(jnp.sqrt(_WORST / jnp.maximum(square, _WORST)))
            change = jnp.clip(change, -limit, limit)
            return (memory, change), (square, error, deviation)

        given = recorded.inputs + 3**0.5 * _NOISE * noise, recorded.targets
        (memory, change), (squares, error, deviation) = lax.scan(
            row, (lane.memory, lane.change), given
        )
        surprise = jnp.zeros_like(error)
        if deviation is not None:
            surprise = jnp.abs(lax.stop_gradient(error)) / deviation + jnp.log(deviation)
        within = rows < total
        means = jnp.mean(squares, where=within), jnp.mean(surprise.mean(axis=1), where=within)
        return lane._replace(row=rows[-1] + 1, memory=memory, change=change), means


def _stretches(rows: int) -> tuple[int, int]:
    """Their number and length. Row 0 is not predicted."""
    count = -(-(rows - 1) // _STRETCH)
    return count, -(-(rows - 1) // count)
