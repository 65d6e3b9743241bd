"""Which decision or review has the last word on each document."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from gate.model.decision import Route
from gate.store.tables import decisions, finals


class Settlement(NamedTuple):
    """One version of a document, with one way in which it was settled. `cursor` is None if it is not."""

    cursor: int | None
    review_seq: int | None
    decision_seq: int
    document_id: str
    extractor: str
    text_digest: str | None


def last_cursor(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(finals.c.seq))) or 0


def standing_between(connection: sa.Connection, after: int, until: int) -> list[tuple[Settlement, list[int]]]:
    """The settlements in this stretch of the cursor that still have the last word, in order.

    Each comes with the reviews that have settled its decision, oldest first.
    """
    settled = sa.select(finals.c.decision_seq).where(finals.c.seq > after, finals.c.seq <= until)
    other = decisions.alias()
    # A retry settles nothing and replaces nothing.
    query = (
        sa.select(
            *finals.c["seq", "review_seq"], *decisions.c["seq", "document_id", "extractor", "text_digest"]
        )
        .outerjoin_from(decisions, finals, finals.c.decision_seq == decisions.c.seq)
        .where(decisions.c.document_id.in_(sa.select(other.c.document_id).where(other.c.seq.in_(settled))))
        .where(sa.or_(decisions.c.route != Route.RETRY.value, finals.c.seq.is_not(None)))
    )
    documents = defaultdict(list)
    for row in map(Settlement._make, connection.execute(query)):
        documents[row.document_id].append(row)
    standing = [
        (
            last,
            sorted(
                row.review_seq for row in rows if row.decision_seq == last.decision_seq and row.review_seq
            ),
        )
        for rows in documents.values()
        if (last := last_word(rows)) and after < (last.cursor or 0) <= until
    ]
    return sorted(standing)


def last_word(rows: Sequence[Settlement]) -> Settlement | None:
    """A later version from the same extractor replaces an earlier one, even while it waits for review.

    A person's word outranks the gate's, and outlasts a new extraction of the same text.
    """
    latest = {row.extractor: row for row in sorted(rows, key=lambda row: row.decision_seq)}

    def stands(row: Settlement) -> bool:
        newest = latest[row.extractor]
        same_text = row.text_digest is not None and row.text_digest == newest.text_digest
        return row.decision_seq == newest.decision_seq or (row.review_seq is not None and same_text)

    candidates = [row for row in rows if row.cursor and stands(row)]
    return max(candidates, key=lambda row: (row.review_seq is not None, row.cursor), default=None)
