"""The queue: what waits for a person, who holds it, and what must stay hidden until its audit is typed."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sa

from gate.store.columns import now
from gate.store.entries import stratum_id
from gate.store.review_tables import leases, reveals
from gate.store.statements import insert_missing, storable
from gate.store.tables import contents, decisions, queue, strata

_BLIND_ANSWERS = "blind"


class QueueFilter(NamedTuple):
    stratum: str | None = None
    """A stratum's key."""
    reason: str | None = None
    """A reason's code. It never matches an audit, as that would give its reasons away."""
    audits_only: bool = False


class Waiting(NamedTuple):
    seq: int
    decision_id: str
    document_id: str
    stratum: str
    decided_at: datetime
    for_review: bool
    for_audit: bool
    blind: bool
    """Drawn for audit, and not typed yet."""
    codes: str
    holder: str | None
    held_until: datetime | None


_BLIND = queue.c.for_audit & ~sa.exists().where(
    contents.c.decision_seq == queue.c.decision_seq, contents.c.part == _BLIND_ANSWERS
)


def matching(wanted: QueueFilter) -> list[sa.ColumnElement[bool]]:
    where = []
    if wanted.stratum:
        where.append(queue.c.stratum_id == stratum_id(storable(wanted.stratum)))
    if wanted.reason:
        where.append(queue.c.codes.contains(f" {storable(wanted.reason)} ", autoescape=True))
        # Not "= false", which would lead SQLite through an index that holds nearly every row.
        where.append(queue.c.for_audit.is_not(True))
    if wanted.audits_only:
        where.append(queue.c.for_audit)
    return where


def unseen_by(name: str) -> sa.ColumnElement[bool]:
    return ~sa.exists().where(reveals.c.decision_seq == queue.c.decision_seq, reveals.c.name == name)


def held_by_others(connection: sa.Connection, name: str) -> dict[str, str]:
    """The holder of each document, by its id. A claim on one version covers them all."""
    query = (
        sa.select(decisions.c.document_id, leases.c.holder)
        .join_from(leases, decisions, decisions.c.seq == leases.c.decision_seq)
        .join(queue, queue.c.decision_seq == leases.c.decision_seq)
        .where(leases.c.until > now(), leases.c.holder != name)
    )
    return {row.document_id: row.holder for row in connection.execute(query)}


def open_to(connection: sa.Connection, name: str, but: Collection[str]) -> list[sa.ColumnElement[bool]]:
    """What this person may take: nobody else holds it, and it is no blind audit whose values they saw."""
    # Both lists are short. As subqueries, PostgreSQL would price them for every row and pause to compile.
    still_blind = sa.select(_BLIND).where(queue.c.decision_seq == reveals.c.decision_seq).scalar_subquery()
    seen = sa.select(reveals.c.decision_seq).where(reveals.c.name == name, still_blind)
    return [
        decisions.c.document_id.not_in(list(held_by_others(connection, name))),
        queue.c.decision_seq.not_in(connection.scalars(seen).all()),
        decisions.c.decision_id.not_in([storable(skipped) for skipped in but]),
    ]


def select_waiting(
    connection: sa.Connection, *where: sa.ColumnElement[bool], after: int = 0, limit: int | None = None
) -> list[Waiting]:
    """Oldest first. A lease that has run out counts as none."""
    query = (
        sa.select(
            queue.c.decision_seq,
            *decisions.c["decision_id", "document_id"],
            strata.c.key,
            decisions.c.decided_at,
            *queue.c["for_review", "for_audit"],
            _BLIND,
            queue.c.codes,
            *leases.c["holder", "until"],
        )
        .join_from(queue, decisions, decisions.c.seq == queue.c.decision_seq)
        .outerjoin(strata, strata.c.stratum_id == queue.c.stratum_id)
        .outerjoin(leases, (leases.c.decision_seq == queue.c.decision_seq) & (leases.c.until > now()))
        .where(queue.c.decision_seq > after, *where)
        .order_by(queue.c.decision_seq)
        .limit(limit)
    )
    return [Waiting._make(row) for row in connection.execute(query)]


def count_waiting(connection: sa.Connection, wanted: QueueFilter, up_to: int, after: int = 0) -> int:
    where = (queue.c.decision_seq > after, *matching(wanted))
    some = sa.select(queue.c.decision_seq).where(*where).limit(up_to).subquery()
    return connection.execute(sa.select(sa.func.count()).select_from(some)).scalar_one()


def waiting_for(connection: sa.Connection, seq: int, *where: sa.ColumnElement[bool]) -> Waiting | None:
    return next(iter(select_waiting(connection, queue.c.decision_seq == seq, *where)), None)


def blind_audits_of(
    connection: sa.Connection, document_id: str, *where: sa.ColumnElement[bool]
) -> list[Waiting]:
    """The blind audits of any version of a document. Each version's values would give the others away."""
    versions = connection.scalars(sa.select(decisions.c.seq).where(decisions.c.document_id == document_id))
    return select_waiting(connection, queue.c.decision_seq.in_(versions.all()), _BLIND, *where)


def lease(connection: sa.Connection, seq: int, holder: str, until: datetime) -> None:
    """A person holds one document at a time."""
    connection.execute(leases.delete().where((leases.c.holder == holder) | (leases.c.decision_seq == seq)))
    connection.execute(leases.insert().values(decision_seq=seq, holder=holder, until=until))


def release(connection: sa.Connection, holder: str, seq: int | None = None) -> None:
    which = sa.true() if seq is None else leases.c.decision_seq == seq
    connection.execute(leases.delete().where(leases.c.holder == holder, which))


def note_reveal(connection: sa.Connection, seq: int, name: str) -> None:
    insert_missing(connection, reveals, [{"decision_seq": seq, "name": name}])
    release(connection, name, seq)


def keep_blind_answers(connection: sa.Connection, seq: int, typist: str, labels: Mapping[str, Any]) -> None:
    body = {"format_version": 1, "by": typist, "at": now(), "labels": dict(labels)}
    connection.execute(
        contents.insert().values(decision_seq=seq, part=_BLIND_ANSWERS, body=orjson.dumps(body).decode())
    )


def blind_answers(connection: sa.Connection, seq: int) -> dict[str, Any] | None:
    body = connection.scalar(
        sa.select(contents.c.body).where(contents.c.decision_seq == seq, contents.c.part == _BLIND_ANSWERS)
    )
    return orjson.loads(body)["labels"] if body else None
