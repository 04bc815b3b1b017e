"""SOAP: Adam in the eigenbasis of each weight matrix's gradients (Vyas et al., 2024).

Interface signals are so strongly correlated that plain Adam leaves the small ones unlearned.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import lax

from ..arrays import Array

_FIRST_MOMENT = 0.9
_REFRESH = 20  # steps between renewals of the bases
_WIDEST = 384  # a longer side of a matrix keeps its own axes, as renewing costs the cube of it


class _Side(NamedTuple):
    covariance: Array
    basis: Array


class _Moments(NamedTuple):
    first: Array
    second: Array  # in the bases
    sides: tuple[_Side | None, _Side | None]


def soap(
    learning_rate: optax.Schedule, weight_decay: float, b2: float = 0.99
) -> optax.GradientTransformation:
    def init(weights: Any) -> Any:
        return jnp.int32(0), [_start(_matrix(leaf)) for leaf in jax.tree.leaves(weights)]

    def update(gradients: Any, state: Any, _: Any = None) -> Any:
        count, (leaves, structure) = state[0] + 1, jax.tree.flatten(gradients)
        moments = [_heard(m, _matrix(g), b2) for m, g in zip(state[1], leaves, strict=True)]
        steps = [_step(m, count, b2).reshape(g.shape) for m, g in zip(moments, leaves, strict=True)]
        due = (count < _REFRESH) | (count % _REFRESH == 0)
        moments = lax.cond(due, lambda: list(map(_renewed, moments)), lambda: moments)
        return jax.tree.unflatten(structure, steps), (count, moments)

    return optax.chain(
        optax.GradientTransformation(init, update),
        optax.add_decayed_weights(weight_decay),
        optax.scale_by_learning_rate(learning_rate),
    )


def _matrix(array: Array) -> Array:
    return array.reshape(len(array) if array.ndim > 1 else 1, -1) if array.size else array[None]


def _start(matrix: Array) -> _Moments:
    def side(size: int) -> _Side | None:
        if min(matrix.shape) <= 2 or size > _WIDEST:
            return None
        return _Side(jnp.zeros((size, size), matrix.dtype), jnp.eye(size, dtype=matrix.dtype))

    zeros = jnp.zeros_like(matrix)
    return _Moments(zeros, zeros, (side(matrix.shape[0]), side(matrix.shape[1])))


def _turned(matrix: Array, left: Array | None, right: Array | None) -> Array:
    matrix = matrix if left is None else left.T @ matrix
    return matrix if right is None else matrix @ right


def _heard(moments: _Moments, gradient: Array, b2: float) -> _Moments:
    def side(old: _Side | None, rows: Array) -> _Side | None:
        return old and old._replace(covariance=b2 * old.covariance + (1 - b2) * rows @ rows.T)

    left, right = moments.sides
    turned = _turned(gradient, left and left.basis, right and right.basis)
    return _Moments(
        _FIRST_MOMENT * moments.first + (1 - _FIRST_MOMENT) * gradient,
        b2 * moments.second + (1 - b2) * turned**2,
        (side(left, gradient), side(right, gradient.T)),
    )


def _step(moments: _Moments, count: Array, b2: float) -> Array:
    first, second, (left, right) = moments
    first = optax.tree.bias_correction(first, _FIRST_MOMENT, count)
    size = jnp.sqrt(optax.tree.bias_correction(second, b2, count)) + 1e-12
    turned = _turned(first, left and left.basis, right and right.basis) / size
    return _turned(turned, left and left.basis.T, right and right.basis.T)


def _renewed(moments: _Moments) -> _Moments:
    """By one step of subspace iteration. The second moment follows into the new bases."""

    def side(old: _Side | None) -> tuple[_Side | None, Array | None]:
        if old is None:
            return None, None
        covariance = old.covariance / (jnp.trace(old.covariance) + 1e-30)
        basis = jnp.linalg.qr(covariance @ old.basis + 1e-7 * old.basis)[0]
        return old._replace(basis=basis), (old.basis.T @ basis) ** 2

    (left, left_shares), (right, right_shares) = map(side, moments.sides)
    return _Moments(
        moments.first, _turned(moments.second, left_shares, right_shares), (left, right)
    )
