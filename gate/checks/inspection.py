"""Run every check on one extraction. Calibration and routing both start here."""

from collections.abc import Iterator
from dataclasses import dataclass

from gate.checks.custom import CustomCheck
from gate.checks.nesting import check_nesting, check_spelling
from gate.checks.provenance import SourceIndex
from gate.checks.rules import Rules
from gate.checks.schema import check_schema
from gate.checks.totals.check import check_totals, totals_reasons
from gate.checks.values import ReadValue, read_field
from gate.model.extraction import Extraction
from gate.model.policy import DocumentType
from gate.model.reasons import ExtractionFailed, Reason, ReviewRequested
from gate.model.totals import Totals


@dataclass(slots=True)
class Inspection:
    extraction: Extraction
    document_type: DocumentType
    source: SourceIndex | None
    """None when the extraction comes without any text."""
    fields: dict[str, ReadValue]
    totals: Totals | None
    reasons: list[Reason]

    def held_fields(self) -> set[str]:
        """The fields that cannot clear whatever their score. A reason that names none holds all."""
        return {name for reason in self.reasons for name in reason.named_fields or self.fields}


class Inspector:
    """The checks of one document type. Building it imports the policy's custom checks."""

    def __init__(self, document_type: DocumentType) -> None:
        self._type = document_type
        self._rules = Rules(document_type)
        self._custom_checks = [CustomCheck(path) for path in document_type.checks]

    def inspect(self, extraction: Extraction) -> Inspection:
        source = extraction.source
        index = SourceIndex(source) if source and any(page.strip() for page in source.pages) else None
        claims = extraction.fields
        fields = {name: read_field(spec, claims.get(name), index) for name, spec in self._type.fields.items()}
        reasons = [*_flags(extraction), *check_schema(fields), *check_nesting(fields, claims)]
        reasons += check_spelling(fields, claims)
        reasons += self._rules.check(fields, claims)
        totals = None
        if spec := self._type.totals:
            totals = check_totals(spec, fields, extraction, index)
            reasons.extend(totals_reasons(spec, totals))
        for check in self._custom_checks:
            reasons.extend(check.run(fields, extraction))
        return Inspection(extraction, self._type, index, fields, totals, reasons)


def _flags(extraction: Extraction) -> Iterator[Reason]:
    if extraction.failure:
        yield ExtractionFailed(failure=extraction.failure)
    if extraction.review_requested:
        yield ReviewRequested(note=extraction.review_note)
