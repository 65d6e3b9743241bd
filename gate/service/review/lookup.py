"""Look a document up without spoiling its blind audit."""

from gate.model.extraction import Source
from gate.service.review.errors import UnknownDocumentError, WithheldError
from gate.service.story import Story, story_of
from gate.store import waiting as queue
from gate.store.database import Store
from gate.store.history import by_decision_id, versions_of
from gate.store.statements import storable


def story_for(store: Store, person: str, name: str, *, reveal: bool = False) -> Story:
    """`name` is a document's id or a decision's. To `reveal` it before its audit is to give that audit up."""
    with store.read() as connection:
        if not (versions_of(connection, name) or by_decision_id(connection, [storable(name)], inputs=False)):
            raise UnknownDocumentError(f"There is no document or decision '{name:.200}'.")
    story = story_of(store, name)
    with store.write() if reveal else store.read() as connection:
        hidden = queue.blind_audits_of(connection, story.shown[0].document_id, queue.unseen_by(person))
        if hidden and not reveal:
            raise WithheldError(
                "This document waits for a blind audit. Its values stay hidden until that is typed."
            )
        for audit in hidden:
            queue.note_reveal(connection, audit.seq, person)
    return story


def source_of(store: Store, decision_id: str) -> Source | None:
    with store.read() as connection:
        stored = by_decision_id(connection, [storable(decision_id)]).get(decision_id)
    extraction = stored.extraction() if stored else None
    return extraction.source if extraction else None
