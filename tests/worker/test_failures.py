"""The folder worker as a real process, against real databases that fail."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gate.store.database import Store
from tests.service.scenes import invoices, read_lines, write_gate, write_lines
from tests.store.servers import Postgres, lacking, wait_until
from tests.worker.checks import assert_each_decided_once, decided

pytestmark = pytest.mark.slow


@pytest.fixture
def inbox(tmp_path):
    (folder := tmp_path / "inbox").mkdir()
    return folder


@pytest.fixture
def worker(inbox, tmp_path):
    options = write_gate(tmp_path)
    return lambda url, *more: [
        sys.executable,
        "-m",
        "gate",
        "worker",
        inbox,
        *options,
        "--settle=0",
        "--quiet",
        "--db",
        url,
        *more,
    ]


def fill(inbox, records, per_file, prefix=""):
    for start in range(0, len(records), per_file):
        write_lines(inbox / f"{prefix}{start:06}.jsonl", records[start : start + per_file])


def is_empty(inbox):
    return not any(inbox.glob("*.jsonl"))


def has_waited(tmp_path):
    return "store_unavailable" in (tmp_path / "log").read_text()


def test_twenty_kills_over_twenty_thousand_documents_lose_and_repeat_nothing(url, inbox, worker, launch):
    records, chance = invoices(20_000), random.Random(0)
    write_lines(inbox / "large.jsonl", [*records[:5000], "{oops", *records[5000:10_000]])
    fill(inbox, records[10_000:], 50)
    with Store(url) as store:
        for kill in range(20):
            process = launch(worker(url, "--jobs", 1 + kill % 2))
            # Reading has begun once the worker holds a file of the inbox open.
            wait_until(lambda process=process: reads_from(process, inbox))
            before = decided(store)
            if before < kill * 800:
                wait_until(lambda before=before: decided(store) > before)
            time.sleep(chance.uniform(0, 0.15))
            process.kill()
            assert process.wait() == -signal.SIGKILL
            assert not is_empty(inbox), "the kills must fall while there is work"
    launch(worker(url, "--once")).wait()
    assert is_empty(inbox)
    assert_each_decided_once(url, records, dead_letters=1)


def reads_from(process, inbox):
    try:
        return any(link.readlink().parent == inbox for link in Path(f"/proc/{process.pid}/fd").iterdir())
    except FileNotFoundError:
        return False


def test_four_workers_on_one_inbox_decide_each_document_once(url, inbox, worker, launch):
    records = invoices(1000)
    # Copies in other files make the workers race for the same documents.
    for copy, per_file in enumerate((5, 7, 500)):
        fill(inbox, records, per_file, prefix=f"{copy}-")
    processes = [launch(worker(url, "--once")) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    assert is_empty(inbox)
    assert_each_decided_once(url, records)


@pytest.mark.parametrize("jobs", [1, 2])
def test_sigterm_finishes_the_batch_and_a_restart_goes_on_from_there(inbox, worker, launch, tmp_path, jobs):
    # Padded to the size at which a file is bookmarked.
    records, url = [record | {"padding": "." * 600} for record in invoices(3000)], tmp_path / "gate.db"
    write_lines(inbox / "large.jsonl", records)
    with Store(url) as store:
        process = launch(worker(url, "--jobs", jobs))
        wait_until(lambda: decided(store))
        os.killpg(process.pid, signal.SIGTERM)
        assert process.wait() == 0
        first = decided(store)
    assert 0 < first < len(records)
    [line] = read_lines(
        launch(worker(url, "--once", "--json"), stdout=subprocess.PIPE).communicate()[0].replace(b"\n", b"")
    )
    assert (line["decided"], line["already_stored"]) == (len(records) - first, 0)
    assert_each_decided_once(url, records)


def test_a_crash_of_postgresql_is_waited_out(inbox, worker, launch, tmp_path):
    records = invoices(3000)
    fill(inbox, records, 100)
    with Postgres() as server:
        url = server.new_database()
        with Store(url) as store:
            process = launch(worker(url))
            wait_until(lambda: decided(store))
        server.crash()
        wait_until(lambda: has_waited(tmp_path))
        server.start()
        wait_until(lambda: is_empty(inbox))
        assert process.poll() is None
        assert_each_decided_once(url, records)


def test_postgresql_without_room_to_write_is_waited_out(inbox, worker, launch, tmp_path):
    records = invoices(3000)
    fill(inbox, records, 100)
    with Postgres() as server:
        url = server.new_database()
        server.crash()
        server.start(largest_file=2**21)
        launch(worker(url))
        wait_until(lambda: has_waited(tmp_path))
        assert "could not extend file" in (tmp_path / "log").read_text()
        server.crash()
        server.start()
        wait_until(lambda: is_empty(inbox))
        assert_each_decided_once(url, records)


def can_mount(folder):
    command = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", folder]
    return shutil.which("unshare") and subprocess.run(command, capture_output=True).returncode == 0


def test_a_full_disk_under_sqlite_is_waited_out(inbox, worker, launch, tmp_path):
    """A small file system that only the worker sees. Where none may be mounted, a limit on file size."""
    if sys.platform != "linux":
        lacking("Linux")
    records, disk = invoices(3000), tmp_path / "disk"
    fill(inbox, records, 100)
    disk.mkdir()
    command = worker(disk / "gate.db")
    if mounted := can_mount(disk):
        script = 'mount -t tmpfs -o size=64m none disk && head -c 59m /dev/zero > disk/ballast && exec "$@"'
        process = launch(["unshare", "-rm", "sh", "-c", script, "sh", *command])
    else:
        limit = (2**22, resource.RLIM_INFINITY)
        process = launch(command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    wait_until(lambda: has_waited(tmp_path))
    assert not is_empty(inbox)

    as_the_worker_sees_it = Path(f"/proc/{process.pid}/root{disk}") if mounted else disk
    if mounted:
        assert "disk is full" in (tmp_path / "log").read_text()
        (as_the_worker_sees_it / "ballast").unlink()
    else:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    wait_until(lambda: is_empty(inbox))
    shutil.copytree(as_the_worker_sees_it, tmp_path / "copy")
    assert_each_decided_once(tmp_path / "copy/gate.db", records)
