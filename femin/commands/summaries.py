"""What the command line prints of a validation and of a sweep."""

import math
from collections.abc import Iterator
from typing import Any

from ..printing import fact_lines

_MOST_FAILURES = 3


def response_lines(metrics: dict[str, Any]) -> Iterator[str]:
    if metrics["responses"]:
        yield "Responses: worst and mean error, and the curve's rating by ISO/TS 18571"
    for name, scores in metrics["responses"].items():
        rating = scores["rating"]
        yield _errors(name, scores) + (f"  {rating['overall']:.3f}" if rating else "")
    for method, row in metrics["region_baselines"].items():
        r2 = _number(row["combined_r2"], ".4f")
        yield f"With a {method} instead: R² {r2}, {row['diverged']} diverged"
        yield from (_errors(name, scores) for name, scores in row["responses"].items())
    for method, reason in metrics["absent_baselines"].items():
        yield f"No {method}: {reason}"


def sweep_lines(summary: dict[str, Any]) -> Iterator[str]:
    yield (
        "{designs} designs: {feasible} feasible, {pareto} Pareto-optimal, {trusted} trusted, "
        "{failed} failed"
    ).format_map(summary["counts"])
    if untrusted := summary["counts"]["rerun_untrusted"]:
        yield f"The {untrusted} that are not trusted were rerun in full, and are ranked by that."
    best = [summary["designs"][number - 1] for number in summary["best"]]
    if best:
        yield from fact_lines({"best": list(map(_best, best))})
    else:
        yield "No response has a goal or a limit, so no design is best."
    failed = [row for row in summary["designs"] if row["failure"]]
    for row in sorted(failed, key=lambda row: row["rank"] or math.inf)[:_MOST_FAILURES]:
        yield f"Design {row['number']}: {row['failure']}"
    if len(failed) > _MOST_FAILURES:
        yield f"The table has the reasons of {len(failed) - _MOST_FAILURES} more."
    for key, title in ("confirm", "The best {designs}"), ("audit", "A random {designs}"):
        if scores := summary[key]:
            ranks = ", and rank correlation" if key == "audit" else ""
            yield f"{title.format_map(scores)} in full: worst and mean error{ranks}"
            for name, each in scores["responses"].items():
                yield _errors(name, each) + (
                    f"  {_number(each['spearman'], '.3f')}" if ranks else ""
                )
    yield summary["cost"]["verdict"]


def _best(row: dict[str, Any]) -> dict[str, Any]:
    in_full = "not run" if not row["rerun"] else "failed"
    if row["full"]:
        in_full = "feasible" if row["feasible_full"] else "breaks a limit"
    verdicts = {"feasible": row["feasible"], "trusted": row["trusted"], "in full": in_full}
    return {"number": row["number"]} | row["design"] | row["responses"] | verdicts


def _errors(name: str, scores: dict[str, Any]) -> str:
    worst, mean = (_number(scores[key], ".2%") for key in ("worst_error", "mean_error"))
    return f"  {name:<20} {worst:>8} {mean:>8}"


def _number(value: float | None, style: str) -> str:
    return "n/a" if value is None else format(value, style)
