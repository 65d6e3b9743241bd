"""An open store: any number of readers, and one writer at a time."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Self

import sqlalchemy as sa
from filelock import FileLock, Timeout

from gate.store import schema
from gate.store.engines import PATIENCE_SECONDS, create_engine, parse_url
from gate.store.errors import StoreError, StoreUnavailableError
from gate.store.forks import OPEN_FILES

DEFAULT_URL = "sqlite:///gate.db"

# A writer that hangs in its turn is cut off, so that it cannot stall the others for ever.
_POSTGRES_TURN = (
    f"SELECT set_config('lock_timeout', '{PATIENCE_SECONDS}s', true),"
    f" set_config('idle_in_transaction_session_timeout', '{5 * PATIENCE_SECONDS}s', true),"
    f" pg_advisory_xact_lock({int.from_bytes(b'xgate')})"
)


# PostgreSQL reports a failed write, and a server that has become a replica, as internal errors.
_MAY_PASS = (sa.exc.OperationalError, sa.exc.InternalError)


class Store:
    """Opens the database and brings its tables up to date. Safe between threads, and across a fork.

    Writers take turns. So sequence numbers follow the order of commits, which the export cursor relies on,
    and what a writer has read (duplicates, suspensions) still holds when it commits.
    """

    def __init__(self, url: str | os.PathLike[str] = DEFAULT_URL, *, create: bool = True) -> None:
        self.url = parse_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.path = Path(self.url.database) if self.is_sqlite and self.url.database else None
        if self.path and not self.path.is_file():
            if self.path.is_dir():
                raise StoreError(f"{self} is a folder. Name a file for the store.")
            if not create:
                raise self._missing()
            self.path.parent.mkdir(parents=True, exist_ok=True)
        self._engine = create_engine(self.url)
        self._belong_to_this_process()
        try:
            self._bring_up_to_date(create)
        except StoreError:
            self.close()
            raise

    def __str__(self) -> str:
        return str(self.path or self.url.set(query={}).render_as_string(hide_password=True))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose(close=self._process == os.getpid())

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        self._notice_a_fork()
        try:
            with (
                OPEN_FILES.using(self._engine) if self.path else nullcontext(),
                self._engine.connect() as connection,
            ):
                yield connection
        except sa.exc.DBAPIError as error:
            raise self._explain(error) from error
        except sa.exc.TimeoutError as error:
            raise self._busy() from error

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction, durable when the block ends and rolled back if it raises. Do not nest them."""
        with self._turn(), self.read() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else _POSTGRES_TURN)
            yield connection
            connection.commit()

    @contextmanager
    def maintain(self) -> Iterator[sa.Connection]:
        """For statements that cannot run inside a transaction."""
        with self._turn(), self.read() as connection:
            yield connection.execution_options(isolation_level="AUTOCOMMIT")

    @contextmanager
    def _turn(self) -> Iterator[None]:
        self._notice_a_fork()
        try:
            with self._thread_turn, self._file_turn:
                yield
        except Timeout as error:
            raise self._busy() from error

    def _belong_to_this_process(self) -> None:
        self._process = os.getpid()
        self._thread_turn = threading.Lock()
        # SQLite before 3.51.3 can lose pages when one connection writes while another checkpoints
        # (sqlite.org/wal.html#walresetbug). A checkpoint follows a commit outside SQLite's own write lock,
        # and inside this one.
        self._file_turn = (
            FileLock(f"{self.path}-lock", timeout=PATIENCE_SECONDS, poll_interval=0.002)
            if self.path
            else nullcontext()
        )

    def _notice_a_fork(self) -> None:
        if self._process != os.getpid():
            self.close()
            self._belong_to_this_process()

    def _bring_up_to_date(self, create: bool) -> None:
        with self.read() as connection:
            revision = schema.revision_of(connection)
        if revision == schema.REVISION:
            return
        if revision is None and not create:
            raise self._missing()
        if revision is not None and revision > schema.REVISION:
            raise StoreError(
                f"{self} was written by a newer release: its tables are at version {revision}, and this "
                f"release knows up to {schema.REVISION}. Upgrade extraction-gate."
            )
        if self.path:
            with self.maintain() as connection:
                # A decision fills most of a default page, and wastes the rest. This affects a new file only.
                connection.exec_driver_sql(f"PRAGMA page_size = {2**14}")
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with self.write() as connection:
            schema.upgrade(connection)

    def _missing(self) -> StoreError:
        return StoreError(
            f"There is no store at {self}. Name yours with --db or GATE_DB; `gate route` starts a new one."
        )

    def _busy(self) -> StoreError:
        return StoreUnavailableError(f"The store at {self} stayed busy for too long. Try again.")

    def _explain(self, error: sa.exc.DBAPIError) -> StoreError:
        # Later lines of the driver's message may quote a row.
        cause = str(error.orig).partition("\n")[0].rstrip(".")
        if error.connection_invalidated or isinstance(error, _MAY_PASS):
            return StoreUnavailableError(f"The store at {self} is not available: {cause}.")
        return StoreError(f"The store at {self} cannot be used: {cause}.")
