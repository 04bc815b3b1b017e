"""Coupling by waves on top of a baseline: the surrogate predicts only what that one misses."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import equinox as eqx
import jax.numpy as jnp
import numpy as np

from femin import (
    Array,
    Baseline,
    Boundary,
    Interface,
    Quantities,
    Sample,
    Signals,
    Stepper,
    Timing,
    compiled,
)

from .plain import PlainCoupler, PlainSettings
from .region import Exchange, Link, PerChannel


class RemainderSettings(PlainSettings):
    base: str = "superelement"


class RemainderLink(NamedTuple):
    link: Link
    memory: Any  # of the baseline
    guess: PerChannel  # its wave for the coming window


class RemainderCoupler(PlainCoupler):
    """The baseline hears the true outgoing wave. Its answer is an input of the surrogate too."""

    Settings = RemainderSettings

    name: str = eqx.field(static=True, default="")
    baseline: Any = None

    @classmethod
    def build(cls, settings: Any, timing: Timing, interface: Interface | None) -> Self:
        return replace(super().build(settings, timing, interface), name=settings.base)

    @property
    def base(self) -> str:
        return self.name

    def on(self, baseline: Baseline) -> Self:
        return replace(self, baseline=baseline)

    def quantities(self) -> Quantities:
        quantities = super().quantities()
        return quantities._replace(inputs=self.labels("guess") + quantities.inputs)

    def signals(self, fields: dict[str, Any], solver: Any) -> Signals:
        signals = super().signals(fields, solver)
        outgoing = signals.inputs[:, : len(self.impedance)]  # of the window before each row
        start = Boundary(*(np.asarray(fields[name][0], float) for name in Exchange._fields))
        record = np.vstack([outgoing[1:], outgoing[-1:]], dtype=float)
        guess = np.vstack([signals.targets[:1], _guesses(self, solver, start, record)])
        return signals._replace(
            inputs=np.hstack([guess, signals.inputs]), targets=signals.targets - guess
        )

    def start(self, stepper: Stepper, state: Any) -> tuple[Any, Signals]:
        link, first = super().start(stepper, state)
        memory = self.first_memory(stepper.solver, stepper.solver.boundary(state))
        inputs = jnp.append(first.targets, first.inputs)
        first = first._replace(inputs=inputs, targets=0 * first.targets)
        return self._linked(stepper.solver, link, memory), first

    def inputs(self, link: Any) -> Array:
        return jnp.append(link.guess, super().inputs(link.link))

    def advance(
        self, stepper: Stepper, state: Any, link: Any, targets: Array
    ) -> tuple[Any, Any, Sample]:
        state, after, samples = super().advance(stepper, state, link.link, link.guess + targets)
        memory, _ = self._reflect(stepper.solver, after, link.memory)
        return state, self._linked(stepper.solver, after, memory), samples

    def first_memory(self, solver: Any, start: Boundary) -> Any:
        return self.baseline.start_waves(start, self.impedance, self.window, solver.region_loads)

    def _linked(self, solver: Any, link: Link, memory: Any) -> RemainderLink:
        return RemainderLink(link, memory, self._reflect(solver, link, memory)[1])

    def _reflect(self, solver: Any, link: Link, memory: Any) -> tuple[Any, PerChannel]:
        return self.baseline.reflect(memory, self.inputs_after(link.last)[0], solver.region_loads)


@compiled
def _guesses(coupler: RemainderCoupler, solver: Any, start: Boundary, outgoing: Array) -> Array:
    memory = coupler.first_memory(solver, start)
    return coupler.baseline.incoming_waves(memory, outgoing, solver.region_loads)
