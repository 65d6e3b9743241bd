"""The audit trail's tables.

Document text and values are only in `contents`, `dead_letters` and `runs`, which a purge empties. JSON is
kept as the text that was written: jsonb would rewrite it, and refuses NUL.
"""

from datetime import date, datetime

import sqlalchemy as sa

from gate.store.columns import Row, Serial, UtcTime, column, serial_key, table_of


class DecisionRow(Row, table=True):
    """The fact of a decision. Append-only."""

    __tablename__ = "gate_decisions"
    __table_args__ = (
        sa.Index("ix_gate_decisions_decision_id", "decision_id", unique=True),
        sa.Index(None, "document_id"),
        sa.Index(None, "text_digest"),
        sa.Index(None, "decided_at"),
        sa.Index(None, "stratum_id", "seq"),
    )

    seq: int = serial_key(automatic=False)
    """Counts up from 1 in the order of commits."""
    decision_id: str
    document_id: str
    extractor: str
    attempt: int
    stratum_id: str
    route: str
    audit_chance: float | None
    """The chance that the document had of being drawn for audit. None when it was not drawn."""
    decided_at: datetime = column(UtcTime)
    facts: str
    """`entries.Facts`: reason codes and field names, without values."""
    circumstances: str | None
    """`entries.Circumstances`, where there were any."""
    text_digest: str | None
    policy: str
    calibration: str | None
    release: str


class ContentRow(Row, table=True):
    """The JSON of a decision's input, of the decision, or of a review's values."""

    __tablename__ = "gate_contents"

    decision_seq: int = column(Serial, primary_key=True)
    part: str = column(sa.String, primary_key=True)
    body: str


class PurgeRow(Row, table=True):
    """When a decision's contents were removed. Append-only."""

    __tablename__ = "gate_purges"

    decision_seq: int = serial_key(automatic=False)
    purged_at: datetime = column(UtcTime)


class ReviewRow(Row, table=True):
    """Who checked a decision, when, and to what end. The values are in `contents`. Append-only."""

    __tablename__ = "gate_reviews"

    seq: int = serial_key()
    decision_seq: int = column(Serial, index=True)
    reviewer: str
    reviewed_at: datetime = column(UtcTime, index=True)
    outcome: str
    audit: bool


class FinalRow(Row, table=True):
    """A document was settled, by the gate or by a review. `seq` is the export cursor. Append-only."""

    __tablename__ = "gate_finals"

    seq: int = serial_key()
    decision_seq: int = column(Serial, index=True)
    review_seq: int | None = column(Serial)


class QueueRow(Row, table=True):
    """A decision that waits for a person. One row, even when it is both held and drawn for audit."""

    __tablename__ = "gate_queue"
    __table_args__ = (
        sa.Index(None, "stratum_id", "decision_seq", "for_review"),
        sa.Index(None, "for_audit", "stratum_id", "decision_seq"),
        sa.Index(None, "for_audit", "decision_seq"),
    )

    decision_seq: int = serial_key(automatic=False)
    stratum_id: str
    for_review: bool
    for_audit: bool
    codes: str
    """The reason codes, each between spaces."""


class OpenRetryRow(Row, table=True):
    """A decision that asked for another attempt, which has not come yet."""

    __tablename__ = "gate_open_retries"

    decision_seq: int = serial_key(automatic=False)


class StratumRow(Row, table=True):
    """A stratum's key can be too long for an index, so other tables hold a short digest of it."""

    __tablename__ = "gate_strata"

    stratum_id: str = column(sa.String, primary_key=True)
    key: str


class TallyRow(Row, table=True):
    """Counts for one UTC day, written with the decisions that they count."""

    __tablename__ = "gate_tallies"
    __table_args__ = ({"sqlite_with_rowid": False},)

    day: date = column(sa.Date, primary_key=True)
    stratum_id: str = column(sa.String, primary_key=True)
    measure: str = column(sa.String, primary_key=True)
    field: str = column(sa.String, primary_key=True)
    total: int = column(Serial)


class SnapshotRow(Row, table=True):
    """A policy or a calibration, by digest. Append-only."""

    __tablename__ = "gate_snapshots"

    digest: str = column(sa.String, primary_key=True)
    body: str


class RolloutRow(Row, table=True):
    """A policy and calibration came into use, or were `activated` for running workers. Append-only."""

    __tablename__ = "gate_rollouts"

    seq: int = serial_key()
    at: datetime = column(UtcTime)
    policy_name: str
    policy: str
    calibration: str | None
    for_workers: bool
    """False for the use by a program that does not follow activations."""
    activated: bool


class SuspensionRow(Row, table=True):
    """A cell was suspended, or its suspension lifted. A cell's latest row holds. Append-only."""

    __tablename__ = "gate_suspensions"

    seq: int = serial_key()
    at: datetime = column(UtcTime)
    stratum: str
    field: str
    blank: bool
    suspended: bool
    last_decision: int | None = column(Serial)
    calibration: str | None
    lifted_by: str | None


class DeadLetterRow(Row, table=True):
    """A record that was refused, with its cause and its bytes."""

    __tablename__ = "gate_dead_letters"
    __table_args__ = ({"sqlite_autoincrement": True},)

    seq: int = serial_key()
    digest: str = column(sa.String, unique=True)
    received_at: datetime = column(UtcTime)
    origin: str
    cause: str
    raw: bytes


class RunRow(Row, table=True):
    """An evaluation run, as the versioned JSON that it was saved in."""

    __tablename__ = "gate_runs"

    run_id: str = column(sa.String, primary_key=True)
    saved_at: datetime = column(UtcTime)
    content: bytes


class SettingRow(Row, table=True):
    __tablename__ = "gate_settings"

    name: str = column(sa.String, primary_key=True)
    value: str


contents = table_of(ContentRow)
dead_letters = table_of(DeadLetterRow)
decisions = table_of(DecisionRow)
finals = table_of(FinalRow)
open_retries = table_of(OpenRetryRow)
purges = table_of(PurgeRow)
queue = table_of(QueueRow)
reviews = table_of(ReviewRow)
rollouts = table_of(RolloutRow)
runs = table_of(RunRow)
settings = table_of(SettingRow)
snapshots = table_of(SnapshotRow)
strata = table_of(StratumRow)
suspensions = table_of(SuspensionRow)
tallies = table_of(TallyRow)
