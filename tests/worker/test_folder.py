import json
import os
import threading
import time
import urllib.error
import urllib.request

import pytest

from gate.store.database import Store
from gate.worker.endpoint import serving
from gate.worker.inbox import Inbox
from tests.service.scenes import invoice, invoices, read_lines, stored, write_gate, write_lines


@pytest.fixture
def inbox(tmp_path):
    (folder := tmp_path / "inbox").mkdir()
    return folder


@pytest.fixture
def work(gate, inbox, tmp_path):
    options = write_gate(tmp_path)
    return lambda *more: gate("worker", inbox, *options, "--once", "--settle", 0, "--json", *more)


def names(folder):
    return sorted(path.name for path in folder.iterdir() if path.is_file())


def letters(gate, *more):
    return json.loads(gate("dead-letters", "list", "--json", *more).out)["dead_letters"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_file_is_routed_and_then_moved_to_done(work, inbox, jobs):
    write_lines(inbox / "a.jsonl", invoices(30))
    (inbox / "b.json").write_text(json.dumps(invoice(30), indent=2))
    (inbox / "c.csv").write_text("id,type,vendor,total\ninv-31,invoice,Harbour,5.00\n")
    outcome = work("--jobs", jobs)
    assert (outcome.code, json.loads(outcome.out)["decided"], len(stored("gate.db"))) == (0, 32, 32)
    assert (names(inbox), names(inbox / "done")) == ([], ["a.jsonl", "b.json", "c.csv"])


def test_a_file_delivered_again_adds_no_decision_and_overwrites_no_file(work, inbox):
    for _ in range(2):
        write_lines(inbox / "a.jsonl", invoices(3))
        outcome = work()
    assert (json.loads(outcome.out)["already_stored"], len(stored("gate.db"))) == (3, 3)
    assert len(names(inbox / "done")) == 2


def test_the_log_is_json_and_holds_no_values(work, inbox):
    write_lines(inbox / "a.jsonl", [invoice(1), invoice(2, sure=False), invoice(3, attempt="Harbour")])
    log = work().err
    events = read_lines(log)
    assert [event["event"] for event in events] == [
        "started",
        "decided",
        "decided",
        "dead_letter",
        "file_moved",
        "stopped",
    ]
    assert "Harbour" not in log
    assert "$" not in log


def test_a_bad_record_becomes_a_dead_letter_that_can_be_mended_and_requeued(gate, work, inbox, url):
    bad = b'{"id": "inv-2", "fields": \xff\x00'
    (inbox / "a.jsonl").write_bytes(json.dumps(invoice(1)).encode() + b"\n" + bad + b"\n")
    assert work("--db", url).code == 1
    [letter] = letters(gate, "--db", url)
    assert (letter["origin"], letter["size"]) == (f"{inbox}/a.jsonl, line 2", len(bad))
    assert "UTF-8" in letter["cause"]

    gate("dead-letters", "requeue", "--all", "--inbox", inbox, "--db", url)
    assert letters(gate, "--db", url) == []
    work("--db", url)
    [again] = letters(gate, "--db", url)
    mended = write_lines("mended.json", [invoice(2)])
    gate("dead-letters", "requeue", again["number"], "--with", mended, "--inbox", inbox, "--db", url)
    assert work("--db", url).code == 0
    assert [row.document_id for row in stored(url)] == ["inv-1", "inv-2"]


def test_a_dead_letter_shows_its_bytes_and_can_be_dropped(gate, work, inbox):
    write_lines(inbox / "a.jsonl", ["{oops"])
    work()
    assert gate("dead-letters", "show", 1).out == "{oops"
    assert "no dead letter 2" in gate("dead-letters", "drop", 1, 2).err
    assert "line 1" in gate("dead-letters", "list").out
    assert gate("dead-letters", "drop", 1).code == 0
    assert letters(gate) == []


def test_a_file_that_cannot_be_read_goes_to_failed_and_stops_nothing(gate, work, inbox):
    (inbox / "a.jsonl").write_text(json.dumps(invoice(1)), encoding="utf-16")
    write_lines(inbox / "b.jsonl", [invoice(2)])
    assert work().code == 1
    assert (names(inbox / "failed"), names(inbox / "done")) == (["a.jsonl"], ["b.jsonl"])
    assert "UTF-8" in letters(gate)[0]["cause"]


def test_a_file_that_is_read_only_in_part_goes_to_failed(work, inbox):
    (inbox / "a.json").write_text(f'[{json.dumps(invoice(1))}, {{"id": "open, {json.dumps(invoice(2))}]')
    write_lines(inbox / "b.jsonl", [invoice(3), "{oops"])
    work()
    assert (names(inbox / "failed"), names(inbox / "done")) == (["a.json"], ["b.jsonl"])
    assert [row.document_id for row in stored("gate.db")] == ["inv-1", "inv-3"]


def test_a_record_past_a_limit_is_a_dead_letter_of_bounded_size(gate, work, inbox):
    write_lines(inbox / "a.jsonl", ['{"id": "' + "x" * 2**25 + '"}', '{"a":' * 10_000, invoice(1)])
    work()
    assert [(letter["size"] <= 2**16, "limit" in letter["cause"]) for letter in letters(gate)] == [
        (True, True)
    ] * 2
    assert len(stored("gate.db")) == 1


def test_drafts_and_unknown_kinds_of_file_are_left_alone(work, inbox):
    for name in (".a.jsonl", "a.jsonl.part"):
        write_lines(inbox / name, [invoice(1)])
    outcome = work()
    assert (stored("gate.db"), len(names(inbox))) == ([], 2)
    assert "file_ignored" in outcome.err


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="only Linux can tell that a file has a writer")
def test_a_file_that_is_open_for_writing_is_not_read_however_long_it_rests(work, inbox):
    with (inbox / "a.jsonl").open("w") as file:
        print(json.dumps(invoice(1)), file=file, flush=True)
        assert "still being written" in work().err
        assert stored("gate.db") == []
    work()
    assert len(stored("gate.db")) == 1


