"""Read stored decisions."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

import orjson
import sqlalchemy as sa

from gate.model.decision import Decision
from gate.model.extraction import Extraction
from gate.store.database import Store
from gate.store.entries import Circumstances, Facts
from gate.store.errors import DamagedRecordError
from gate.store.statements import PAGE, in_pages, storable
from gate.store.tables import contents, decisions, purges, strata

Content = TypeVar("Content", Extraction, Decision)
INPUT = "input"
DECISION = "decision"


class Stored(NamedTuple):
    """A stored decision. After a purge its two JSON texts are None."""

    seq: int
    decision_id: str
    document_id: str
    extractor: str
    attempt: int
    stratum: str
    route: str
    audit_chance: float | None
    decided_at: datetime
    facts_json: str
    circumstances_json: str | None
    text_digest: str | None
    policy: str
    calibration: str | None
    release: str
    purged_at: datetime | None
    input_json: str | None
    decision_json: str | None

    @property
    def facts(self) -> Facts:
        return Facts.from_json(self.facts_json)

    @property
    def circumstances(self) -> Circumstances:
        return Circumstances.from_json(self.circumstances_json)

    def extraction(self) -> Extraction | None:
        return _read(Extraction, self.input_json, self.decision_id) if self.input_json else None

    def decision(self) -> Decision | None:
        return read_decision(self.decision_json, self.decision_id) if self.decision_json else None


def read_decision(text: str, decision_id: str) -> Decision:
    return _read(Decision, text, decision_id)


def _read(kind: type[Content], text: str, decision_id: str) -> Content:
    try:
        return kind.model_validate(orjson.loads(text))
    except ValueError:
        # The cause would quote values.
        raise DamagedRecordError(
            f"The stored {kind.__name__.lower()} of {decision_id} is damaged. Restore the store from a "
            "backup, or remove the document's contents with `gate purge --id`."
        ) from None


def _part(name: str) -> sa.ScalarSelect[Any]:
    return (
        sa.select(contents.c.body)
        .where(contents.c.decision_seq == decisions.c.seq, contents.c.part == name)
        .scalar_subquery()
    )


def _select(input_json: sa.ColumnElement[Any]) -> sa.Select[Any]:
    return (
        sa.select(
            *decisions.c["seq", "decision_id", "document_id", "extractor", "attempt"],
            strata.c.key,
            *decisions.c["route", "audit_chance", "decided_at", "facts", "circumstances", "text_digest"],
            *decisions.c["policy", "calibration", "release"],
            purges.c.purged_at,
            input_json,
            _part(DECISION),
        )
        .outerjoin_from(decisions, strata, strata.c.stratum_id == decisions.c.stratum_id)
        .outerjoin(purges, purges.c.decision_seq == decisions.c.seq)
        .order_by(decisions.c.seq)
    )


_SELECT = {True: _select(_part(INPUT)), False: _select(sa.null())}


def select_stored(
    connection: sa.Connection, *where: sa.ColumnElement[bool], limit: int | None = None, inputs: bool = True
) -> list[Stored]:
    """The decisions that match, oldest first. Without `inputs`, source text is left unread."""
    return [Stored._make(row) for row in connection.execute(_SELECT[inputs].where(*where).limit(limit))]


def by_decision_id(
    connection: sa.Connection, ids: Iterable[str], *, inputs: bool = True
) -> dict[str, Stored]:
    return {
        stored.decision_id: stored
        for page in in_pages(ids)
        for stored in select_stored(connection, decisions.c.decision_id.in_(page), inputs=inputs)
    }


def versions_of(connection: sa.Connection, document_id: str) -> list[Stored]:
    """Every version and attempt of a document, from every extractor, oldest first."""
    return select_stored(connection, decisions.c.document_id == storable(document_id), inputs=False)


def scan(
    store: Store, *where: sa.ColumnElement[bool], after: int = 0, inputs: bool = True
) -> Iterator[Stored]:
    """Every decision that matches, oldest first, in flat memory and with no transaction held open."""
    with store.read() as connection:
        last = connection.scalar(sa.select(sa.func.max(decisions.c.seq))) or 0
    # An input may be a whole book.
    limit = PAGE // 10 if inputs else PAGE
    while True:
        with store.read() as connection:
            span = decisions.c.seq.between(after + 1, last)
            page = select_stored(connection, span, *where, limit=limit, inputs=inputs)
        if not page:
            return
        yield from page
        after = page[-1].seq
