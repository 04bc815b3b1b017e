"""The plots of a sweep, from the entries of `designs` in `sweep.json`."""

from collections.abc import Sequence
from itertools import combinations, islice, product
from typing import Any

from matplotlib.axes import Axes

from ..study.responses import Response, Responses
from .palette import COUPLED, CURVES, FULL
from .style import embedded_with_legend, panels

Row = dict[str, Any]

_MOST_PANELS = 24
_KINDS: dict[str, dict[str, Any]] = {
    "breaks a limit": {"color": "#b8c2cc", "s": 12},
    "feasible": {"color": CURVES[0], "s": 12},
    "Pareto-optimal": {"color": COUPLED, "s": 24},
}


def trade_off_figure(responses: Responses, rows: Sequence[Row]) -> str | None:
    """Pairs of responses, those with goals first."""
    pairs = sorted(
        combinations(responses, 2), key=lambda pair: sum(not responses[n].goal for n in pair)
    )[:_MOST_PANELS]
    if not pairs:
        return None
    figure, grid = panels(len(pairs), 3.0)
    for axes, (y, x) in zip(grid, pairs, strict=True):
        _scatter(axes, responses, rows, x, y)
        for row in rows:
            if row["full"] and row["coupled"]:
                xs, ys = ([row[side][name] for side in ("coupled", "full")] for name in (x, y))
                axes.plot(xs, ys, "o-", c=FULL, mfc="none", lw=0.7, markevery=[1], label="in full")
    return embedded_with_legend(figure)


def effects_figure(responses: Responses, rows: Sequence[Row]) -> str | None:
    """Each response against each parameter that varies."""
    varied = [name for name in rows[0]["design"] if len({r["design"][name] for r in rows}) > 1]
    pairs = list(islice(product(responses, varied), _MOST_PANELS))
    if not pairs:
        return None
    figure, grid = panels(len(pairs), 2.2, len(varied) if 1 < len(varied) <= 5 else 3)
    for axes, (y, x) in zip(grid, pairs, strict=True):
        _scatter(axes, responses, rows, x, y)
    return embedded_with_legend(figure)


def audit_figure(responses: Responses, rows: Sequence[Row]) -> str | None:
    names = [name for name, each in responses.items() if each.curve]
    rows = [row for row in rows if row["full"] and "audit" in row["rerun"]]
    if not (names and rows):
        return None
    figure, grid = panels(len(names), 3.0)
    for axes, name in zip(grid, names, strict=True):
        full, coupled = ([row[side][name] for row in rows] for side in ("full", "coupled"))
        ends = min(full + coupled), max(full + coupled)
        axes.plot(ends, ends, color=FULL, lw=0.7, label="equal")
        axes.scatter(full, coupled, s=16, color=COUPLED, label="audited design")
        axes.set(xlabel="in full", ylabel="coupled")
        axes.set_title(name, fontsize=10)
    return embedded_with_legend(figure)


def _scatter(axes: Axes, responses: Responses, rows: Sequence[Row], x: str, y: str) -> None:
    for (level, (kind, style)), trusted in product(enumerate(_KINDS.items()), (True, False)):
        points = [
            row["design"] | row["responses"]
            for row in rows
            if (row["feasible"] + row["pareto"], row["trusted"]) == (level, trusted)
        ]
        if points:
            shape: dict[str, Any] = {"lw": 0} if trusted else {"marker": "x", "lw": 0.9}
            label = kind if trusted else f"{kind}, not trusted"
            axes.scatter(
                [p[x] for p in points], [p[y] for p in points], label=label, **style, **shape
            )
    axes.locator_params(axis="x", nbins=4)  # long numbers would overlap
    for name, line, set_label in (
        (x, axes.axvline, axes.set_xlabel),
        (y, axes.axhline, axes.set_ylabel),
    ):
        response = responses.get(name)
        set_label(name + _goal(response), fontsize=9, parse_math=False)
        for limit in (response.at_least, response.at_most) if response else ():
            if limit is not None:
                line(limit, color=FULL, ls=":", lw=1, label="limit")


def _goal(response: Response | None) -> str:
    return f" ({response.goal})" if response and response.goal else ""
