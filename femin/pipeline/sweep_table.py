"""The designs of a sweep as the flat rows of `sweep.csv`."""

from typing import Any

from ..study.responses import Responses

_VERDICTS = ("feasible", "pareto", "rank", "trusted", "doubts", "failure", "rerun")


def own_columns(responses: Responses) -> list[str]:
    """All but the parameters and the user's text."""
    full = [f"{name}_full" for name in responses]
    deviations = [f"{name}_deviation" for name in responses]
    return ["number", *responses, *_VERDICTS, *full, "feasible_full", "trust_lost_at", *deviations]


def table_row(responses: Responses, row: dict[str, Any]) -> dict[str, Any]:
    """From an entry of `designs` in `sweep.json`."""
    row = row | {"doubts": "; ".join(row["doubts"]), "rerun": " ".join(row["rerun"])}
    return {
        "number": row["number"],
        **row["text"],
        **row["design"],
        **{name: row["responses"].get(name) for name in responses},
        **{name: row[name] for name in _VERDICTS},
        **{f"{name}_full": row["full"].get(name) for name in responses},
        "feasible_full": row["feasible_full"],
        "trust_lost_at": row["trust_lost_at"],
        **{f"{name}_deviation": _deviation(row, name) for name in responses},
    }


def _deviation(row: dict[str, Any], name: str) -> float | None:
    """A band says nothing about a run that is not trusted."""
    return row["deviations"].get(name) if row["trusted"] else None
