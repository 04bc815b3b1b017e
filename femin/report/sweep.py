"""One self-contained page about a sweep."""

from typing import Any

from ..study.study import Study
from .sweep_figures import audit_figure, effects_figure, trade_off_figure
from .templating import render

_MOST_ROWS = 1000


def render_sweep(study: Study, summary: dict[str, Any]) -> str:
    """`summary` is the content of `sweep.json`."""
    rows, responses = summary["designs"], study.responses
    finished = [row for row in rows if row["responses"]]
    # A response that is the same in all designs would only fill panels.
    varied = {
        name: each
        for name, each in responses.items()
        if len({row["responses"][name] for row in finished}) > 1
    }
    return render(
        "sweep.html",
        study=study,
        summary=summary,
        best=[rows[number - 1] for number in summary["best"]],
        listed=sorted(finished, key=lambda row: row["rank"] or 0)[:_MOST_ROWS],
        failed=[row for row in rows if row["failure"]][:_MOST_ROWS],
        parameters=[name for name in rows[0]["design"] if _is_chosen(study, rows, name)],
        texts=list(rows[0]["text"]),
        trade_offs=trade_off_figure(varied, finished),
        effects=finished and effects_figure(varied, finished),
        audit_figure=audit_figure(responses, finished),
    )


def _is_chosen(study: Study, rows: list[dict[str, Any]], name: str) -> bool:
    return any(row["design"][name] != study.fixed.get(name) for row in rows)
