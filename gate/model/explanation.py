"""Tell the story of one decision in plain words."""

from collections.abc import Iterator

from gate.model.decision import Decision, FieldDecision, Route, ValueRecord
from gate.model.reasons import BaseReason, ValueReason

_OUTCOMES = {
    Route.AUTO_ACCEPT: "was accepted automatically",
    Route.RETRY: "was sent back to the extractor",
    Route.REVIEW: "was sent to human review",
}
_LONGEST_VALUE_SHOWN = 200


def explain(decision: Decision) -> str:
    return "\n".join(_lines(decision))


def _lines(decision: Decision) -> Iterator[str]:
    attempt = f", attempt {decision.attempt}" if decision.attempt > 1 else ""
    yield _one_line(f"{decision.id} ({decision.stratum}{attempt}) {_OUTCOMES[decision.route]}.")
    if decision.audit:
        yield "It was also drawn for a random audit."

    yield "\nWhy"
    for reason in decision.reasons:
        yield f"  - {_one_line(reason.describe())} [{reason.code}]"
        if cell := _named_cell(decision, reason):
            yield f"      {_whereabouts(cell)}"
    if not decision.reasons:
        yield "  Every gated field reached its certified threshold, and no check objected."

    flagged = decision.fields_to_check
    sections = {
        "Values to check": flagged,
        "Cleared values": [name for name, f in decision.fields.items() if f.cleared and name not in flagged],
    }
    for title, names in sections.items():
        if names:
            yield f"\n{title}"
            for name in names:
                yield from _field_lines(name, decision.fields[name])

    if decision.totals and not any(reason.code.startswith("total_") for reason in decision.reasons):
        yield f"\nTotals\n  {decision.totals.describe()}"
    if decision.feedback:
        yield "\nFeedback to the extractor"
        yield from (f"  {line}" for line in decision.feedback.splitlines())

    calibration = f"calibration {decision.calibration}" if decision.calibration else "no calibration"
    yield f"\nDecided by policy '{decision.policy_name}' ({decision.policy}) with {calibration}."
    yield f"Decision id: {decision.decision_id}"


def _named_cell(decision: Decision, reason: BaseReason) -> ValueRecord | None:
    if isinstance(reason, ValueReason) and reason.row and reason.column:
        cell = (decision.fields[reason.field].rows or [])[reason.row - 1][reason.column]
        return None if cell.raw is None else cell
    return None


def _field_lines(name: str, field: FieldDecision) -> Iterator[str]:
    figures = [
        f"{label} {figure:.3f}"
        for label, figure in (("score", field.score), ("threshold", field.threshold))
        if figure is not None
    ]
    if field.probability is not None:
        figures.append(f"{min(field.probability, 0.999):.1%} likely to be right")
    if field.rows is not None:
        shown = f"{len(field.rows)} row{'s' * (len(field.rows) != 1)}"
    elif field.items is not None:
        shown = f"{len(field.items)} item{'s' * (len(field.items) != 1)}"
    else:
        shown = "(blank)" if field.blank or field.raw is None else _one_line(field.raw, _LONGEST_VALUE_SHOWN)
    yield f"  {_one_line(name)} = {shown}" + (f"   ({', '.join(figures)})" if figures else "")

    if field.rows is not None:
        cells = [cell for row in field.rows for cell in row.values() if cell.raw is not None]
        found = sum(cell.provenance is not None for cell in cells)
        yield f"      {found} of {len(cells)} cells found in the text"
    elif field.items is not None:
        for item in field.items:
            yield f"      {_one_line(item.raw, _LONGEST_VALUE_SHOWN)}: {_whereabouts(item)}"
    elif field.type and not field.blank:
        yield f"      {_whereabouts(field)}"


def _whereabouts(value: ValueRecord) -> str:
    found = value.provenance
    if found is None:
        return "not found in the document's text"
    document = " of " + found.document if found.document else ""
    dated = f" ({found.date})" if found.date else ""
    return _one_line(f'page {found.page}{document}{dated}: "{found.quote}"')


def _one_line(text: object, longest: int | None = None) -> str:
    """A document's line breaks must not pass for lines of the explanation."""
    line = " ".join(str(text).split())
    return line if longest is None or len(line) <= longest else line[:longest] + "…"
