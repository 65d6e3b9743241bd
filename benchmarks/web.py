"""How quickly `gate serve` answers from a large store: `python -m benchmarks.web [--decisions N]`.

The store holds 90 days of synthetic invoices, receipts and contracts, in 9 GB for a million decisions.
The calibrated extractor's audits are done, but for the latest. Nothing else has been reviewed, so the
queue is far longer than a team would let it grow.
"""

import argparse
import hashlib
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median
from unittest.mock import patch

import httpx

from benchmarks.tables import print_table
from gate import Extraction, Gate, Policy, Recorder, calibrate
from gate.demo.generator import EXTRACTOR, examples
from gate.model.stratum import Stratum
from gate.service.oversight.monitoring import record_audit
from gate.starters import starter_policy
from gate.store import ledger
from gate.store.columns import now
from gate.store.database import Store
from gate.store.entries import Entry
from gate.store.history import select_stored
from gate.store.reviews import add_review
from gate.store.tables import decisions
from gate.store.tokens import Role, add_token
from gate.store.waiting import QueueFilter, count_waiting

TYPES = {"receipt": 1400, "invoice": 400, "contract": 200}
"""How many distinct documents of each type are decided. The store holds copies of them."""
_UNCALIBRATED = "newcomer"
_DAYS = 90
_BATCH = 5000
_NOT_YET_AUDITED = 10_000


def prepare(folder: Path) -> Gate:
    text = starter_policy(list(TYPES))
    (folder / "policy.toml").write_text(text)
    policy = Policy.model_validate(tomllib.loads(text))
    labelled = [example for name in TYPES for example in examples(name, 500)]
    calibration = calibrate(policy, *zip(*labelled, strict=True))
    calibration.save(folder / "calibration.json")
    return Gate(policy, calibration)


def originals(recorder: Recorder) -> list[Entry]:
    """One document in five comes from an extractor that has no calibration."""
    records = [each.extraction for name, size in TYPES.items() for each in examples(name, size, seed=1)]
    Random(0).shuffle(records)
    return [
        Entry.of(recorder.drafter.decide(Extraction.parse(record | {"extractor": extractor})))
        for record, extractor in zip(records, cycle([EXTRACTOR] * 4 + [_UNCALIBRATED]))
    ]


def copies(entries: list[Entry]) -> Iterator[Entry]:
    for number, entry in enumerate(cycle(entries)):
        digest = hashlib.sha256(str(number).encode()).hexdigest()[: len(entry.decision_id)]
        yield entry._replace(decision_id=digest, document_id=f"doc-{number}", text_digest=digest)


def fill(store: Store, router: Gate, size: int) -> None:
    """Write through the store's own code, but skip the deciding and the wait for the disk."""
    entries = copies(originals(Recorder(router, store)))
    for last in range(0, size, _BATCH):
        batch = list(islice(entries, min(_BATCH, size - last)))
        day = now() - timedelta(days=_DAYS * (1 - (last + len(batch)) / size))
        with store.read() as connection, patch.object(ledger, "now", return_value=day):
            if store.is_sqlite:
                for setting in ("journal_mode = OFF", "synchronous = OFF", "cache_size = -1000000"):
                    connection.exec_driver_sql(f"PRAGMA {setting}")
            turn = ledger.Ledger(connection, last, batch)
            for entry in batch:
                turn.add(entry)
            turn.flush()
            audits = decisions.c.audit_chance.is_not(None) & (decisions.c.extractor == EXTRACTOR)
            span = decisions.c.seq.between(last + 1, size - _NOT_YET_AUDITED)
            for stored in select_stored(connection, span, audits, inputs=False):
                kind = router.policy.document_types[Stratum.from_key(stored.stratum).type]
                add_review(connection, stored.seq, "auditor", "accepted", {}, audit=True)
                record_audit(
                    connection, stored, kind, {name: blank for name, blank, _ in stored.facts.fields}, ()
                )
            connection.commit()
    with store.maintain() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL" if store.is_sqlite else "VACUUM ANALYZE")


