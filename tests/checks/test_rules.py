from datetime import date

import pytest

from gate import Extraction, Policy
from gate.checks.inspection import Inspector

IBAN = {"type": "text", "checksum": "iban"}
TABLE = {"type": "table", "columns": {"quantity": {"type": "number", "minimum": 1}}}


def reasons(specs, values, **settings):
    policy = Policy.model_validate({"types": {"doc": {"fields": specs, **settings}}})
    extraction = Extraction(id="1", type="doc", fields=values)
    return Inspector(policy.document_types["doc"]).inspect(extraction).reasons


@pytest.mark.parametrize(
    ("rule", "spec", "passes", "fails"),
    [
        ("pattern", {"type": "text", "pattern": r"INV-\d{4}"}, "INV-1234", "INV-12345"),
        ("pattern", {"type": "text", "pattern": r"\d+", "replace": [["^No ", ""]]}, "No 12", "Nr 12"),
        ("minimum", {"type": "currency", "minimum": 0}, "0.00", "-0.01"),
        ("maximum", {"type": "number", "maximum": "0.3"}, 0.3, "0.31"),
        ("minimum", {"type": "date", "minimum": date(2020, 1, 1)}, "1 Jan 2020", "2019-12-31"),
        ("maximum", {"type": "date", "maximum": "2030-01-01"}, "2030-01-01", "2062-06-12"),
        ("review_above", {"type": "currency", "review_above": 10_000}, "$10,000.00", "$10,000.01"),
        ("review_above", {"type": "currency", "review_above": 10_000}, "-10000", "-50000"),
        ("checksum", IBAN, "GB82 WEST 1234 5698 7654 32", "GB82 WEST 1234 5698 7654 23"),
        ("checksum", {"type": "text", "checksum": "vat"}, "DE 136695976", "DE136695977"),
        ("checksum", {"type": "text", "checksum": "luhn", "many": True}, ["79927398713"], ["18", "19"]),
        ("minimum", TABLE, [{"quantity": 1}], [{"quantity": 1}, {"quantity": 0}]),
    ],
)
def test_a_value_that_breaks_a_rule_is_held(rule, spec, passes, fails):
    assert reasons({"x": spec}, {"x": passes}) == reasons({"x": spec}, {"x": None}) == []
    (reason,) = reasons({"x": spec}, {"x": fails})
    assert (reason.code, reason.rule, reason.named_fields) == ("rule_failed", rule, ("x",))


def test_a_rule_on_a_column_names_the_row():
    (reason,) = reasons({"x": TABLE}, {"x": [{"quantity": 1}, {"quantity": 0}]})
    assert "x row 2, quantity is '0', under the minimum of 1" in reason.describe()


@pytest.mark.parametrize(
    ("due", "held"), [("2026-06-11", [("issued", "due")]), ("12 June 2026", []), (None, [])]
)
def test_dates_out_of_order_hold_both_fields(due, held):
    found = reasons(
        {"issued": "date", "due": "date"}, {"issued": "2026-06-12", "due": due}, order=[["issued", "due"]]
    )
    assert [reason.named_fields for reason in found] == held


@pytest.mark.parametrize("choices", [["net_30", "other"], ["net_30"]])
def test_an_enums_other_is_a_gap_in_the_policy_whether_listed_or_not(choices):
    specs = {"terms": {"type": "enum", "values": choices}}
    assert reasons(specs, {"terms": "Net 30"}) == []
    (reason,) = reasons(specs, {"terms": "Other", "terms_detail": "half in advance"})
    assert (reason.code, reason.field) == ("policy_gap", "terms")
    assert "half in advance" in reason.describe()


def test_a_request_for_review_keeps_its_note():
    policy = Policy.model_validate({"types": {"doc": {"fields": {"x": "text"}}}})
    extraction = Extraction(id="1", type="doc", fields={}, review_requested=True, review_note="two totals")
    (reason,) = Inspector(policy.document_types["doc"]).inspect(extraction).reasons
    assert reason.describe().endswith("review it: two totals.")


def test_rows_that_use_none_of_the_columns_are_invalid():
    (reason,) = reasons({"x": TABLE}, {"x": [{"qty": 0}]})
    assert reason.code == "invalid_value"
    assert "none of its columns (quantity)" in reason.describe()
