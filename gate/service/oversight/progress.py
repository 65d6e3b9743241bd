"""How near each cell is to earning automation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from gate.model.calibration import Cell, StratumCalibration
from gate.model.stratum import CellKey
from gate.service.audit_draw import every_field_certified, lacks_document_threshold
from gate.store.audits import Backlog, audit_counts, count_verdicts
from gate.store.recalibrations import Attempt
from gate.store.suspensions import Change

NextStep = Literal["audit", "recalibrate", "activate", "lift", "improve", "none"]
_ADVICE: dict[NextStep, str] = {
    "recalibrate": "enough audits to recalibrate",
    "activate": "certified: activate the latest calibration",
    "lift": "certified again: activate the latest calibration, and lift the suspension",
    "improve": "more audits will not help: improve the extractor, or widen the budget",
    "none": "",
}


class UsableAudits:
    """Counts the audits that could certify a cell: in draw order, and later than its last suspension."""

    def __init__(
        self,
        connection: sa.Connection,
        unfinished: Mapping[str, Backlog],
        suspensions: Mapping[CellKey, Change],
    ) -> None:
        self._connection = connection
        self._unfinished = unfinished
        self._suspensions = suspensions

    def counts(self) -> dict[CellKey, int]:
        """For every cell that was ever audited."""
        return {
            cell: self._count(cell, counts.audited) for cell, counts in audit_counts(self._connection).items()
        }

    def _count(self, cell: CellKey, finished: int) -> int:
        start = 0
        if suspension := self._suspensions.get(cell):
            start = suspension.last_decision
            finished = count_verdicts(self._connection, cell, start)
        if backlog := self._unfinished.get(cell.stratum):
            finished -= count_verdicts(self._connection, cell, max(start, backlog.first_seq))
        return finished


@dataclass(frozen=True)
class Progress:
    audits: int
    """Those that could certify the cell."""
    audits_needed: int | None
    """The planner's estimate for the next attempt, in all. None when there is nothing to gain."""
    next_step: NextStep

    def describe(self) -> str:
        if self.next_step == "audit" and self.audits_needed:
            return f"{self.audits_needed - self.audits:,} more to audit"
        return _ADVICE[self.next_step]


def progress_of(
    audits: int,
    fewest: int,
    *,
    automated: bool,
    in_use: Cell | None,
    attempt: Attempt | None,
    suspension: Change | None,
    awaits_lift: bool,
) -> Progress:
    """`fewest` audits certify a cell that makes no errors. `suspension` is its last, lifted or not.

    Each attempt to certify has its own chance of passing a bad cell. So after one, even one that was never
    used, the next is due only when the audits have grown by what the planner then asked for.
    """
    if attempt and (suspension is None or attempt.last_suspension >= suspension.seq):
        if attempt.certified and not automated:
            return Progress(audits, None, "lift" if awaits_lift else "activate")
        needed = attempt.try_again_at
    elif in_use and suspension is None:
        # It was made from labels in files, which the store's own audits must first match in number.
        more = in_use.plan.more_labels if in_use.plan else None
        needed = in_use.labels + more if more else None
    else:
        needed = fewest
    if needed is None:
        return Progress(audits, None, "none" if automated else "improve")
    return _towards(audits, needed)


def documents_progress_of(
    audits: int, in_use: StratumCalibration | None, attempt: Attempt | None
) -> Progress | None:
    """None unless the budget for whole documents is all that keeps the stratum from automation."""
    if not (in_use and every_field_certified(in_use) and lacks_document_threshold(in_use)):
        return None
    if attempt and attempt.certified:
        return Progress(audits, None, "activate")
    needed = attempt.try_again_at if attempt else None
    return _towards(audits, needed or try_documents_again_at(in_use.documents.labels, in_use))


def try_documents_again_at(audits: int, fitted: StratumCalibration) -> int:
    """The planner knows cells only. Doubling the labels keeps the attempts at whole documents few."""
    return audits + max(fitted.documents.labels, 1)


def _towards(audits: int, needed: int) -> Progress:
    return Progress(audits, needed, "recalibrate" if audits >= needed else "audit")