def test_a_file_that_stops_in_mid_record_is_given_longer(inbox):
    line = json.dumps(invoice(1))
    for name, text in {
        "cut.jsonl": line[: line.index("}") + 1],
        "cut.json": "[\n" + line,
        "whole.jsonl": line,
    }.items():
        (inbox / name).write_text(text + ",\n" * (name == "cut.json"))
        os.utime(inbox / name, (time.time() - 120,) * 2)
    [claim] = Inbox(inbox, 60).claims()
    claim.release()
    assert claim.path.name == "whole.jsonl"


def test_a_file_that_grows_while_it_is_routed_is_read_again(work, inbox, monkeypatch):
    from gate.worker import folder

    path, deliver, grown = write_lines(inbox / "a.jsonl", [invoice(1)]), folder.deliver, threading.Event()

    def deliver_and_grow(*arguments):
        if not grown.is_set():
            grown.set()
            write_lines(path, [invoice(1), invoice(2)])
        return deliver(*arguments)

    monkeypatch.setattr(folder, "deliver", deliver_and_grow)
    work()
    assert (len(stored("gate.db")), names(inbox / "done")) == (2, ["a.jsonl"])


def test_a_claimed_file_is_passed_over_by_another_worker(inbox):
    write_lines(inbox / "a.jsonl", [invoice(1)])
    [claim] = Inbox(inbox, 0).claims()
    assert list(Inbox(inbox, 0).claims()) == []
    claim.release()


@pytest.mark.parametrize("mistake", ["--sources=absent.jsonl", "--format=textrakt"])
def test_a_wrong_option_stops_the_worker_and_leaves_the_files(work, inbox, mistake):
    write_lines(inbox / "a.jsonl", [invoice(1)])
    assert (work(mistake).code, names(inbox)) == (2, ["a.jsonl"])


def test_health_fails_while_the_worker_cannot_write(tmp_path):
    stuck, opener = [], urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with Store(tmp_path / "gate.db") as store, serving(store, "127.0.0.1", 0, lambda: bool(stuck)) as port:
        assert b"gate_store_up 1" in opener.open(f"http://127.0.0.1:{port}/metrics").read()
        assert opener.open(f"http://127.0.0.1:{port}/health").status == 200
        stuck.append(True)
        with pytest.raises(urllib.error.HTTPError, match="503"):
            opener.open(f"http://127.0.0.1:{port}/health")
