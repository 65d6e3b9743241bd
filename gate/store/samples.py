"""A stratum's first and latest decisions, to tell whether its traffic has changed."""

from collections import Counter
from typing import NamedTuple

import sqlalchemy as sa

from gate.store.entries import Facts, stratum_id
from gate.store.tables import decisions


class Latest(NamedTuple):
    seq: int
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


def _counted(texts: list[str]) -> Counter[Facts]:
    return Counter({Facts.from_json(text): count for text, count in Counter(texts).items()})
