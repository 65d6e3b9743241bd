"""A calibration in rows and sentences, for the terminal and the HTML report alike."""

from collections.abc import Iterator
from typing import Any

from gate.evaluation.fitting.certification import WHAT_IF_BUDGETS
from gate.model.calibration import Calibration, Cell, StratumCalibration
from gate.model.reasons import percent
from gate.reports import figures

NOT_CERTIFIED = "not certified"
CELL_HEADERS = ("Field", "Labels", "Accuracy", "Budget", "Threshold", "Cleared", "Error bound")
WHAT_IF_TITLE = "What other field budgets would give (estimates; choose one, then calibrate with it)"
WHAT_IF_HEADERS = ("Stratum", "Share of", *map(percent, WHAT_IF_BUDGETS))


def as_data(calibration: Calibration) -> dict[str, Any]:
    data = calibration.model_dump(mode="json", exclude={"policy", "scorer"})
    for fitted, stratum in zip(calibration.strata, data["strata"], strict=True):
        for cell, shown in zip(fitted.cells, stratum["cells"], strict=True):
            shown["accuracy"] = cell.accuracy
            if cell.blank:
                shown["present_cleared_as_blank"] = fitted.present_cleared_as_blank(cell.field)
    return {"calibration": calibration.digest, "policy": calibration.policy.digest, **data}


def title(calibration: Calibration, stratum: StratumCalibration) -> str:
    confidence = calibration.policy.document_types[stratum.stratum.type].confidence_level
    return f"{stratum.stratum}, at {percent(confidence)} confidence"


def cell_name(cell: Cell) -> str:
    return f"{cell.field} (blank)" if cell.blank else cell.field


def shown_cells(stratum: StratumCalibration) -> list[Cell]:
    """Most fields are never blank, and a row of zeros for each would bury the rest."""
    return [cell for cell in stratum.cells if cell.labels or not cell.blank]


def cell_rows(stratum: StratumCalibration) -> Iterator[tuple[str, ...]]:
    for cell in shown_cells(stratum):
        yield (
            cell_name(cell),
            f"{cell.labels:,}",
            figures.percent(cell.accuracy),
            percent(cell.budget),
            NOT_CERTIFIED if cell.threshold is None else f"{cell.threshold:.4f}",
            figures.percent(cell.share_cleared),
            figures.percent(cell.bound, 2),
        )


def what_if_rows(calibration: Calibration) -> Iterator[tuple[str, ...]]:
    for stratum in calibration.strata:
        if stratum.what_if:
            yield (
                str(stratum.stratum),
                "values cleared",
                *(figures.percent(w.values_cleared) for w in stratum.what_if),
            )
            yield (
                "",
                "documents accepted",
                *(figures.percent(w.documents_accepted) for w in stratum.what_if),
            )


def remarks(stratum: StratumCalibration) -> Iterator[str]:
    for cell in shown_cells(stratum):
        plan = cell.plan.describe() if cell.plan else None
        if cell.why_not:
            yield f"{cell_name(cell)} is not certified: {cell.why_not}" + (
                f". {plan.capitalize()}." if plan else "."
            )
        elif plan:
            yield f"{cell_name(cell)} could clear more: {plan}."
        if cell.blank and cell.threshold is not None:
            missed = stratum.present_cleared_as_blank(cell.field)
            if missed is not None:
                yield f"{cell.field}: {missed:.1%} of the values that are in the documents clear as blank."
    if unseen := [cell.field for cell in stratum.cells if cell.blank and not cell.labels]:
        yield f"No labelled extraction left these blank, so a blank goes to review: {', '.join(unseen)}."
    yield _documents(stratum)


def _documents(stratum: StratumCalibration) -> str:
    documents = stratum.documents
    if not documents.labels:
        return "Documents: none has a random label for every gated field, so their error is unknown."
    if documents.why_not:
        return f"Documents are not certified, so none is auto-accepted: {documents.why_not}."
    if not documents.cleared or documents.bound is None:
        return f"Documents: none of {documents.labels:,} would be auto-accepted."
    promise = (
        f"certified within {percent(documents.budget)}"
        if documents.budget
        else "set max_document_error to make this a promise"
    )
    return (
        f"Documents: {documents.share_cleared:.1%} would be auto-accepted; {documents.errors:,} of "
        f"{documents.cleared:,} had a wrong field, bound {documents.bound:.2%} ({promise})."
    )
