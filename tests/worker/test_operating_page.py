"""The examples in docs/operating.md, as they are written."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from gate.store.database import Store
from tests.service.scenes import calibration, invoice, invoices, stored, write_gate, write_lines
from tests.store.servers import Postgres, Redis, wait_until
from tests.worker.checks import assert_each_decided_once, decided

PAGE = (Path(__file__).parents[2] / "docs/operating.md").read_text(encoding="utf-8")


def examples(language, start):
    blocks = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    return [block for block in blocks if block.startswith(start)]


@pytest.fixture(autouse=True)
def files(gate, tmp_path):
    write_gate(tmp_path)
    write_lines("extractions.jsonl", invoices(5))


def test_the_commands_run_in_order(gate):
    Path("inbox").mkdir()
    os.utime(write_lines("inbox/more.jsonl", [invoice(6), "{oops"]), (0, 0))
    write_lines("mended.json", [invoice(7)])
    calibration(1).save("new.json")
    for line in "".join(examples("sh", "gate")).splitlines():
        outcome = gate(*shlex.split(line)[1:])
        # The worker meets the bad line.
        assert outcome.code == line.startswith("gate worker"), outcome.err
    assert [row.document_id for row in stored("gate.db") if row.purged_at] == ["inv-1"]
    assert (len(Path("values.csv").read_text().splitlines()), Path("cursor").read_text()) == (6, "5\n")
    assert [json.loads(path.read_text())["id"] for path in Path("inbox").glob("*.json")] == ["inv-7"]


@pytest.mark.slow
def test_the_fleet_starts_and_takes_records(launch, monkeypatch):
    [services], [worker], [sender] = (
        examples("sh", "createdb"),
        examples("sh", "export"),
        examples("python", ""),
    )
    create, broker = map(shlex.split, services.splitlines())
    with Redis() as redis, Postgres(durable=False) as server:
        assert [redis.process.args[0], *redis.process.args[-4:]] == broker
        address = ["--host=127.0.0.1", f"--port={server.port}", "--username=gate"]
        subprocess.run([server.programs / create[0], *address, *create[1:]], check=True)
        for example, port in (("db.example.com", server.port), ("broker.example.com:6379", redis.port)):
            assert example in worker
            worker = worker.replace(example, f"127.0.0.1:{port}")
        launch(["sh", "-c", worker], {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"})
        monkeypatch.setenv("GATE_BROKER", redis.url)
        Path("sender.py").write_text(sender)
        runpy.run_path("sender.py")
        with Store(url := f"postgresql://gate@127.0.0.1:{server.port}/gate") as store:
            wait_until(lambda: decided(store) == 5)
        assert_each_decided_once(url, invoices(5))
