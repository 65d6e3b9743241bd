"""Decide and store. The library, the command line and the workers all come through here."""

import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import orjson
import sqlalchemy as sa

from gate.errors import GateError, InputError
from gate.model.decision import Decision
from gate.model.extraction import Extraction
from gate.routing.loop import Decider
from gate.routing.retry import numbered_after
from gate.routing.router import Gate
from gate.service.archive import Archive, decide_again, stored_decisions
from gate.service.drafting import Drafter
from gate.service.events import decision_event, event
from gate.store.database import DEFAULT_URL, Store
from gate.store.entries import Entry
from gate.store.errors import DamagedRecordError, StoreError
from gate.store.history import Stored, by_decision_id, read_decision
from gate.store.ledger import Ledger, Marks, marks
from gate.store.rollouts import activation_for, add_rollout
from gate.store.settings import secret
from gate.store.snapshots import load_calibration
from gate.store.suspensions import suspended_cells


class Recorded(NamedTuple):
    entry: Entry
    """The decision that stands. Its JSON is empty if it was purged and cannot be worked out again."""
    new: bool
    """False when this version of the document was stored already."""


class Recorder(Decider):
    """A gate whose every decision is stored, once for each version of a document.

    Safe to share between threads, and to open from several processes. With `follow_activations`, it
    switches to the calibration that `gate activate` names.
    """

    def __init__(
        self,
        router: Gate,
        url: str | os.PathLike[str] | Store = DEFAULT_URL,
        *,
        follow_activations: bool = False,
    ) -> None:
        self.store = url if isinstance(url, Store) else Store(url)
        self._started_with = router
        self._follow_activations = follow_activations
        self._archive = Archive(self.store)
        self._marks = Marks(0, -1, -1)
        self._refused_activation = 0
        with self.store.write() as connection:
            self._audit_key = secret(connection, "audit_key")
            self.drafter = Drafter(router, self._audit_key, ())
            self._catch_up(connection)
            add_rollout(connection, router.policy, self.router.calibration, for_workers=follow_activations)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    @property
    def router(self) -> Gate:
        return self.drafter.router

    def decide(
        self, extraction: Extraction | Mapping[str, Any], *, previous: Sequence[Decision] = ()
    ) -> Decision:
        """Return the decision once it is durable. A version that is stored already gets its stored decision.

        Earlier attempts are found in the store, unless `previous` names them.
        """
        decided = self.drafter.decide(numbered_after(Extraction.parse(extraction), previous), previous)
        entry = Entry.of(decided)
        [recorded] = self.commit([entry])
        if recorded.entry is entry:
            return decided.decision
        if not recorded.entry.decision_json:
            raise StoreError(purged_message(entry))
        return read_decision(recorded.entry.decision_json, entry.decision_id)

    def commit(self, drafts: Sequence[Entry]) -> list[Recorded]:
        """Store a batch in one transaction, in order.

        Drafts are made before this writer's turn. One that the store then proves out of date (by a
        duplicate, an earlier attempt, a suspension or an activation) is decided again.
        """
        with self.store.write() as connection:
            self._catch_up(connection)
            ledger = Ledger(connection, self._marks.decision, drafts)
            ledger.watch_for_duplicates({text for draft in drafts if (text := self._text_to_watch(draft))})
            added = [self._add(connection, ledger, draft) for draft in drafts]
            ledger.flush()
            known = [draft.decision_id for draft, entry in zip(drafts, added, strict=True) if entry is None]
            stored = by_decision_id(connection, known, inputs=False)
        results = [
            Recorded(entry or self._as_stored(draft, stored[draft.decision_id]), entry is not None)
            for draft, entry in zip(drafts, added, strict=True)
        ]
        for recorded in results:
            decision_event(*recorded)
        return results

    def _add(self, connection: sa.Connection, ledger: Ledger, draft: Entry) -> Entry | None:
        if ledger.holds(draft.document_id, draft.decision_id):
            return None
        drafter, assumed = self.drafter, draft.circumstances
        if not all(ledger.holds(draft.document_id, earlier) for earlier in assumed.previous):
            raise InputError(
                f"An earlier attempt at '{draft.document_id}' is not stored. Record each attempt."
            )
        previous = assumed.previous or ledger.earlier_attempts(draft)
        duplicate_of = ledger.duplicate_of(draft) if self._text_to_watch(draft) else None
        actual = (previous, drafter.suspended_in(draft.stratum), duplicate_of)
        if assumed != actual or draft.calibration != drafter.calibration_digest:
            extraction = Extraction.parse(orjson.loads(draft.input_json))
            earlier = stored_decisions(connection, previous, ledger.unwritten)
            draft = Entry.of(drafter.decide(extraction, earlier, duplicate_of))
        ledger.add(draft)
        return draft

    def _text_to_watch(self, draft: Entry) -> str | None:
        document_type = self.router.policy.document_types.get(draft.type)
        return draft.text_digest if document_type and document_type.hold_duplicates else None

    def _as_stored(self, draft: Entry, stored: Stored) -> Entry:
        return draft._replace(
            stratum=stored.stratum,
            route=stored.route,
            audit_chance=stored.audit_chance,
            facts=stored.facts,
            circumstances=stored.circumstances,
            policy=stored.policy,
            calibration=stored.calibration,
            decision_json=stored.decision_json or self._work_out_purged(draft, stored),
        )

    def _work_out_purged(self, draft: Entry, stored: Stored) -> str:
        """The sender has supplied the input again. It is used, and not stored again."""
        try:
            extraction = Extraction.parse(orjson.loads(draft.input_json))
            previous = self._archive.earlier_attempts(stored) or []
            decision = decide_again(self._archive.gate_of(stored), stored, extraction, previous)
        except (GateError, ValueError):
            return ""
        return decision.model_dump_json() if decision.route == stored.route else ""

    def _catch_up(self, connection: sa.Connection) -> None:
        seen, latest = self._marks, marks(connection)
        router = self.router
        if self._follow_activations and latest.rollout != seen.rollout:
            router = self._activated_router(connection)
        if router is not self.router or latest.suspension != seen.suspension:
            digest = router.calibration.digest if router.calibration else None
            self.drafter = Drafter(router, self._audit_key, suspended_cells(connection, digest))
        self._marks = latest

    def _activated_router(self, connection: sa.Connection) -> Gate:
        policy, given = self._started_with.policy, self._started_with.calibration
        activation = activation_for(connection, policy.name, given.digest if given else None)
        if not activation or activation.seq == self._refused_activation:
            return self.router
        digest = activation.calibration
        if digest == self.drafter.calibration_digest:
            return self.router
        try:
            router = Gate(policy, load_calibration(connection, digest) if digest else None)
        except (ValueError, DamagedRecordError) as error:
            self._refused_activation = activation.seq
            event("activation_refused", logging.ERROR, calibration=digest, cause=str(error))
            return self.router
        event("activated", logging.WARNING, calibration=digest, replaces=self.drafter.calibration_digest)
        return router


def purged_message(entry: Entry) -> str:
    return (
        f"'{entry.document_id}' was decided before ({entry.route}) and has been purged. "
        f"`gate explain {entry.decision_id}` shows what is left."
    )
