"""Each attempt to certify cells from the store's own audits."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

import orjson
import sqlalchemy as sa

from gate.model.stratum import CellKey
from gate.store.columns import now
from gate.store.review_tables import recalibrations


class Attempt(NamedTuple):
    calibration: str
    at: datetime
    last_suspension: int
    certified: bool
    try_again_at: int | None
    """How many usable audits the planner asks for, in all. None when more would not help."""


def add_recalibration(
    connection: sa.Connection,
    calibration: str,
    last_suspension: int,
    cells: Mapping[CellKey, tuple[bool, int | None]],
) -> None:
    """`cells` gives each cell's `certified` and `try_again_at`."""
    body = orjson.dumps([[*cell, *outcome] for cell, outcome in cells.items()]).decode()
    connection.execute(
        recalibrations.insert().values(
            at=now(), calibration=calibration, last_suspension=last_suspension, cells=body
        )
    )


def latest_attempts(connection: sa.Connection) -> dict[CellKey, Attempt]:
    return {
        CellKey(stratum, field, blank): Attempt(row.calibration, row.at, row.last_suspension, *outcome)
        for row in connection.execute(sa.select(recalibrations).order_by(recalibrations.c.seq))
        for stratum, field, blank, *outcome in orjson.loads(row.cells)
    }
