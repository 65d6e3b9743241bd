"""What each column of a sheet holds, going by its header."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from gate.errors import InputError
from gate.formats.sheets.grid import Cell, header_key
from gate.model.policy import Policy
from gate.values.record import nearest
from gate.values.spec import FieldSpec

Kind = Literal["extractions", "labels", "sources"]
WEIGHT = "sample_weight"

_SOURCE_KEYS = {"name": "name", "date": "date", "text": "pages"}
_ABOUT_ANY: dict[str, tuple[str, ...]] = {
    "id": ("id",),
    "type": ("type",),
    **{f"source{mark}{name}": ("source", key) for name, key in _SOURCE_KEYS.items() for mark in "._"},
}
_ABOUT_AN_ANSWER = ("extractor", "attempt", "review_requested", "failure", "cost_usd", "latency_s")
_RECORD_KEYS: dict[Kind, dict[str, tuple[str, ...]]] = {
    "extractions": _ABOUT_ANY | {key: (key,) for key in _ABOUT_AN_ANSWER},
    "labels": _ABOUT_ANY | {"sample": ("sample",), WEIGHT: ("weight",)},
    "sources": _ABOUT_ANY | {name: ("source", key) for name, key in _SOURCE_KEYS.items()},
}
_PREFIXED = re.compile(r"(fields|tags)\s*\.\s*(.+)", re.IGNORECASE | re.DOTALL)
_ABOUT_A_VALUE = re.compile(r"(.+)[\s._](confidence|quote|page)", re.IGNORECASE | re.DOTALL)
_LIST = re.compile(r"([^\[]+)\[([^\[\]]*)\]")
_CAMEL_CASE = re.compile(r"\S*[a-z][A-Z]\S*")


class Column(NamedTuple):
    header: str
    path: tuple[str, ...]
    """Where the value goes in the record, such as ("fields", "tax", "confidence")."""
    parts: tuple[str, ...] | None = None
    """A table's columns, or none of them for a list, where the header says so."""

    @property
    def field(self) -> str | None:
        """The field whose value the column holds."""
        return self.path[1] if self.path[::2] == ("fields", "value") else None


def header_of(field: str, spec: FieldSpec) -> str:
    """A header that reads back as this field, with or without the policy."""
    plain = field == header_key(field) and field not in _RECORD_KEYS["labels"] and not field.startswith("#")
    name = field if plain and not _PREFIXED.fullmatch(field) else f"fields.{field}"
    return f"{name}[{'|'.join(spec.columns)}]" if spec.columns or spec.many else name


class Headers:
    """Matches headers to the keys of a record, and to the policy's names whatever their case and spacing."""

    def __init__(self, kind: Kind, policy: Policy | None) -> None:
        types = policy.document_types.values() if policy else ()
        self._kind = kind
        self._fields = _spellings([name for each in types for name in each.fields])
        self._tags = _spellings([name for each in types for name in each.stratify_by])
        self._parts = _spellings([name for each in types for f in each.fields.values() for name in f.columns])

    def columns(self, cells: Sequence[Cell]) -> list[Column | None]:
        """None stands for a column with no header. A column of notes has an empty path."""
        headers = ["" if cell is None else str(cell).strip() for cell in cells]
        keys = {header_key(re.sub(r"\[[^\[]*\]$", "", header)) for header in headers}
        columns = [self._column(header, keys) if header else None for header in headers]
        seen: dict[tuple[str, ...], Column] = {}
        for column in columns:
            if column and column.path and (first := seen.setdefault(column.path, column)) is not column:
                raise InputError(
                    f"the columns '{first.header}' and '{column.header}' are the same. Keep one."
                )
        self._refuse_misspellings({column.field: column for column in seen.values() if column.field})
        return columns

    def _refuse_misspellings(self, columns: dict[str, Column]) -> None:
        """Read on, the field that was meant would be blank in every document."""
        known = set(self._fields.values())
        for name, column in columns.items():
            is_declared = name in known or name.endswith("_detail") or _PREFIXED.fullmatch(column.header)
            if not is_declared and (meant := nearest(name, sorted(known - columns.keys()), cutoff=0.85)):
                raise InputError(
                    f"the column '{column.header}' is no field of the policy. Did you mean '{meant}'? "
                    f"If not, head it 'fields.{name}'."
                )

    def _column(self, header: str, keys: set[str]) -> Column:
        key = header_key(header)
        if header.startswith("#") or key.startswith("unnamed:"):
            return Column(header, ())
        if path := _RECORD_KEYS[self._kind].get(key):
            if self._kind != "sources" and key in self._fields and f"fields.{key}" not in keys:
                raise InputError(
                    f"the column '{header}' could be the policy's field or the record's own {key}. "
                    f"Head the field's column 'fields.{key}'."
                )
            return Column(header, path)
        about = _ABOUT_A_VALUE.fullmatch(header)
        if about and header_key(about[1]) in keys and _loose(header) not in self._fields:
            path = self._column(about[1].strip(), keys).path
            if path[:1] == ("fields",):
                return Column(header, (*path[:2], about[2].lower()))
        name, parts = header, None
        if listed := _LIST.fullmatch(header):
            name = listed[1].strip()
            parts = tuple(_name(part, self._parts, exact=True) for part in listed[2].split("|") if part)
        prefixed = _PREFIXED.fullmatch(name)
        if prefixed and prefixed[1].lower() == "tags":
            return Column(header, ("tags", _name(prefixed[2], self._tags)))
        if _loose(name) in self._tags and _loose(name) not in self._fields:
            return Column(header, ("tags", _name(name, self._tags)))
        field = _name(prefixed[2] if prefixed else name, self._fields, exact=bool(prefixed))
        return Column(header, ("fields", field, "value"), parts)


def _loose(name: str) -> str:
    return header_key(name).replace("_", "")


def _spellings(names: list[str]) -> dict[str, str]:
    return {_loose(name): name for name in names} | {name: name for name in names}


def _name(written: str, known: dict[str, str], *, exact: bool = False) -> str:
    written = written.strip()
    unmatched = written if exact or _CAMEL_CASE.fullmatch(written) else header_key(written)
    return known.get(written) or known.get(_loose(written)) or unmatched
