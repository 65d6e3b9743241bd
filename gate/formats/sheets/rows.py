"""Turn each row of a sheet into the JSON record that it stands for."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import Any

from gate.errors import InputError
from gate.formats.raw import NOT_UTF8, OnError, RawRecord, Refusal
from gate.formats.sheets.columns import Column, Headers, Kind
from gate.formats.sheets.grid import Cell, Grid, Percentage, Row
from gate.model.policy import Policy
from gate.values.readers import read
from gate.values.spec import FieldSpec

ABSENT = "(absent)"

_NUMERIC_KEYS = {"confidence", "page", "attempt", "weight", "cost_usd", "latency_s"}
_NUMBER = re.compile(r"\$? ?(\d*[.,]?\d+(?:[eE][-+]?\d{1,3})?)\s?(%?)")
_SPREADSHEET_ERROR = re.compile(r"#(?:REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|N/A|SPILL!|#{2,})")
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")
_UNDECODED = re.compile("[\udc80-\udcff]")
_NUMBER_WITH_NO_LOCALE = FieldSpec(type="number")


def split_grid(grid: Grid, kind: Kind, policy: Policy | None, on_error: OnError) -> Iterator[RawRecord]:
    try:
        if _UNDECODED.search("".join(map(str, grid.header.cells))):
            raise InputError(NOT_UTF8)
        reader = _RowReader(grid, kind, policy)
    except InputError as error:
        raise InputError(f"{grid.name}, line {grid.header.line}: {error}") from None
    for row in grid.rows:
        try:
            record = reader.record(row)
        except InputError as error:
            on_error(Refusal(grid.name, row.line, str(error), _json(list(row.cells))))
        else:
            if record:
                yield RawRecord(grid.name, row.line, _json(record))


def _json(data: object) -> bytes:
    return json.dumps(data, ensure_ascii=False).encode(errors="surrogateescape")


class _RowReader:
    def __init__(self, grid: Grid, kind: Kind, policy: Policy | None) -> None:
        self._grid, self._kind = grid, kind
        self._columns = Headers(kind, policy).columns(grid.header.cells)
        self._first_named = next(position for position, column in enumerate(self._columns) if column)
        self._types = policy.document_types if policy else {}
        self._any_spec = {name: spec for each in self._types.values() for name, spec in each.fields.items()}

    def record(self, row: Row) -> dict[str, Any] | None:
        """None for a row with nothing in it, and for the header over again."""
        if row.fault:
            raise InputError(row.fault)
        filled = [] if row.cells == self._grid.header.cells else list(self._filled(row))
        if not filled:
            return None
        record: dict[str, Any] = {"fields": {}}
        document_type = self._types.get(next((str(c) for each, c in filled if each.path == ("type",)), ""))
        specs = document_type.fields if document_type else self._any_spec
        for column, cell in filled:
            *parents, key = column.path
            holder = record
            for parent in parents:
                holder = holder.setdefault(parent, {"value": None} if holder is record["fields"] else {})
            try:
                holder[key] = self._value(column, cell, specs.get(parents[1]) if key == "value" else None)
            except InputError as error:
                raise InputError(f"column '{column.header}' {error}") from None
        return record

    def _filled(self, row: Row) -> Iterator[tuple[Column, Cell]]:
        for position, given in enumerate(row.cells):
            cell = given.strip() if isinstance(given, str) else given
            column = self._columns[position] if position < len(self._columns) else None
            # Columns with no header on the left are row numbers.
            if cell is None or cell == "" or position < self._first_named:
                continue
            if column is None:
                raise InputError(
                    f"has '{cell!s:.40}' in column {position + 1}, which has no header. Put a value that "
                    "holds the delimiter in quotes, or head the column '# notes'."
                )
            is_about_a_value = column.path[:1] == ("fields",) and column.path[-1] != "value"
            if column.path and not (is_about_a_value and self._kind == "labels"):
                yield column, given if column.path == ("source", "pages") else cell

    def _value(self, column: Column, cell: Cell, spec: FieldSpec | None) -> Any:
        path = column.path
        if isinstance(cell, str) and _SPREADSHEET_ERROR.fullmatch(cell):
            raise InputError(f"holds the spreadsheet error {cell}. Type the value in its place.")
        if path == ("source", "pages"):
            return str(cell).removesuffix("\f").split("\f")
        if path[0] == "fields" and path[-1] == "value":
            return self._field(column, cell, spec)
        if path[0] != "tags" and path[-1] in _NUMERIC_KEYS:
            return _number(cell)
        if path == ("id",):
            _refuse_lost_digits(cell)
        if isinstance(cell, bool):
            return cell
        if path == ("failure",) and str(cell).lower() in ("false", "0", "no"):
            return None
        return str(cell).lower() if path == ("sample",) else str(cell)

    def _field(self, column: Column, cell: Cell, spec: FieldSpec | None) -> Any:
        if isinstance(cell, Percentage):
            return f"{Decimal(repr(float(cell))).scaleb(2).normalize():f}%"
        if spec and spec.type == "text":
            _refuse_lost_digits(cell)
        if not isinstance(cell, str):
            return cell
        word = cell.casefold()
        is_choice = spec is not None and any(word == value.casefold() for value in spec.values)
        if word == ABSENT or (word == ABSENT[1:-1] and self._kind == "labels" and not is_choice):
            return None
        parts = column.parts
        if parts is None and spec and (spec.many or spec.columns):
            parts = tuple(spec.columns)
        if (
            cell.startswith("[")
            and (parts is not None or spec is None)
            and (given := _json_list(cell)) is not None
        ):
            return given
        if parts is not None:
            return _lines(cell, parts)
        if self._grid.semicolons and spec:
            _refuse_clashing_marks(cell, spec)
        return cell


def _number(cell: Cell) -> Any:
    """A confidence, cost or weight. None of them groups its digits, so a comma is the decimal mark."""
    match = _NUMBER.fullmatch(cell) if isinstance(cell, str) else None
    if match is None:
        return cell
    return float(Decimal(match[1].replace(",", ".")).scaleb(-2 if match[2] else 0))


def _refuse_lost_digits(cell: Cell) -> None:
    if (isinstance(cell, float) and abs(cell) >= 1e15) or _ROUNDED_BY_A_SPREADSHEET.fullmatch(str(cell)):
        raise InputError(
            f"holds {cell}: a spreadsheet took it for a number and dropped digits. "
            "Format the column as text, and enter it again."
        )


def _json_list(cell: str) -> list[Any] | None:
    """Other text in brackets, such as [1] or [sic], is a value."""
    if not re.match(r'\[\s*(?:["{\]]|null|-?\d[\d.]*\s*,\s)', cell):
        return None
    try:
        given: list[Any] = RawRecord("", 1, b'{"list":%s}' % cell.encode(errors="surrogateescape")).decode()[
            "list"
        ]
    except InputError as error:
        raise InputError(f"begins like a JSON list, but {error}") from None
    return given


def _lines(cell: str, parts: tuple[str, ...]) -> list[Any]:
    """One item, or one row with | between its cells, on each line."""
    lines = [line.strip() for line in cell.splitlines() if line.strip()]
    if re.match(r"\[\s*['{]", cell):
        raise InputError("is not JSON. Put the texts of a list in double quotes, or write one on each line.")
    if not parts:
        return lines
    rows = [[part.strip() for part in line.split("|")] for line in lines]
    for number, row in enumerate(rows, 1):
        if len(row) != len(parts):
            raise InputError(f"has {len(row)} cells on its line {number}. Write each as {' | '.join(parts)}.")
    return [
        {
            name: None if text.casefold() in ("", ABSENT) else text
            for name, text in zip(parts, row, strict=True)
        }
        for row in rows
    ]


def _refuse_clashing_marks(cell: str, spec: FieldSpec) -> None:
    """Semicolons point to decimal commas. Where the locale says otherwise, 1,250 must not be guessed at."""
    if spec.type in ("number", "currency") and spec.locale and _groups_by_comma(spec.locale):
        unsettled = spec.max_decimals is None or spec.max_decimals > 2
        if unsettled and (options := read(_NUMBER_WITH_NO_LOCALE, cell).options):
            raise InputError(
                f"holds '{cell}', which could be {options[0]} or {options[1]}: the semicolons point to "
                f"decimal commas, and the locale {spec.locale} does not. Save it as xlsx, or with commas."
            )


@cache
def _groups_by_comma(locale: str) -> bool:
    from babel.numbers import get_group_symbol

    return get_group_symbol(locale) == ","
