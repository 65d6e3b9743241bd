"""Run `gate` as users do, in a folder of real receipts, and measure its time and memory."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import orjson
import tomli_w

from benchmarks.workloads import Record, receipts

GATE_FILES = ("--policy", "policy.toml", "--calibration", "calibration.json")
# A child starts with its parent's peak memory, so a small process stands between.
_MEASURE = """
import os, sys, time
started = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.executable, [sys.executable, *sys.argv[1:]], os.environ), 0)
with open("usage", "w") as file:
    print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_PEAK_UNITS_IN_A_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float | None = None
    """The peak of the largest process."""


def records(count: int) -> list[Record]:
    return [record for record, _ in receipts().repeated(count)]


def run_gate(folder: Path, *arguments: object) -> Usage:
    command = [sys.executable, "-S", "-c", _MEASURE, "-m", "gate", *map(str, arguments)]
    with (folder / "log").open("wb") as log:
        if subprocess.run(command, cwd=folder, stdout=log, stderr=log).returncode:
            sys.exit((folder / "log").read_text()[-2000:])
    seconds, cpu_seconds, peak = map(float, (folder / "usage").read_text().split())
    return Usage(seconds, cpu_seconds, peak / _PEAK_UNITS_IN_A_MEGABYTE)


def prepare(folder: Path, *counts: int) -> None:
    router = receipts().router
    (folder / "policy.toml").write_text(
        tomli_w.dumps(router.policy.model_dump(mode="json", exclude_defaults=True))
    )
    router.calibration.save(folder / "calibration.json")
    for count in counts:
        (folder / f"{count}.jsonl").write_bytes(
            b"".join(orjson.dumps(each) + b"\n" for each in records(count))
        )


def route(folder: Path, count: int, jobs: int) -> Usage:
    store = f"route-{count}-{jobs}.db"
    return run_gate(
        folder, "route", f"{count}.jsonl", *GATE_FILES, "--out=out.jsonl", "--jobs", jobs, "--db", store
    )
