"""Finding out whether the mirror image of a run is the run of another design."""

from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..interfaces.coupler import Fields
from ..interfaces.cutting import Reflection
from ..storage.runs import read_run
from .generation import store_full_runs
from .workspace import Workspace

_TOLERANCE = 0.01  # in relative L2; round-off grows where nodes strike a wall
_MOST_TRIALS = 3


class Mirror(NamedTuple):
    parameter: str  # changes its sign
    reflection: Reflection

    def design(self, design: dict[str, float]) -> dict[str, float]:
        return design | {self.parameter: -design[self.parameter]}

    def fields(self, fields: Fields) -> Fields:
        order, signs = self.reflection
        return {name: v[:, order] * signs.astype(v.dtype) for name, v in fields.items()}


def find_mirror(workspace: Workspace) -> Mirror | None:
    """Tries each parameter whose range is symmetric about zero, with one full run to confirm it."""
    study, cut = workspace.study, workspace.problem.cut
    offsets = [name for name, (low, high) in study.ranges.items() if low == -high]
    if not (study.training.rehearse and study.training.mirror and offsets and cut):
        return None
    reflections = cut.reflections()
    for name in offsets[:_MOST_TRIALS] if reflections else ():
        case = max(workspace.cases("train"), key=lambda case: abs(case.design[name]))
        mirrors = [Mirror(name, reflection) for reflection in reflections]
        try:
            image = workspace.case(mirrors[0].design(case.design))
        except InputError:
            continue
        if store_full_runs(workspace, [image]):
            continue
        fields, expected = read_run(case.path).fields, read_run(image.path).fields
        for mirror in mirrors:
            if _alike(mirror.fields(fields), expected):
                return mirror
    return None


def _alike(fields: Fields, expected: Fields) -> bool:
    return all(
        np.linalg.norm(fields[name] - values) <= _TOLERANCE * np.linalg.norm(values)
        for name, values in expected.items()
    )