@contextmanager
def serving(folder: Path, url: str, token: str) -> Iterator[httpx.Client]:
    options = ["--port=0", "--policy=policy.toml", "--calibration=calibration.json", f"--db={url}"]
    with (folder / "log").open("wb") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", "gate", "serve", *options], cwd=folder, stdout=subprocess.PIPE, stderr=log
        )
    try:
        greeting = server.stdout.readline().decode() or sys.exit((folder / "log").read_text())
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(
            base_url=greeting.split()[1], headers=headers, timeout=60, trust_env=False
        ) as client:
            # The port is open before the application has loaded.
            client.get("/login").raise_for_status()
            yield client
    finally:
        server.send_signal(signal.SIGINT)
        server.wait()


def measure(client: httpx.Client, rounds: int) -> dict[str, list[float]]:
    times = defaultdict(list)

    def timed(name: str, method: str, path: str, **request: object) -> httpx.Response:
        started = time.perf_counter()
        response = client.request(method, path, **request).raise_for_status()
        times[name].append(1000 * (time.perf_counter() - started))
        return response

    largest = Stratum(type="receipt", extractor=EXTRACTOR).key
    crowded = Stratum(type="receipt", extractor=_UNCALIBRATED).key
    for new in examples("invoice", rounds, seed=2):
        timed("Queue page", "GET", "/queue")
        timed("Queue page, one stratum", "GET", "/queue", params={"stratum": largest})
        timed("Queue page, audits only", "GET", "/queue", params={"reason": "audit"})
        timed("Queue page, a reason that nothing has", "GET", "/queue", params={"reason": "gate_error"})
        both = {"stratum": crowded, "reason": "gate_error"}
        timed("Queue page, that reason in one stratum", "GET", "/queue", params=both)
        for kind in ("review", "audit"):
            wanted = {"stratum": largest, "audits_only": kind == "audit"}
            claimed = timed(f"Claim the next {kind}", "POST", "/api/claims", json=wanted).json()[
                "decision_id"
            ]
            if claimed is None:
                sys.exit(f"No {kind} is left to time. Give more --decisions, or fewer --rounds.")
            timed(f"Open the {kind} page", "GET", f"/review/{claimed}")
            while True:
                task = client.get(f"/api/tasks/{claimed}").json()
                # Calling every value absent finds errors, so the monitor has to run over its history.
                answers = {"values": dict.fromkeys(task["to_check"]), "accept_mismatch": True}
                saved = timed(f"Save the {kind}", "POST", f"/api/reviews/{claimed}", json=answers)
                if saved.json()["status"] == "saved":
                    break
        timed("Explain a decision", "GET", "/explain", params={"id": claimed})
        timed("Dashboard, 30 days", "GET", "/dashboard")
        timed("Dashboard, 90 days", "GET", "/dashboard", params={"days": _DAYS})
        timed("Submit an extraction", "POST", "/api/extractions", json=new.extraction)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=30, help="how often each request is timed")
    parser.add_argument("--db", help="an empty database to fill, in place of a temporary SQLite file")
    options = parser.parse_args()
    # Beside the checkout, since the system's temporary folder may be in memory, where a commit costs nothing.
    with tempfile.TemporaryDirectory(prefix=".web-", dir=".") as name:
        folder, started = Path(name).resolve(), time.perf_counter()
        url = options.db or str(folder / "gate.db")
        with Store(url) as store:
            with store.write() as connection:
                if ledger.marks(connection).decision:
                    sys.exit(f"{store} holds decisions already. Name an empty database.")
                token = add_token(connection, "benchmark", Role.ADMIN)
            fill(store, prepare(folder), options.decisions)
            with store.read() as connection:
                waiting = count_waiting(connection, QueueFilter(), options.decisions)
        print(
            f"{options.decisions:,} decisions in {store.url.get_backend_name()}, of which {waiting:,} wait "
            f"in the queue. The store took {time.perf_counter() - started:.0f} s to build.\n"
        )
        with serving(folder, url, token) as client:
            times = measure(client, options.rounds)
    print_table(
        ["Request over loopback", "Median ms", f"Slowest ms, in {options.rounds} rounds"],
        ([name, f"{median(each):.0f}", f"{max(each):.0f}"] for name, each in times.items()),
    )


if __name__ == "__main__":
    main()
