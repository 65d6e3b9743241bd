"""Daily counts by stratum and field, so that a report never has to read the decisions themselves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import cache

import sqlalchemy as sa

from gate.store.entries import Entry, Facts, stratum_id
from gate.store.statements import upsert
from gate.store.tables import decisions, strata, tallies

Counts = Counter[tuple[str, str]]
"""Documents by measure and field. The field is empty for a count of whole documents."""


def measures(route: str, audit: bool, facts: Facts) -> Iterator[tuple[str, str]]:
    """What one decision counts towards."""
    yield f"route:{route}", ""
    if audit:
        yield "audit", ""
    for name, blank, cleared in facts.fields:
        yield f"{'blank' if blank else 'value'}:{'cleared' if cleared else 'held'}", name
    codes = facts.codes
    for code in codes:
        yield f"code:{code}", ""
    for code, name in facts.reasons:
        yield f"reason:{code}", name
    if len(facts.reasons) == 1:
        yield f"alone:{codes[0]}", facts.reasons[0][1]


def add_tallies(connection: sa.Connection, day: date, entries: Iterable[Entry]) -> None:
    alike = Counter(
        (entry.stratum, entry.route, entry.audit_chance is not None, entry.facts) for entry in entries
    )
    totals: Counter[tuple[str, str, str]] = Counter()
    for (stratum, route, audit, facts), documents in alike.items():
        for measure, field in measures(route, audit, facts):
            totals[stratum_id(stratum), measure, field] += documents
    rows = [
        {"day": day, "stratum_id": stratum, "measure": measure, "field": field, "total": total}
        for (stratum, measure, field), total in totals.items()
    ]
    if rows:
        connection.execute(_add(connection.dialect.name), rows)


@cache
def _add(dialect: str) -> sa.Insert:
    statement = upsert(dialect, tallies)
    return statement.on_conflict_do_update(
        index_elements=list(tallies.primary_key), set_={"total": tallies.c.total + statement.excluded.total}
    )


def read_tallies(
    connection: sa.Connection, since: datetime, until: datetime | None = None
) -> dict[str, Counts]:
    """Counts by stratum key. Quickest when the period is made of whole UTC days."""
    first_day = _midnight(since - timedelta(microseconds=1)) + timedelta(days=1)
    end_day = _midnight(until) if until else None
    counts: defaultdict[str, Counts] = defaultdict(Counter)
    if end_day and until and end_day < first_day:
        _count_decisions(connection, since, until, counts)
    else:
        _count_decisions(connection, since, first_day, counts)
        if end_day and until:
            _count_decisions(connection, end_day, until, counts)
        group = tallies.c["stratum_id", "measure", "field"]
        query = sa.select(*group, sa.func.sum(tallies.c.total).label("total")).where(
            tallies.c.day >= first_day.date()
        )
        if end_day:
            query = query.where(tallies.c.day < end_day.date())
        for row in connection.execute(query.group_by(*group)):
            counts[row.stratum_id][row.measure, row.field] += int(row.total)
    keys = stratum_keys(connection)
    return {keys[stratum]: counted for stratum, counted in counts.items()}


def stratum_keys(connection: sa.Connection) -> dict[str, str]:
    """Each stratum's key, by the id that other tables hold."""
    return {row.stratum_id: row.key for row in connection.execute(sa.select(strata))}


def _count_decisions(
    connection: sa.Connection, since: datetime, until: datetime, counts: defaultdict[str, Counts]
) -> None:
    group = (
        *decisions.c["stratum_id", "route", "facts"],
        decisions.c.audit_chance.is_not(None).label("audit"),
    )
    query = sa.select(*group, sa.func.count().label("total")).where(
        decisions.c.decided_at >= since, decisions.c.decided_at < until
    )
    for row in connection.execute(query.group_by(*group)):
        for measure in measures(row.route, row.audit, Facts.from_json(row.facts)):
            counts[row.stratum_id][measure] += row.total


def _midnight(moment: datetime) -> datetime:
    return datetime.combine(moment.astimezone(UTC).date(), time(), UTC)
