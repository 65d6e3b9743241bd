"""Real PostgreSQL and Redis servers on loopback, for tests."""

import atexit
import os
import pwd
import resource
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest


def lacking(what):
    if os.environ.get("GATE_REQUIRE_SERVERS") == "1":
        pytest.fail(f"{what} is not installed, and GATE_REQUIRE_SERVERS=1")
    pytest.skip(f"{what} is not installed")


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def free_port():
    """Below the range that clients draw from, so that none takes it while its server restarts."""
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", 10_000 + secrets.randbelow(20_000)))
            return probe.getsockname()[1]


class Server:
    process = None

    def __init__(self):
        # Not under pytest's own folder or TMPDIR, which another user may not enter.
        self.folder = Path(tempfile.mkdtemp(prefix="gate-test-", dir="/tmp"))
        self.port = free_port()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def crash(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(self.crash_signal)
            self.process.wait()

    def _launch(self, command, **options):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **options)
        wait_until(lambda: self.process.poll() is not None or self._answers())
        assert self.process.poll() is None, (self.folder / "log").read_text()


class Postgres(Server):
    # An immediate stop: there is no checkpoint, so the next start is a crash recovery.
    crash_signal = signal.SIGQUIT

    def __init__(self, *, durable=True):
        programs = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
        if not programs[-1]:
            lacking("PostgreSQL")
        super().__init__()
        self.programs = Path(programs[-1]).resolve().parent
        self.durable = durable
        self.as_user = {}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self.as_user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        options = "-D data -U gate -A trust -E UTF8 --no-locale --no-sync --wal-segsize=1"
        command = [self.programs / "initdb", *options.split()]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True, **self.as_user)

    def start(self, largest_file=None):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

        command = [
            self.programs / "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
        ]
        # A statement in the log would fill it under the limit on file size.
        command += ["-c", "log_min_error_statement=panic", "-c", f"fsync={self.durable}"]
        self._launch(command, preexec_fn=limit if largest_file else None, **self.as_user)

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with self._connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"postgresql://gate@127.0.0.1:{self.port}/{name}"

    def drop_database(self, url):
        with self._connect() as connection:
            connection.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _connect(self):
        import psycopg

        return psycopg.connect(
            host="127.0.0.1", port=self.port, user="gate", dbname="postgres", autocommit=True
        )

    def _answers(self):
        import psycopg

        try:
            self._connect().close()
        except psycopg.OperationalError:
            return False
        return True


class Redis(Server):
    crash_signal = signal.SIGKILL

    def __init__(self):
        if not shutil.which("redis-server"):
            lacking("Redis")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        options = f"--bind 127.0.0.1 --port {self.port} --appendonly yes --appendfsync always"
        self._launch(["redis-server", *options.split()])

    def client(self):
        import redis

        return redis.Redis(host="127.0.0.1", port=self.port, retry=None)

    def _answers(self):
        import redis

        try:
            with self.client() as client:
                return client.ping()
        except redis.RedisError:
            return False


@cache
def shared_postgres():
    """One server for the tests that do not harm it."""
    server = Postgres(durable=False).__enter__()
    atexit.register(server.__exit__)
    return server


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    """An empty database of each kind. Import this fixture in a conftest.py to use it."""
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/gate.db"
    else:
        yield (made := shared_postgres().new_database())
        # Removing them all at exit takes longer than xdist waits.
        shared_postgres().drop_database(made)
