"""From stored runs to what a surrogate trains on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from ..interfaces.coupler import Coupler, Fields
from ..interfaces.surrogate import Signals
from ..learning.blending import blend_count, blends
from ..learning.lessons import Examples
from ..learning.scaling import Scaling
from ..learning.shelf import Shelf
from ..storage.runs import read_run
from .symmetry import Mirror
from .workspace import Case, Workspace


@dataclass(frozen=True)
class Seen:
    """Runs as training sees them, read one at a time. Each is followed by its mirror image."""

    workspace: Workspace
    cases: Sequence[Case]
    mirror: Mirror | None = None

    @property
    def designs(self) -> list[dict[str, float]]:
        own = [case.design for case in self.cases]
        if self.mirror is None:
            return own
        return [each for design in own for each in (design, self.mirror.design(design))]

    def fields(self) -> Iterator[Fields]:
        last = self.workspace.problem.first_unseen
        for case in self.cases:
            whole = read_run(case.path).fields
            fields = {name: values[: last + 1 if last else None] for name, values in whole.items()}
            yield fields
            if self.mirror:
                yield self.mirror.fields(fields)

    def examples(self, coupler: Coupler) -> Iterator[Examples]:
        """Unscaled."""
        problem, told = self.workspace.problem, self.workspace.study.parameters
        for design, fields in zip(self.designs, self.fields(), strict=True):
            solver = problem.pair(design).full.solver
            parameters = np.array([design[name] for name in told], float)
            signals = coupler.signals(fields, solver)._replace(parameters=parameters)
            yield Examples(signals, coupler.context(fields, solver))


def scaled(runs: Iterable[Examples], scaling: Scaling) -> Iterator[Examples]:
    return (run._replace(signals=scaling.apply(run.signals)) for run in runs)


def shelve(seen: Seen, coupler: Coupler, file: IO[bytes]) -> tuple[Scaling, Shelf[Examples]]:
    """Writes the scaled training runs to `file`, holding one at a time, and then their blends."""
    # Each recording builds its model, so they are made once and read back for the later passes.
    with scratch_file(seen.workspace) as scratch:
        unscaled = Shelf(scratch, seen.examples(coupler))
        scaling = Scaling.fit(_SignalsOf(unscaled), coupler.quantities())
        shelf = Shelf(file, scaled(unscaled, scaling))

    study, runs = seen.workspace.study, len(shelf)
    training, count = study.training, blend_count(runs)
    fits = (runs + count) * shelf.run_bytes <= 1e9 * training.memory
    if training.rehearse and training.blend and study.ranges and count and fits:
        low, high = np.transpose(list(study.ranges.values()))
        points = np.array([[design[name] for name in study.ranges] for design in seen.designs])
        made = blends(shelf.stacked(range(runs)).signals, (points - low) / (high - low))
        first = next(iter(shelf))
        shelf.extend(first._replace(signals=signals) for signals in made)
    return scaling, shelf


def scratch_file(workspace: Workspace) -> IO[bytes]:
    """In the output folder, because the system's temporary folder is often held in memory."""
    return TemporaryFile(dir=workspace.folder)


@dataclass(frozen=True)
class _SignalsOf:
    runs: Iterable[Examples]

    def __iter__(self) -> Iterator[Signals]:
        return (run.signals for run in self.runs)
