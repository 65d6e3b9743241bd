"""Whether the promise holds in each cell, and what it would take to automate more."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any, Literal, Self

import sqlalchemy as sa

from gate.model.stratum import CellKey, Stratum
from gate.service.oversight.alerts import Alert, alerts_of
from gate.service.oversight.progress import Progress, UsableAudits, documents_progress_of, progress_of
from gate.service.oversight.strata import Governed, governed_strata
from gate.store.audits import WHOLE_DOCUMENT, AuditCounts, audit_counts, backlogs
from gate.store.recalibrations import latest_attempts
from gate.store.suspensions import Change, latest_changes, latest_suspensions, list_changes

_ADVICE = {
    "recalibrate": "The audits have grown enough to try again: run `gate calibrate --from-store`.",
    "activate": "The latest calibration certifies more than the one in use: `gate activate` switches to it.",
    "lift": "A suspended cell is certified again: `gate activate` that calibration, then run `gate lift`.",
}


@dataclass(frozen=True)
class AuditedError:
    """Among the audited values that cleared, or the audited documents that were auto-accepted."""

    audited: int
    errors: int
    budget: float | None
    bound: float | None
    """The one-sided upper confidence bound. None without audits."""

    @classmethod
    def of(cls, counts: AuditCounts, budget: float | None, confidence: float) -> Self:
        from calibration.bounds import upper_bound

        bound = upper_bound(counts.errors, counts.cleared, confidence) if counts.cleared else None
        return cls(counts.cleared, counts.errors, budget, bound)

    @property
    def rate(self) -> float | None:
        return self.errors / self.audited if self.audited else None


@dataclass(frozen=True)
class CellHealth:
    field: str
    blank: bool
    state: Literal["automated", "suspended", "not_certified"]
    error: AuditedError
    progress: Progress

    @property
    def name(self) -> str:
        return f"{self.field} (blank)" if self.blank else self.field


@dataclass(frozen=True)
class StratumHealth:
    stratum: Stratum
    cells: list[CellHealth]
    documents: AuditedError
    documents_progress: Progress | None
    audits_waiting: int


@dataclass(frozen=True)
class Health:
    strata: list[StratumHealth]
    alerts: list[Alert]
    suspensions: list[Change]
    """Every suspension and lift, oldest first."""

    @property
    def next_steps(self) -> set[str]:
        cells = [cell.progress for part in self.strata for cell in part.cells]
        documents = [part.documents_progress for part in self.strata if part.documents_progress]
        return {progress.next_step for progress in cells + documents}

    @property
    def advice(self) -> list[str]:
        return [advice for step, advice in _ADVICE.items() if step in self.next_steps]

    def as_data(self) -> dict[str, Any]:
        return {
            "alerts": [alert.as_data() for alert in self.alerts],
            "recalibration_due": "recalibrate" in self.next_steps,
            "strata": [asdict(part) | {"stratum": part.stratum.model_dump()} for part in self.strata],
            "suspensions": [
                change.cell._asdict()
                | {"stratum": Stratum.from_key(change.cell.stratum).model_dump(), "at": change.at}
                | {"suspended": change.suspended, "lifted_by": change.lifted_by}
                for change in self.suspensions
            ],
        }


def health_of(connection: sa.Connection, since: datetime, until: datetime | None = None) -> Health:
    """Audited error is for the UTC days that the period touches. The rest is as it stands now."""
    from calibration.bounds import labels_needed

    strata, unfinished = governed_strata(connection), backlogs(connection)
    suspensions, changes = latest_suspensions(connection), latest_changes(connection)
    usable = UsableAudits(connection, unfinished, suspensions).counts()
    found = audit_counts(connection, since.astimezone(UTC), until and until.astimezone(UTC))
    attempts = latest_attempts(connection)

    def cell_health(governed: Governed, key: CellKey) -> CellHealth:
        budget, confidence = governed.document_type.budget(key.field), governed.document_type.confidence_level
        fitted = governed.calibration.cells.get(key) if governed.calibration else None
        suspended = key in governed.suspended
        automated = not suspended and fitted is not None and fitted.threshold is not None
        progress = progress_of(
            usable.get(key, 0),
            labels_needed(budget, confidence),
            automated=automated,
            in_use=fitted,
            attempt=attempts.get(key),
            suspension=suspensions.get(key),
            awaits_lift=key in changes and changes[key].suspended,
        )
        return CellHealth(
            key.field,
            key.blank,
            "suspended" if suspended else "automated" if automated else "not_certified",
            AuditedError.of(found[key], budget, confidence),
            progress,
        )

    def stratum_health(governed: Governed) -> StratumHealth:
        key, kind = governed.stratum.key, governed.document_type
        keys = [
            CellKey(key, name, blank)
            for name, spec in kind.fields.items()
            if spec.gated
            for blank in (False, True)
        ]
        cells = {cell: cell_health(governed, cell) for cell in keys}
        whole = CellKey(key, WHOLE_DOCUMENT, False)
        fitted = governed.calibration.strata if governed.calibration else ()
        in_use = next((part for part in fitted if part.stratum == governed.stratum), None)
        return StratumHealth(
            governed.stratum,
            # Most fields are never blank, and their second cell would only be noise.
            [
                each
                for cell, each in cells.items()
                if not cell.blank or cell in usable or each.state != "not_certified"
            ],
            AuditedError.of(found[whole], kind.max_document_error, kind.confidence_level),
            documents_progress_of(usable.get(whole, 0), in_use, attempts.get(whole)),
            unfinished[key].audits if key in unfinished else 0,
        )

    alerts = alerts_of(connection, strata, unfinished)
    return Health(list(map(stratum_health, strata)), alerts, list_changes(connection))
