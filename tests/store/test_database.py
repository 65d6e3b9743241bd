import sqlite3
import subprocess
import sys
from datetime import datetime, timedelta, timezone

import pytest
import sqlalchemy as sa
from alembic.script import ScriptDirectory

from gate import Recorder
from gate.store import schema, tables
from gate.store.database import Store
from gate.store.errors import StoreError, StoreUnavailableError
from gate.store.runs import list_runs, load_run, save_run
from tests.service.scenes import invoice, router
from tests.store.checks import differences_from_the_code
from tests.store.servers import shared_postgres


def test_the_migrations_build_the_tables_that_the_code_declares(url):
    with Store(url) as store, store.read() as connection:
        assert differences_from_the_code(connection) == []
    assert ScriptDirectory(str(schema.MIGRATIONS)).get_heads() == [schema.REVISION]


def test_several_processes_can_create_one_store_at_once(url):
    script = (
        "import sys, alembic.command; from gate.store.database import Store;"
        "print(flush=True); input(); Store(sys.argv[1])"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", script, url], **pipes) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
        process.stdin.flush()
    assert [process.communicate() and process.returncode for process in processes] == [0, 0, 0]
    Store(url, create=False).close()


def test_a_current_store_opens_without_alembic_and_an_import_sets_up_no_logging(tmp_path):
    Store(tmp_path / "gate.db").close()
    script = (
        "import logging, sys, sqlmodel, structlog; from gate import Recorder;"
        "from gate.store.database import Store; Store(sys.argv[1]);"
        "assert 'alembic' not in sys.modules and not sqlmodel.SQLModel.metadata.tables;"
        "assert not logging.root.handlers and not structlog.is_configured()"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "gate.db"], check=True)


def test_a_store_from_a_newer_release_is_refused(url):
    with Store(url) as store, store.write() as connection:
        connection.exec_driver_sql(f"UPDATE {schema.VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(StoreError, match=r"newer release.*Upgrade"):
        Store(url)


def test_reading_never_creates_a_store(url, tmp_path):
    for _ in range(2):
        with pytest.raises(StoreError, match="There is no store"):
            Store(url, create=False)
    assert not list(tmp_path.iterdir())


def test_the_store_can_share_a_database_with_another_program(tmp_path):
    with sqlite3.connect(tmp_path / "app.db") as connection:
        connection.executescript("CREATE TABLE reviews (a); CREATE TABLE alembic_version (version_num)")
    connection.close()
    with Recorder(router(), tmp_path / "app.db") as recorder:
        assert recorder.decide(invoice(1)).route == "auto_accept"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("", "is empty"),
        ("mysql://localhost/gate", "cannot be kept in mysql"),
        ("sqlite://gate.db", "three slashes"),
        (".", "is a folder"),
    ],
)
def test_a_wrong_url_names_the_remedy(given, message):
    with pytest.raises(StoreError, match=message):
        Store(given)


def test_a_file_that_is_not_a_database_is_refused_and_left_alone(tmp_path):
    (path := tmp_path / "notes.txt").write_text("my notes " * 100)
    with pytest.raises(StoreError, match="not a database"):
        Store(path)
    assert path.read_text() == "my notes " * 100


def test_an_error_never_shows_the_password():
    with pytest.raises(StoreUnavailableError) as caught:
        Store(f"postgresql://gate:hunter2@127.0.0.1:{shared_postgres().port}/absent?password=hunter2")
    assert "absent" in str(caught.value)
    assert "hunter2" not in str(caught.value)


def test_the_audit_trail_cannot_be_changed(url):
    with Recorder(router(), url) as recorder:
        recorder.decide(invoice(1))
        for change in (
            tables.decisions.update().values(route="review"),
            tables.decisions.delete(),
            tables.contents.update().values(body="{}"),
            tables.finals.delete(),
            tables.snapshots.delete(),
        ):
            with pytest.raises(StoreError, match="append-only"), recorder.store.write() as connection:
                connection.execute(change)


def test_a_transaction_that_raises_leaves_nothing(url):
    with Store(url) as store:
        with pytest.raises(KeyError), store.write() as connection:
            connection.execute(tables.settings.insert().values(name="a", value="b"))
            raise KeyError
        with store.read() as connection:
            assert not connection.execute(sa.select(tables.settings)).all()


def test_a_time_keeps_its_instant_whatever_its_zone(url):
    moment = datetime(2026, 6, 12, 1, 2, 3, 4, timezone(timedelta(hours=9)))
    with Store(url) as store:
        with store.write() as connection:
            connection.execute(tables.runs.insert().values(run_id="a", saved_at=moment, content=b""))
        assert list_runs(store) == [("a", moment)]


def test_a_run_comes_back_byte_for_byte_and_is_never_overwritten(url):
    with Store(url) as store:
        for _ in range(2):
            save_run(store, "first", b"\x00\xff{}")
        with pytest.raises(StoreError, match="another run"):
            save_run(store, "first", b"other")
        assert load_run(store, "first") == b"\x00\xff{}"
        with pytest.raises(StoreError, match="no evaluation run 'second'"):
            load_run(store, "second")
