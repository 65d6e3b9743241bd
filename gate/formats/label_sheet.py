"""The sheet on which people label a sample. It shows no extracted value, which would get confirmed."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from gate.evaluation.sampling import Drawn
from gate.formats.sheets.cells import ABSENT
from gate.formats.sheets.columns import WEIGHT, header_of
from gate.formats.sheets.writing import write_sheet
from gate.model.policy import Policy

HOW_TO_LABEL = (
    f"Write {ABSENT} where the document truly has no such value. An empty cell means not labelled yet, "
    "and is not graded.\n"
    f"Type values as the document prints them. Work from the top without skipping. Leave {WEIGHT} as it is."
)
_HOW_TO_LIST = (
    "\nUnder a header with [ ], give each item or row a line of the cell, with | between a row's parts."
)


def write_label_sheet(stream: BinaryIO, path: Path, policy: Policy, documents: Sequence[Drawn]) -> None:
    types = {document.type for document in documents}
    fields: dict[str, set[str]] = {}
    for name, document_type in policy.document_types.items():
        if name in types or None in types:
            for field, spec in document_type.fields.items():
                fields.setdefault(field, set()).add(header_of(field, spec))
    # Where types give one name different shapes, the policy tells them apart on reading.
    headers = [min(names) if len(names) == 1 else f"fields.{field}" for field, names in fields.items()]
    write_sheet(
        stream,
        path,
        ["id", "type", "source.name", *headers, WEIGHT],
        ([each.id, each.type, each.name, *[None] * len(headers), each.weight] for each in documents),
        HOW_TO_LABEL + (_HOW_TO_LIST if any(header.endswith("]") for header in headers) else ""),
    )
