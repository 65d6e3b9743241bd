"""Hand out waiting documents, each to one person at a time."""

from collections.abc import Collection, Iterator
from datetime import datetime

import sqlalchemy as sa

from gate.service.review.case import Case
from gate.service.review.errors import NotYoursError, WithheldError
from gate.store import waiting as queue
from gate.store.history import select_stored, versions_of
from gate.store.reviews import reviews_of
from gate.store.snapshots import load_policy
from gate.store.statements import storable
from gate.store.tables import decisions
from gate.store.waiting import QueueFilter, Waiting

_CANDIDATES_AT_ONCE = 20


def find_next(
    connection: sa.Connection, person: str, wanted: QueueFilter, skip: Collection[str]
) -> Waiting | None:
    """The oldest that this person may take. A document's blind audit goes before any review of it."""
    open_to_them = queue.open_to(connection, person, skip)
    for candidate in _in_order(connection, *queue.matching(wanted), *open_to_them):
        if not _would_spoil_an_audit(connection, candidate, person):
            return candidate
        if audits := queue.blind_audits_of(connection, candidate.document_id, *open_to_them):
            return audits[0]
    return None


def find_open(connection: sa.Connection, person: str, decision_id: str) -> Waiting:
    """Raises unless the decision waits, and this person may work on it."""
    seq = connection.scalar(
        sa.select(decisions.c.seq).where(decisions.c.decision_id == storable(decision_id))
    )
    found = queue.waiting_for(connection, seq or 0)
    if found is None:
        done = reviews_of(connection, [seq or 0])
        raise NotYoursError(
            f"{done[-1].reviewer} has finished this document already."
            if done
            else "This decision is not in the queue. It needed no review, or was replaced or purged."
        )
    if holder := queue.held_by_others(connection, person).get(found.document_id):
        raise NotYoursError(f"{holder} is working on this document.")
    if found.blind and not queue.waiting_for(connection, found.seq, queue.unseen_by(person)):
        raise NotYoursError("You have seen this document's values, so someone else must audit it.")
    if _would_spoil_an_audit(connection, found, person):
        raise WithheldError("Another version of this document waits for a blind audit, which comes first.")
    return found


def take(connection: sa.Connection, found: Waiting, person: str, until: datetime) -> None:
    queue.lease(connection, found.seq, person, until)
    if found.blind:
        _reuse_earlier_audit(connection, found)


def load_case(connection: sa.Connection, found: Waiting) -> Case:
    [stored] = select_stored(connection, decisions.c.seq == found.seq)
    extraction, decision = stored.extraction(), stored.decision()
    if extraction is None or decision is None:
        raise NotYoursError("This document was purged.")
    document_type = load_policy(connection, stored.policy).document_types.get(extraction.type)
    typed = queue.blind_answers(connection, found.seq) if found.for_audit else None
    return Case(found, stored, extraction, decision, document_type, typed)


def _in_order(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> Iterator[Waiting]:
    after = 0
    while page := queue.select_waiting(connection, *where, after=after, limit=_CANDIDATES_AT_ONCE):
        yield from page
        after = page[-1].seq


def _would_spoil_an_audit(connection: sa.Connection, found: Waiting, person: str) -> bool:
    return not found.for_audit and bool(
        queue.blind_audits_of(connection, found.document_id, queue.unseen_by(person))
    )


def _reuse_earlier_audit(connection: sa.Connection, found: Waiting) -> None:
    """A retry or a second extractor brings the same text again, and nobody should type it twice."""
    versions = {stored.seq: stored for stored in versions_of(connection, found.document_id)}
    text = versions[found.seq].text_digest
    alike = [seq for seq, stored in versions.items() if text and stored.text_digest == text]
    audits = [review for review in reviews_of(connection, alike) if review.audit and review.labels]
    if audits:
        labels, gated = audits[-1].labels or {}, load_case(connection, found).gated
        if labels.keys() >= set(gated):
            answers = {name: labels[name] for name in gated}
            queue.keep_blind_answers(connection, found.seq, audits[-1].reviewer, answers)
