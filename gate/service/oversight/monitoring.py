"""Suspend a cell whose audits break its budget, and lift that once new audits have certified it again."""

import logging
from collections.abc import Collection, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from calibration.monitor import HORIZON, cusum_for
from gate.model.decision import Route
from gate.model.policy import DocumentType
from gate.model.stratum import CellKey, Stratum
from gate.service.events import event
from gate.store.audits import WHOLE_DOCUMENT, Finding, add_findings, cleared_and_unfinished, cleared_verdicts
from gate.store.database import Store
from gate.store.history import Stored
from gate.store.recalibrations import latest_attempts
from gate.store.suspensions import latest_changes, lift, suspend


class Lift(NamedTuple):
    cell: CellKey
    calibration: str | None
    """The calibration that certified the cell again. None when none has, so that it stays suspended."""

    def as_data(self) -> dict[str, object]:
        stratum = Stratum.from_key(self.cell.stratum).model_dump()
        outcome = {"lifted": self.calibration is not None, "calibration": self.calibration}
        return self.cell._asdict() | {"stratum": stratum} | outcome


def record_audit(
    connection: sa.Connection,
    stored: Stored,
    document_type: DocumentType,
    blank: Mapping[str, bool],
    wrong: Collection[str],
) -> list[CellKey]:
    """Note the verdict on each gated field (the keys of `blank`), and return the cells that this suspends.

    It shares the audit's transaction, so no worker can decide between the finding and the suspension.
    """
    cleared = {name for name, _, was_cleared in stored.facts.fields if was_cleared}
    findings = [
        Finding(
            CellKey(stored.stratum, name, is_blank),
            name in cleared,
            name in wrong,
            document_type.budget(name),
        )
        for name, is_blank in blank.items()
    ]
    whole = Finding(
        CellKey(stored.stratum, WHOLE_DOCUMENT, False),
        stored.route == Route.AUTO_ACCEPT,
        any(finding.wrong for finding in findings),
        document_type.max_document_error,
    )
    add_findings(connection, stored, [*findings, whole])
    broken = [
        cell
        for cell, was_cleared, is_wrong, _ in findings
        if was_cleared and is_wrong and _alarms(connection, cell, document_type.budget(cell.field))
    ]
    for cell in broken:
        suspend(connection, cell, stored.calibration)
    return broken


def _alarms(connection: sa.Connection, cell: CellKey, budget: float) -> bool:
    """Run the chart in draw order, with each unfinished audit taken as right.

    Whatever those turn out to be, the alarm would come no later. So none of them can cause a false alarm
    by being left undone, nor hold back a true one.
    """
    change = latest_changes(connection).get(cell)
    if change and change.suspended:
        return False
    verdicts = cleared_verdicts(connection, cell, budget, change.last_decision if change else 0, HORIZON)
    if not verdicts:
        return False
    verdicts |= dict.fromkeys(cleared_and_unfinished(connection, cell, min(verdicts), max(verdicts)), False)
    return cusum_for(budget).first_alarm(verdicts[seq] for seq in sorted(verdicts)) is not None


def lift_suspensions(store: Store, by: str) -> list[Lift]:
    """Lift each suspension whose cell was certified again on later audits. Return every cell looked at."""
    lifts = []
    with store.write() as connection:
        attempts = latest_attempts(connection)
        for cell, change in latest_changes(connection).items():
            if change.suspended:
                attempt = attempts.get(cell)
                earned = attempt and attempt.certified and attempt.last_suspension >= change.seq
                lifts.append(Lift(cell, attempt.calibration if attempt and earned else None))
        for cell, calibration in lifts:
            if calibration:
                lift(connection, cell, calibration, by)
    for each in lifts:
        if each.calibration:
            event("lifted", logging.WARNING, by=by, **each.as_data())
    return lifts
