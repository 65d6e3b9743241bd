"""The verdict on one extracted field: a value, a list or a table."""

from typing import Any, NamedTuple

from pydantic import ValidationError

from gate.checks.values import ReadValue, read_field, read_value
from gate.errors import AmbiguousValueError, InputError
from gate.evaluation.matching import match_rows
from gate.model.extraction import Claim
from gate.model.problems import describe_problems
from gate.values.compare import Verdict, verdict_of
from gate.values.spec import FieldSpec


class GradedPart(NamedTuple):
    """One list item or table cell. Rows count from 1; a row with no partner has None on the other side."""

    column: str | None
    expected_row: int | None
    extracted_row: int | None
    expected: ReadValue
    extracted: ReadValue
    verdict: Verdict | None

    @property
    def ambiguous(self) -> ReadValue:
        """The value that a verdict of None hangs on."""
        return self.expected if self.expected.reading.status == "ambiguous" else self.extracted


def grade_value(spec: FieldSpec, expected: Any, extracted: Any) -> Verdict:
    """Grade one value, or raise `AmbiguousValueError` where that hangs on a reading that nothing settles."""
    label, answer = read_label(spec, expected), read_label(spec, extracted)
    verdict, parts = grade_with_parts(label, answer)
    if verdict is None:
        whole = GradedPart(None, None, None, label, answer, None)
        reading = next((part for part in parts if part.verdict is None), whole).ambiguous.reading
        raise AmbiguousValueError(
            f"'{reading.text}' could be {' or '.join(map(str, reading.options))}, and the verdict hangs on "
            f"which. Set {reading.setting or 'locale'} for the field."
        )
    return verdict


def read_label(spec: FieldSpec, raw: Any) -> ReadValue:
    try:
        return read_value(spec, raw) if type(raw) is str else read_field(spec, Claim.of(raw), None)
    except ValidationError as error:
        raise InputError(describe_problems(error)) from error


def grade_field(expected: ReadValue, extracted: ReadValue) -> Verdict | None:
    """None where the verdict hangs on an ambiguous reading."""
    return grade_with_parts(expected, extracted)[0]


def grade_with_parts(expected: ReadValue, extracted: ReadValue) -> tuple[Verdict | None, list[GradedPart]]:
    """A list is right when all its items are, and a table when all cells of its gated columns are."""
    spec = expected.spec
    if not (spec.columns or spec.many) or "invalid" in (expected.reading.status, extracted.reading.status):
        return verdict_of(expected.reading, extracted.reading), []
    columns: dict[str | None, FieldSpec] = dict(spec.columns.items() or [(None, spec)])
    none_is_gated = not any(column.gated for column in columns.values())
    decisive = {name: column.gated or none_is_gated for name, column in columns.items()}
    labelled, answered = _rows(expected), _rows(extracted)
    matches = match_rows(
        [[cell.reading for cell in cells] for _, cells in labelled],
        [[cell.reading for cell in cells] for _, cells in answered],
        list(decisive.values()),
    )
    no_row = (None, [read_field(column, None, None) for column in columns.values()])
    parts = []
    for left, right in matches:
        label_row, labels = no_row if left is None else labelled[left]
        answer_row, answers = no_row if right is None else answered[right]
        parts += [
            GradedPart(name, label_row, answer_row, label, answer, verdict_of(label.reading, answer.reading))
            for name, label, answer in zip(columns, labels, answers, strict=True)
        ]
    verdicts = {part.verdict for part in parts if decisive[part.column]}
    return _whole(verdicts - {Verdict.CORRECT_EMPTY}, bool(labelled), bool(answered)), parts


def _rows(field: ReadValue) -> list[tuple[int | None, list[ReadValue]]]:
    """A row with nothing in it says nothing."""
    rows = [[*row.values()] for row in field.rows] if field.rows else [[item] for item in field.items or ()]
    return [(number, row) for number, row in enumerate(rows, 1) if not all(cell.blank for cell in row)]


def _whole(verdicts: set[Verdict | None], labelled: bool, answered: bool) -> Verdict | None:
    if not labelled:
        return Verdict.HALLUCINATED if answered else Verdict.CORRECT_EMPTY
    if not answered:
        return Verdict.MISSING
    if verdicts - {Verdict.CORRECT, None}:
        return Verdict.WRONG
    return None if None in verdicts else Verdict.CORRECT
