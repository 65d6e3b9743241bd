"""Which cells may not be automated."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from gate.model.stratum import CellKey
from gate.store.columns import now
from gate.store.tables import decisions, rollouts, suspensions


class Change(NamedTuple):
    """A suspension, or its lifting."""

    seq: int
    at: datetime
    cell: CellKey
    suspended: bool
    last_decision: int
    """The last decision that was made before it."""
    calibration: str | None
    """The calibration that broke the budget, or the one that certified the cell again."""
    lifted_by: str | None


def list_changes(connection: sa.Connection) -> list[Change]:
    """Oldest first."""
    return [
        Change(
            *(row.seq, row.at, CellKey(row.stratum, row.field, row.blank), row.suspended),
            *(row.last_decision or 0, row.calibration, row.lifted_by),
        )
        for row in connection.execute(sa.select(suspensions).order_by(suspensions.c.seq))
    ]


def latest_changes(connection: sa.Connection) -> dict[CellKey, Change]:
    return {change.cell: change for change in list_changes(connection)}


def latest_suspensions(connection: sa.Connection) -> dict[CellKey, Change]:
    """Each cell's last suspension, lifted or not. What came before it never certifies the cell again."""
    return {change.cell: change for change in list_changes(connection) if change.suspended}


def suspended_cells(connection: sa.Connection, calibration: str | None = None) -> dict[CellKey, datetime]:
    """Each suspended cell, and since when.

    A lift frees only the calibration that earned it, and later ones. So a worker that was never
    restarted, or a rollback, cannot bring back the threshold that failed.
    """
    in_use_since = connection.scalar(
        sa.select(sa.func.min(rollouts.c.at)).where(rollouts.c.calibration == (calibration or ""))
    )
    since = latest_suspensions(connection)
    return {
        cell: since[cell].at
        for cell, change in latest_changes(connection).items()
        if cell in since
        and (
            change.suspended
            or (in_use_since and in_use_since < change.at and calibration != change.calibration)
        )
    }


def suspend(connection: sa.Connection, cell: CellKey, calibration: str | None) -> None:
    _append(connection, cell, suspended=True, calibration=calibration)


def lift(connection: sa.Connection, cell: CellKey, calibration: str, by: str) -> None:
    _append(connection, cell, suspended=False, calibration=calibration, lifted_by=by)


def _append(connection: sa.Connection, cell: CellKey, **facts: object) -> None:
    last_decision = connection.scalar(sa.select(sa.func.max(decisions.c.seq)))
    connection.execute(
        suspensions.insert().values(at=now(), last_decision=last_decision, **cell._asdict(), **facts)
    )
