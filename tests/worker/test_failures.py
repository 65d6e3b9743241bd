"""The folder worker as a real process, against real databases that fail."""

import json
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
from tests.service.scenes import invoices, write_gate, write_lines
from tests.store.servers import Postgres, lacking, wait_until
from tests.worker.checks import assert_each_decided_once, decided, start_gate_quickly

pytestmark = pytest.mark.slow
GATE = (sys.executable, "-m", "gate")


@pytest.fixture
def inbox(tmp_path):
    (folder := tmp_path / "inbox").mkdir()
    return folder


@pytest.fixture
def arguments(inbox, tmp_path):
    options = write_gate(tmp_path)
    return lambda url, *more: ["worker", inbox, *options, "--settle=0", "--db", url, *more]


@pytest.fixture
def worker(arguments):
    return lambda *given: [*GATE, *arguments(*given), "--quiet"]


def padded(records):
    """So that a few fill a small disk, or make a file large enough to be bookmarked."""
    return [record | {"padding": "." * 1000} for record in records]


def fill(inbox, records, per_file, prefix=""):
    for start in range(0, len(records), per_file):
        write_lines(inbox / f"{prefix}{start:06}.jsonl", records[start : start + per_file])


def is_empty(inbox):
    return not any(inbox.glob("*.jsonl"))


def has_waited(tmp_path):
    return "store_unavailable" in (tmp_path / "log").read_text()


def test_twenty_kills_over_twenty_thousand_documents_lose_and_repeat_nothing(url, inbox, arguments, tmp_path):
    """The documents come in portions, so that the kills are spread over them on a machine of any speed."""
    records, chance, log = invoices(20_000), random.Random(0), tmp_path / "log"
    write_lines(inbox / "large.jsonl", [*padded(records[:2000]), "{oops", *padded(records[2000:4000])])
    sent, kills, longest_wait, progress = 4000, 0, 0.6, set()
    with Store(url) as store:
        while kills < 20:
            due = max(sent, 1000 * (kills + 1))
            fill(inbox, records[sent:due], 50, prefix=f"{sent}-")
            sent = due
            process = start_gate_quickly(arguments(url, "--jobs", 1 + kills % 2), log)
            try:
                # Its first event says that it has started.
                wait_until(lambda: log.stat().st_size)
                wait_until(lambda least=1000 * (kills - 3): decided(store) >= least)
                time.sleep(chance.uniform(0, longest_wait))
            finally:
                process.kill()
                process.join()
            assert process.exitcode == -signal.SIGKILL, log.read_text()[-2000:]
            progress.add(decided(store))
            if is_empty(inbox):
                # A kill counts only if it fell while there was work, so the last files are delivered again.
                for path in sorted((inbox / "done").iterdir(), key=os.path.getmtime)[-20:]:
                    path.rename(inbox / path.name)
                longest_wait *= 0.7
            else:
                kills += 1
    assert len(progress) >= 4
    start_gate_quickly(arguments(url, "--once"), log).join()
    assert is_empty(inbox)
    assert_each_decided_once(url, records, dead_letters=1)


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
def test_sigterm_finishes_the_batch_and_a_restart_goes_on_from_there(inbox, launch, tmp_path, jobs):
    records, url = padded(invoices(3700)), tmp_path / "gate.db"
    write_lines(inbox / "large.jsonl", records)
    write_gate(tmp_path, checks=["tests.worker.checks:signal_at_one_document"])
    command = [*GATE, "worker", inbox, "--policy=policy.toml", "--settle=0", "--db", url]
    assert launch([*command, "--jobs", jobs], {"SIGNAL_AT": "SIGTERM inv-2650"}).wait(120) == 0
    with Store(url) as store:
        first = decided(store)
    # Two jobs decide ahead of the batch that is being committed.
    assert (2650 if jobs == 1 else 0) < first < len(records)
    line = json.loads(launch([*command, "--once", "--json"], stdout=subprocess.PIPE).communicate()[0])
    assert (line["decided"], line["already_stored"]) == (len(records) - first, 0)
    assert_each_decided_once(url, records)


def test_a_killed_child_stops_the_worker_with_a_reason_and_leaves_the_file(inbox, launch, tmp_path):
    write_lines(inbox / "a.jsonl", invoices(50))
    write_gate(tmp_path, checks=["tests.worker.checks:signal_at_one_document"])
    command = [*GATE, "worker", inbox, "--policy=policy.toml", "--settle=0", "--db=gate.db", "--jobs=2"]
    assert launch(command, {"SIGNAL_AT": "SIGKILL inv-30"}).wait(120) == 2
    assert "A child process was killed" in (tmp_path / "log").read_text()
    assert not is_empty(inbox)


def test_a_crash_of_postgresql_is_waited_out(inbox, worker, launch, tmp_path):
    records = invoices(2000)
    fill(inbox, records[:1900], 100)
    with Postgres() as server:
        url = server.new_database()
        with Store(url) as store:
            process = launch(worker(url))
            wait_until(lambda: decided(store))
        server.crash()
        # However quick the worker was, it has work while the server is down.
        write_lines(tmp_path / "late.jsonl", records[1900:]).rename(inbox / "late.jsonl")
        wait_until(lambda: has_waited(tmp_path))
        server.start()
        wait_until(lambda: is_empty(inbox))
        assert process.poll() is None
        assert_each_decided_once(url, records)


def test_postgresql_without_room_to_write_is_waited_out(inbox, worker, launch, tmp_path):
    records = padded(invoices(1500))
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
    records, disk = padded(invoices(1500)), tmp_path / "disk"
    fill(inbox, records, 100)
    disk.mkdir()
    command = worker(disk / "gate.db")
    if mounted := can_mount(disk):
        script = 'mount -t tmpfs -o size=64m none disk && head -c 62m /dev/zero > disk/ballast && exec "$@"'
        process = launch(["unshare", "-rm", "sh", "-c", script, "sh", *command])
    else:
        limit = (2**21, resource.RLIM_INFINITY)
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
