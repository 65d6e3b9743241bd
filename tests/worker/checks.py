"""What the tests of failures have in common."""

import multiprocessing
import os
import signal
import sys
from collections import Counter
from datetime import UTC, datetime

from gate.cli.app import main
from gate.service.export import final_values
from gate.service.replay import replay
from gate.service.status import status_of
from gate.store.database import Store
from gate.store.history import scan
from gate.store.ledger import marks


def start_gate_quickly(arguments, log):
    """A process of its own that has no need to import the gate again, which is most of a start."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "structlog", "gate.cli.app", "gate.worker.folder"])
    log.write_bytes(b"")
    process = context.Process(target=_run_gate, args=(list(map(str, arguments)), log))
    process.start()
    return process


def _run_gate(arguments, log):
    multiprocessing.set_start_method("fork", force=True)
    sys.stdout = sys.stderr = log.open("w")
    main(arguments)


def signal_at_one_document(document):
    """A custom check. SIGNAL_AT holds a signal and an id. SIGTERM goes to the whole process group."""
    name, _, document_id = os.environ.get("SIGNAL_AT", "").partition(" ")
    if document.extraction.id == document_id:
        os.kill(0 if name == "SIGTERM" else os.getpid(), signal.Signals[name])


def decided(store):
    with store.read() as connection:
        return marks(connection).decision


def assert_each_decided_once(url, records, dead_letters=0):
    """Also that the tallies, the queue, the export and a replay all agree with the decisions."""
    with Store(url, create=False) as store:
        routes = [(row.document_id, row.route) for row in scan(store, inputs=False)]
        assert sorted(name for name, _ in routes) == sorted(record["id"] for record in records)
        counts = Counter(route for _, route in routes)
        status = status_of(store, datetime(2000, 1, 1, tzinfo=UTC))
        assert (+Counter(status.routes), status.queue.documents) == (counts, counts["review"])
        assert status.dead_letters == dead_letters
        accepted = [name for name, route in routes if route == "auto_accept"]
        assert [final["id"] for final in final_values(store)[0]] == accepted
        assert replay(store, scan(store)).same == len(records)
        if store.is_sqlite:
            with store.read() as connection:
                assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
