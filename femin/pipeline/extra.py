"""Choosing further designs to simulate in full: those of which the surrogate is least sure."""

import math

from ..engine.run import Run
from ..errors import InputError
from ..learning.trained import Trained
from ..learning.trust import unsureness
from ..study.designs import extra_candidates
from .calibration import expectation
from .farm import simulate_cases
from .workspace import Case, Workspace

_CANDIDATES = 3  # coupled runs for each design that is chosen


def least_sure(workspace: Workspace, trained: Trained) -> list[Case]:
    """A design whose coupled run diverges comes first."""
    wanted, cases = workspace.study.data.extra_runs, []
    for design in extra_candidates(workspace.study, _CANDIDATES * wanted) if wanted else ():
        try:
            cases.append(workspace.case(design))
        except InputError:  # it cannot be built, so it cannot be learned
            continue
    if not cases:
        return []
    expected = expectation(workspace, trained)
    scores = dict.fromkeys((case.path for case in cases), (math.inf, math.inf))

    def keep(case: Case, run: Run) -> None:
        scores[case.path] = unsureness(trained, expected, run)

    simulate_cases(workspace, cases, keep, trained)
    return sorted(cases, key=lambda case: scores[case.path], reverse=True)[:wanted]
