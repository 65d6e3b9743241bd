"""Read and locate every field of one extraction."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gate.checks.provenance import Sighting, SourceIndex
from gate.checks.provenance.rows import keep_rows_together
from gate.model.extraction import Claim
from gate.values.readers import read
from gate.values.reading import BLANK, Reading
from gate.values.spec import FieldSpec

_NO_CLAIM = Claim(value=None)


@dataclass(slots=True)
class ReadValue:
    """One scalar, list item or table cell. A list has `items`, and a table `rows`."""

    spec: FieldSpec
    raw: Any
    claim: Claim
    """What the extractor said about the value. Take the value itself from `raw`."""
    reading: Reading
    sighting: Sighting | None = None
    """None for a blank, a list or a table, and when there is no source text."""
    items: "list[ReadValue] | None" = None
    rows: "list[dict[str, ReadValue]] | None" = None

    @property
    def blank(self) -> bool:
        return self.reading.status == "blank"

    @property
    def found(self) -> bool:
        return self.sighting is not None and self.sighting.span is not None

    @property
    def is_other(self) -> bool:
        """Whether this is an enum's "other", which schemas offer even where the policy does not list it."""
        return self.spec.type == "enum" and self.reading.key.casefold() == "other"

    def at(self, row: int | None, column: str | None) -> "ReadValue":
        """The plain value that `scalars` gives for this row and column."""
        if row and column and self.rows:
            return self.rows[row - 1][column]
        return self.items[row - 1] if row and self.items else self

    def scalars(self) -> "Iterator[tuple[int | None, str | None, ReadValue]]":
        """Each plain value inside this field, with its row (from 1) and column."""
        if self.rows is not None:
            for number, row in enumerate(self.rows, 1):
                for column, cell in row.items():
                    yield number, column, cell
        elif self.items is not None:
            for number, item in enumerate(self.items, 1):
                yield number, None, item
        else:
            yield None, None, self


def read_field(spec: FieldSpec, claim: Claim | None, source: SourceIndex | None) -> ReadValue:
    if claim is None:
        return ReadValue(spec, None, _NO_CLAIM, BLANK)
    return read_value(spec, claim.value, claim, source)


def read_value(
    spec: FieldSpec, raw: Any, claim: Claim = _NO_CLAIM, source: SourceIndex | None = None
) -> ReadValue:
    """Read a whole field's value, given as plain JSON."""
    if spec.type == "table":
        return _read_table(spec, raw, claim, source)
    if spec.many:
        return _read_list(spec, raw, claim, source)
    return _read_scalar(spec, raw, claim, source)


def _read_scalar(spec: FieldSpec, raw: Any, claim: Claim, source: SourceIndex | None) -> ReadValue:
    reading = read(spec, raw)
    if source is None or reading.status == "blank":
        return ReadValue(spec, raw, claim, reading)
    return ReadValue(spec, raw, claim, reading, source.find(spec, reading, claim.quote, claim.page))


def _read_inner(spec: FieldSpec, given: Any, source: SourceIndex | None) -> ReadValue:
    if type(given) is dict:
        claim = Claim.of(given)
        return _read_scalar(spec, claim.value, claim, source)
    return _read_scalar(spec, given, _NO_CLAIM, source)


def _read_list(spec: FieldSpec, given: Any, claim: Claim, source: SourceIndex | None) -> ReadValue:
    listed = given if type(given) is list else [given]
    items = [item for raw in listed if not (item := _read_inner(spec, raw, source)).blank]
    if not items:
        return ReadValue(spec, given, claim, BLANK)
    key = "\n".join(sorted(item.reading.key for item in items))
    return ReadValue(spec, given, claim, Reading("ok", key=key), items=items)


def _read_table(spec: FieldSpec, given: Any, claim: Claim, source: SourceIndex | None) -> ReadValue:
    if given is None or given in ([], ""):
        return ReadValue(spec, given, claim, BLANK)
    if problem := _shape_problem(spec, given):
        return ReadValue(
            spec, given, claim, Reading("invalid", key=str(given), text=str(given), problem=problem)
        )
    rows = [
        {name: _read_inner(column, row.get(name), source) for name, column in spec.columns.items()}
        for row in given
    ]
    if source:
        found = ([c.sighting for c in row.values() if c.sighting and c.sighting.span] for row in rows)
        keep_rows_together(source.pages, found)
    names = sorted(spec.columns)
    key = "\n".join(sorted("\t".join([row[name].reading.key for name in names]) for row in rows))
    return ReadValue(spec, given, claim, Reading("ok", key=key), rows=rows)


def _shape_problem(spec: FieldSpec, given: Any) -> str | None:
    if type(given) is not list or any(type(row) is not dict for row in given):
        return "is not a list of rows, each an object with the columns as keys"
    # Read on, such rows would be all blank, and whatever they hold would pass unseen.
    if all(row.keys().isdisjoint(spec.columns) for row in given):
        return f"has rows with none of its columns ({', '.join(spec.columns)})"
    return None
