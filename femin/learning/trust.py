"""Whether a coupled run stayed within what its surrogate was trained on."""

from collections.abc import Iterable

import numpy as np

from ..engine.run import Run
from ..interfaces.coupler import Fields
from ..interfaces.solver import Design
from .trained import Trained

_MARGIN = 0.1  # of the widest trained range among channels of the same field and kind


def unsureness(trained, run):
    return float(run.deviation.mean())


def doubts(trained: Trained, design: Design, run: Run) -> list[str]:
    """Reasons not to trust `run`. It needs no true answer, and finding none does not prove one."""
    domain, found = trained.domain, []
    for name, (low, high) in domain.ranges.items():
        if name in design and not low <= design[name] <= high:
            trained_on = f"range {low:g} to {high:g}" if low < high else f"value {low:g}"
            found.append(f"{name} = {design[name]:g} is outside the trained {trained_on}")
    if run.time[-1] > domain.end_time + trained.timing.interval:
        found.append(f"the run goes on past the trained end time {domain.end_time:g}")
    for name, values in trained.driver.coupler.watched(run.fields).items():
        lowest, highest = domain.envelope[name]
        width = highest - lowest
        rotation = trained.rotation if name in run.fields else np.zeros(len(width), bool)
        margin = _MARGIN * np.array([width[rotation == kind].max(initial=0) for kind in (0, 1)])
        margin = margin[rotation.astype(int)]
        outside = (values < lowest - margin) | (values > highest + margin)
        if outside.any():
            time = run.time[outside.any(axis=1).argmax()]
            found.append(f"{name} leaves the range seen in training at time {time:g}")
    return found
