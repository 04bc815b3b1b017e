"""A sweep: simulate the designs, rank them, and check some against the full model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..learning.agreement import error_summary, relative_error
from ..learning.ranking import is_feasible, standings
from ..learning.trained import Trained
from ..learning.trust import Verdict
from ..storage.formats import header
from ..storage.sweeps import Result
from ..study.design_file import Candidate
from ..study.designs import audit_order
from ..study.responses import Responses
from .sweep_cost import sweep_cost
from .sweep_runs import Diverged, coupled_results, full_results
from .workspace import Workspace

Row = dict[str, Any]


def run_sweep(
    workspace: Workspace,
    trained: Trained,
    candidates: Sequence[Candidate],
    confirm: int,
    audit: int,
    rerun: bool,
) -> dict[str, Any]:
    """Returns the content of `sweep.json`."""
    study, responses = workspace.study, workspace.study.responses
    results = coupled_results(workspace, trained, [each.design for each in candidates])
    rows = list(map(_row, range(1, len(results) + 1), candidates, results))
    untrusted = [row for row in rows if row["doubts"]] if rerun else []
    _rerun_in_full(workspace, {"untrusted": untrusted})
    for row in untrusted:
        if row["full"]:
            row.update(responses=row["full"], failure=None)
    finished = [row for row in rows if row["responses"]]
    found = standings(responses, [row["responses"] for row in finished])
    for row, standing in zip(finished, found, strict=True):
        row.update(standing._asdict())

    ranked = sorted((row for row in finished if row["rank"]), key=lambda row: row["rank"])
    shuffled = [rows[index] for index in audit_order(study, len(rows)) if rows[index]["coupled"]]
    chosen = {"confirm": ranked[:confirm], "audit": shuffled[:audit]}
    _rerun_in_full(workspace, chosen)

    seconds = [result.solve_seconds for result in results if isinstance(result, Result)]
    return header("femin sweep") | {
        "study": study.name,
        "responses": {
            name: each.model_dump(exclude_unset=True) for name, each in responses.items()
        },
        "counts": {"designs": len(rows), "failed": len(rows) - len(finished)}
        | {key: sum(row[key] for row in finished) for key in ("feasible", "pareto", "trusted")}
        | {"rerun_untrusted": len(untrusted)},
        "best": [row["number"] for row in ranked[: confirm or 5]],
        **{purpose: _agreement(responses, group) for purpose, group in chosen.items()},
        "cost": sweep_cost(
            workspace, trained, seconds, [row["design"] for row in rows if row["rerun"]]
        ),
        "designs": rows,
    }


def _row(number: int, candidate: Candidate, result: Result | Diverged | str) -> Row:
    """Its `responses` are those that it is ranked by."""
    row: Row = {"number": number, **candidate._asdict(), "doubts": [], "rerun": []}
    row |= {key: {} for key in ("responses", "coupled", "deviations", "full")}
    row |= dict.fromkeys(("feasible", "feasible_full", "pareto", "rank", "failure"))
    row |= dict.fromkeys(("trusted", "trust_lost_at"))
    if isinstance(result, str):
        return row | {"failure": result}
    if isinstance(result, Diverged):
        doubt = f"its coupled run failed ({result.reason.rstrip('.')})"
        return row | {"failure": result.reason, "trusted": False, "doubts": [doubt]}
    values = dict.fromkeys(("responses", "coupled"), result.responses)
    verdict = Verdict(result.doubts, result.trust_lost_at)
    return row | values | {"deviations": result.deviations} | verdict.record()


def _rerun_in_full(workspace: Workspace, chosen: dict[str, list[Row]]) -> None:
    """Those rows, for each purpose, that have not been rerun already."""
    new = {row["number"]: row for group in chosen.values() for row in group if not row["rerun"]}
    for purpose, group in chosen.items():
        for row in group:
            row["rerun"].append(purpose)
    rows = list(new.values())
    results = full_results(workspace, [row["design"] for row in rows])
    for row, result in zip(rows, results, strict=True):
        if isinstance(result, str):
            # It diverged, or force bypassed the interface. The coupled run can show neither.
            doubts = [*row["doubts"], "its full run failed"]
            row.update(failure=f"In full: {result}", trusted=False, doubts=doubts)
        else:
            row.update(full=result, feasible_full=is_feasible(workspace.study.responses, result))


def _agreement(responses: Responses, chosen: list[Row]) -> dict[str, Any] | None:
    """Between the coupled and the full values of these designs."""
    if not chosen:
        return None
    rows, scores = [row for row in chosen if row["full"] and row["coupled"]], {}
    for name in responses:
        full, coupled = ([row[side][name] for row in rows] for side in ("full", "coupled"))
        errors = list(map(relative_error, full, coupled))
        scores[name] = error_summary(errors) | {"spearman": _spearman(full, coupled)}
    return {
        "designs": len(rows),
        "failed": sum(not row["full"] for row in chosen),
        "misjudged": sum(row["feasible"] != row["feasible_full"] for row in rows),
        "responses": scores,
    }


def _spearman(full: list[float], coupled: list[float]) -> float | None:
    from scipy.stats import spearmanr  # slow to load

    if len(full) < 3 or np.ptp(full) == 0 or np.ptp(coupled) == 0:
        return None
    return float(spearmanr(full, coupled).statistic)
