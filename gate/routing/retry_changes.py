"""Hold what a retry changed without support in the source: a model under pressure will invent what passes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_

from gate.checks.inspection import Inspection
from gate.checks.values import ReadValue
from gate.model.decision import Decision, FieldDecision, Route, ValueRecord
from gate.model.reasons import NotInSource, Reason, RuleFailed, shortened
from gate.model.totals import TotalsSpec
from gate.values.readers import read
from gate.values.spec import FieldSpec


def check_changes(inspection: Inspection, earlier: Sequence[Decision]) -> Iterator[Reason]:
    """Where the first answer is unknown, any value may have been changed, so each must be in the source."""
    # An attempt that was retried in its turn has passed this check, so it can speak for those before it.
    baseline = earlier if any(past.attempt == 1 or past.route is Route.RETRY for past in earlier) else ()
    for name, field in inspection.fields.items():
        if watched := _watched_columns(name, field.spec, inspection.document_type.totals):
            before = [past.fields.get(name, FieldDecision()) for past in baseline]
            if field.blank and any(record.provenance for past in before for _, record in _records(past)):
                message = f"{name} is now blank, and an earlier attempt gave a value that is in the document"
                yield RuleFailed(field=name, rule="dropped_on_retry", message=message)
            yield from _unsupported(name, field, watched, before)


def _watched_columns(name: str, spec: FieldSpec, totals: TotalsSpec | None) -> dict[str | None, bool]:
    """The columns that can hold a document, and whether each is the sum's lines. A plain field has None."""
    cells: list[tuple[str | None, FieldSpec]] = [*spec.columns.items()] or [(None, spec)]
    watched = {column: False for column, cell in cells if spec.gated and cell.gated}
    if totals and totals.on_mismatch == "review":
        if name == totals.table:
            watched[totals.column] = True
        elif name in totals.amounts:
            watched[None] = False
    return watched


def _unsupported(
    name: str, field: ReadValue, watched: dict[str | None, bool], before: list[FieldDecision]
) -> Iterator[Reason]:
    unchanged = reduce(and_, [_given(field.spec, past) for past in before]) if before else Counter()
    uses: Counter[tuple[str | None, str]] = Counter()
    for row, column, value in field.scalars():
        named_already = (
            field.spec.gated and value.spec.gated and value.spec.must_be_in_source and not value.found
        )
        if column in watched and value.reading.status == "ok" and not named_already:
            key = column, value.reading.key
            uses[key] += 1
            if uses[key] > unchanged[key] and not _is_printed(value, uses[key], is_line=watched[column]):
                text = shortened(value.reading.text)
                yield NotInSource(field=name, row=row, column=column, text=text, on_retry=True)


def _is_printed(value: ReadValue, use: int, *, is_line: bool) -> bool:
    """Repeating a row is an easy way to make a sum pass, so each line needs a print of its own."""
    printed = len(value.sighting.occurrences) if value.sighting else 0
    return printed >= (use if is_line else 1)


def _given(spec: FieldSpec, past: FieldDecision) -> Counter[tuple[str | None, str]]:
    """Count an earlier attempt's values by column, so that moving a row changes nothing."""
    return Counter(
        (column, reading.key)
        for column, record in _records(past)
        if (reading := read(spec.columns.get(column or "", spec), record.raw)).status == "ok"
    )


def _records(field: FieldDecision) -> Iterator[tuple[str | None, ValueRecord]]:
    if field.rows is not None:
        return (cell for row in field.rows for cell in row.items())
    return ((None, item) for item in field.items or [field])
