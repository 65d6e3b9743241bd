"""Records that a worker refused."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from gate.model.digest import digest_bytes
from gate.store.columns import now
from gate.store.database import Store
from gate.store.errors import StoreError
from gate.store.statements import in_pages, insert_missing, storable
from gate.store.tables import dead_letters

_LETTERS_A_TURN = 20


class DeadLetter(NamedTuple):
    number: int
    received_at: datetime
    origin: str
    cause: str
    size: int


def add_dead_letters(store: Store, letters: Iterable[tuple[str, str, bytes]]) -> None:
    """Each is an origin, a cause and raw bytes. The same bytes from the same origin are kept once."""
    rows = [
        {
            "digest": digest_bytes(storable(origin).encode() + b"\n" + raw),
            "received_at": now(),
            "origin": storable(origin),
            "cause": storable(cause),
            "raw": raw,
        }
        for origin, cause, raw in letters
    ]
    if rows:
        with store.write() as connection:
            insert_missing(connection, dead_letters, rows)


def count_dead_letters(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(dead_letters)) or 0


def list_dead_letters(store: Store, limit: int | None = None) -> list[DeadLetter]:
    """Oldest first."""
    query = sa.select(
        *dead_letters.c["seq", "received_at", "origin", "cause"], sa.func.length(dead_letters.c.raw)
    )
    with store.read() as connection:
        return [
            DeadLetter._make(row)
            for row in connection.execute(query.order_by(dead_letters.c.seq).limit(limit))
        ]


def raw_of(connection: sa.Connection, number: int) -> bytes:
    raw: bytes | None = connection.scalar(sa.select(dead_letters.c.raw).where(dead_letters.c.seq == number))
    if raw is None:
        raise StoreError(f"There is no dead letter {number}. `gate dead-letters list` shows them.")
    return raw


def each_raw(store: Store) -> Iterator[tuple[int, bytes]]:
    """Each letter's number and bytes, one in memory at a time."""
    after = 0
    while True:
        with store.read() as connection:
            query = sa.select(*dead_letters.c["seq", "raw"]).where(dead_letters.c.seq > after)
            row = connection.execute(query.order_by(dead_letters.c.seq).limit(1)).first()
        if row is None:
            return
        after = row.seq
        yield row.seq, row.raw


def take_dead_letters(store: Store, numbers: Sequence[int], hand_on: Callable[[int, bytes], object]) -> None:
    """Hand each letter on and remove it.

    Both happen in one writer's turn. Otherwise a worker could refuse the record again, find its letter
    still here, and the removal would then lose it.
    """
    with store.read() as connection:
        for number in numbers:
            raw_of(connection, number)
    for page in in_pages(numbers, _LETTERS_A_TURN):
        with store.write() as connection:
            for number in page:
                hand_on(number, raw_of(connection, number))
            connection.execute(dead_letters.delete().where(dead_letters.c.seq.in_(page)))
