"""A calibration as one self-contained HTML page."""

from typing import Any

from gate.model.calibration import Calibration, Cell
from gate.reports import calibration_summary
from gate.reports.html import render

_BLUE, _AMBER, _RED, _GREEN, _GREY = "#1a56a8", "#b06f00", "#a02318", "#14643c", "#7b8494"

Series = dict[str, Any]


def calibration_report(calibration: Calibration) -> str:
    return render(
        "calibration.html",
        calibration=calibration,
        summary=calibration_summary,
        trade_off=_trade_off,
        reliability=_reliability,
    )


def _trade_off(cell: Cell) -> list[Series]:
    series: list[Series] = [
        {
            "label": "observed",
            "colour": _BLUE,
            "points": [(p.share_cleared, p.error) for p in cell.trade_off],
        },
        {"label": "bound", "colour": _AMBER, "points": [(p.share_cleared, p.bound) for p in cell.trade_off]},
        {"label": "budget", "colour": _RED, "dashed": True, "points": [(0, cell.budget), (1, cell.budget)]},
    ]
    if cell.bound is not None:
        chosen = (cell.cleared / cell.labels, cell.bound, 5)
        series.append({"label": "chosen", "colour": _GREEN, "line": False, "points": [chosen]})
    return series


def _reliability(cell: Cell) -> list[Series]:
    bins = [
        (each.probability, each.accuracy, 2 + 7 * (each.labels / cell.labels) ** 0.5)
        for each in cell.reliability
    ]
    return [
        {"label": "perfect", "colour": _GREY, "dashed": True, "points": [(0, 0), (1, 1)]},
        {"label": "labels", "colour": _BLUE, "line": False, "points": bins},
    ]
