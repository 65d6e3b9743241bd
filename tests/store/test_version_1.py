"""Synthetic files that the first release wrote. Each later one must open them whole: never remake them."""

import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from gate import Calibration, Extraction, Gate, Policy, Recorder
from gate.evaluation.run import Run
from gate.service.review.desk import Desk
from gate.store.database import Store
from gate.store.tokens import user_of
from tests.service.scenes import read_lines, stored
from tests.store.checks import differences_from_the_code

FILES = Path(__file__).with_name("version_1")


@pytest.fixture(autouse=True)
def old_store(gate):
    shutil.copyfile(FILES / "store.sqlite", "gate.db")


@pytest.fixture
def as_written(tmp_path):
    """Ask a copy that no migration has touched."""
    with closing(sqlite3.connect(shutil.copyfile(FILES / "store.sqlite", tmp_path / "old.db"))) as database:
        yield lambda query: database.execute(query).fetchall()


def holds(now, then):
    """Whether all that was written is still there. A later release may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_the_store_gets_todays_tables_and_keeps_every_row(as_written):
    tables = as_written("SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'gate%'")
    with Store("gate.db") as store, store.read() as connection:
        assert differences_from_the_code(connection) == []
        for [table] in tables:
            count = f"SELECT count(*) FROM {table}"
            assert connection.exec_driver_sql(count).all() == as_written(count) != [(0,)], table


def test_every_input_and_decision_reads_back_and_is_explained(gate, as_written):
    written = dict(as_written("SELECT decision_seq, body FROM gate_contents WHERE part = 'decision'"))
    for row in stored("gate.db"):
        explained = gate("explain", row.decision_id)
        assert (explained.code, row.document_id in explained.out) == (0, True)
        if not row.purged_at:
            assert holds(row.decision().model_dump(mode="json"), json.loads(written.pop(row.seq)))
            assert row.extraction().content_digest() == row.decision_id
    assert not written
    assert "Reviewed by reviewer-1" in gate("explain", "bill-8").out
    assert "Audited by reviewer-1" in gate("explain", "bill-10").out
    assert "purged on" in gate("explain", "bill-5").out


def test_the_export_is_what_it_was(gate):
    then = read_lines((FILES / "export.jsonl").read_text())
    assert {final["status"] for final in then} == {"auto_accepted", "reviewed", "rejected"}
    assert holds(read_lines(gate("export").out), then)


def test_status_counts_what_is_stored(gate, as_written):
    status = json.loads(gate("status", "--since=2020-01-01", "--json").out)
    assert status["routes"] == Counter(route for [route] in as_written("SELECT route FROM gate_decisions"))
    assert [(status["queue"]["documents"],)] == as_written("SELECT count(*) FROM gate_queue WHERE for_review")
    assert (status["retries"]["documents"], status["dead_letters"]) == (1, 1)
    assert "suspended" in gate("status").out
    assert gate("dead-letters", "show", 1).out == '{"id": "broken", oops'


def test_a_later_release_accounts_for_every_decision_in_a_replay(gate, monkeypatch):
    monkeypatch.setattr("gate.service.replay.__version__", "later")
    result = json.loads(gate("replay", "--json").out)
    assert (result["differing"], result["purged"]) == (0, 1)
    assert result["same"] + result["other_version"] == len(stored("gate.db")) - 1


def test_work_goes_on_in_the_store():
    before = stored("gate.db")
    with Recorder(Gate(Policy.load(FILES / "policy.toml")), "gate.db") as recorder:
        assert recorder.decide(before[1].extraction()) == before[1].decision()
        new = recorder.decide(Extraction(id="new", type="bill", fields={"vendor": "A", "total": "1.00"}))
        assert "suspended" in [reason.code for reason in new.reasons]
        desk = Desk(recorder.store, "reviewer-1")
        assert desk.case(desk.claim_next()).to_check
        with recorder.store.read() as connection:
            assert user_of(connection, "gate_synthetic", session=False).name == "reviewer-1"
    assert len(stored("gate.db")) == len(before) + 1


def test_the_calibration_keeps_its_content_and_the_digest_that_decisions_name():
    calibration = Calibration.load(FILES / "calibration.json")
    assert holds(json.loads(calibration.to_json()), json.loads((FILES / "calibration.json").read_bytes()))
    assert calibration.digest == stored("gate.db")[1].calibration


def test_the_evaluation_run_opens_from_its_file_and_from_the_store(gate, as_written):
    run = Run.load(FILES / "run.json")
    assert holds(json.loads(run.to_json()), json.loads((FILES / "run.json").read_bytes()))
    [(name,)] = as_written("SELECT run_id FROM gate_runs")
    assert name in gate("runs").out
    from_the_store = gate("runs", name)
    assert (from_the_store.code, from_the_store.out) == (0, gate("runs", FILES / "run.json").out)
    assert "bill" in from_the_store.out
