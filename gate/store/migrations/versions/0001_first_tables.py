"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
APPEND_ONLY = (
    "gate_decisions",
    "gate_finals",
    "gate_purges",
    "gate_recalibrations",
    "gate_reveals",
    "gate_reviews",
    "gate_rollouts",
    "gate_snapshots",
    "gate_suspensions",
    "gate_verdicts",
)


def upgrade() -> None:
    op.create_table(
        "gate_audit_tallies",
        sa.Column("stratum_id", sa.Text(), nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("blank", sa.Boolean(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("audited", sa.Integer(), nullable=False),
        sa.Column("cleared", sa.Integer(), nullable=False),
        sa.Column("errors", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("stratum_id", "field", "blank", "day"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "gate_contents",
        sa.Column("decision_seq", SERIAL, nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("decision_seq", "part"),
    )
    op.create_table(
        "gate_dead_letters",
        sa.Column("seq", SERIAL, autoincrement=True, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("received_at", sa.DateTime(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("raw", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
        sa.UniqueConstraint("digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "gate_decisions",
        sa.Column("seq", SERIAL, autoincrement=False, nullable=False),
        sa.Column("decision_id", sa.Text(), nullable=False),
        sa.Column("document_id", sa.Text(), nullable=False),
        sa.Column("extractor", sa.Text(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("stratum_id", sa.Text(), nullable=False),
        sa.Column("route", sa.Text(), nullable=False),
        sa.Column("audit_chance", sa.Float(), nullable=True),
        sa.Column("decided_at", sa.DateTime(), nullable=False),
        sa.Column("facts", sa.Text(), nullable=False),
        sa.Column("circumstances", sa.Text(), nullable=True),
        sa.Column("text_digest", sa.Text(), nullable=True),
        sa.Column("policy", sa.Text(), nullable=False),
        sa.Column("calibration", sa.Text(), nullable=True),
        sa.Column("release", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_index("ix_gate_decisions_decided_at", "gate_decisions", ["decided_at"])
    op.create_index("ix_gate_decisions_decision_id", "gate_decisions", ["decision_id"], unique=True)
    op.create_index("ix_gate_decisions_document_id", "gate_decisions", ["document_id"])
    op.create_index("ix_gate_decisions_stratum_id_seq", "gate_decisions", ["stratum_id", "seq"])
    op.create_index("ix_gate_decisions_text_digest", "gate_decisions", ["text_digest"])
    op.create_table(
        "gate_finals",
        sa.Column("seq", SERIAL, autoincrement=True, nullable=False),
        sa.Column("decision_seq", SERIAL, nullable=False),
        sa.Column("review_seq", SERIAL, nullable=True),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_index("ix_gate_finals_decision_seq", "gate_finals", ["decision_seq"])
    op.create_table(
        "gate_leases",
        sa.Column("decision_seq", SERIAL, autoincrement=False, nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("decision_seq"),
    )
    op.create_table(
        "gate_open_retries",
        sa.Column("decision_seq", SERIAL, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("decision_seq"),
    )
    op.create_table(
        "gate_purges",
        sa.Column("decision_seq", SERIAL, autoincrement=False, nullable=False),
        sa.Column("purged_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("decision_seq"),
    )
    op.create_table(
        "gate_queue",
        sa.Column("decision_seq", SERIAL, autoincrement=False, nullable=False),
        sa.Column("stratum_id", sa.Text(), nullable=False),
        sa.Column("for_review", sa.Boolean(), nullable=False),
        sa.Column("for_audit", sa.Boolean(), nullable=False),
        sa.Column("codes", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("decision_seq"),
    )
    op.create_index(
        "ix_gate_queue_for_audit_stratum_id_decision_seq",
        "gate_queue",
        ["for_audit", "stratum_id", "decision_seq"],
    )
    op.create_index(
        "ix_gate_queue_stratum_id_decision_seq_for_review",
        "gate_queue",
        ["stratum_id", "decision_seq", "for_review"],
    )
    op.create_index("ix_gate_queue_for_audit_decision_seq", "gate_queue", ["for_audit", "decision_seq"])
    op.create_table(
        "gate_recalibrations",
        sa.Column("seq", SERIAL, autoincrement=True, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("calibration", sa.Text(), nullable=False),
        sa.Column("last_suspension", sa.Integer(), nullable=False),
        sa.Column("cells", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_table(
        "gate_reveals",
        sa.Column("decision_seq", SERIAL, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("decision_seq", "name"),
    )
    op.create_table(
        "gate_reviews",
        sa.Column("seq", SERIAL, autoincrement=True, nullable=False),
        sa.Column("decision_seq", SERIAL, nullable=False),
        sa.Column("reviewer", sa.Text(), nullable=False),
        sa.Column("reviewed_at", sa.DateTime(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("audit", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_index("ix_gate_reviews_decision_seq", "gate_reviews", ["decision_seq"])
    op.create_index("ix_gate_reviews_reviewed_at", "gate_reviews", ["reviewed_at"])
    op.create_table(
        "gate_rollouts",
        sa.Column("seq", SERIAL, autoincrement=True, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("policy_name", sa.Text(), nullable=False),
        sa.Column("policy", sa.Text(), nullable=False),
        sa.Column("calibration", sa.Text(), nullable=True),
        sa.Column("for_workers", sa.Boolean(), nullable=False),
        sa.Column("activated", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_table(
        "gate_runs",
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("saved_at", sa.DateTime(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("run_id"),
    )
    op.create_table(
        "gate_settings",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "gate_snapshots",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "gate_strata",
        sa.Column("stratum_id", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("stratum_id"),
    )
    op.create_table(
        "gate_suspensions",
        sa.Column("seq", SERIAL, autoincrement=True, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("stratum", sa.Text(), nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("blank", sa.Boolean(), nullable=False),
        sa.Column("suspended", sa.Boolean(), nullable=False),
        sa.Column("last_decision", SERIAL, nullable=True),
        sa.Column("calibration", sa.Text(), nullable=True),
        sa.Column("lifted_by", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_table(
        "gate_tallies",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("stratum_id", sa.Text(), nullable=False),
        sa.Column("measure", sa.Text(), nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("total", SERIAL, nullable=False),
        sa.PrimaryKeyConstraint("day", "stratum_id", "measure", "field"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "gate_tokens",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("session_ends", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "gate_verdicts",
        sa.Column("cell_id", sa.Text(), nullable=False),
        sa.Column("decision_seq", SERIAL, nullable=False),
        sa.Column("cleared", sa.Boolean(), nullable=False),
        sa.Column("wrong", sa.Boolean(), nullable=False),
        sa.Column("budget", sa.Float(), nullable=True),
        sa.PrimaryKeyConstraint("cell_id", "decision_seq"),
        sqlite_with_rowid=False,
    )
    _refuse_changes()


def _refuse_changes() -> None:
    refused = [(table, change) for table in APPEND_ONLY for change in ("UPDATE", "DELETE")]
    action = "BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END"
    if op.get_context().dialect.name == "postgresql":
        op.execute(
            "CREATE OR REPLACE FUNCTION gate_refuse() RETURNS trigger LANGUAGE plpgsql"
            " AS $$ BEGIN RAISE EXCEPTION 'the audit trail is append-only'; END $$"
        )
        action = "EXECUTE FUNCTION gate_refuse()"
    for table, change in [*refused, ("gate_contents", "UPDATE")]:
        op.execute(f"CREATE TRIGGER {table}_no_{change.lower()} BEFORE {change} ON {table} {action}")
