"""What both kinds of worker do with a batch."""

import logging
from collections.abc import Sequence

from gate.formats.raw import Refusal
from gate.service.events import event
from gate.service.pipeline import Batch
from gate.service.recorder import Recorded, Recorder
from gate.store.database import Store
from gate.store.dead_letters import add_dead_letters


def deliver(recorder: Recorder, batch: Batch) -> list[Recorded]:
    """Safe to repeat after any failure."""
    recorded = recorder.commit(batch.drafts) if batch.drafts else []
    bury(recorder.store, batch.refusals)
    return recorded


def bury(store: Store, refusals: Sequence[Refusal]) -> None:
    letters = [
        (f"{refusal.file}, line {refusal.line}" if refusal.line else refusal.file, refusal.cause, refusal.raw)
        for refusal in refusals
    ]
    add_dead_letters(store, letters)
    for origin, _, _ in letters:
        # The cause may quote a value, so it stays in the store.
        event("dead_letter", logging.WARNING, origin=origin)
