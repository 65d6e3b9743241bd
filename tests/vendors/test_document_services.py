import json
from datetime import date

import pytest

from gate import Gate
from gate.errors import InputError
from gate.formats.vendors.azure import from_azure
from gate.formats.vendors.documentai import from_documentai
from gate.formats.vendors.textract import from_textract
from tests.vendors.invoices import objections, starter
from tests.vendors.responses import (
    TEXT,
    azure,
    azure_field,
    azure_money,
    documentai,
    entity,
    expense_document,
    expense_field,
    line_entity,
    textract,
)

SERVICES = [(from_textract, textract), (from_azure, azure), (from_documentai, documentai)]


def read(reader, response, **options):
    [extraction] = reader(response, **{"id": "inv-17", "policy": starter()} | options)
    return extraction


def amounts(extraction, table="line_items", column="amount"):
    return [row[column]["value"] for row in extraction.fields[table].value]


@pytest.mark.parametrize(("reader", "response"), SERVICES)
def test_values_confidence_lines_text_pages_and_boxes_fit_the_starter_policy(reader, response):
    extraction = read(reader, response())
    total = extraction.fields["stated_total"]
    assert (total.value, total.confidence, total.page) == ("$108.00", 0.95, 1)
    assert total.box.model_dump() == {"left": 0.5, "top": 0.25, "right": 0.75, "bottom": 0.375}
    assert amounts(extraction) == ["60.00", "40.00"]
    assert extraction.source.pages == [TEXT]
    assert objections(extraction) == []
    assert Gate(starter()).decide(extraction).totals.status == "match"


@pytest.mark.parametrize(("reader", "response"), SERVICES)
def test_a_receipt_takes_the_names_of_the_receipt_starter(reader, response):
    extraction = read(reader, json.dumps(response()), type="receipt", policy=None)
    assert objections(extraction, starter("receipt")) == []


@pytest.mark.parametrize(
    ("reader", "response", "lowest"),
    [(from_textract, textract, 0.9), (from_azure, azure, 0.4), (from_documentai, documentai, 0.9)],
)
def test_a_table_is_as_sure_as_its_weakest_row_or_cell(reader, response, lowest):
    assert read(reader, response()).fields["line_items"].confidence == lowest


def test_the_users_map_renames_displaces_and_drops():
    names = {"AmountDue": "stated_total", "vendor": "supplier", "TotalTax": "", "line_items.amount": "net"}
    extraction = read(from_azure, azure(), names=names | {"Items": "rows"})
    values = {name: claim.value for name, claim in extraction.fields.items()}
    assert (values["stated_total"], values["InvoiceTotal"]) == ("$608.00", "$108.00")
    assert values["supplier"] == "Harbour Supplies"
    assert not values.keys() & {"vendor", "tax", "TotalTax"}
    assert amounts(extraction, "rows", "net") == ["60.00", "40.00"]


def test_the_policy_holds_the_map_and_can_name_a_field_by_its_printed_label():
    order = expense_field("OTHER", "PO-9", LabelDetection={"Text": "Our order:"})
    policy = starter(vendor_names={"textract": {"OTHER:Our order": "po_number"}})
    assert (
        read(from_textract, textract(expense_document(order)), policy=policy).fields["po_number"].value
        == "PO-9"
    )


def test_two_different_totals_go_to_a_person_with_both_named():
    extraction = read(from_textract, textract(expense_document(expense_field("TOTAL", "$0.00", 99.9))))
    assert extraction.fields["stated_total"].value == "$108.00"
    assert objections(extraction) == ["review_requested"]
    assert "both '$108.00' and '$0.00'" in Gate(starter()).decide(extraction).explain()


def test_one_value_printed_in_two_ways_is_no_conflict():
    repeats = expense_field("TOTAL", "USD 108,00"), expense_field("INVOICE_RECEIPT_DATE", "12.06.2026")
    extraction = read(from_textract, textract(expense_document(*repeats)))
    assert objections(extraction) == []
    assert extraction.alternatives == []


def test_a_second_name_counts_against_the_first_without_holding_the_document():
    extraction = read(from_textract, textract(expense_document(expense_field("VENDOR_NAME", "Harbour Mall"))))
    assert extraction.alternatives[0].fields["vendor"].value == "Harbour Mall"
    assert objections(extraction) == []


