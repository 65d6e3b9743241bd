"""What one cell of a sheet means."""

import re
from decimal import Decimal
from typing import Any

from gate.errors import InputError
from gate.formats.raw import RawRecord
from gate.formats.sheets.columns import Column
from gate.formats.sheets.grid import Cell, Percentage
from gate.values.spec import FieldSpec

ABSENT = "(absent)"

_NUMERIC_KEYS = {"confidence", "page", "attempt", "weight", "cost_usd", "latency_s"}
_NUMBER = re.compile(r"\$? ?((?:\d*[.,])?\d+(?:[eE][-+]?\d{1,3})?)\s?(%?)")
_LONGEST_NUMBER = 40
_SPREADSHEET_ERROR = re.compile(r"#(?:REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|N/A|SPILL!|#{2,})")
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")
# Other text in brackets, such as [1] or [sic], is a value.
_JSON_LIST = re.compile(r'\[\s*(?:["{\]]|null)')
_JSON_NUMBERS = re.compile(r"\[[-\d.,\s]*\]")


def cell_value(column: Column, cell: Cell, spec: FieldSpec | None, *, is_label: bool) -> Any:
    """Raise an `InputError` whose message goes on from the column's name."""
    path = column.path
    if isinstance(cell, str) and _SPREADSHEET_ERROR.fullmatch(cell):
        raise InputError(f"holds the spreadsheet error {cell}. Type the value in its place.")
    if column.field:
        return _field_value(column, cell, spec, is_label)
    if path == ("source", "pages"):
        return str(cell).removesuffix("\f").split("\f")
    if path[0] != "tags" and path[-1] in _NUMERIC_KEYS:
        return _number(cell)
    if path == ("id",):
        _refuse_lost_digits(cell)
    if isinstance(cell, bool):
        return cell
    if path == ("failure",) and str(cell).lower() in ("false", "0", "no"):
        return None
    return str(cell).lower() if path == ("sample",) else str(cell)


def _field_value(column: Column, cell: Cell, spec: FieldSpec | None, is_label: bool) -> Any:
    if isinstance(cell, Percentage):
        return f"{Decimal(repr(float(cell))).scaleb(2).normalize():f}%"
    if spec and spec.type == "text":
        _refuse_lost_digits(cell)
    if not isinstance(cell, str):
        return cell
    word = cell.casefold()
    is_choice = spec is not None and any(word == value.casefold() for value in spec.values)
    if word == ABSENT or (f"({word})" == ABSENT and is_label and not is_choice):
        return None
    parts = column.parts
    if parts is None and spec and (spec.many or spec.columns):
        parts = tuple(spec.columns)
    if parts is None:
        return _json_list(cell) if spec is None and _JSON_LIST.match(cell) else cell
    return (
        _json_list(cell) if _JSON_LIST.match(cell) or _JSON_NUMBERS.fullmatch(cell) else _lines(cell, parts)
    )


def _number(cell: Cell) -> Any:
    """A confidence, cost or weight. None of them groups its digits, so a comma is the decimal mark."""
    match = _NUMBER.fullmatch(cell) if isinstance(cell, str) and len(cell) <= _LONGEST_NUMBER else None
    if match is None:
        return cell
    return float(Decimal(match[1].replace(",", ".")).scaleb(-2 if match[2] else 0))


def _refuse_lost_digits(cell: Cell) -> None:
    if (isinstance(cell, float) and abs(cell) >= 1e15) or _ROUNDED_BY_A_SPREADSHEET.fullmatch(str(cell)):
        raise InputError(
            f"holds {cell}: a spreadsheet took it for a number and dropped digits. "
            "Format the column as text, and enter it again."
        )


def _json_list(cell: str) -> Any:
    content = b'{"list":%s}' % cell.encode(errors="surrogateescape")
    try:
        return RawRecord("", 1, content).decode()["list"]
    except InputError as error:
        raise InputError(f"begins like a JSON list, but {error}") from None


def _lines(cell: str, parts: tuple[str, ...]) -> list[Any]:
    """One item, or one row with | between its cells, on each line."""
    if re.match(r"\[\s*'", cell):
        raise InputError("is not JSON. Put the texts of a list in double quotes, or write one on each line.")
    lines = [line.strip() for line in cell.splitlines() if line.strip()]
    if not parts:
        return lines
    rows = []
    for number, line in enumerate(lines, 1):
        texts = [text.strip() for text in line.split("|")]
        if len(texts) != len(parts):
            raise InputError(f"has {len(texts)} parts on its line {number}. Write {' | '.join(parts)}.")
        values = [None if text.casefold() in ("", ABSENT) else text for text in texts]
        rows.append(dict(zip(parts, values, strict=True)))
    return rows
