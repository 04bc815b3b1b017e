"""What a surrogate is trained on in one step; and the lesson that uses its own loss."""

from typing import Any, NamedTuple, Protocol

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import PRNGKeyArray, PyTree

from ..arrays import Array
from ..interfaces.surrogate import Signals, Surrogate
from .coupled import Coupled

_VALIDATION_BATCHES = 8


class Examples(NamedTuple):
    """One run, or several stacked along the first axis."""

    signals: Signals  # scaled
    contexts: Any  # what the coupler's residual needs


class Lesson(Protocol):
    """Its place is what it carries from step to step. `deal` changes when the runs do."""

    def first_place(self, surrogate: Surrogate, run: Examples) -> PyTree: ...

    def loss(
        self, surrogate: Surrogate, place: PyTree, data: Examples, deal: Array, key: PRNGKeyArray
    ) -> tuple[Array, tuple[Array, PyTree]]:
        """What to differentiate; the figure to report, and the next place."""

    def held_out(self, surrogate: Surrogate, data: Examples) -> Array: ...


class OwnLoss(NamedTuple):
    """The surrogate's own loss, on recorded signals."""

    driver: Coupled
    size: int  # of a batch

    def first_place(self, surrogate: Surrogate, run: Examples) -> None:
        return None

    def loss(
        self, surrogate: Surrogate, place: None, data: Examples, deal: Array, key: PRNGKeyArray
    ) -> tuple[Array, tuple[Array, None]]:
        loss = self._mean(surrogate, data, jax.random.split(key, self.size))
        return loss, (loss, None)

    def held_out(self, surrogate: Surrogate, data: Examples) -> Array:
        keys = jax.random.split(jax.random.key(0), self.size * _VALIDATION_BATCHES)
        return self._mean(surrogate, data, keys)

    def _mean(self, surrogate: Surrogate, data: Examples, keys: PRNGKeyArray) -> Array:
        signals, contexts = data
        runs, length = signals.inputs.shape[:2]
        coupler, scale = self.driver.coupler, self.driver.scaling.targets.scale

        def example_loss(key: PRNGKeyArray) -> Array:
            run_key, rows_key, loss_key = jax.random.split(key, 3)
            run = jax.random.randint(run_key, (), 0, runs)
            rows = surrogate.sample_rows(length, key=rows_key)
            example = signals.rows((run, rows))._replace(parameters=signals.parameters[run])
            context = jax.tree.map(lambda leaf: leaf[run] if eqx.is_array(leaf) else leaf, contexts)

            def residual(error: Array) -> Array:
                return coupler.residual(context, error, scale).astype(error.dtype)

            return surrogate.loss(example, rows, residual, key=loss_key)

        return jnp.mean(jax.vmap(example_loss)(keys))
