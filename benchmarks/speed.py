"""The library beside its peers, and how its time grows with the size of the work. Times are CPU time."""

import argparse
import gc
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from benchmarks import workloads
from benchmarks.peers import ask_peer
from benchmarks.tables import print_table
from benchmarks.workloads import Record, Workload
from gate import Extraction, calibrate, evaluate

_SECONDS_A_MEASURE = 6


def fastest(work: Callable[[], object]) -> float:
    """The quickest of as many rounds as fit in a few seconds. The peers are timed the same way."""
    seconds: list[float] = []
    # The data sets that the benchmark holds are no part of the work, and would slow each collection.
    gc.freeze()
    while sum(seconds) < _SECONDS_A_MEASURE:
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    return min(seconds)


def deciding(workload: Workload) -> float:
    """Seconds a document, from a dict."""

    def decide_all() -> None:
        for record in workload.records:
            workload.router.decide(record)

    return fastest(decide_all) / len(workload.records)


def grading(workload: Workload) -> float:
    """Seconds a document, from dicts of bare values, which is what the peer is given."""
    records = [
        {"id": record["id"], "type": record["type"], "fields": _bare(record)} for record in workload.records
    ]
    labels = [{"id": label.id, "fields": label.fields} for label in workload.labels]
    return fastest(lambda: evaluate(workload.router.policy, records, labels)) / len(records)


def _bare(record: Record) -> Record:
    return {
        name: each["value"] if isinstance(each, dict) else each for name, each in record["fields"].items()
    }


class Race(NamedTuple):
    work: str
    ours: Callable[[Workload], float]
    workload: Callable[[], Workload]
    peer: str
    target: int


RACES = (
    Race("Deciding a receipt: SROIE transcript", deciding, workloads.receipts, "verifydoc", 8),
    Race(
        "Deciding a receipt: CORD, OCR",
        deciding,
        lambda: workloads.receipts("cord", "gbm-tagger"),
        "verifydoc",
        8,
    ),
    Race(
        "Deciding a receipt: SROIE, OCR, read by an LLM",
        deciding,
        lambda: workloads.receipts("sroie-llm", "claude-haiku-4.5"),
        "verifydoc",
        8,
    ),
    Race("Deciding a 500-row invoice", deciding, lambda: workloads.invoices(500, 2), "verifydoc", 500),
    Race("Deciding a 100-page contract", deciding, lambda: workloads.contracts(100), "langextract", 50),
    Race("Grading a receipt", grading, workloads.receipts, "stickler", 6),
    Race(
        "Grading 500 shuffled rows, 5% wrong",
        grading,
        lambda: workloads.with_misread_rows(workloads.invoices(500, 1)),
        "stickler",
        1000,
    ),
)


def _race(race: Race) -> list[str]:
    workload = race.workload()
    records = [
        record | {"truth": label.fields}
        for record, label in zip(workload.records, workload.labels, strict=True)
    ]
    ours = race.ours(workload)
    theirs = ask_peer("timings", {"peer": race.peer, "records": records, "seconds": _SECONDS_A_MEASURE})
    return [race.work, _shown(ours), race.peer, _shown(theirs), f"{theirs / ours:,.1f}", f"{race.target:,}"]


def _over_documents(run: Callable[..., object], count: int) -> float:
    records, labels = zip(*workloads.receipts().repeated(count), strict=True)
    policy, extractions = workloads.receipts().router.policy, list(map(Extraction.parse, records))
    return fastest(lambda: run(policy, extractions, labels))


def _calibrating(workload: Workload) -> float:
    return fastest(lambda: calibrate(workload.router.policy, workload.records, workload.labels))


# Each amount is weighed against up to 80 rivals, so fields are timed below that number and above it.
GROWTH: dict[str, tuple[list[int], Callable[[int], float]]] = {
    "Deciding, pages": ([100], lambda pages: deciding(workloads.contracts(pages, 2))),
    "Deciding, rows": ([100, 1000], lambda rows: deciding(workloads.invoices(rows, 1))),
    "Deciding, fields": ([10, 100], lambda fields: deciding(workloads.forms(fields, 1))),
    "Deciding, strata": ([10], lambda strata: deciding(workloads.forms(4, strata))),
    "Grading, rows": ([500], lambda rows: grading(workloads.with_misread_rows(workloads.invoices(rows, 1)))),
    "Grading, documents": ([2000], lambda count: _over_documents(evaluate, count)),
    "Calibrating, documents": ([500], lambda count: _over_documents(calibrate, count)),
    "Calibrating, fields": ([10, 100], lambda fields: _calibrating(workloads.forms(fields, 1))),
    "Calibrating, strata": ([5], lambda strata: _calibrating(workloads.forms(4, strata))),
}


def _growth() -> Iterator[list[str]]:
    for name, (sizes, seconds_at) in GROWTH.items():
        for size in sizes:
            small, large = seconds_at(size), seconds_at(10 * size)
            yield [name, f"{size:,}", _shown(small), _shown(large), f"{large / small:.1f}"]


def _shown(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["peers", "growth"])
    only = parser.parse_args().only
    if only != "growth":
        print_table(["Work", "Gate", "Peer", "Peer's time", "Times faster", "Target"], map(_race, RACES))
    if only != "peers":
        print_table(["Work, by", "Size", "At that size", "At ten times", "Growth"], _growth())


if __name__ == "__main__":
    main()