@pytest.mark.parametrize(
    ("printed", "value"),
    [
        ("$60.00 S", "$60.00"),
        ("60,00 D", "60,00"),
        ("60.00 y", "60.00"),
        ("60.00-A", "60.00-"),
        ("60.00 CR", "60.00 CR"),
        ("60.00 RM", "60.00 RM"),
        ("60,00 0", "60,00 0"),
    ],
)
def test_only_a_tax_letter_is_taken_off_a_price(printed, value):
    assert amounts(read(from_textract, textract(expense_document(lines=[("Rope", printed)])))) == [value]


@pytest.mark.parametrize("second", [{}, {"number": None}, {"number": "INV-18", "total": None}])
def test_documents_that_may_be_parts_of_one_all_go_to_review_though_each_adds_up(second):
    response = textract(expense_document(), expense_document(index=2, **second))
    parts = from_textract(response, id="scan", type="invoice")
    assert [part.id for part in parts] == ["scan#1", "scan#2"]
    assert all("extraction_failed" in objections(part) for part in parts)


def test_two_whole_invoices_keep_their_own_pages():
    response = textract(expense_document(), expense_document(index=2, number="INV-18"))
    first, second = from_textract(response, id="scan", type="invoice")
    assert objections(first) == objections(second) == []
    assert second.source.pages == ["", TEXT]


def test_a_jobs_result_pages_are_joined():
    rest = {
        "ExpenseIndex": 1,
        "LineItemGroups": expense_document(lines=[("Chain", "40.00")])["LineItemGroups"],
    }
    pages = [textract(expense_document(lines=[("Rope", "60.00")]), NextToken="more"), textract(rest)]
    assert objections(read(from_textract, pages)) == []


@pytest.mark.parametrize(
    ("reader", "response", "cause"),
    [
        (from_textract, textract(NextToken="more"), "NextToken"),
        (from_textract, textract(JobStatus="PARTIAL_SUCCESS"), "PARTIAL_SUCCESS"),
        (from_textract, {"JobStatus": "IN_PROGRESS"}, "IN_PROGRESS"),
        (from_textract, textract(Warnings=[{"ErrorCode": "PAGE_ERROR", "Pages": [2]}]), "PAGE_ERROR"),
        (from_textract, textract(expense_document(index=3)), "earlier results"),
        (from_textract, {"ExpenseDocuments": []}, "no invoice"),
        (from_azure, {"status": "running"}, "running"),
        (from_azure, {"status": "failed", "error": {"message": "Corrupt file."}}, "Corrupt file"),
        (from_azure, {"modelId": "prebuilt-invoice", "documents": []}, "no document"),
        (from_documentai, documentai() | {"shardInfo": {"shardCount": "2"}}, "shard 1 of 2"),
        (from_documentai, documentai() | {"error": {"code": 3, "message": "Bad page"}}, "Bad page"),
        (from_documentai, {"text": TEXT, "pages": []}, "no fields"),
    ],
)
def test_a_partial_response_is_a_failed_extraction(reader, response, cause):
    extraction = read(reader, response)
    assert cause in extraction.failure
    assert "extraction_failed" in objections(extraction)


def test_the_vendors_guess_at_a_date_does_not_settle_it():
    extraction = read(from_azure, azure(InvoiceDate=azure_field("03/04/2026", valueDate="2026-03-04")))
    assert objections(extraction) == ["ambiguous_value"]


@pytest.mark.parametrize(
    ("printed", "amount", "held"), [("8.00", -8, True), ("8.00", 800, True), ("-8.00", 8, False)]
)
def test_a_printed_amount_that_the_vendor_reads_otherwise_is_held(printed, amount, held):
    assert read(from_azure, azure(TotalTax=azure_money(printed, amount))).review_requested is held


