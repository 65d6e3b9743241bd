"""Describe each error of a graded field, with where both values stand in the source."""

from collections.abc import Iterator

from gate.checks.provenance import SourceIndex
from gate.checks.values import ReadValue
from gate.evaluation.grading import GradedPart
from gate.evaluation.run import Mistake
from gate.model.decision import Provenance
from gate.values.compare import Verdict


def mistakes_in(field: str, parts: list[GradedPart], source: SourceIndex | None) -> Iterator[Mistake]:
    for part in parts:
        if part.verdict is not None and part.verdict.is_right:
            continue
        expected, extracted = _place(part.expected, source), _place(part.extracted, source)
        yield Mistake(
            field=field,
            column=part.column,
            expected_row=part.expected_row,
            extracted_row=part.extracted_row,
            verdict=part.verdict or Verdict.WRONG,
            expected=part.expected.raw,
            extracted=part.extracted.raw,
            expected_provenance=expected,
            extracted_provenance=extracted,
            likely_label_mistake=_casts_doubt_on_the_label(part, expected, extracted),
            note=_note(part),
        )


def _place(value: ReadValue, source: SourceIndex | None) -> Provenance | None:
    if source is None or value.blank:
        return None
    span = source.find(value.spec, value.reading, value.claim.quote, value.claim.page).span
    return source.provenance(span) if span else None


def _casts_doubt_on_the_label(
    part: GradedPart, expected: Provenance | None, extracted: Provenance | None
) -> bool:
    return part.verdict is Verdict.WRONG and expected is None and extracted is not None


def _note(part: GradedPart) -> str | None:
    for side, value in (("label", part.expected), ("extracted value", part.extracted)):
        reading = value.reading
        if reading.status == "invalid":
            return f"The {side} {reading.problem}."
        if reading.status == "ambiguous" and part.verdict is None:
            return f"The {side} {reading.problem}. Set {reading.setting}."
    return None
