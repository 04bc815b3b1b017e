"""How well the responses of coupled runs agree with those of full runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..engine.run import Run
from ..study.responses import SECONDS, Response, Responses
from .evaluation import Comparison
from .metrics import Z_95
from .rating import Rating, rate
from .responses import response_curve, response_values

_RATE = 10_000  # Hz, at which ISO/TS 18571 is defined
_FEWEST, _MOST = 20, 2000  # intervals of a rated curve
_AGAINST_ALIASING = 1000  # the class of a curve that has none and is thinned out to that rate


def relative_error(full: float, coupled: float) -> float | None:
    """`None` where only the full value is zero."""
    return abs(coupled - full) / abs(full) if full else None if coupled else 0.0


def error_summary(errors: Sequence[float | None]) -> dict[str, float | None]:
    """Both are `None` if one error is, or the others would flatter."""
    known = [error for error in errors if error is not None]
    if not known or len(known) < len(errors):
        return {"worst_error": None, "mean_error": None}
    return {"worst_error": max(known), "mean_error": float(np.mean(known))}


def compare_responses(
    responses: Responses, each: Comparison, facts: Mapping[str, float], time_unit: str | None
) -> dict[str, dict[str, Any]]:
    """Of one design. If its coupled run diverged, there are only the full values."""
    full = response_values(responses, each.full, facts, time_unit)
    if each.coupled is None:
        return {name: {"full": value} for name, value in full.items()}
    coupled = response_values(responses, each.coupled, facts, time_unit)
    return {
        name: {
            "full": full[name],
            "coupled": coupled[name],
            "error": relative_error(full[name], coupled[name]),
            "rating": _rating(response, each.full, each.coupled, time_unit),
        }
        for name, response in responses.items()
    }


def summarise_responses(
    responses: Responses, designs: Sequence[Mapping[str, Mapping[str, Any]]]
) -> dict[str, dict[str, Any]]:
    """Over the results of `compare_responses` whose coupled runs finished."""
    summary = {}
    for name in responses:
        rows = [design[name] for design in designs if "coupled" in design[name]]
        ratings = [row["rating"] for row in rows if row["rating"]]
        rating = None
        if ratings:
            means = {key: float(np.mean([r[key] for r in ratings])) for key in Rating._fields}
            rating = ratings[0] | means | {"worst_overall": min(r["overall"] for r in ratings)}
        summary[name] = error_summary([row["error"] for row in rows]) | {"rating": rating}
        if banded := [row for row in rows if "deviation" in row]:
            inside = [abs(r["coupled"] - r["full"]) <= Z_95 * r["deviation"] for r in banded]
            summary[name]["picp"] = float(np.mean(inside))
    return summary


def _rating(
    response: Response, full: Run, coupled: Run, time_unit: str | None
) -> dict[str, Any] | None:
    if response.curve is None:
        return None
    end, own = float(full.time[-1]), len(full.time) - 1
    standard = int(end * SECONDS[time_unit] * _RATE + 1e-6) if time_unit else 0
    if time_unit and _FEWEST <= standard <= _MOST:
        times = np.arange(standard + 1) / (_RATE * SECONDS[time_unit])
        if response.cfc is None and own > standard:
            response = response.model_copy(update={"cfc": _AGAINST_ALIASING})
    else:
        times = np.linspace(0, end, min(own, _MOST) + 1)
    curves = (
        np.interp(times, run.time, response_curve(response, run, time_unit))
        for run in (full, coupled)
    )
    if (rating := rate(*curves)) is None:
        return None
    hertz = round(1 / (times[1] * SECONDS[time_unit]), 6) if time_unit else None
    return rating._asdict() | {"cfc": response.cfc, "rate_hz": hertz, "samples": len(times)}
