"""Which cells may not be automated."""

from datetime import datetime

import sqlalchemy as sa

from gate.model.stratum import CellKey
from gate.store.tables import suspensions


def suspended_cells(connection: sa.Connection) -> dict[CellKey, datetime]:
    """Each suspended cell, and since when."""
    rows = connection.execute(sa.select(suspensions).order_by(suspensions.c.seq))
    latest = {CellKey(row.stratum, row.field, row.blank): row for row in rows}
    return {cell: row.at for cell, row in latest.items() if row.suspended}
