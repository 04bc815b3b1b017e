"""What the plain recurrent networks share: a squared error on noisy inputs."""

from abc import abstractmethod
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Float, PRNGKeyArray
from pydantic import Field, NonNegativeFloat

from femin import Array, Prediction, Residual, Settings, Signals, Surrogate, random_window


class RecurrentSettings(Settings):
    window: int | None = Field(None, ge=2)  # in coupling windows; None trains on whole runs
    noise: NonNegativeFloat = 0.3


class Memory(NamedTuple):
    cells: Array
    parameters: Float[Array, " parameter"]


class Recurrent(Surrogate):
    """`init` sets the cells from one row, so an example can begin anywhere in a run."""

    settings: eqx.AbstractVar[RecurrentSettings]

    @abstractmethod
    def recur(self, memory: Memory, inputs: Array) -> tuple[Memory, Array]: ...

    @abstractmethod
    def answer(self, output: Array) -> Array:
        """The targets, from what `recur` put out."""

    @classmethod
    def training_defaults(cls, settings: RecurrentSettings) -> dict[str, Any]:
        size = {"steps": 8000, "batch": 32} if settings.window else {"steps": 4000, "batch": 8}
        return size | {
            "rehearse": not RecurrentSettings.model_fields.keys() & settings.model_fields_set
        }

    def step(self, memory: Memory, inputs: Array) -> tuple[Memory, Prediction]:
        memory, output = self.recur(memory, inputs)
        return memory, Prediction(self.answer(output))

    def sample_rows(self, rows: int, *, key: PRNGKeyArray) -> Array:
        return random_window(rows, self.settings.window, key=key)

    def loss(
        self, example: Signals, rows: Array, residual: Residual, *, key: PRNGKeyArray
    ) -> Array:
        noise = self.settings.noise * jax.random.normal(key, example.inputs.shape, jnp.float32)
        heard = example._replace(inputs=example.inputs + noise)
        _, outputs = lax.scan(
            lambda *row: self.recur(*row), self.init(heard.rows(0)), heard.inputs[1:]
        )
        return jnp.mean((jax.vmap(self.answer)(outputs) - example.targets[1:]) ** 2)
