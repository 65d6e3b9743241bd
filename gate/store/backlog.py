"""What is waiting, and since when."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from gate.store.tables import decisions, open_retries, queue
from gate.store.tallies import stratum_keys


class Waiting(NamedTuple):
    documents: int = 0
    since: datetime | None = None


def waiting_for_review(connection: sa.Connection) -> dict[str, Waiting]:
    """By stratum key. An index answers this without a look at the queue's rows."""
    waiting = {}
    for stratum, key in stratum_keys(connection).items():
        found = _waiting(connection, queue, queue.c.stratum_id == stratum, queue.c.for_review == sa.true())
        if found.since:
            waiting[key] = found
    return waiting


def waiting_for_retry(connection: sa.Connection) -> Waiting:
    return _waiting(connection, open_retries)


def _waiting(connection: sa.Connection, table: sa.Table, *where: sa.ColumnElement[bool]) -> Waiting:
    count = sa.select(sa.func.count()).select_from(table).where(*where).scalar_subquery()
    oldest = sa.select(sa.func.min(table.c.decision_seq)).where(*where).scalar_subquery()
    row = connection.execute(
        sa.select(count, decisions.c.decided_at).where(decisions.c.seq == oldest)
    ).first()
    return Waiting._make(row) if row else Waiting()
