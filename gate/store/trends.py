"""How a stratum's traffic has changed over time."""

from collections import Counter, defaultdict
from datetime import date, datetime
from typing import NamedTuple

import sqlalchemy as sa

from gate.store.entries import Facts, stratum_id
from gate.store.tables import decisions, tallies
from gate.store.tallies import stratum_keys


class Latest(NamedTuple):
    decided_at: datetime
    policy: str
    calibration: str | None


def latest_decision(connection: sa.Connection, stratum: str) -> Latest:
    query = sa.select(*decisions.c[Latest._fields]).where(decisions.c.stratum_id == stratum_id(stratum))
    return Latest._make(connection.execute(query.order_by(decisions.c.seq.desc()).limit(1)).one())


def first_and_latest(
    connection: sa.Connection, stratum: str, calibration: str | None, after: int, size: int
) -> tuple[Counter[Facts], Counter[Facts]]:
    """Up to `size` decisions from each end of those that follow `after`. None is in both."""
    query = (
        sa.select(*decisions.c["seq", "calibration", "facts"])
        .where(decisions.c.stratum_id == stratum_id(stratum), decisions.c.seq > after)
        .limit(size)
    )
    by_seq = {
        seq: facts
        for order in (decisions.c.seq, decisions.c.seq.desc())
        for seq, made_with, facts in connection.execute(query.order_by(order))
        if made_with == calibration
    }
    texts = [by_seq[seq] for seq in sorted(by_seq)]
    return _counted(texts[: len(texts) // 2]), _counted(texts[len(texts) // 2 :])


def routes_by_day(connection: sa.Connection, since: date) -> dict[str, dict[date, Counter[str]]]:
    """Decisions by stratum key, UTC day and route. A day without any is left out."""
    query = sa.select(tallies).where(tallies.c.day >= since, tallies.c.measure.startswith("route:"))
    days: defaultdict[str, dict[date, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for row in connection.execute(query.order_by(tallies.c.day)):
        days[row.stratum_id][row.day][row.measure.removeprefix("route:")] = row.total
    keys = stratum_keys(connection)
    return {keys[stratum]: counted for stratum, counted in days.items()}


def _counted(texts: list[str]) -> Counter[Facts]:
    return Counter({Facts.from_json(text): count for text, count in Counter(texts).items()})
