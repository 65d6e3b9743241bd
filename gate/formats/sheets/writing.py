"""Write rows for a spreadsheet, in which every text stays text."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from gate.formats.sheets.delimited import write_delimited
from gate.formats.sheets.grid import Cell

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
_CONTROL_CODES = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def write_sheet(
    stream: BinaryIO,
    path: Path,
    header: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    note: str | None = None,
) -> None:
    """Write the kind of sheet that `path` ends in, or else CSV."""
    suffix = path.suffix.lower()
    if note and suffix != ".xlsx":
        # As a last column, the note leaves the header on the first line, where other programs expect it.
        header, rows = [*header, "# " + note.replace("\n", " ")], ([*row, None] for row in rows)
    table = ([_shown(cell) for cell in row] for row in chain([header], rows))
    if suffix == ".xlsx":
        from gate.formats.sheets.workbook import write_workbook

        write_workbook(stream, table, note)
    else:
        write_delimited(stream, table, "\t" if suffix == ".tsv" else ",")


def _shown(cell: Cell) -> Cell:
    return _CONTROL_CODES.sub(lambda code: ascii(code[0])[1:-1], cell) if isinstance(cell, str) else cell
