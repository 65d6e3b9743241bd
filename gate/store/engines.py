"""Turn what a user gives as `--db` into an engine with safe settings."""

import os
import sqlite3
from pathlib import Path

import sqlalchemy as sa

from gate.store.errors import StoreError

PATIENCE_SECONDS = 60
_FORMS = "Write a file's path, sqlite:///gate.db or postgresql://user@host/name."


def parse_url(given: str | os.PathLike[str]) -> sa.URL:
    text = os.fspath(given)
    if not text:
        raise StoreError(f"The store's URL is empty. {_FORMS}")
    if "://" not in text:
        url = sa.URL.create("sqlite", database=text)
    else:
        try:
            url = sa.make_url(text)
        except (sa.exc.ArgumentError, ValueError):
            # The text may hold a password, so it is not repeated.
            raise StoreError(f"The store's URL cannot be read. {_FORMS}") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise StoreError(f"The store cannot be kept in {url.get_backend_name()}. {_FORMS}")
    if url.host:
        raise StoreError(f"A SQLite URL needs three slashes before the file's name. {_FORMS}")
    in_memory = url.database in (None, "", ":memory:")
    return sa.URL.create(
        "sqlite", database=None if in_memory else str(Path(str(url.database)).expanduser().resolve())
    )


def create_engine(url: sa.URL) -> sa.Engine:
    """Parameters are hidden from errors, since they hold documents."""
    if url.get_backend_name() == "sqlite":
        engine = sa.create_engine(
            url,
            hide_parameters=True,
            poolclass=sa.QueuePool,
            pool_size=5 if url.database else 1,
            # A database in memory lives in its one connection.
            max_overflow=-1 if url.database else 0,
            connect_args={"timeout": PATIENCE_SECONDS, "check_same_thread": False},
        )
        sa.event.listen(engine, "connect", _configure_sqlite)
        return engine
    try:
        return sa.create_engine(
            url,
            hide_parameters=True,
            pool_pre_ping=True,
            # A writer must see all that was committed while it waited for its turn.
            isolation_level="READ COMMITTED",
            connect_args={"connect_timeout": url.query.get("connect_timeout", 10), "client_encoding": "utf8"},
        )
    except ImportError as error:
        raise StoreError("PostgreSQL needs its driver: pip install 'extraction-gate[postgres]'.") from error


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute(f"PRAGMA journal_size_limit = {64 * 2**20}")
