"""Decide again what was decided before."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from gate.model.decision import Decision
from gate.model.extraction import Extraction
from gate.routing.router import Gate
from gate.store.database import Store
from gate.store.entries import Entry
from gate.store.history import Stored, by_decision_id, read_decision
from gate.store.snapshots import load_calibration, load_policy

_GATES_KEPT = 8


class Archive:
    """Rebuilds gates from the policies and calibrations in a store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._gates: dict[tuple[str, str | None], Gate] = {}

    def gate_of(self, stored: Stored) -> Gate:
        """Raises `CalibrationError` for a calibration that this release can no longer route with."""
        key = (stored.policy, stored.calibration)
        router = self._gates.get(key)
        if router is None:
            with self._store.read() as connection:
                policy = load_policy(connection, stored.policy)
                calibration = load_calibration(connection, stored.calibration) if stored.calibration else None
            router = Gate(policy, calibration)
            self._gates = dict(list(self._gates.items())[1 - _GATES_KEPT :]) | {key: router}
        return router

    def earlier_attempts(self, stored: Stored) -> list[Decision] | None:
        """The attempts that the decision was made in the light of. None if one was purged."""
        ids = stored.circumstances.previous
        if not ids:
            return []
        with self._store.read() as connection:
            found = stored_decisions(connection, ids)
        return found if len(found) == len(ids) else None


def stored_decisions(
    connection: sa.Connection, ids: Sequence[str], unwritten: Iterable[Entry] = ()
) -> list[Decision]:
    """These decisions, in this order, less any that was purged."""
    texts: dict[str, str | None] = {entry.decision_id: entry.decision_json for entry in unwritten if ids}
    missing = [name for name in ids if name not in texts]
    texts |= {
        name: row.decision_json for name, row in by_decision_id(connection, missing, inputs=False).items()
    }
    return [read_decision(text, name) for name in ids if (text := texts.get(name))]


def decide_again(router: Gate, stored: Stored, extraction: Extraction, previous: list[Decision]) -> Decision:
    circumstances = stored.circumstances
    decision = router.decide(
        extraction,
        previous=previous,
        suspended=circumstances.cells(stored.stratum),
        duplicate_of=circumstances.duplicate_of,
    )
    return decision.model_copy(update={"audit": True}) if stored.audit_chance else decision
