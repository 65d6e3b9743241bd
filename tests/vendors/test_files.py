import json
from pathlib import Path

import pytest

from gate import read_extractions
from gate.errors import InputError
from gate.starters import starter_policy
from tests.vendors.responses import TEXT, azure, completion, documentai, expense_document, message, textract


def write_lines(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize(
    ("name", "response"),
    [
        ("textract", textract),
        ("azure", azure),
        ("documentai", documentai),
        ("openai", completion),
        ("anthropic", message),
    ],
)
def test_a_saved_response_is_routed_under_its_files_name(gate, name, response):
    Path("policy.toml").write_text(starter_policy(["invoice"]))
    Path("inv-17.json").write_text(json.dumps(response(), indent=2))
    outcome = gate("route", "inv-17.json", "--format", name, "--policy", "policy.toml")
    decision = json.loads(outcome.out)
    assert (outcome.code, decision["id"], decision["totals"]["status"]) == (0, "inv-17", "match")


def test_the_command_line_follows_the_policys_names(gate):
    names = '[vendor_names.azure]\nAmountDue = "stated_total"\n'
    Path("policy.toml").write_text(starter_policy(["invoice"]) + names)
    write_lines(Path("a.json"), azure())
    outcome = gate("route", "a.json", "--format", "azure", "--policy", "policy.toml")
    assert json.loads(outcome.out)["totals"]["stated_total"] == "608.00"


def test_a_list_of_result_pages_is_one_response(tmp_path):
    pages = [textract(NextToken="more"), textract(expense_document(index=2, number="INV-18"))]
    (tmp_path / "job.json").write_text(json.dumps(pages))
    read = list(read_extractions(tmp_path / "job.json", format="textract", type="invoice"))
    assert [(item.id, item.failure) for item in read] == [("job#1", None), ("job#2", None)]


def test_an_envelope_names_the_document_and_cannot_hide_a_failure(tmp_path):
    envelope = {"id": "a", "type": "invoice", "source": {"pages": [TEXT]}, "cost_usd": 0.01, "failure": None}
    path = write_lines(tmp_path / "all.jsonl", envelope | {"response": completion(finish_reason="length")})
    [read] = read_extractions(path, format="openai")
    assert (read.id, read.cost_usd, read.source.pages) == ("a", 0.01, [TEXT])
    assert "length" in read.failure


@pytest.mark.parametrize(
    ("name", "answered", "lost"),
    [
        (
            "openai",
            {"response": {"status_code": 200, "body": completion()}},
            {"error": {"message": "expired"}},
        ),
        (
            "anthropic",
            {"result": {"type": "succeeded", "message": message()}},
            {"result": {"type": "expired"}},
        ),
    ],
)
def test_batch_results_are_joined_to_sources_by_custom_id(tmp_path, name, answered, lost):
    path = write_lines(tmp_path / "batch.jsonl", answered | {"custom_id": "a"}, lost | {"custom_id": "b"})
    known = [{"id": key, "type": "invoice", "source": {"pages": [TEXT]}} for key in "ab"]
    first, second = read_extractions(path, format=name, sources=write_lines(tmp_path / "s.jsonl", *known))
    assert (first.id, first.failure, first.source.pages) == ("a", None, [TEXT])
    assert second.id == "b"
    assert "expired" in second.failure


def test_unnamed_responses_get_ids_of_their_own_and_a_bad_one_loses_no_other(tmp_path):
    path = write_lines(tmp_path / "all.jsonl", textract(), azure(), textract(expense_document(number="2")))
    refused = []
    read = list(read_extractions(path, format="textract", type="invoice", on_error=refused.append))
    assert len({item.id for item in read}) == 2
    assert [(refusal.line, "--format azure" in refusal.cause) for refusal in refused] == [(2, True)]


@pytest.mark.parametrize(("name", "words"), [("openai", "streamed"), ("open-ai", "Did you mean 'openai'")])
def test_a_stream_or_an_unknown_format_is_refused_by_name(tmp_path, name, words):
    (tmp_path / "a.sse").write_text('data: {"object": "chat.completion.chunk"}\n\n')
    with pytest.raises(InputError, match=words):
        list(read_extractions(tmp_path / "a.sse", format=name, type="invoice"))
