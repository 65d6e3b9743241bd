"""The errors of a run as a file, weakest cell first."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import orjson
from pydantic import TypeAdapter

from gate.evaluation.run import GradedDocument, Mistake, Run
from gate.formats.sheets.grid import Cell
from gate.formats.sheets.writing import SHEET_SUFFIXES, write_sheet

_SIDES = ("expected", "extracted")
_PLACE = ("page", "start", "end", "quote")
_HEADER = (
    *("stratum", "field", "column", "id", "document", "verdict", *_SIDES, "likely_label_mistake", "note"),
    *(f"{side}_{key}" for side in _SIDES for key in ("row", *_PLACE)),
)

Error = tuple[GradedDocument, Mistake]


def errors_by_cell(run: Run) -> list[list[Error]]:
    """In the order of `run.metrics.cells`."""
    errors = defaultdict(list)
    for document in run.documents:
        for mistake in document.errors:
            errors[document.stratum.key, mistake.field].append((document, mistake))
    return [errors[cell.stratum.key, cell.field] for cell in run.metrics.cells]


def as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else orjson.dumps(value).decode()


def write_errors(stream: BinaryIO, path: Path, run: Run) -> None:
    """A sheet or a JSON array if `path` ends so, and otherwise JSON Lines."""
    errors = [error for cell in errors_by_cell(run) for error in cell]
    as_data = TypeAdapter(Mistake).dump_python
    records = (
        {"id": document.id, "stratum": document.stratum.model_dump(), **as_data(mistake, mode="json")}
        for document, mistake in errors
    )
    if path.suffix.lower() in SHEET_SUFFIXES:
        write_sheet(stream, path, _HEADER, (list(_cells(*error)) for error in errors))
    elif path.suffix.lower() == ".json":
        stream.write(orjson.dumps(list(records), option=orjson.OPT_INDENT_2) + b"\n")
    else:
        stream.writelines(orjson.dumps(record) + b"\n" for record in records)


def _cells(document: GradedDocument, mistake: Mistake) -> Iterator[Cell]:
    places = (mistake.expected_provenance, mistake.extracted_provenance)
    name = next((place.document for place in places if place), None)
    yield from (
        str(document.stratum),
        mistake.field,
        mistake.column,
        document.id,
        name,
        mistake.verdict.value,
    )
    yield from (as_text(mistake.expected), as_text(mistake.extracted))
    yield from ("yes" if mistake.likely_label_mistake else None, mistake.note)
    for row, place in zip((mistake.expected_row, mistake.extracted_row), places, strict=True):
        yield row
        yield from (getattr(place, key, None) for key in _PLACE)
