"""The rows of a sheet, whatever kind of file they came from."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

MOST_ROWS_ABOVE_THE_HEADER = 100
NO_HEADER = "has no header row with an 'id' column beside others. Name the column of document ids 'id'."
_GAPS = re.compile(r"[\s_\-\ufeff\u200b]+")


class Percentage(float):
    """A share that the sheet shows as a percentage: 0.19 for 19%."""


Cell: TypeAlias = str | int | float | bool | None


class Row(NamedTuple):
    line: int
    cells: Sequence[Cell]
    fault: str | None = None


class Grid(NamedTuple):
    name: str
    header: Row
    rows: Iterator[Row]
    semicolons: bool = False
    """Spreadsheets write semicolons where the comma is the decimal mark."""


def header_key(text: object) -> str:
    """The form in which headers are compared: "Stated Total" is `stated_total`."""
    return _GAPS.sub("_", str(text).casefold()).strip("_")


def header_width(cells: Sequence[Cell]) -> int:
    """How many columns the row would name as a header; 0 when it cannot be one."""
    keys = [header_key(cell) for cell in cells if isinstance(cell, str) and cell.strip()]
    return len(keys) if "id" in keys and len(keys) > 1 else 0
