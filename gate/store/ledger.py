"""Append decisions, with all that follows from them: final values, the queue and the tallies."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from gate.model.decision import Route
from gate.store import tables
from gate.store.columns import now
from gate.store.entries import Entry, stratum_id
from gate.store.history import DECISION, INPUT
from gate.store.statements import in_pages, insert, insert_missing
from gate.store.tables import decisions, open_retries, queue, rollouts, suspensions
from gate.store.tallies import add_tallies
from gate.version import __version__


class Marks(NamedTuple):
    """The last sequence number of three tables. A change tells a writer what to read again."""

    decision: int
    suspension: int
    rollout: int


class Version(NamedTuple):
    seq: int
    decision_id: str
    extractor: str
    attempt: int


_MARKS = sa.select(
    *(
        sa.select(sa.func.coalesce(sa.func.max(table.c.seq), 0)).scalar_subquery()
        for table in (decisions, suspensions, rollouts)
    )
)
_VERSIONS = (
    sa.select(*decisions.c["document_id", "seq", "decision_id", "extractor", "attempt"])
    .where(decisions.c.document_id.in_(sa.bindparam("ids", expanding=True)))
    .order_by(decisions.c.seq)
)
_FIRST_WITH_TEXT = sa.select(*decisions.c["text_digest", "document_id"]).where(
    decisions.c.seq.in_(
        sa.select(sa.func.min(decisions.c.seq))
        .where(decisions.c.text_digest.in_(sa.bindparam("digests", expanding=True)))
        .group_by(decisions.c.text_digest)
    )
)


def marks(connection: sa.Connection) -> Marks:
    return Marks(*connection.execute(_MARKS).one())


class Ledger:
    """One writer's turn over a batch. Entries that were added count as stored for those that follow."""

    def __init__(self, connection: sa.Connection, last_seq: int, batch: Sequence[Entry]) -> None:
        self._connection = connection
        self._last_seq = last_seq
        self._added: dict[int, Entry] = {}
        self._replaced: list[int] = []
        self._answered: list[int] = []
        self._versions: dict[str, list[Version]] = {entry.document_id: [] for entry in batch}
        self._first_with_text: dict[str | None, str] = {}
        for ids in in_pages(self._versions):
            for document_id, *version in connection.execute(_VERSIONS, {"ids": ids}):
                self._versions[document_id].append(Version(*version))

    def watch_for_duplicates(self, text_digests: set[str]) -> None:
        for digests in in_pages(text_digests):
            self._first_with_text.update(
                self._connection.execute(_FIRST_WITH_TEXT, {"digests": digests}).all()
            )

    @property
    def unwritten(self) -> Iterable[Entry]:
        return self._added.values()

    def holds(self, document_id: str, decision_id: str) -> bool:
        return any(version.decision_id == decision_id for version in self._versions[document_id])

    def earlier_attempts(self, entry: Entry) -> tuple[str, ...]:
        """The decision ids of the latest version of each attempt before this one."""
        latest = {
            version.attempt: version.decision_id
            for version in self._versions[entry.document_id]
            if version.attempt < entry.attempt and version.extractor == entry.extractor
        }
        return tuple(latest[attempt] for attempt in sorted(latest))

    def duplicate_of(self, entry: Entry) -> str | None:
        """The document that first came with the same text, if that is another one."""
        first = self._first_with_text.get(entry.text_digest)
        return None if first == entry.document_id else first

    def add(self, entry: Entry) -> None:
        self._last_seq += 1
        versions = self._versions[entry.document_id]
        earlier = [version.seq for version in versions if version.extractor == entry.extractor]
        self._answered += earlier
        self._answered += [old.seq for old in versions if old.decision_id in entry.circumstances.previous]
        # A retry settles nothing, and its answer may never come, so what waits for review stays.
        if entry.route != Route.RETRY:
            self._replaced += earlier
        elif {entry.attempt, entry.attempt + 1} & {
            version.attempt for version in versions if version.extractor == entry.extractor
        } == {entry.attempt + 1}:
            # The next attempt overtook this one on its way here.
            self._answered.append(self._last_seq)
        versions.append(Version(self._last_seq, entry.decision_id, entry.extractor, entry.attempt))
        if entry.text_digest:
            self._first_with_text.setdefault(entry.text_digest, entry.document_id)
        self._added[self._last_seq] = entry

    def flush(self) -> None:
        """Write what was added. It is durable once the caller's transaction commits."""
        added, connection, time = self._added.items(), self._connection, now()
        insert(connection, decisions, [_decision_row(seq, entry, time) for seq, entry in added])
        insert(
            connection,
            tables.contents,
            [
                {"decision_seq": seq, "part": part, "body": body}
                for seq, entry in added
                for part, body in ((INPUT, entry.input_json), (DECISION, entry.decision_json))
            ],
        )
        for table, route in ((tables.finals, Route.AUTO_ACCEPT), (open_retries, Route.RETRY)):
            insert(connection, table, [{"decision_seq": seq} for seq, entry in added if entry.route == route])
        waiting = [(seq, entry) for seq, entry in added if entry.route == Route.REVIEW or entry.audit_chance]
        insert(connection, queue, [_queue_row(seq, entry) for seq, entry in waiting])
        keys = {entry.stratum for _, entry in added}
        insert_missing(
            connection, tables.strata, [{"stratum_id": stratum_id(key), "key": key} for key in keys]
        )
        add_tallies(connection, time.date(), self._added.values())
        self._retire_earlier_versions()

    def _retire_earlier_versions(self) -> None:
        for seqs in in_pages(set(self._answered)):
            self._connection.execute(open_retries.delete().where(open_retries.c.decision_seq.in_(seqs)))
        for seqs in in_pages(set(self._replaced)):
            replaced = queue.c.decision_seq.in_(seqs)
            # An audit stays: leaving out documents that were sent again would bias the sample.
            self._connection.execute(queue.delete().where(replaced, ~queue.c.for_audit))
            self._connection.execute(queue.update().where(replaced).values(for_review=False))


def _decision_row(seq: int, entry: Entry, time: datetime) -> dict[str, Any]:
    return {
        "seq": seq,
        "decision_id": entry.decision_id,
        "document_id": entry.document_id,
        "extractor": entry.extractor,
        "attempt": entry.attempt,
        "stratum_id": stratum_id(entry.stratum),
        "route": entry.route,
        "audit_chance": entry.audit_chance,
        "decided_at": time,
        "facts": entry.facts.to_json(),
        "circumstances": entry.circumstances.to_json(),
        "text_digest": entry.text_digest,
        "policy": entry.policy,
        "calibration": entry.calibration,
        "release": __version__,
    }


def _queue_row(seq: int, entry: Entry) -> dict[str, Any]:
    return {
        "decision_seq": seq,
        "stratum_id": stratum_id(entry.stratum),
        "for_review": entry.route == Route.REVIEW,
        "for_audit": entry.audit_chance is not None,
        "codes": f" {' '.join(entry.facts.codes)} ",
    }
