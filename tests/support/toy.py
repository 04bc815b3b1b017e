"""A stranger's plugin: two masses in a row, the outer one replaceable. It compiles in no time."""

from importlib.metadata import EntryPoint, entry_points
from typing import ClassVar

import equinox as eqx
import jax.numpy as jnp
import numpy as np

import femin
from femin import registry

STUDY = """
[solver]
name = "toy"

[design]
kick = [0.5, 1.5]

[region]
replace = [2]

[surrogate]
name = "lstm"
units = 16

[data]
train = 6
validation = 2
calibration = 3
test = 3

[training]
steps = 12
batch = 4
validations = 3
rehearse = false
"""


class ToySettings(femin.Settings):
    end_time: float = 4.0


class Toy(femin.CuttableSolver):
    """Unit masses; a unit spring to the ground, and one of `stiffness` between them."""

    Settings = ToySettings
    fields: ClassVar = (
        femin.Field("displacement", "length"),
        femin.Field("velocity", "length/time"),
    )

    steps_per_window: ClassVar = 10

    kick: femin.Array
    stiffness: femin.Array
    duration: femin.Array
    whole: bool = eqx.field(static=True, default=True)

    @classmethod
    def parameters(cls, settings):
        return {"kick": 1.0, "stiffness": 2.0}

    @classmethod
    def build(cls, settings, design, whole=True):
        values = cls.parameters(settings) | dict(design)
        return cls(*map(np.array, (values["kick"], values["stiffness"], settings.end_time)), whole)

    @classmethod
    def cut(cls, settings, design, region):
        full = cls.build(settings, design)
        interface = femin.Interface(
            (femin.Channel(1, "x"),), np.ones(1), np.zeros(1), str(full.stiffness)
        )
        return femin.Cut(full, cls.build(settings, design, whole=False), interface)

    @classmethod
    def describe(cls, settings, design):
        return {"masses": 2}

    @property
    def end_time(self):
        return float(self.duration)

    @property
    def elements(self):
        return 2 if self.whole else 1

    def init(self):
        return {"u": np.zeros(2), "v": np.array([self.kick, 0.0]), "impulse": np.zeros(1)}

    def step_limit(self, state):
        return jnp.asarray(0.01)

    def predict(self, state, dt):
        return state["u"] + dt * state["v"]

    def _pull(self, state, velocity, load):
        if load is None:
            return self.stiffness * jnp.diff(state["u"])
        return load.force - load.impedance * velocity[:1]

    def residual(self, state, x, dt, load):
        velocity = (x - state["u"]) / dt
        pull = self._pull(state, velocity, load)
        return (velocity - state["v"]) / dt - jnp.append(pull - state["u"][:1], -pull * self.whole)

    def diagonal(self, state, x, dt, load):
        return jnp.diag(jnp.stack([self.tangent(state, x, dt, load)(unit) for unit in jnp.eye(2)]))

    def commit(self, state, x, dt, load):
        velocity = (x - state["u"]) / dt
        impulse = state["impulse"] + dt * self._pull(state, velocity, load)
        return {"u": x, "v": velocity, "impulse": impulse}

    def step(self, state, dt, load=None):
        x = self.predict(state, dt)
        x -= self.residual(state, x, dt, load) / self.diagonal(state, x, dt, load)
        return self.commit(state, x, dt, load)

    def read(self, state):
        return {"displacement": state["u"], "velocity": state["v"]}

    def probes(self, nodes):
        return [femin.Probe("v1", "velocity", 0), femin.Probe("u1", "displacement", 0)]

    def boundary(self, state):
        return femin.Boundary(state["u"][:1], state["v"][:1], state["impulse"])


@femin.hookimpl
def femin_solvers():
    return {"toy": "support.toy:Toy"}


def install(monkeypatch):
    points = [*entry_points(group="femin"), EntryPoint("toy", __name__, "femin")]
    found = registry.discover(points)
    monkeypatch.setattr(registry.installed(), "offers", found.offers)
