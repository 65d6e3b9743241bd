"""Starting up, and the analyst's commands on real receipts: `python -m benchmarks.commands [DOCUMENTS]`."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.running import prepare, route, run_gate
from benchmarks.tables import print_table
from benchmarks.workloads import receipts

DOCUMENTS = 100_000
_STARTS = {
    "from pydantic import BaseModel": ["-c", "from pydantic import BaseModel"],
    "import gate": ["-c", "import gate"],
    "from gate import Gate, Policy": ["-c", "from gate import Gate, Policy"],
    "gate --help": ["-m", "gate", "--help"],
}
_COMMANDS = {
    "calibrate": "calibrate {0}.jsonl --labels labels-{0}.jsonl --policy policy.toml --out fitted.json",
    "evaluate": "evaluate {0}.jsonl --labels labels-{0}.jsonl --policy policy.toml",
    "evaluate --errors --report": "evaluate {0}.jsonl --labels labels-{0}.jsonl --policy policy.toml "
    "--errors errors.csv --report report.html",
    "sample": "sample {0}.jsonl --policy policy.toml --out sample-{0}.xlsx",
    "check --labels": "check policy.toml --labels labels-{0}.jsonl",
}


def _seconds_to_start(arguments: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def _start_rows() -> Iterator[list[str]]:
    seconds = {name: min(_seconds_to_start(each) for _ in range(15)) for name, each in _STARTS.items()}
    for name, taken in seconds.items():
        yield [f"`{name}`", f"{1000 * taken:.0f} ms", f"{taken / next(iter(seconds.values())):.1f}"]


def _command_rows(folder: Path, counts: list[int]) -> Iterator[list[str]]:
    for count in counts:
        lines = (f"{label.model_dump_json()}\n" for _, label in receipts().repeated(count))
        (folder / f"labels-{count}.jsonl").write_text("".join(lines), encoding="utf-8")
    for name, command in {"route": "", **_COMMANDS}.items():
        usages = [
            run_gate(folder, *command.format(count).split()) if command else route(folder, count, jobs=1)
            for count in counts
        ]
        yield [f"`gate {name}`", *(f"{each.seconds:.1f} s, {each.megabytes:,.0f} MB" for each in usages)]


def main() -> None:
    print_table(["Starting Python, and then", "Time", "Against pydantic"], _start_rows())
    most = int(sys.argv[1]) if sys.argv[1:] else DOCUMENTS
    counts = [most // 100, most // 10, most]
    with tempfile.TemporaryDirectory(prefix=".commands-", dir=".") as name:
        folder = Path(name).resolve()
        prepare(folder, *counts)
        print_table(["Command", *(f"{count:,} receipts" for count in counts)], _command_rows(folder, counts))


if __name__ == "__main__":
    main()
