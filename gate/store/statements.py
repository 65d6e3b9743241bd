"""Pieces of SQL that several queries share."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import Insert as SqliteInsert

T = TypeVar("T")
PAGE = 500


def in_pages(items: Iterable[T], size: int = PAGE) -> Iterator[list[T]]:
    """A statement takes only so many parameters."""
    remaining = iter(items)
    while page := list(islice(remaining, size)):
        yield page


def upsert(dialect: str, table: sa.Table) -> SqliteInsert:
    """An insert that has `on_conflict_do_nothing` and `on_conflict_do_update`, alike in both databases."""
    if dialect == "sqlite":
        return SqliteInsert(table)
    from sqlalchemy.dialects.postgresql import Insert

    return Insert(table)  # type: ignore[return-value]


def insert(connection: sa.Connection, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        connection.execute(_insert(table), rows)


def insert_missing(connection: sa.Connection, table: sa.Table, rows: Sequence[dict[str, Any]]) -> None:
    """Insert the rows whose key is not there yet."""
    if rows:
        connection.execute(_insert_missing(connection.dialect.name, table), rows)


@cache
def _insert(table: sa.Table) -> sa.Insert:
    return table.insert().inline()


@cache
def _insert_missing(dialect: str, table: sa.Table) -> sa.Insert:
    return upsert(dialect, table).on_conflict_do_nothing().inline()


def storable(text: str) -> str:
    """Free text as both databases take it: NUL and lone surrogates are written as escapes."""
    return text.encode(errors="backslashreplace").decode().replace("\x00", "\\x00")
