"""Run the examples in the manual, as written."""

import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from gate import Extraction, Label, Policy, calibrate, from_textract
from gate.formats.vendors import azure, documentai, textract
from gate.starters import starter_policy
from tests.docs.pages import blocks, text_of
from tests.vendors import responses
from tests.vendors.invoices import starter


async def my_async_extractor(text):
    return responses.answer()


@pytest.fixture
def readers_own(server, tmp_path, monkeypatch):
    """The files and names that the pages take as given."""
    monkeypatch.chdir(tmp_path)
    Path("policy.toml").write_text(starter_policy(["invoice"]))
    answers = [responses.answer(invoice_number=responses.said(f"INV-{number}")) for number in range(20)]
    extractions = [Extraction(id=n, type="invoice", fields=fields) for n, fields in enumerate(answers)]
    labels = [Label(id=n, fields={"invoice_number": f"INV-{n}"}) for n in range(20)]
    calibrate(Policy.load("policy.toml"), extractions, labels).save("calibration.json")
    poller = SimpleNamespace(result=lambda: responses.azure()["analyzeResult"])
    return {
        "__name__": "example",
        "text": responses.TEXT,
        "my_extractor": lambda text: responses.answer(),
        "my_async_extractor": my_async_extractor,
        "scan": b"%PDF",
        "processor": "invoices",
        "textract_client": SimpleNamespace(analyze_expense=lambda **request: responses.textract()),
        "azure_client": SimpleNamespace(begin_analyze_document=lambda model, body: poller),
        "documentai_client": SimpleNamespace(
            process_document=lambda request: {"document": responses.documentai()}
        ),
    }


def test_every_example_reaches_a_decision_on_the_right_total(readers_own, server):
    examples = blocks("embedding.md") + blocks("vendors.md")
    assert len(examples[0].splitlines()) <= 10
    for example in examples:
        exec(example, readers_own)
        decision = readers_own.pop("decision")
        assert (decision.fields.get("stated_total") or decision.fields["total"]).value == 108, example
        assert {reason.code for reason in decision.reasons} <= {"not_certified", "unknown_stratum"}, example
    assert [request["model"] for request in server.requests] == ["gpt-4o", "claude-haiku-4-5"]


def test_the_example_of_names_does_what_its_comments_say():
    [example] = blocks("vendors.md", "toml")
    document = responses.expense_document(
        responses.expense_field("CITY", "Kiel", GroupProperties=[{"Types": ["RECEIVER"]}]),
        responses.expense_field("SHIPPING_HANDLING_CHARGE", "5.00"),
    )
    [read] = from_textract(responses.textract(document), id="a", policy=starter(**tomllib.loads(example)))
    assert read.fields.keys() & {"supplier", "customer_city", "shipping"} == {"supplier", "customer_city"}
    assert read.fields["line_items"].value[0]["net"]["value"] == "60.00"


@pytest.mark.parametrize("reader", [textract, azure, documentai])
def test_the_table_of_names_has_every_default(reader):
    rows = text_of("vendors.md").splitlines()
    for name, field in reader.DEFAULT_NAMES.items():
        assert "." in name or any(row.startswith(f"| `{field}`") and f"`{name}`" in row for row in rows)
