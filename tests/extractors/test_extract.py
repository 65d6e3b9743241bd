import base64
import json
import math
import sys
import threading
from pathlib import Path

import pytest
from pypdf import PdfWriter

from gate import read_extractions
from gate.extractors.journal import open_journal
from gate.starters import starter_policy
from tests.vendors.invoices import objections
from tests.vendors.responses import TEXT, answer, as_text, completion, message, said, tokens, tool_use

CHAT, CLAUDE = "openai-chat:gpt-4o", "anthropic:claude-haiku-4-5"
MISREAD = completion(answer(stated_total=said("$180.00")))


def failing(status, text="Slow down"):
    return status, {"type": "error", "error": {"type": "invalid_request_error", "message": text}}


@pytest.fixture
def extract(gate, server):
    Path("policy.toml").write_text(starter_policy(["invoice"]).replace("max_retries = 0", "max_retries = 2"))
    Path("in").mkdir()
    Path("in/a.txt").write_text(TEXT)

    def run(*more, model=CHAT, documents="in", out="out.jsonl"):
        fixed = ["--policy", "policy.toml", "--model", model, "--out", out, "--patience", 0]
        return gate("extract", documents, *fixed, *more)

    return run


def add_documents(count):
    for number in range(count):
        Path(f"in/b{number}.txt").write_text(f"{TEXT}\nCopy {number}")


def written():
    return list(read_extractions("out.jsonl"))


@pytest.mark.parametrize("model", [CHAT, "openai:gpt-4o", CLAUDE])
def test_the_text_and_the_schema_are_sent_and_a_sound_extraction_is_written(extract, server, model):
    assert extract(model=model).code == 0
    [extraction], sent = written(), json.dumps(server.requests)
    assert (extraction.id, extraction.extractor, extraction.source.pages) == ("a", model, [TEXT])
    assert extraction.latency_s > 0
    assert objections(extraction) == []
    assert all(words in sent for words in ("Harbour Supplies", "json_schema", "calculated_total"))


def test_cost_comes_from_the_listed_price_or_the_users_own(extract):
    extract()
    extract("--price", 1, 10, "--extractor", "priced")
    assert [item.cost_usd for item in written()] == [pytest.approx(0.0045), pytest.approx(0.003)]


def test_cost_is_unknown_and_not_zero_when_the_server_counts_no_tokens(extract, server):
    server.replies(completion() | {"usage": None})
    assert "Cost: unknown" in extract("--price", 1, 10).out


def test_a_retry_sends_the_document_again_with_feedback_and_both_attempts_are_evaluated(
    extract, server, gate
):
    server.replies(MISREAD)
    summary = json.loads(extract("--json").out)
    first, second = (json.dumps(request["messages"]) for request in server.requests)
    assert ("$180.00" in first, "$180.00" in second, "Amount due" in second) == (False, True, True)
    assert [(item.attempt, objections(item)) for item in written()] == [(1, ["total_mismatch"]), (2, [])]
    assert (summary["answers"], summary["retries"]) == (2, 1)
    Path("labels.jsonl").write_text('{"id": "a", "fields": {"stated_total": "108.00"}}')
    assert gate("evaluate", "out.jsonl", "--labels", "labels.jsonl", "--policy", "policy.toml").code == 0


def test_text_that_is_not_json_is_retried(extract, server):
    server.replies(completion("Sure! The total is 108."))
    extract()
    assert [item.failure is None for item in written()] == [False, True]


@pytest.mark.parametrize(
    ("model", "reply"),
    [
        (CHAT, completion(finish_reason="length")),
        (CHAT, completion(refusal="No.")),
        (CLAUDE, message(stop_reason="max_tokens")),
        (CLAUDE, message(stop_reason="pause_turn")),
        (CLAUDE, failing(400, "prompt is too long: 300000 tokens > 200000 maximum")),
    ],
)
def test_an_answer_that_is_cut_off_or_refused_is_written_as_failed_and_not_retried(
    extract, server, model, reply
):
    server.replies(reply)
    extract(model=model)
    [extraction] = written()
    assert "extraction_failed" in objections(extraction)
    assert len(server.requests) == 1


@pytest.mark.parametrize("status", [429, 500, 503])
def test_an_outage_is_waited_out_and_the_same_request_is_sent_again(extract, server, status):
    server.replies(failing(status))
    assert extract("--patience", 0.01).code == 0
    assert server.requests[0] == server.requests[1]
    assert [item.attempt for item in written()] == [1]


def test_a_run_resumes_in_the_middle_of_a_retry_and_the_outage_is_not_in_the_feedback(extract, server):
    server.replies(MISREAD, failing(503))
    broken = extract()
    assert (broken.code, "unfinished: a: HTTP 503: Slow down" in broken.err) == (1, True)
    assert extract().code == 0
    assert server.requests[2] == server.requests[1]
    assert [item.attempt for item in written()] == [1, 2]


