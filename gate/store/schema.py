"""Which version the tables are at, and bringing them to this release's."""

import threading
from pathlib import Path

import sqlalchemy as sa

REVISION = "0001"
"""The latest migration. Knowing it here spares a current store the import of Alembic."""
VERSION_TABLE = "gate_schema_version"
MIGRATIONS = Path(__file__).with_name("migrations")

# Alembic keeps the running migration in globals.
_ALEMBIC = threading.Lock()


def revision_of(connection: sa.Connection) -> str | None:
    if not connection.dialect.has_table(connection, VERSION_TABLE):
        return None
    return connection.scalar(
        sa.select(sa.column("version_num", sa.String)).select_from(sa.table(VERSION_TABLE))
    )


def upgrade(connection: sa.Connection) -> None:
    """Apply the missing migrations inside the caller's transaction, so that all are applied or none."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with _ALEMBIC:
        command.upgrade(config, REVISION)
