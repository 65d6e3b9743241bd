"""What audits found, without the values, so that it outlives a purge."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from gate.model.digest import digest_of
from gate.model.stratum import CellKey
from gate.store.entries import Facts, stratum_id
from gate.store.history import Stored
from gate.store.review_tables import audit_tallies, verdicts
from gate.store.statements import insert, upsert
from gate.store.tables import decisions, queue
from gate.store.tallies import stratum_keys

WHOLE_DOCUMENT = ""
"""In place of a field: the document is `cleared` when auto-accepted, and `wrong` when any gated value is."""
_COUNT_VERDICTS = sa.select(sa.func.count()).where(
    verdicts.c.cell_id == sa.bindparam("cell"), verdicts.c.decision_seq > sa.bindparam("after")
)


class Finding(NamedTuple):
    cell: CellKey
    cleared: bool
    wrong: bool
    budget: float | None


class AuditCounts(NamedTuple):
    audited: int = 0
    cleared: int = 0
    errors: int = 0
    """Among the cleared."""


class Backlog(NamedTuple):
    """The unfinished audits of one stratum."""

    audits: int
    first_seq: int
    oldest: datetime


def _cell_id(cell: CellKey) -> str:
    return digest_of(list(cell))[:16]


def add_findings(connection: sa.Connection, stored: Stored, findings: Sequence[Finding]) -> None:
    rows = [
        {"cell_id": _cell_id(cell), "decision_seq": stored.seq}
        | {"cleared": cleared, "wrong": wrong, "budget": budget}
        for cell, cleared, wrong, budget in findings
    ]
    insert(connection, verdicts, rows)
    add = upsert(connection.dialect.name, audit_tallies)
    sums = {name: audit_tallies.c[name] + add.excluded[name] for name in AuditCounts._fields}
    connection.execute(
        add.on_conflict_do_update(index_elements=list(audit_tallies.primary_key), set_=sums),
        [
            {"stratum_id": stratum_id(cell.stratum), "field": cell.field, "blank": cell.blank}
            | {"day": stored.decided_at.date()}
            | AuditCounts(1, int(cleared), int(cleared and wrong))._asdict()
            for cell, cleared, wrong, _ in findings
        ],
    )


def cleared_verdicts(
    connection: sa.Connection, cell: CellKey, budget: float, after: int, latest: int
) -> dict[int, bool]:
    """Whether each of the `latest` audited values that cleared under this budget was wrong, by decision."""
    query = sa.select(*verdicts.c["decision_seq", "wrong"]).where(
        verdicts.c.cell_id == _cell_id(cell),
        verdicts.c.decision_seq > after,
        verdicts.c.cleared,
        verdicts.c.budget == budget,
    )
    rows = connection.execute(query.order_by(verdicts.c.decision_seq.desc()).limit(latest))
    return {row.decision_seq: row.wrong for row in rows}


def cleared_and_unfinished(connection: sa.Connection, cell: CellKey, first: int, last: int) -> list[int]:
    """The decisions in this span whose value cleared, and whose audit still waits."""
    query = (
        sa.select(*decisions.c["seq", "facts"])
        .join_from(queue, decisions, decisions.c.seq == queue.c.decision_seq)
        .where(queue.c.for_audit, queue.c.stratum_id == stratum_id(cell.stratum))
        .where(queue.c.decision_seq.between(first, last))
    )
    wanted = (cell.field, cell.blank, True)
    return [seq for seq, facts in connection.execute(query) if wanted in Facts.from_json(facts).fields]


def count_verdicts(connection: sa.Connection, cell: CellKey, after: int) -> int:
    return connection.execute(_COUNT_VERDICTS, {"cell": _cell_id(cell), "after": after}).scalar_one()


def audit_counts(
    connection: sa.Connection, since: datetime | None = None, until: datetime | None = None
) -> defaultdict[CellKey, AuditCounts]:
    group = audit_tallies.c["stratum_id", "field", "blank"]
    query = sa.select(*group, *(sa.func.sum(audit_tallies.c[name]) for name in AuditCounts._fields))
    if since:
        query = query.where(audit_tallies.c.day >= since.date())
    if until:
        query = query.where(audit_tallies.c.day <= (until - timedelta(microseconds=1)).date())
    rows = connection.execute(query.group_by(*group)).all()
    keys = stratum_keys(connection)
    return defaultdict(
        AuditCounts,
        {CellKey(keys[stratum], field, blank): AuditCounts(*sums) for stratum, field, blank, *sums in rows},
    )


def backlogs(connection: sa.Connection) -> dict[str, Backlog]:
    """By stratum key."""
    waiting = (
        sa.select(queue.c.stratum_id, sa.func.count().label("audits"))
        .add_columns(sa.func.min(queue.c.decision_seq).label("first_seq"))
        .where(queue.c.for_audit)
        .group_by(queue.c.stratum_id)
        .subquery()
    )
    decided_at = sa.select(decisions.c.decided_at).where(decisions.c.seq == waiting.c.first_seq)
    rows = connection.execute(sa.select(waiting, decided_at.scalar_subquery())).all()
    keys = stratum_keys(connection)
    return {keys[stratum]: Backlog(*backlog) for stratum, *backlog in rows}


def count_unfinished(connection: sa.Connection, stratum: str, decided_before: datetime) -> int:
    where = (
        queue.c.for_audit,
        queue.c.stratum_id == stratum_id(stratum),
        queue.c.decision_seq <= last_decision_before(connection, decided_before),
    )
    return connection.execute(sa.select(sa.func.count()).where(*where)).scalar_one()


def last_decision_before(connection: sa.Connection, time: datetime) -> int:
    latest_first = (decisions.c.decided_at.desc(), decisions.c.seq.desc())
    query = sa.select(decisions.c.seq).where(decisions.c.decided_at < time).order_by(*latest_first)
    return connection.scalar(query.limit(1)) or 0
