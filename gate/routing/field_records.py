"""Write down what was read and found for each field, as the data of a `FieldDecision`."""

from typing import Any

from gate.checks.inspection import Inspection
from gate.checks.provenance import SourceIndex
from gate.checks.values import ReadValue
from gate.model.extraction import Extraction


def unread_records(extraction: Extraction) -> dict[str, dict[str, Any]]:
    return {name: _unread(extraction, name) for name in extraction.fields}


def field_records(inspection: Inspection) -> dict[str, dict[str, Any]]:
    """The policy's fields in its order, then the fields that it does not name, which are kept as given."""
    extraction, source = inspection.extraction, inspection.source
    records = {}
    for name, field in inspection.fields.items():
        record = records[name] = _record(field, source)
        record["gated"], record["blank"] = field.spec.gated, field.blank
        if field.items is not None:
            record["items"] = [_record(item, source) for item in field.items]
            record["value"] = [item.reading.value for item in field.items]
        elif field.rows is not None:
            record["rows"] = [
                {name: _record(cell, source) for name, cell in row.items()} for row in field.rows
            ]
    for name in sorted(extraction.fields.keys() - records.keys()):
        records[name] = _unread(extraction, name)
    return records


def _unread(extraction: Extraction, name: str) -> dict[str, Any]:
    claim = extraction.fields[name]
    return {"raw": claim.value, "confidence": claim.confidence, "box": claim.box, "page": claim.page}


def _record(value: ReadValue, source: SourceIndex | None) -> dict[str, Any]:
    reading, claim, span = value.reading, value.claim, value.sighting and value.sighting.span
    return {
        "type": value.spec.type,
        "raw": value.raw,
        "value": reading.value,
        "currency": reading.currency,
        "marker": reading.marker,
        "confidence": claim.confidence,
        "provenance": source.describe(span) if source and span else None,
        "box": claim.box,
        "page": claim.page,
    }
