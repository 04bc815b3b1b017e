"""The locally linear transition (eq. 9 to 15)."""

from collections.abc import Callable

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Float, PRNGKeyArray

from femin import Array

from .networks import LEAST_DEVIATION, Gaussian, Perceptron
from .settings import DVBFSettings

# Each base matrix is bounded, but their mixture is not a contraction, so a latent state could grow
# until it overflows. It is held within this many standard deviations of the initial prior.
_LATENT_LIMIT = 30.0

Advance = Callable[[Array], tuple[Gaussian, Gaussian]]


class Transition(eqx.Module):
    mixing: Perceptron
    matrices: Float[Array, "latent_and_parameter system latent"]  # A and B side by side
    spreads: Float[Array, "2 system latent"]  # c1 and c2
    bound: float = eqx.field(static=True)

    def __init__(self, settings: DVBFSettings, parameters: int, *, key: PRNGKeyArray) -> None:
        mixing_key, matrix_key = jax.random.split(key)
        systems, latent, size = settings.systems, settings.latent, settings.latent + parameters
        self.mixing = Perceptron(size, settings.mixing, systems, key=mixing_key)
        noise = jax.random.normal(matrix_key, (size, systems, latent), jnp.float32)
        self.matrices = noise * 0.3 * (systems * size) ** -0.5
        # With the mixing factors at about a half, both deviations start near 0.2.
        # A state forgets at a rate that goes with the square of its deviation.
        paces = settings.slowest ** jnp.linspace(-0.75, 0.25, latent, dtype=jnp.float32)
        self.spreads = jnp.tile(jnp.log(0.4 / systems * paces**0.5), (2, systems, 1))
        self.bound = settings.bound

    def given(self, parameters: Float[Array, " parameter"]) -> Advance:
        """From a latent state to the next one's transition estimate and its prior."""
        # Outside the returned function, so that a scan does not redo these at every row.
        matrices = self.bound * jnp.tanh(self.matrices)
        spreads = jax.nn.softplus(self.spreads)

        def advance(latent: Array) -> tuple[Gaussian, Gaussian]:
            both = jnp.concatenate([latent, parameters])
            alpha = jax.nn.sigmoid(self.mixing(both))
            change = jnp.sum(
                alpha[:, None] * (both @ matrices.reshape(len(both), -1)).reshape(len(alpha), -1),
                axis=0,
            )
            mean = jnp.clip(latent + change, -_LATENT_LIMIT, _LATENT_LIMIT)
            estimate, prior = (alpha @ spread + LEAST_DEVIATION for spread in spreads)
            return Gaussian(mean, estimate), Gaussian(mean, prior)

        return advance
