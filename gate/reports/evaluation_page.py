"""A run as one self-contained page: a heat map of strata by fields, which opens onto the errors."""

from collections import defaultdict
from typing import NamedTuple

from gate.evaluation.metrics import CellMetrics
from gate.evaluation.run import Run
from gate.model.decision import Provenance
from gate.reports import evaluation_summary as summary
from gate.reports.errors_file import Error, as_text, errors_by_cell
from gate.reports.html import render

_MOST_ERRORS_A_CELL = 200
_LONGEST_VALUE = 400
_OVER_BUDGET_SHADES = ((15, "worst"), (5, "worse"), (0, "over"))
_SHADES = {
    "within budget": "good",
    "too close to call": "warn",
    "too few labels": "few",
    "not gated": "ungated",
}


class _Tile(NamedTuple):
    anchor: str
    cell: CellMetrics
    errors: list[Error]
    shade: str


def evaluation_page(run: Run) -> str:
    metrics = run.metrics
    tiles = [
        _Tile(f"cell-{number}", cell, errors, _shade(cell))
        for number, (cell, errors) in enumerate(zip(metrics.cells, errors_by_cell(run), strict=True), 1)
    ]
    maps: dict[str, dict[str, dict[str, _Tile]]] = defaultdict(lambda: defaultdict(dict))
    for tile in tiles:
        maps[tile.cell.stratum.type][str(tile.cell.stratum)][tile.cell.field] = tile
    fields = {
        name: [field for field in run.policy.types[name].fields if any(field in row for row in rows.values())]
        for name, rows in maps.items()
    }
    return render(
        "evaluation.html",
        run=run,
        summary=summary,
        tiles=tiles,
        maps=maps,
        fields=fields,
        most_errors=_MOST_ERRORS_A_CELL,
        shown=_shown,
        around=_around,
    )


def _shade(cell: CellMetrics) -> str:
    if cell.standing in _SHADES:
        return _SHADES[cell.standing]
    times_the_budget = (1 - cell.lowest_accuracy) / (cell.budget or 1)
    return next(shade for least, shade in _OVER_BUDGET_SHADES if times_the_budget >= least)


def _shown(value: object) -> str | None:
    text = as_text(value)
    return f"{text[:_LONGEST_VALUE]}…" if text and len(text) > _LONGEST_VALUE else text


def _around(place: Provenance) -> tuple[str, str, str]:
    """The quote, cut around the value. Where the text stands in it twice, none is marked."""
    return place.quote.partition(place.text) if place.quote.count(place.text) == 1 else (place.quote, "", "")
