"""Read and write Excel workbooks."""

import re
import warnings
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from io import BytesIO
from itertools import chain, islice
from typing import Any, BinaryIO
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from gate.errors import InputError
from gate.formats.sheets.grid import (
    MOST_ROWS_ABOVE_THE_HEADER,
    NO_HEADER,
    Cell,
    Grid,
    Percentage,
    Row,
    header_width,
)

_MOST_UNPACKED_BYTES = 2**30
_DIGITS_KEPT_BY_EXCEL = 15
_LITERALS = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]')
_PART_OF_A_CODE = re.compile(r'(0)|"([^"]*)"|\\(.)|([- ()])')
_WIDEST_COLUMN = 50
_ROWS_MEASURED = 100
_MOST_ROWS_IN_EXCEL = 2**20


def read_workbook(file: str, stream: BinaryIO) -> Iterator[Grid]:
    """Every visible worksheet that has a header."""
    archive = stream if stream.seekable() else BytesIO(stream.read(_MOST_UNPACKED_BYTES))
    book = _open(file, archive, data_only=False)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    found = False
    for sheet in sheets:
        rows = _rows(file, sheet, _formula_results(file, archive, sheet.title))
        top = list(islice(rows, MOST_ROWS_ABOVE_THE_HEADER))
        candidates = [row for row in top if header_width(row.cells)]
        if candidates:
            found = True
            header = next((row for row in candidates if header_width(row.cells) > 2), candidates[0])
            name = f"{file}, sheet '{sheet.title}'" if len(sheets) > 1 else file
            yield Grid(name, header, chain(top[header.line :], rows))
    if not found:
        raise InputError(f"{file} {NO_HEADER}")


def _open(file: str, archive: BinaryIO, *, data_only: bool) -> Any:
    try:
        unpacked = sum(member.file_size for member in ZipFile(archive).infolist())
        if unpacked <= _MOST_UNPACKED_BYTES:
            with warnings.catch_warnings(action="ignore"):
                return load_workbook(archive, read_only=True, data_only=data_only, keep_links=False)
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise _damaged(file) from error
    raise InputError(f"{file} unpacks to more than the limit of 1 GiB. Save it as CSV.")


def _damaged(file: str) -> InputError:
    return InputError(
        f"{file} is not a readable xlsx workbook. Save it again as xlsx or CSV, with no password."
    )


def _cells(file: str, sheet: Any) -> Iterator[tuple[int, Sequence[Any]]]:
    # Some programs state a wrong size, which would hide rows.
    sheet.reset_dimensions()
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                row = next(rows, None)
        except Exception as error:
            raise _damaged(file) from error
        if row is None:
            return
        yield row


def _formula_results(file: str, archive: BinaryIO, title: str) -> Iterator[tuple[int, Sequence[Any]]]:
    """The same rows with each formula's saved result. Opened only once a formula is met."""
    yield from _cells(file, _open(file, archive, data_only=True)[title])


def _rows(file: str, sheet: Any, results: Iterator[tuple[int, Sequence[Any]]]) -> Iterator[Row]:
    for line, cells in _cells(file, sheet):
        formulas = [position for position, cell in enumerate(cells) if cell.data_type == "f"]
        fault = None
        if formulas:
            cells = next(row for number, row in results if number == line)
        for position in formulas:
            if cells[position].value is None and cells[position].data_type == "n":
                column = get_column_letter(position + 1)
                fault = f"has a formula with no saved result in column {column}. Open the file and save it."
        yield Row(line, [_value(cell) for cell in cells], fault)


def _value(cell: Any) -> Cell:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat()
    if isinstance(value, date | time | timedelta):
        return str(value)
    if value is None or isinstance(value, str | bool):
        return value
    number_format = cell.number_format or ""
    if "%" in _LITERALS.sub("", number_format):
        return Percentage(value)
    if not abs(value) < 10**_DIGITS_KEPT_BY_EXCEL or value != int(value):
        return float(value)
    return _as_code(int(value), number_format) or int(value)


def _as_code(number: int, number_format: str) -> str | None:
    """A number shown as 00017, 02134-0001 or INV-0042 is an identifier, and is read as it is shown."""
    if number < 0 or "00" not in number_format or _PART_OF_A_CODE.sub("", number_format):
        return None
    parts = _PART_OF_A_CODE.findall(number_format)
    places = sum(bool(zero) for zero, *_ in parts)
    if places < 2:
        return None
    digits = f"{number:0{places}}"
    # Digits that have no place of their own all go in the first.
    filling = iter([digits[: 1 - places], *digits[1 - places :]])
    return "".join(next(filling) if zero else "".join(literals) for zero, *literals in parts)


def write_workbook(stream: BinaryIO, rows: Iterator[Sequence[Cell]], note: str | None) -> None:
    """The first row is the header. Empty cells are formatted as text, so that Excel keeps what is typed."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    top = list(islice(rows, _ROWS_MEASURED))
    for position, column in enumerate(zip(*top, strict=True), 1):
        longest = max(len(str(cell or "")) for cell in column)
        sheet.column_dimensions[get_column_letter(position)].width = min(max(longest + 3, 16), _WIDEST_COLUMN)
    above = note.splitlines() if note else []
    sheet.freeze_panes = f"B{len(above) + 2}"
    for line in above:
        sheet.append([line])
    bold, wrapped = Font(bold=True), Alignment(wrap_text=True, vertical="top")
    for number, row in enumerate(chain(top, rows)):
        if number + len(above) >= _MOST_ROWS_IN_EXCEL:
            raise InputError(f"A worksheet holds at most {_MOST_ROWS_IN_EXCEL:,} rows. Write CSV instead.")
        cells = [WriteOnlyCell(sheet, value) for value in row]
        for cell, value in zip(cells, row, strict=True):
            if isinstance(value, str):
                cell.data_type = "s"
            if not isinstance(value, int | float):
                cell.number_format = "@"
            if value is None:
                cell.alignment = wrapped
            if number == 0:
                cell.font = bold
        sheet.append(cells)
    book.save(stream)
