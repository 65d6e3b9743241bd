"""Run every check on one extraction. Calibration and routing both start here."""

from collections.abc import Iterator
from dataclasses import dataclass

from gate.checks.provenance import SourceIndex
from gate.checks.schema import check_schema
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
    """The checks of one document type."""

    def __init__(self, document_type: DocumentType) -> None:
        self._type = document_type

    def inspect(self, extraction: Extraction) -> Inspection:
        source = extraction.source
        index = SourceIndex(source) if source and any(page.strip() for page in source.pages) else None
        claims = extraction.fields
        fields = {name: read_field(spec, claims.get(name), index) for name, spec in self._type.fields.items()}
        reasons = [*_flags(extraction), *check_schema(fields)]
        return Inspection(extraction, self._type, index, fields, None, reasons)


def _flags(extraction: Extraction) -> Iterator[Reason]:
    if extraction.failure:
        yield ExtractionFailed(failure=extraction.failure)
    if extraction.review_requested:
        yield ReviewRequested()
