"""The `pgml` surrogate."""

from typing import Any, NamedTuple, Self

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Float, PRNGKeyArray

from femin import Array, Prediction, Residual, Signals, Sizes, Surrogate, random_window

from .settings import ADAMAX, PGMLSettings

Cells = Float[Array, "layer 2 unit"]


class Memory(NamedTuple):
    held: Array  # the last rows of inputs if `past_steps` is set, else the cells
    parameters: Float[Array, " parameter"]


class PGML(Surrogate):
    """As published, the cells start from zero on the last few rows for every prediction.

    By default they carry on instead, and a linear skip, itself linear in the parameters, is added.
    """

    Settings = PGMLSettings

    initial: eqx.nn.Linear | None
    cells: list[eqx.nn.LSTMCell]
    head: eqx.nn.Linear
    skip: Float[Array, "term target"] | None
    settings: PGMLSettings = eqx.field(static=True)

    @classmethod
    def build(cls, settings: PGMLSettings, sizes: Sizes, *, key: PRNGKeyArray) -> Self:
        initial_key, head_key, *keys = jax.random.split(key, settings.layers + 2)
        units, heard = settings.units, sizes.inputs + sizes.parameters
        initial = eqx.nn.Linear(
            heard + sizes.targets, settings.layers * 2 * units, dtype=jnp.float32, key=initial_key
        )
        terms = (1 + sizes.inputs) * (1 + sizes.parameters)
        return cls(
            initial=None if settings.past_steps else initial,
            cells=[
                eqx.nn.LSTMCell(units if layer else heard, units, dtype=jnp.float32, key=key)
                for layer, key in enumerate(keys)
            ],
            head=eqx.nn.Linear(units, sizes.targets, dtype=jnp.float32, key=head_key),
            skip=jnp.zeros((terms, sizes.targets), jnp.float32) if settings.skip else None,
            settings=settings,
        )

    @classmethod
    def training_defaults(cls, settings: PGMLSettings) -> dict[str, Any]:
        own = {"rehearse": not {"window", "noise", "dropout"} & settings.model_fields_set}
        if settings.preset == "default":
            return own | {"steps": 4000, "batch": 32, "shards": 2 if settings.window > 32 else 1}
        small = settings.preset == "paper-sdof"
        return own | ADAMAX | {"steps": 150_000 if small else 10_000, "shards": 1 if small else 2}

    def init(self, first: Signals) -> Memory:
        if self.initial is None:
            return Memory(
                jnp.tile(first.inputs, (self.settings.past_steps or 1, 1)), first.parameters
            )
        cells = self.initial(jnp.concatenate([first.inputs, first.targets, first.parameters]))
        return Memory(cells.reshape(self.settings.layers, 2, -1), first.parameters)

    def step(self, memory: Memory, inputs: Array) -> tuple[Memory, Prediction]:
        memory, hidden = self._listen(memory, inputs, None)
        return memory, Prediction(self._answer(hidden, inputs, memory.parameters))

    def sample_rows(self, rows: int, *, key: PRNGKeyArray) -> Array:
        return random_window(
            rows, max(self.settings.window, 1 + (self.settings.past_steps or 0)), key=key
        )

    def loss(
        self, example: Signals, rows: Array, residual: Residual, *, key: PRNGKeyArray
    ) -> Array:
        """The mean square of the scaled `K x - F`. The true targets enter only through `F`."""
        noise_key, dropout_key = jax.random.split(key)
        inputs, past = example.inputs, self.settings.past_steps
        if self.settings.noise:
            inputs += self.settings.noise * jax.random.normal(noise_key, inputs.shape, jnp.float32)
        memory = self.init(example._replace(inputs=inputs).rows(0))
        first = min(past or 1, len(rows) - 1)
        if past and first == past:
            memory = memory._replace(held=inputs[:past])
        given = inputs[first:], jax.random.split(dropout_key, len(rows) - first)
        _, hidden = lax.scan(lambda memory, row: self._listen(memory, *row), memory, given)
        predicted = jax.vmap(lambda h, x: self._answer(h, x, example.parameters))(
            hidden, inputs[first:]
        )
        return jnp.mean(residual(predicted - example.targets[first:]) ** 2)

    def _listen(
        self, memory: Memory, inputs: Array, key: PRNGKeyArray | None
    ) -> tuple[Memory, Array]:
        """Take in one row, and return the top layer's output. A key turns dropout on."""
        settings = self.settings
        kept: list[Array] = [1.0] * settings.layers
        if key is not None and settings.dropout:
            mask = jax.random.bernoulli(
                key, 1 - settings.dropout, (settings.layers, settings.units)
            )
            kept = list(mask.astype(jnp.float32) / (1 - settings.dropout))

        def recur(cells: Cells, row: Array) -> tuple[Cells, Array]:
            values, updated = jnp.concatenate([row, memory.parameters]), []
            for cell, (hidden, content), share in zip(self.cells, cells, kept, strict=True):
                hidden, content = cell(values, (hidden, content))
                updated.append(jnp.stack([hidden, content]))
                values = hidden * share
            return jnp.stack(updated), values

        if not settings.past_steps:
            cells, output = recur(memory.held, inputs)
            return memory._replace(held=cells), output
        recent = jnp.vstack([memory.held[1:], inputs])
        _, outputs = lax.scan(
            recur, jnp.zeros((settings.layers, 2, settings.units), jnp.float32), recent
        )
        return memory._replace(held=recent), outputs[-1]

    def _answer(self, hidden: Array, inputs: Array, parameters: Array) -> Array:
        if self.skip is None:
            return self.head(hidden)
        one = jnp.ones(1, inputs.dtype)
        terms = jnp.outer(jnp.append(one, parameters), jnp.append(one, inputs))
        return self.head(hidden) + terms.ravel() @ self.skip
