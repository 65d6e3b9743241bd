"""Evaluation runs. They hold values, so a purge removes them too."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from gate.store.columns import now
from gate.store.database import Store
from gate.store.errors import StoreError
from gate.store.statements import insert_missing, storable
from gate.store.tables import runs


class SavedRun(NamedTuple):
    run_id: str
    saved_at: datetime


def save_run(store: Store, run_id: str, content: bytes) -> None:
    """Saving a run again changes nothing. Another run under the same id is refused."""
    with store.write() as connection:
        insert_missing(
            connection, runs, [{"run_id": storable(run_id), "saved_at": now(), "content": content}]
        )
        if _content(connection, run_id) != content:
            raise StoreError(f"{store} already holds another run named '{run_id}'. Choose a new name.")


def load_run(store: Store, run_id: str) -> bytes:
    with store.read() as connection:
        content = _content(connection, run_id)
    if content is None:
        raise StoreError(f"{store} holds no evaluation run '{run_id}'. `gate evaluate` saves one.")
    return content


def list_runs(store: Store) -> list[SavedRun]:
    """Newest first."""
    with store.read() as connection:
        query = sa.select(*runs.c["run_id", "saved_at"]).order_by(runs.c.saved_at.desc())
        return [SavedRun(*row) for row in connection.execute(query)]


def _content(connection: sa.Connection, run_id: str) -> bytes | None:
    content: bytes | None = connection.scalar(
        sa.select(runs.c.content).where(runs.c.run_id == storable(run_id))
    )
    return content
