"""Decide a document, with its audit draw and suspensions, without touching the store."""

from collections.abc import Collection, Sequence
from typing import Any

from gate.model.decision import Decision
from gate.model.extraction import Extraction
from gate.model.stratum import CellKey
from gate.routing.router import Gate
from gate.service.audit_draw import AuditDraw
from gate.store.entries import Circumstances, Decided


class Drafter:
    """A gate with the store's audit key and suspensions at one moment. Other processes can hold a copy."""

    def __init__(self, router: Gate, audit_key: bytes, suspended: Collection[CellKey]) -> None:
        self.router = router
        self.calibration_digest = router.calibration.digest if router.calibration else None
        self._audit_key = audit_key
        self._draw = AuditDraw(audit_key, router.policy, router.calibration, suspended)
        self._suspended = frozenset(suspended)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self.router.policy, self.router.calibration, self._audit_key, self._suspended)

    def suspended_in(self, stratum: str) -> tuple[tuple[str, bool], ...]:
        return tuple(sorted((cell.field, cell.blank) for cell in self._suspended if cell.stratum == stratum))

    def decide(
        self, extraction: Extraction, previous: Sequence[Decision] = (), duplicate_of: str | None = None
    ) -> Decided:
        decision = self.router.decide(
            extraction, previous=previous, suspended=self._suspended, duplicate_of=duplicate_of
        )
        audit_chance = self._draw.chance_if_drawn(decision.id, decision.stratum)
        if audit_chance:
            decision = decision.model_copy(update={"audit": True})
        circumstances = Circumstances(
            tuple(earlier.decision_id for earlier in previous),
            self.suspended_in(decision.stratum.key) if self._suspended else (),
            duplicate_of,
        )
        return Decided(extraction, decision, circumstances, audit_chance)


def _rebuild(policy: Any, calibration: Any, audit_key: bytes, suspended: Collection[CellKey]) -> Drafter:
    return Drafter(Gate(policy, calibration), audit_key, suspended)
