"""What a sweep cost, and from how many designs on the surrogate pays."""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any

from ..errors import InputError
from ..learning.trained import Trained
from ..storage.sweeps import solve_seconds
from ..study.tables import SPLITS
from .workspace import Workspace


def sweep_cost(
    workspace: Workspace,
    trained: Trained,
    coupled: Sequence[float],
    rerun: Sequence[dict[str, float]],
) -> dict[str, Any]:
    """`coupled` has the seconds of each finished run. Every stored run of the study is counted."""
    generated: set[Path] = set()
    for split in SPLITS:
        with suppress(InputError):  # of a test design, which a sweep does not need
            generated |= {case.path for case in workspace.cases(split)}
    generated |= {workspace.case(design).path for design in trained.schooling.extra}
    repeated = {workspace.case(design).path for design in rerun} - generated
    generation, reruns = (
        [solve_seconds(path) for path in sorted(paths) if path.exists()]
        for paths in (generated, repeated)
    )
    upfront = sum(generation) + trained.train_seconds
    one_full = fmean(generation + reruns) if generation else None
    one_coupled = fmean(coupled) if coupled else None
    return {
        "generation_runs": len(generation),
        "generation_seconds": sum(generation),
        "train_seconds": trained.train_seconds,
        "coupled_seconds": sum(coupled),
        "rerun_seconds": sum(reruns),
        "total_seconds": upfront + sum(coupled) + sum(reruns),
        "all_in_full_seconds": one_full and one_full * len(coupled),
        "full_solve_seconds": one_full,
        "coupled_solve_seconds": one_coupled,
    } | break_even(upfront, one_full, one_coupled)


def break_even(upfront: float, full: float | None, coupled: float | None) -> dict[str, Any]:
    designs = None
    if full is None or coupled is None:
        verdict = f"No break-even can be given: no {'coupled' if full else 'full'} run is stored."
    elif coupled >= full:
        verdict = (
            f"There is no break-even: a coupled run takes {coupled:.3g} s and a full one "
            f"{full:.3g} s, so running every design in full is cheaper."
        )
    else:
        designs = math.ceil(upfront / (full - coupled))
        verdict = (
            f"Break-even at {designs:,} designs: generation and training took {upfront:,.0f} s, "
            f"and a design takes {coupled:.3g} s coupled instead of {full:.3g} s in full."
        )
    return {"break_even_designs": designs, "verdict": verdict}
