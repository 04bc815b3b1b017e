"""The simulations of a sweep: every design coupled, and some again in full."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..engine.run import Run
from ..errors import FeminError
from ..learning.response_bands import response_deviations
from ..learning.responses import response_values
from ..learning.trained import Trained
from ..learning.trust import verdict
from ..progress import Advance, map_on_cores, progress_bar
from ..storage.runs import read_run
from ..storage.sweeps import Result, read_result, write_result
from ..storage.trees import fingerprint, named_arrays
from .farm import simulate_cases
from .generation import store_full_runs
from .workspace import SWEEP_RESULTS, Case, Workspace


class Diverged(NamedTuple):
    """A design that could be built, but whose coupled run failed."""

    reason: str


def coupled_results(
    workspace: Workspace, trained: Trained, designs: Sequence[dict[str, float]]
) -> list[Result | Diverged | str]:
    """For each design its result, or why it has none. Only those not yet stored are simulated."""
    study = workspace.study
    # Goals and limits judge the values and do not change them.
    definitions = {
        name: each.model_dump(exclude={"goal", "at_least", "at_most"})
        for name, each in study.responses.items()
    }
    shared = fingerprint(
        [trained.training_key, trained.calibration_key, definitions, study.report.time_unit],
        named_arrays(trained.driver),
    )

    def path(case: Case) -> Path:
        key = fingerprint([shared, case.path.name, case.design])
        return workspace.folder / SWEEP_RESULTS / f"{key}.json"

    def keep(case: Case, run: Run) -> None:
        doubts, lost_at = verdict(trained, case.design, run)
        deviations = response_deviations(trained, study.responses, run)
        values = _values(workspace, case, run)
        result = Result(values, doubts, run.solve_seconds, lost_at, deviations)
        write_result(path(case), case.design, result)

    cases = _cases(workspace, designs)
    missing = {path(c): c for c in cases if isinstance(c, Case) and not path(c).exists()}
    reasons = simulate_cases(workspace, list(missing.values()), keep, trained)
    failures = {key: Diverged(why) for key, why in zip(missing, reasons, strict=True) if why}
    return [
        case if isinstance(case, str) else failures.get(path(case)) or read_result(path(case))
        for case in cases
    ]


def full_results(
    workspace: Workspace, designs: Sequence[dict[str, float]]
) -> list[dict[str, float] | str]:
    """For each design the responses of its full run, or why that failed."""
    cases = list(map(workspace.case, designs))
    failures = {case.path: reason for case, reason in store_full_runs(workspace, cases)}
    return [
        failures.get(case.path) or _values(workspace, case, read_run(case.path)) for case in cases
    ]


def _cases(workspace: Workspace, designs: Sequence[dict[str, float]]) -> list[Case | str]:
    def case(design: dict[str, float], advance: Advance) -> Case | str:
        advance(1)
        try:
            return workspace.case(design)
        except FeminError as error:
            return str(error)

    with progress_bar(f"Building {len(designs)} designs", len(designs)) as advance:
        return map_on_cores(case, designs, advance)


def _values(workspace: Workspace, case: Case, run: Run) -> dict[str, float]:
    study, facts = workspace.study, workspace.problem.facts(case.design)
    return response_values(study.responses, run, facts, study.report.time_unit)
