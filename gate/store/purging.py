"""Remove document text and values, and keep the fact of each decision."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import accumulate

import orjson
import sqlalchemy as sa

from gate.store import tables
from gate.store.columns import now
from gate.store.database import Store
from gate.store.dead_letters import each_raw
from gate.store.errors import StoreUnavailableError
from gate.store.runs import list_runs, load_run
from gate.store.statements import PAGE, in_pages, insert, storable
from gate.store.tables import contents, dead_letters, decisions, purges, queue, reviews, runs

_NOT_PURGED = ~sa.exists().where(purges.c.decision_seq == decisions.c.seq)
_WAITING = sa.exists().where(queue.c.decision_seq == decisions.c.seq)
_ID_IN_JSON = re.compile(rb'"(?:custom_)?id"\s*:\s*("(?:[^"\\]|\\.){1,6000}"|\d{1,500})')


@dataclass
class Purged:
    decisions: int = 0
    dead_letters: int = 0
    runs: int = 0
    kept_waiting: int = 0
    """Old enough, but still in the queue."""
    unknown_ids: list[str] = field(default_factory=list)


class Purge:
    """With `dry_run`, it only counts."""

    def __init__(self, store: Store, *, dry_run: bool = False) -> None:
        self._store = store
        self._dry_run = dry_run

    def older_than(self, cutoff: datetime, *, including_waiting: bool = False) -> Purged:
        """A document's age counts from its last review, so that a fresh one can still be exported."""
        reviewed_since = sa.exists().where(
            reviews.c.decision_seq == decisions.c.seq, reviews.c.reviewed_at >= cutoff
        )
        old = [decisions.c.decided_at < cutoff, ~reviewed_since]
        purged = Purged(
            self._decisions(*old, sa.true() if including_waiting else ~_WAITING),
            self._delete(dead_letters, dead_letters.c.received_at < cutoff),
            self._delete(runs, runs.c.saved_at < cutoff),
        )
        if not including_waiting:
            purged.kept_waiting = self._count(decisions, *old, _WAITING)
        return purged

    def documents(self, ids: Collection[str]) -> Purged:
        """Every version of each document, and each dead letter and evaluation run that holds it."""
        purged, wanted = Purged(), set(map(storable, ids))
        found: set[str] = set()
        for page in in_pages(wanted):
            named = decisions.c.document_id.in_(page)
            purged.decisions += self._decisions(named)
            with self._store.read() as connection:
                found.update(connection.scalars(sa.select(decisions.c.document_id).where(named)))
        for number, raw in each_raw(self._store):
            if held := wanted.intersection(_ids_in_record(raw, wanted)):
                purged.dead_letters += self._delete(dead_letters, dead_letters.c.seq == number)
                found |= held
        for run in list_runs(self._store):
            if held := wanted.intersection(_ids_in_run(load_run(self._store, run.run_id))):
                purged.runs += self._delete(runs, runs.c.run_id == run.run_id)
                found |= held
        purged.unknown_ids = sorted(wanted - found)
        return purged

    def _decisions(self, *where: sa.ColumnElement[bool]) -> int:
        if self._dry_run:
            return self._count(decisions, *where, _NOT_PURGED)
        query = sa.select(decisions.c.seq).where(*where, _NOT_PURGED).order_by(decisions.c.seq)
        with self._store.read() as connection:
            candidates = connection.scalars(query).all()
        count = 0
        # In short turns, so that routing goes on.
        for page in in_pages(candidates, PAGE):
            with self._store.write() as connection:
                seqs = connection.scalars(query.where(decisions.c.seq.in_(page))).all()
                for table in (contents, queue, tables.open_retries):
                    connection.execute(table.delete().where(table.c.decision_seq.in_(seqs)))
                insert(connection, purges, [{"decision_seq": seq, "purged_at": now()} for seq in seqs])
            count += len(seqs)
        return count

    def _delete(self, table: sa.Table, where: sa.ColumnElement[bool]) -> int:
        if self._dry_run:
            return self._count(table, where)
        with self._store.write() as connection:
            return connection.execute(table.delete().where(where)).rowcount

    def _count(self, table: sa.Table, *where: sa.ColumnElement[bool]) -> int:
        with self._store.read() as connection:
            return connection.scalar(sa.select(sa.func.count()).select_from(table).where(*where)) or 0


def compact(store: Store) -> None:
    """Rewrite the files that held deleted rows, since a database leaves copies of them behind."""
    with store.maintain() as connection:
        if not store.is_sqlite:
            connection.exec_driver_sql(f"VACUUM FULL {contents.name}, {dead_letters.name}, {runs.name}")
            return
        connection.exec_driver_sql("VACUUM")
        if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            raise StoreUnavailableError(
                f"The rows are deleted, but a program that is reading {store} keeps old copies in its files. "
                "Close that program, and purge again."
            )


def _ids_in_run(content: bytes) -> Iterator[str]:
    """A notice may name a document that was not graded. Each example is an id, then perhaps more words."""
    run = orjson.loads(content)
    yield from (document["id"] for document in run.get("documents", ()))
    for notice in run.get("notices", ()):
        for example in notice["examples"]:
            yield from accumulate(example.split(" "), "{} {}".format)


def _ids_in_record(raw: bytes, wanted: set[str]) -> Iterator[str]:
    """The bytes of a dead letter need not be valid JSON, or JSON at all."""
    matches = _ID_IN_JSON.findall(raw)
    for match in matches:
        try:
            yield str(json.loads(match))
        except ValueError:
            continue
    if not matches:
        yield from wanted.intersection(
            re.split(r'[,;\t\r\n"]', raw.replace(b"\x00", b"").decode(errors="replace"))
        )
