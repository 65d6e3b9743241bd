"""The tables of the review queue, the audits and the people who do them. None holds a document's values."""

from datetime import date, datetime

import sqlalchemy as sa

from gate.store.columns import Row, Serial, UtcTime, column, serial_key, table_of


class LeaseRow(Row, table=True):
    """Who is working on a waiting decision. Once `until` has passed, anyone may take it."""

    __tablename__ = "gate_leases"

    decision_seq: int = serial_key(automatic=False)
    holder: str
    until: datetime = column(UtcTime)


class RevealRow(Row, table=True):
    """Someone saw a decision's values before its audit, and so may not do that audit. Append-only."""

    __tablename__ = "gate_reveals"

    decision_seq: int = column(Serial, primary_key=True)
    name: str = column(sa.String, primary_key=True)


class VerdictRow(Row, table=True):
    """What an audit found for one gated value. Append-only."""

    __tablename__ = "gate_verdicts"
    __table_args__ = ({"sqlite_with_rowid": False},)

    cell_id: str = column(sa.String, primary_key=True)
    decision_seq: int = column(Serial, primary_key=True)
    cleared: bool
    wrong: bool
    budget: float | None


class AuditTallyRow(Row, table=True):
    """Verdicts counted by the UTC day of their decision. An empty `field` counts whole documents."""

    __tablename__ = "gate_audit_tallies"
    __table_args__ = ({"sqlite_with_rowid": False},)

    stratum_id: str = column(sa.String, primary_key=True)
    field: str = column(sa.String, primary_key=True)
    blank: bool = column(sa.Boolean, primary_key=True)
    day: date = column(sa.Date, primary_key=True)
    audited: int
    cleared: int
    errors: int
    """Among the cleared."""


class RecalibrationRow(Row, table=True):
    """A calibration was made from this store, whether or not it was then used. Append-only."""

    __tablename__ = "gate_recalibrations"

    seq: int = serial_key()
    at: datetime = column(UtcTime)
    calibration: str
    last_suspension: int
    """The last row of the suspensions that it knew of."""
    cells: str
    """`recalibrations.Attempt` for each cell, as JSON."""


class TokenRow(Row, table=True):
    """The hash of a named token, or of a browser session that one opened."""

    __tablename__ = "gate_tokens"

    digest: str = column(sa.String, primary_key=True)
    name: str
    role: str
    created_at: datetime = column(UtcTime)
    session_ends: datetime | None = column(UtcTime)


audit_tallies = table_of(AuditTallyRow)
leases = table_of(LeaseRow)
recalibrations = table_of(RecalibrationRow)
reveals = table_of(RevealRow)
tokens = table_of(TokenRow)
verdicts = table_of(VerdictRow)
