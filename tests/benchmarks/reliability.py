"""Whether the default surrogates diverge, and whether their verdicts find the runs that are off."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np

import femin
from femin.learning.trust import verdict
from femin.progress import map_on_cores
from femin.study.designs import sweep_designs
from femin.study.problem import load_problem
from femin_shell import Shell
from femin_shell.model import Curve, Part
from femin_shell.plates import STEEL, box_impact, tension_compression
from femin_shell.settings import DAMPING

PLATES = {"box-impact": box_impact, "tct": tension_compression}
OFF = 0.2


def kept_shells(model):
    return model.coordinates[model.corners].mean(axis=1)[:, 1] < 25


def other_steel(model, factor):
    hardening = Curve(STEEL.hardening.x, factor * STEEL.hardening.y)
    parts = (*model.parts, Part(2, replace(STEEL, hardening=hardening)))
    return replace(model, parts=parts, shell_part=kept_shells(model).astype(int))


def buckling(model, thickness):
    """Between its edge and the interface, the kept half is thin, bowed and free to bend."""
    y, fixed, points = model.coordinates[:, 1], model.fixed.copy(), model.coordinates.copy()
    inner = (y > 0) & (y < 25)
    fixed[inner, 2:], points[inner, 2] = False, 0.3 * np.sin(np.pi * y[inner] / 25)
    thin = np.where(kept_shells(model), thickness, model.thickness)
    return replace(model, fixed=fixed, coordinates=points, thickness=thin)


def weak_side(model, factor):
    centres = model.coordinates[model.corners].mean(axis=1)
    side = (centres[:, 0] > 10) & (centres[:, 1] < 20)
    return replace(model, thickness=np.where(side, factor, 1) * model.thickness)


def other_amplitude(model, factor):
    (sine,) = model.motions
    return replace(
        model, motions=(replace(sine, curve=Curve(sine.curve.x, factor * sine.curve.y)),)
    )


def other_radius(model, radius):
    (wall,) = model.walls
    return replace(
        model, walls=(replace(wall, point=(wall.point[0], -radius - 0.5, 0), radius=radius),)
    )


# A parameter's name or a change of the model, and the ranges that its value is drawn from.
CHANGED = {
    "softer kept part": (other_steel, [(0.3, 0.9)]),
    "kept part that buckles": (buckling, [(1.0, 3.5)]),
    "one side thinner": (weak_side, [(0.3, 0.9)]),
}
OUTSIDE = {
    "box-impact": CHANGED
    | {
        "faster impact": ("v0", [(-50, -31)]),
        "other cylinder": (other_radius, [(8, 20), (30, 80)]),
    },
    "tct": CHANGED
    | {
        "other frequency": ("frequency", [(0.1, 0.45), (2.1, 5)]),
        "other amplitude": (other_amplitude, [(0.2, 0.9), (1.1, 3)]),
    },
}


def judged(trained, design, cut):
    """The verdict beside the true error. A run that fails counts as off, and as not trusted."""
    full, kept = (femin.Stepper(part, trained.timing.interval, "interface") for part in cut[:2])
    try:
        run = trained.simulate(kept, design)
    except femin.DivergedError:
        return {"error": np.inf, "trusted": False, "by_signals": False}
    true = femin.integrate(full).fields
    names = ("displacement", "force")
    error = max(np.linalg.norm(run.fields[k] - true[k]) / np.linalg.norm(true[k]) for k in names)
    trusted, by_signals = (not verdict(trained, told, run).doubts for told in (design, {}))
    return {"error": float(error), "trusted": trusted, "by_signals": by_signals}


def plate_trials(study, seed, inside=30, outside=7):
    """The kind of each, its design, and its model."""
    rng, build = np.random.default_rng(seed), partial(PLATES[study], 3.0)
    ranges = load_problem(study, {}).study.ranges
    for kind in ["inside"] * inside + [*OUTSIDE[study]] * outside:
        design = {name: rng.uniform(*ends) for name, ends in ranges.items()}
        change, choices = OUTSIDE[study].get(kind, (None, [(0, 0)]))
        value = rng.uniform(*choices[rng.integers(len(choices))])
        design |= {change: value} if isinstance(change, str) else {}
        model = build(**design)
        yield kind, design, change(model, value) if callable(change) else model


def cut_of(model, region):
    return Shell.cut(SimpleNamespace(load=lambda _: model, damping=DAMPING, dt=None), {}, region)


def plate_verdicts(study, folder):
    trained = femin.read_surrogate(folder)

    def one(trial, _):
        kind, design, model = trial
        return {"kind": kind} | judged(trained, design, cut_of(model, trained.region))

    return map_on_cores(one, list(plate_trials(study, seed=1)))


FRONT_END = {
    "a hole": {"hole": 80},
    "softer boxes": {"box_strength": 0.12},
    "pole far to one side": {"pole_offset": 250},
}


def front_end_verdicts(folder):
    trained, problem = femin.read_surrogate(folder), load_problem("front-end", {})

    def one(kind, _):
        design = problem.study.nominal | FRONT_END[kind]
        return {"kind": kind} | judged(trained, design, problem.cut_of(design))

    return map_on_cores(one, list(FRONT_END))


def divergences(study, folder, designs, length):
    """Of that many new designs, each run `length` times as long as in training."""
    trained = femin.read_surrogate(folder)
    problem = load_problem(study, {"solver.end_time": length * trained.domain.end_time})

    def one(design, _):
        try:
            run = trained.simulate(problem.pair(design).coupled, design)
        except femin.DivergedError:
            return 1, 0, 0.0
        force = np.abs(run.fields["force"]).max() / np.abs(trained.domain.envelope["force"]).max()
        return 0, bool(verdict(trained, design, run).doubts), force

    diverged, untrusted, force = zip(
        *map_on_cores(one, sweep_designs(problem.study, designs)), strict=True
    )
    return {
        "designs": designs,
        "diverged": sum(diverged),
        "untrusted": sum(untrusted),
        "force": max(force),
    }
