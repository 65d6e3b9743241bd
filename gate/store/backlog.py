"""What is waiting, and since when."""

from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from gate.store.tables import decisions, open_retries, queue
from gate.store.tallies import stratum_keys


class Waiting(NamedTuple):
    documents: int = 0
    since: datetime | None = None


def waiting_for_review(connection: sa.Connection) -> dict[str, Waiting]:
    """By stratum key. An index answers this without a look at the queue's rows."""
    query = _waiting(queue, queue.c.for_review, queue.c.stratum_id)
    rows, keys = connection.execute(query).all(), stratum_keys(connection)
    return {keys[row.stratum_id]: Waiting(row.documents, row.decided_at) for row in rows}


def waiting_for_retry(connection: sa.Connection) -> Waiting:
    row = connection.execute(_waiting(open_retries, sa.true())).first()
    return Waiting(row.documents, row.decided_at) if row else Waiting()


def _waiting(table: sa.Table, where: sa.ColumnElement[bool], *group: sa.ColumnElement[str]) -> sa.Select[Any]:
    counted = (
        sa.select(
            *group, sa.func.count().label("documents"), sa.func.min(table.c.decision_seq).label("first")
        )
        .where(where)
        .group_by(*group)
        .subquery()
    )
    return sa.select(counted, decisions.c.decided_at).join(decisions, decisions.c.seq == counted.c.first)
