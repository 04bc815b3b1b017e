"""A coupled run with a perfect surrogate, whose only error is the coupler's own."""

import jax.numpy as jnp
from jaxtyping import Float

from ..arrays import Array
from ..engine.loop import Driver, Window
from ..interfaces.coupler import Coupler, Link
from ..interfaces.solver import State
from ..interfaces.stepper import Stepper


class Oracle(Driver):
    coupler: Coupler
    targets: Float[Array, "row target"]  # of the full run

    @property
    def samples(self) -> int:
        return self.coupler.samples

    def start(self, stepper: Stepper, state: State) -> tuple[Link, Array]:
        return self.coupler.start(stepper, state)[0], jnp.int32(1)

    def window(
        self, stepper: Stepper, state: State, carry: tuple[Link, Array]
    ) -> tuple[State, tuple[Link, Array], Window]:
        link, row = carry
        targets = self.targets[jnp.minimum(row, len(self.targets) - 1)]
        state, link, samples = self.coupler.advance(stepper, state, link, targets)
        return state, (link, row + 1), Window(samples, None)