@pytest.mark.parametrize(("cut", "requests"), [(1, 2), (40, 3)])
def test_only_what_is_not_whole_in_the_output_is_sent_again(extract, server, cut, requests):
    add_documents(1)
    extract()
    Path("out.jsonl").write_bytes(Path("out.jsonl").read_bytes()[:-cut])
    assert extract().code == 0
    assert (len(server.requests), sorted(item.id for item in written())) == (requests, ["a", "b0"])


def test_a_changed_document_or_prompt_is_not_taken_as_done(extract, server):
    extract()
    Path("in/a.txt").write_text("Another invoice")
    assert "has changed" in extract().err
    Path("prompt.txt").write_text("Be careful.")
    assert "--extractor" in extract("--instructions", "prompt.txt").err
    assert len(server.requests) == len(written()) == 1


@pytest.mark.parametrize("content", ['{"id": "a", "fields": {}}', "notes", "{not json}\n"])
def test_a_file_of_something_else_is_left_as_it_is(extract, content):
    Path("out.jsonl").write_text(content)
    assert extract().code == 2
    assert Path("out.jsonl").read_text() == content


def test_two_runs_cannot_write_one_file(extract):
    with open_journal(Path("out.jsonl")):
        assert "Another `gate extract`" in extract().err


def test_exactly_as_many_requests_as_asked_are_open_at_one_time(extract, server):
    add_documents(8)
    together, open_now, most = threading.Barrier(3, timeout=30), [], []

    def reply(request):
        open_now.append(request)
        together.wait()
        most.append(len(open_now))
        together.wait()
        open_now.pop()

    server.reply = reply
    assert extract("--concurrency", 3).code == 0
    assert (max(most), len(written())) == (3, 9)


@pytest.mark.parametrize(("status", "requests"), [(401, 1), (503, 5)])
def test_a_bad_key_or_a_long_outage_stops_the_run(extract, server, status, requests):
    add_documents(20)
    server.reply = lambda request: failing(status)
    outcome = extract("--concurrency", 1)
    assert (outcome.code, len(server.requests), written()) == (2, requests, [])


def test_a_document_that_the_model_rejects_does_not_stop_the_others(extract, server):
    add_documents(1)
    server.replies(failing(400, "Bad image"))
    assert (extract().code, len(written())) == (1, 1)


def test_a_schema_too_large_for_a_grammar_is_sent_as_a_plain_tool(extract, server):
    by_tool = message(tool_use("record_fields", answer()), stop_reason="tool_use")
    server.replies(failing(400, "The compiled grammar is too large"), by_tool)
    assert extract(model=CLAUDE).code == 0
    assert not server.requests[1]["tools"][0].get("strict")
    assert objections(written()[0]) == []


def test_images_and_pdfs_are_sent_whole_and_a_scans_text_is_its_source(extract, server):
    Path("in/a.png").write_bytes(b"\x89PNG scan")
    pdf = PdfWriter()
    pdf.add_blank_page(10, 10)
    pdf.write("in/b.pdf")
    Path("in/c.docx").write_text("")
    outcome = extract("--concurrency", 1)
    for request, name in zip(server.requests, ["in/a.png", "in/b.pdf"], strict=True):
        assert base64.b64encode(Path(name).read_bytes()).decode() in json.dumps(request)
    source = written()[0].source
    assert (source.pages, source.images) == ([TEXT], [str(Path("in/a.png").resolve())])
    assert (outcome.code, "c.docx" in outcome.err) == (1, True)


def test_a_file_of_sources_gives_ids_types_and_tags(extract):
    record = {"id": "x", "type": "invoice", "tags": {"channel": "mail"}, "source": {"pages": [TEXT]}}
    lines = [record, record, record | {"id": "y", "source": {}}, record | {"id": "z", "type": "memo"}]
    Path("sources.jsonl").write_text("\n".join(map(json.dumps, lines)))
    outcome = extract(documents="sources.jsonl", out="-")
    assert json.loads(outcome.out)["tags"] == {"channel": "mail"}
    assert all(words in outcome.err for words in ("earlier document", "no text", "no document type 'memo'"))


def test_logprobs_become_confidence(extract, server):
    server.replies(completion(logprobs=tokens(as_text(answer()), {"INV": -1})))
    extract("--logprobs", "--base-url", server.url)
    assert server.requests[0]["logprobs"] is True
    assert written()[0].fields["invoice_number"].confidence == math.exp(-1)


@pytest.mark.parametrize(("model", "words"), [("gpt-4o", "provider:model"), ("nobody:x", "nobody")])
def test_an_unknown_model_is_refused(extract, model, words):
    outcome = extract(model=model)
    assert (outcome.code, words in outcome.err) == (2, True)


def test_a_missing_extra_is_named(extract, monkeypatch):
    monkeypatch.setitem(sys.modules, "pydantic_ai", None)
    outcome = extract()
    assert (outcome.code, "extraction-gate[extract]" in outcome.err) == (2, True)