@pytest.mark.parametrize(
    ("unit", "length"), [("textElements", 3), ("unicodeCodePoint", 4), ("utf16CodeUnit", 5)]
)
def test_azures_pages_are_cut_in_the_unit_that_it_names(unit, length):
    pages = [
        {"pageNumber": 1, "spans": [{"offset": 0, "length": length}]},
        {"pageNumber": 2, "spans": [{"offset": length + 1, "length": 5}]},
    ]
    result = azure()["analyzeResult"] | {
        "stringIndexType": unit,
        "content": "e\u0301😀x\nTotal",
        "pages": pages,
    }
    assert read(from_azure, result).source.pages == ["e\u0301😀x", "Total"]


def test_the_older_azure_sdks_dict_is_read():
    region = {"page_number": 1, "polygon": [{"x": 10.0, "y": 20.0}, {"x": 30.0, "y": 40.0}]}
    price = {"value_type": "float", "value": 9.5, "content": "9,50", "confidence": None}
    fields = {
        "Total": price | {"confidence": 0.9, "bounding_regions": [region]},
        "TransactionDate": {"value_type": "date", "value": date(2026, 6, 12), "content": None},
        "Tip": None,
        "Items": {
            "value_type": "list",
            "value": [{"value_type": "dictionary", "value": {"TotalPrice": price}}],
        },
    }
    result = {
        "model_id": "prebuilt-receipt",
        "pages": [{"page_number": 1, "width": 100, "height": 100}],
        "documents": [{"doc_type": "receipt.retailMeal", "fields": fields}],
    }
    extraction = read(from_azure, result, policy=None)
    assert (extraction.type, extraction.fields["date"].value) == ("receipt", "2026-06-12")
    assert extraction.fields["stated_total"].box.bottom == 0.4
    assert amounts(extraction) == ["9,50"]


def test_document_ai_counts_pages_from_0_text_in_characters_and_leaves_zeros_out():
    def anchor(*segments):
        return {"text_segments": [{"start_index": str(a), "end_index": str(b)} for a, b in segments]}

    total = {"type_": "total_amount", "text_anchor": anchor((6, 8), (9, 11))}
    document = {
        "text": "Café \n9, 50",
        "pages": [{"layout": {"text_anchor": anchor(span)}} for span in [(0, 6), (6, 11)]],
        "entities": [total | {"page_anchor": {"page_refs": [{"page": "1"}]}}],
    }
    extraction = read(from_documentai, {"document": document})
    claim = extraction.fields["stated_total"]
    assert (claim.value, claim.page, claim.confidence) == ("9,50", 2, 0)
    assert extraction.source.pages == ["Café \n", "9, 50"]


def test_money_that_is_not_printed_comes_from_units_and_nanos():
    money = {"moneyValue": {"units": "-1", "nanos": -250_000_000}}
    extraction = read(from_documentai, documentai(entity("freight_amount", "", normalizedValue=money)))
    assert extraction.fields["shipping"].value == -1.25


def test_a_row_with_two_amounts_is_held_and_its_description_joined():
    row = line_entity(
        ("description", "Free"), ("amount", "0.00"), ("description", "sample"), ("amount", "7.10")
    )
    extraction = read(from_documentai, documentai(row))
    assert extraction.fields["line_items"].value[2]["description"]["value"] == "Free sample"
    assert objections(extraction) == ["review_requested"]


@pytest.mark.parametrize(
    ("reader", "response", "words"),
    [
        (from_textract, {"Blocks": [], "DocumentMetadata": {}}, "AnalyzeDocument"),
        (from_textract, azure(), "--format azure"),
        (from_textract, [textract(), textract()], "one job"),
        (from_textract, {"ExpenseDocuments": [{"SummaryFields": 3}]}, "ExpenseDocuments.0.SummaryFields"),
        (from_azure, {"status": "succeeded", "analyzeResult": {"documentResults": []}}, "v2"),
        (from_azure, {"modelId": "prebuilt-layout"}, "prebuilt-layout"),
        (from_documentai, {"extractions": [], "text": ""}, "LangExtract"),
        (from_documentai, {"total": 1}, "Its keys: total"),
        (from_documentai, 7, "SDK's response object"),
    ],
)
def test_another_shape_is_refused_by_name(reader, response, words):
    with pytest.raises(InputError, match=words):
        read(reader, response)


def test_a_misspelt_argument_is_not_ignored():
    with pytest.raises(TypeError, match="'name'"):
        read(from_azure, azure(), name={})
