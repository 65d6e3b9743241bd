"""Turn each row of a sheet into the JSON record that it stands for."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from gate.errors import InputError
from gate.evaluation.conventions import MOST_VALUES_ASKED, Rival, contrary_rival, setting_shown
from gate.formats.raw import NOT_UTF8, OnError, RawRecord, Refusal
from gate.formats.sheets.cells import cell_value
from gate.formats.sheets.columns import Column, Headers, Kind
from gate.formats.sheets.grid import Cell, Grid, Row, header_key
from gate.model.limits import MAX_RECORD_BYTES
from gate.model.policy import Policy
from gate.values.spec import FieldSpec

# Bytes that were not UTF-8 come out as they went in, and are refused when the record is parsed.
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
_UNDECODED = re.compile("[\udc80-\udcff]")
_NAMES_OF_A_SUM = {"total", "totals", "grand_total", "subtotal", "sum"}
_DECIMAL_COMMA = 'locale = "de_DE"'


def split_grid(grid: Grid, kind: Kind, policy: Policy | None, on_error: OnError) -> Iterator[RawRecord]:
    try:
        if _UNDECODED.search("".join(map(str, grid.header.cells))):
            raise InputError(NOT_UTF8)
        reader = _RowReader(grid, kind, policy)
    except InputError as error:
        raise InputError(f"{grid.name}, line {grid.header.line}: {error}") from None
    first = list(_first_rows(grid.rows))
    reader.learn_conventions(first)
    for row in chain(first, grid.rows):
        try:
            record = reader.record(row)
        except InputError as error:
            on_error(Refusal(grid.name, row.line, str(error), _json(list(row.cells))))
        else:
            if record:
                yield RawRecord(grid.name, row.line, _json(record))


def _first_rows(rows: Iterator[Row]) -> Iterator[Row]:
    size = 0
    for count, row in enumerate(rows, 1):
        yield row
        size += sum(len(cell) for cell in row.cells if isinstance(cell, str))
        if count == MOST_VALUES_ASKED or size > MAX_RECORD_BYTES:
            return


def _json(data: object) -> bytes:
    return _ENCODER.encode(data).encode(errors="surrogateescape")


class _RowReader:
    def __init__(self, grid: Grid, kind: Kind, policy: Policy | None) -> None:
        self._grid, self._is_label = grid, kind == "labels"
        self._columns = Headers(kind, policy).columns(grid.header.cells)
        self._first_named = next(position for position, column in enumerate(self._columns) if column)
        self._type_column = next((each for each in self._columns if each and each.path == ("type",)), None)
        types = policy.document_types if policy else {}
        self._type_names = {header_key(name): name for name in types} | {name: name for name in types}
        self._specs: dict[str | None, dict[str, FieldSpec]] = {
            name: each.fields for name, each in types.items()
        }
        # A row of no known type goes by the fields on which all types agree.
        self._specs[None] = {
            name: spec
            for each in types.values()
            for name, spec in each.fields.items()
            if all(other.fields.get(name, spec) == spec for other in types.values())
        }
        self._rivals: dict[tuple[str | None, str], Rival] = {}

    def learn_conventions(self, rows: list[Row]) -> None:
        """Saving a sheet rewrites dates and numbers in the computer's way, whatever the policy says."""
        written = defaultdict(list)
        for row in rows:
            with suppress(InputError):
                filled = self._filled(row)
                type_name = self._type_of(filled)
                for column, cell in filled.items():
                    if column.field and column.field in self._specs[type_name]:
                        written[type_name, column.field].append(cell)
        for type_name, specs in self._specs.items():
            for name, spec in specs.items():
                setting = setting_shown(spec, written.get((type_name, name), []))
                if not setting and self._grid.semicolons and spec.type in ("number", "currency"):
                    setting = _DECIMAL_COMMA
                if rival := contrary_rival(spec, setting):
                    self._rivals[type_name, name] = rival

    def record(self, row: Row) -> dict[str, Any] | None:
        """None for a row with nothing in it, and for the header over again."""
        if row.fault:
            raise InputError(row.fault)
        filled = {} if row.cells == self._grid.header.cells else self._filled(row)
        if not filled:
            return None
        record: dict[str, Any] = {"fields": {}}
        type_name = self._type_of(filled)
        for column, cell in filled.items():
            *parents, key = column.path
            holder = record
            for parent in parents:
                holder = holder.setdefault(parent, {"value": None} if holder is record["fields"] else {})
            try:
                holder[key] = self._value(column, cell, type_name)
            except InputError as error:
                raise InputError(f"column '{column.header}' {error}") from None
        if "id" not in record:
            raise InputError("has no id. Give it one, or remove the row.")
        if "type" not in record and header_key(record["id"]) in _NAMES_OF_A_SUM:
            raise InputError("is a row of totals, not a document. Remove it.")
        return record | {"type": type_name} if type_name else record

    def _filled(self, row: Row) -> dict[Column, Cell]:
        filled = {}
        for position, given in enumerate(row.cells):
            cell = given.strip() if isinstance(given, str) else given
            # Columns with no header on the left are row numbers.
            if cell is None or cell == "" or position < self._first_named:
                continue
            column = self._columns[position] if position < len(self._columns) else None
            if column is None:
                raise InputError(
                    f"has '{cell!s:.40}' in column {position + 1}, which has no header. Put a value that "
                    "holds the delimiter in quotes, or head the column '# notes'."
                )
            # A confidence beside an empty cell must not turn "not labelled" into "absent".
            if column.path and not (self._is_label and column.path[0] == "fields" and not column.field):
                filled[column] = given if column.path == ("source", "pages") else cell
        return filled

    def _type_of(self, filled: dict[Column, Cell]) -> str | None:
        written = str(filled.get(self._type_column, "")) if self._type_column else ""
        return self._type_names.get(written) or self._type_names.get(header_key(written))

    def _value(self, column: Column, cell: Cell, type_name: str | None) -> Any:
        field = column.field or ""
        spec, rival = self._specs[type_name].get(field), self._rivals.get((type_name, field))
        if spec and rival and (meanings := rival.dispute(spec, cell)):
            raise InputError(
                f"holds '{cell}', which could be {meanings}: the sheet is written as for {rival.setting}, "
                "and the policy says otherwise. Mend the policy, or save the sheet as xlsx with typed cells."
            )
        return cell_value(column, cell, spec, is_label=self._is_label)
