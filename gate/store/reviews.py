"""What people decided, kept beside what the gate decided."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

import orjson
import sqlalchemy as sa

from gate.store.columns import now
from gate.store.errors import StoreError
from gate.store.statements import in_pages, storable
from gate.store.tables import contents, finals, purges, queue, reviews

Outcome = Literal["accepted", "rejected"]
_PART = "review/"


class Unit(NamedTuple):
    """What stood beside a checked amount. `place` is "total", "fees.2" or "line_items.2.amount"."""

    place: str
    currency: str | None
    marker: str | None


class Review(NamedTuple):
    seq: int
    decision_seq: int
    reviewer: str
    reviewed_at: datetime
    outcome: Outcome
    audit: bool
    fields: dict[str, Any] | None
    """The true value of each field that the person checked. None after a purge."""
    labels: dict[str, Any] | None
    """The same values, each in a form that its field's reader cannot take for anything else."""
    units: dict[str, list[Unit]]
    """By field."""


def add_review(
    connection: sa.Connection,
    decision_seq: int,
    reviewer: str,
    outcome: Outcome,
    fields: Mapping[str, Any],
    *,
    labels: Mapping[str, Any] | None = None,
    units: Mapping[str, Sequence[Unit]] | None = None,
    audit: bool = False,
    settles: bool = True,
) -> int:
    """Store a review and take the decision off the queue. Export hands on one that `settles`."""
    if connection.scalar(sa.select(sa.exists().where(purges.c.decision_seq == decision_seq))):
        raise StoreError("This document was purged, so it can no longer be reviewed.")
    row = {"reviewer": storable(reviewer), "reviewed_at": now(), "outcome": outcome, "audit": audit}
    seq: int = connection.execute(
        reviews.insert().values(decision_seq=decision_seq, **row).returning(reviews.c.seq)
    ).scalar_one()
    values = {
        "fields": dict(fields),
        "labels": dict(fields if labels is None else labels),
        "units": {name: [[*unit] for unit in placed] for name, placed in (units or {}).items() if placed},
    }
    body = orjson.dumps({"format_version": 1, **values}, default=str).decode()
    connection.execute(contents.insert().values(decision_seq=decision_seq, part=f"{_PART}{seq}", body=body))
    if settles:
        connection.execute(finals.insert().values(decision_seq=decision_seq, review_seq=seq))
    connection.execute(queue.delete().where(queue.c.decision_seq == decision_seq))
    return seq


def reviews_of(connection: sa.Connection, decision_seqs: Iterable[int]) -> list[Review]:
    """The reviews of these decisions, oldest first."""
    values = sa.and_(
        contents.c.decision_seq == reviews.c.decision_seq,
        contents.c.part == _PART + sa.cast(reviews.c.seq, sa.String),
    )
    query = sa.select(reviews, contents.c.body).outerjoin_from(reviews, contents, values)
    return sorted(
        Review._make((*row, *_values(body)))
        for page in in_pages(decision_seqs)
        for *row, body in connection.execute(query.where(reviews.c.decision_seq.in_(page)))
    )


def reviewed_decisions(connection: sa.Connection) -> list[int]:
    return sorted(connection.scalars(sa.select(reviews.c.decision_seq).distinct()))


def _values(body: str | None) -> tuple[Any, ...]:
    values = orjson.loads(body or "{}")
    units = {name: list(map(Unit._make, placed)) for name, placed in values.get("units", {}).items()}
    return values.get("fields"), values.get("labels"), units
