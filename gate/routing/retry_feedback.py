"""What the extractor is told on a retry: its own output, and what is wrong with it.

A model that is told which value would pass hands that value back. So feedback never holds a calculated sum,
a difference, a likely cause, a limit or a check digit, and is never built from a reason's own wording where
that has one.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import orjson

from gate.checks.inspection import Inspection
from gate.checks.values import ReadValue, read_field
from gate.model.extraction import Claim
from gate.model.policy import CALCULATED_TOTAL
from gate.model.reasons import Reason, RuleFailed, TotalMismatch, place_of, shortened

MALFORMED_ANSWER = "malformed_answer"
"""The key under which an extraction keeps an answer that could not be read as a record."""

_MOST_ERRORS_SHOWN = 50
# A pattern with no class or repeat in it, such as "EUR|USD", spells out the values that pass.
_DESCRIBES_A_FORM = re.compile(r"\\[dwsDWS]|(?<!\\)(?:\[[^\]]{2}|[*+]|\.[{?])")
_INSTRUCTION = (
    "Read the document again, and give the whole answer again. Copy each value as the document has it. "
    "Never work out, adjust or invent a value to pass a check: if the document itself is inconsistent, "
    "keep what it says, and if it does not have a value, give null."
)


def feedback_for(inspection: Inspection, errors: Sequence[Reason]) -> str:
    sentences = [sentence for error in errors for sentence in _sentences(error, inspection)]
    if (hidden := len(sentences) - _MOST_ERRORS_SHOWN) > 0:
        sentences[_MOST_ERRORS_SHOWN:] = [f"And {hidden:,} more."]
    listed = "\n".join(f"- {' '.join(sentence.split())}" for sentence in sentences)
    return f"Your previous answer:\n{_output(inspection)}\n\nIts errors:\n{listed}\n\n{_INSTRUCTION}"


def values_in_sum(inspection: Inspection) -> Iterator[tuple[str, ReadValue]]:
    """Each number that the totals check added or compared, with its place."""
    spec, fields = inspection.document_type.totals, inspection.fields
    assert spec is not None
    for number, row in enumerate(fields[spec.table].rows or (), 1):
        yield place_of(spec.table, number, spec.column), row[spec.column]
    if fields[spec.table].blank:
        supplied = inspection.extraction.fields.get(CALCULATED_TOTAL)
        yield CALCULATED_TOTAL, read_field(fields[spec.stated].spec, supplied, inspection.source)
    for name in spec.amounts:
        for item, _, value in fields[name].scalars():
            if isinstance(amount := value.reading.value, Decimal) and amount:
                if name in spec.subtract and not value.found:
                    # The sum ignores a discount's sign, so the document may print it with either.
                    negated = read_field(value.spec, Claim(value=amount.copy_negate()), inspection.source)
                    value = negated if negated.found else value
                yield place_of(name, item, None), value


def _output(inspection: Inspection) -> str:
    extraction = inspection.extraction
    output: Any = (extraction.model_extra or {}).get(MALFORMED_ANSWER)
    if output is None:
        output = {name: claim.value for name, claim in extraction.fields.items()}
    return output if isinstance(output, str) else orjson.dumps(output, option=orjson.OPT_SORT_KEYS).decode()


def _sentences(error: Reason, inspection: Inspection) -> Iterator[str]:
    if isinstance(error, TotalMismatch):
        yield from _mismatch(error, inspection)
    elif isinstance(error, RuleFailed) and error.rule != "order":
        yield _broken_rule(error, inspection)
    else:
        yield error.describe()


def _mismatch(error: TotalMismatch, inspection: Inspection) -> Iterator[str]:
    spec = inspection.document_type.totals
    assert spec is not None
    if not error.sum_matches_total:
        parts = ", ".join(term.field for term in error.terms)
        yield f"{spec.stated} is {error.stated_total:f}, which is not the total of the amounts in {parts}."
    if error.lines_match_subtotal is False:
        yield f"{spec.subtotal} is {error.subtotal:f}, which is not the sum of {spec.table}."
    elif error.subtotal_matches_total is False and error.sum_matches_total:
        yield f"{spec.subtotal} is {error.subtotal:f}, which does not lead to {spec.stated}."
    if error.supplied_matches_sum is False:
        yield f"{CALCULATED_TOTAL} is {error.supplied_total:f}, which is not the total of the amounts given."
    if not error.sum_matches_total:
        yield "Check that each row, charge and discount in the document is in the answer exactly once."
    if inspection.source:
        for place, value in values_in_sum(inspection):
            if not value.found:
                yield f"{place} is '{value.reading.text}', which was not found in the document's text."


def _broken_rule(error: RuleFailed, inspection: Inspection) -> str:
    assert error.field is not None
    value = inspection.fields[error.field].at(error.row, error.column)
    if error.rule == "checksum" or (
        error.rule == "pattern" and _DESCRIBES_A_FORM.search(value.spec.pattern or "")
    ):
        return f"{error.message}."
    fault = "does not have the expected form" if error.rule == "pattern" else "is outside the allowed range"
    place = place_of(error.field, error.row, error.column)
    return f"{place} is '{shortened(value.reading.text)}', which {fault}."
