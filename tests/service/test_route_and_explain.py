import json
import subprocess
import sys
from pathlib import Path

import pytest

from gate import Decision, Recorder
from tests.service.scenes import (
    invoice,
    invoices,
    read_lines,
    review,
    router,
    stored,
    write_gate,
    write_lines,
)


@pytest.fixture
def route(gate, tmp_path):
    options = write_gate(tmp_path)
    return lambda records, *more: gate("route", write_lines("in.jsonl", records), *options, *more)


@pytest.mark.parametrize("jobs", [1, 2])
def test_route_writes_and_stores_one_decision_a_line_in_order(route, jobs):
    records = [*invoices(1200), invoice(1, id="copy")]
    outcome = route(records, "--out", "out.jsonl", "--jobs", jobs, "--json")
    lines = Path("out.jsonl").read_text().splitlines()
    assert [json.loads(line)["id"] for line in lines] == [record["id"] for record in records]
    assert lines == [row.decision_json for row in stored("gate.db")]
    assert Decision.model_validate_json(lines[1]) == router().decide(records[1])
    summary = json.loads(outcome.out)
    assert (outcome.code, summary["documents"], summary["reasons"]["possible_duplicate"]) == (0, 1201, 1)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_line_is_reported_and_the_rest_are_routed(route, jobs):
    outcome = route(
        [invoice(1), "{oops", invoice(2, fields={"total": {"value": 1, "confidence": 93}}), invoice(3)],
        "--jobs",
        jobs,
    )
    assert outcome.code == 1
    assert [decision["id"] for decision in read_lines(outcome.out)] == ["inv-1", "inv-3"]
    assert "in.jsonl, line 2: is not valid JSON" in outcome.err
    assert "line 3" in outcome.err
    assert "0.93" in outcome.err


def test_route_says_when_stored_decisions_were_made_under_another_calibration(gate, route):
    gate("route", write_lines("in.jsonl", [invoice(1)]), "--policy", "policy.toml")
    again = route([invoice(1)])
    assert read_lines(again.out)[0]["calibration"] is None
    assert "another policy or calibration" in again.err
    assert "gate replay" in again.err


def test_routing_a_file_again_gives_the_same_lines_and_no_warning(route):
    first, again = route(invoices(5)), route(invoices(5))
    assert first.out == again.out
    assert "warning" not in again.err


def test_a_missing_file_stops_route_before_anything_is_written(route):
    Path("out.jsonl").write_text("earlier")
    outcome = route([invoice(1)], "absent.jsonl", "--out", "out.jsonl")
    assert (outcome.code, Path("out.jsonl").read_text(), Path("gate.db").exists()) == (2, "earlier", False)


@pytest.mark.parametrize("out", ["in.jsonl", "gate.db", "calibration.json"])
def test_route_never_overwrites_what_it_reads(route, out):
    assert "would overwrite" in route([invoice(1)], "--out", out).err


def test_a_slow_sender_gets_each_answer_at_once(tmp_path):
    command = [
        sys.executable,
        "-m",
        "gate",
        "route",
        "-",
        *write_gate(tmp_path),
        "--db",
        tmp_path / "gate.db",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for record in invoices(3):
            print(json.dumps(record), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == record["id"]


def test_a_long_contract_and_a_long_invoice_are_within_the_limits(route):
    book = invoice(1, source={"pages": ["The parties agree. " * 150] * 1000})
    rows = invoice(2, fields={"lines": [{"amount": "1.00"}] * 10_000})
    assert route([book, rows], "--out", "out.jsonl").code == 0
    assert len(stored("gate.db")[0].extraction().source.pages) == 1000


def test_explain_shows_the_latest_version_from_each_extractor_and_lists_the_rest(gate, route):
    routed = route([invoice(1, sure=False), invoice(1), invoice(1, extractor="other")])
    old, new, other = (decision["decision_id"] for decision in read_lines(routed.out))
    told = json.loads(gate("explain", "inv-1", "--json").out)
    assert [item["decision_id"] for item in told["decisions"]] == [new, other]
    assert [item["decision_id"] for item in told["other_versions"]] == [old]
    text = gate("explain", old).out
    assert router().decide(invoice(1, sure=False)).explain() in text
    assert "Decided on 2" in text
    assert "A later version" in text


def test_explain_shows_who_reviewed_and_what_they_found(gate):
    with Recorder(router(), "gate.db") as recorder:
        review(recorder.store, recorder.decide(invoice(1, sure=False)), {"total": "101.50"})
    text = gate("explain", "inv-1").out
    assert "Reviewed by reviewer-1" in text
    assert 'total = "101.50"' in text


def test_explain_keeps_escape_codes_from_the_terminal(gate, route):
    route([invoice(1, extractor="\x1b[2Jbad")])
    assert "\x1b" not in gate("explain", "inv-1").out


def test_explain_names_an_unknown_id(gate, route):
    route([invoice(1)])
    outcome = gate("explain", "inv-2")
    assert outcome.code == 2
    assert "no document or decision 'inv-2'" in outcome.err


@pytest.mark.parametrize(
    "command",
    [
        "explain a",
        "status",
        "replay",
        "export",
        "purge --id a",
        "activate --back",
        "dead-letters list",
        "metrics",
    ],
)
def test_a_command_that_reads_the_store_never_creates_one(gate, tmp_path, command):
    outcome = gate(*command.split())
    assert (outcome.code, list(tmp_path.iterdir())) == (2, [])
    assert "There is no store" in outcome.err
