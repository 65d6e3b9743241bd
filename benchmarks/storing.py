"""What storing costs beside deciding: `python -m benchmarks.storing [DOCUMENTS]`.

Commands run as users run them, on real receipts and a SQLite file. Their times include starting up and
making the store, except under "Once started", which is from the difference between the two sizes.
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import sqlalchemy as sa

from benchmarks.running import GATE_FILES, Usage, prepare, records, route, run_gate
from benchmarks.tables import print_table
from benchmarks.workloads import Record, receipts
from gate import Recorder
from gate.store.database import Store
from gate.store.tables import decisions, finals

DOCUMENTS = 2000


def in_a_loop(decide: Callable[[Record], object], count: int) -> Usage:
    given = records(count)
    started, cpu_started = time.perf_counter(), time.process_time()
    for record in given:
        decide(record)
    return Usage(time.perf_counter() - started, time.process_time() - cpu_started)


def work(folder: Path, count: int, jobs: int) -> Usage:
    (folder / "inbox").mkdir(exist_ok=True)
    shutil.copy2(folder / f"{count}.jsonl", folder / "inbox")
    store = f"worker-{count}-{jobs}.db"
    return run_gate(
        folder, "worker", "inbox", *GATE_FILES, "--once", "--settle=0", "--jobs", jobs, "--db", store
    )


def routing_rows(folder: Path, small: int, large: int) -> Iterator[list[str]]:
    router = receipts().router
    in_a_loop(router.decide, 200)
    alone = in_a_loop(router.decide, 3 * small)

    def share(count: int, seconds: float) -> str:
        return f"{count / seconds * alone.seconds / (3 * small):.0%}"

    def row(name: str, count: int, usage: Usage, tenth: Usage | None = None) -> list[str]:
        cells = [
            name,
            f"{count:,}",
            f"{count / usage.seconds:,.0f}",
            f"{1000 * usage.cpu_seconds / count:.2f}",
        ]
        if not tenth:
            return [*cells, share(count, usage.seconds), "", "", ""]
        shares = share(count, usage.seconds), share(large - small, usage.seconds - tenth.seconds)
        growth = f"{usage.seconds / tenth.seconds:.1f}"
        return [*cells, *shares, growth, f"{tenth.megabytes:.0f}, {usage.megabytes:.0f}"]

    yield row("`Gate.decide` in a loop", 3 * small, alone)
    with Recorder(router, folder / "recorder.db") as recorder:
        yield row("`Recorder.decide`, a commit each", small // 2, in_a_loop(recorder.decide, small // 2))
    for name, run in (("gate route", route), ("gate worker --once", work)):
        for jobs in (1, 2):
            yield row(f"`{name} --jobs {jobs}`", large, run(folder, large, jobs), run(folder, small, jobs))


def settle_everything(path: Path) -> None:
    """These receipts all wait for review, which would leave an export nothing to write."""
    unsettled = sa.select(decisions.c.seq).where(decisions.c.route != "auto_accept")
    with Store(path) as store, store.write() as connection:
        connection.execute(finals.insert().from_select(["decision_seq"], unsettled))


def reading_rows(folder: Path, small: int, large: int) -> Iterator[list[str]]:
    for count in (small, large):
        settle_everything(folder / f"route-{count}-1.db")
    for command in ("explain doc-7", "status", "export", "export --decisions", "replay"):
        usages = [
            run_gate(folder, *command.split(), "--db", f"route-{count}-1.db") for count in (small, large)
        ]
        yield [f"`gate {command}`", *(f"{each.seconds:.2f} s, {each.megabytes:.0f} MB" for each in usages)]


def main() -> None:
    small = int(sys.argv[1]) if sys.argv[1:] else DOCUMENTS
    large = 10 * small
    # Beside the checkout, since the system's temporary folder may be in memory, where a commit costs nothing.
    with tempfile.TemporaryDirectory(prefix=".storing-", dir=".") as name:
        folder = Path(name).resolve()
        prepare(folder, small, large)
        headers = ["Way in", "Documents", "A second", "CPU ms each", "Of `decide`'s rate", "Once started"]
        print_table(
            [*headers, "Time against a tenth", "Peak MB at a tenth, and at all"],
            routing_rows(folder, small, large),
        )
        print_table(
            ["Command", f"{small:,} decisions", f"{large:,} decisions"], reading_rows(folder, small, large)
        )
        stored, given = ((folder / each).stat().st_size for each in (f"route-{large}-1.db", f"{large}.jsonl"))
        print(f"The store takes {stored / large:,.0f} bytes for a record of {given / large:,.0f}.")


if __name__ == "__main__":
    main()
