import pytest

from gate import Gate, Policy
from gate.errors import InputError

TEXT = "Invoice INV-1234\nIssued 12 June 2026\nRope 41.00\nChain 17.50\nTax 4.68\nTotal 63.18"
RIGHT = {
    "number": "INV-1234",
    "issued": "2026-06-12",
    "lines": [{"amount": "41.00"}, {"amount": "17.50"}],
    "tax": "4.68",
    "stated_total": "63.18",
}
BAD_DATE = {"issued": "the twelfth"}
IBAN = "GB82WEST12345698765423"


def make_gate(max_retries=2, **specs):
    fields = {
        "number": {"type": "text", "required": True, "pattern": r"INV-\d{4}"},
        "issued": "date",
        "note": "text",
        "iban": {"type": "text", "checksum": "iban"},
        "terms": {"type": "enum", "values": ["net_30", "other"]},
        "lines": {"type": "table", "gated": False, "columns": {"amount": "currency"}},
        "tax": "currency",
        "discount": "currency",
        "stated_total": {"type": "currency", "review_above": 9000},
    }
    totals = {"lines": "lines.amount", "stated": "stated_total", "tax": "tax", "subtract": ["discount"]}
    kind = {"fields": fields | specs, "totals": totals}
    return Gate(Policy.model_validate({"max_retries": max_retries, "types": {"invoice": kind}}))


def decide(changes, *previous, gate=None, text=TEXT, **record):
    source = text and {"pages": [text]}
    given = {"id": "1", "type": "invoice", "fields": RIGHT | changes, "source": source} | record
    return (gate or make_gate()).decide(given, previous=previous)


def codes(decision):
    return {reason.code for reason in decision.reasons} - {"not_certified"}


def rows(*amounts):
    return {"lines": [{"amount": amount} for amount in amounts]}


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        (BAD_DATE, "issued is 'the twelfth', which cannot be read as date"),
        ({"number": "1234"}, r"does not match INV-\d{4}"),
        ({"iban": IBAN}, "not a valid iban"),
        ({"lines": "Rope and chain"}, "not a list of rows"),
        ({"lines": [{"price": "58.50"}]}, "none of its columns"),
        (rows("41.00", "lots"), "row 2 ('lots') is unreadable"),
        (rows("41.00"), "exactly once"),
        (rows("41.00", "17.50", "17.50"), "exactly once"),
        (rows("41.00", "71.50"), "row 2, amount is '71.50', which was not found"),
        ({"tax": None}, "not the total"),
        ({"calculated_total": "70.00"}, "calculated_total is 70.00"),
    ],
)
def test_errors_of_format_structure_and_arithmetic_are_retried(changes, told):
    decision = decide(changes)
    assert decision.route == "retry"
    assert told in decision.feedback
    assert '"stated_total":"63.18"' in decision.feedback
    unretried = decide(changes, gate=make_gate(max_retries=0))
    assert (unretried.route, unretried.feedback, codes(unretried)) == ("review", None, codes(decision))


@pytest.mark.parametrize(
    ("changes", "record"),
    [
        ({"number": None}, {}),
        ({"lines": []}, {}),
        ({"terms": "other"}, {}),
        ({"tax": "4.680"}, {}),
        (rows("9100.00") | {"tax": None, "stated_total": "9100.00"}, {}),
        ({}, {"review_requested": True}),
        ({}, {"failure": "cut off"}),
        ({"iban": IBAN}, {"text": f"{TEXT}\nIBAN {IBAN}"}),
        ({"stated_total": "68.13"}, {"text": TEXT.replace("63.18", "68.13")}),
        ({"discount": "3.00"}, {"text": f"{TEXT}\nDiscount -3.00"}),
        (rows("41.00", "17.50", "17.50"), {"text": f"Chain 17.50\n{TEXT}"}),
        ({"note": "Paid"}, {"gate": make_gate(note={"type": "text", "must_be_in_source": True})}),
    ],
)
def test_what_no_retry_can_mend_goes_to_review_at_once(changes, record):
    for others in ({}, BAD_DATE):
        decision = decide(changes | others, **record)
        assert (decision.route, decision.feedback) == ("review", None)
        assert codes(decision) - {"invalid_value"}


@pytest.mark.parametrize(
    ("changes", "specs", "secrets"),
    [
        (rows("41.00"), {}, ["45.68", "17.5", "58.5"]),
        ({"stated_total": "36.18"}, {}, ["63.18", "27", "58.5", "swapped"]),
        ({"note": "900"}, {"note": {"type": "number", "maximum": 777}}, ["777"]),
        ({"note": "GBP"}, {"note": {"type": "text", "pattern": "^(EUR|USD)$"}}, ["EUR", "USD"]),
    ],
)
def test_feedback_never_says_what_would_pass(changes, specs, secrets):
    feedback = decide(changes, gate=make_gate(**specs)).feedback
    assert [secret for secret in secrets if secret in feedback] == []


def test_the_same_errors_twice_are_no_progress():
    second = decide(BAD_DATE | {"note": "Rope"}, decide(BAD_DATE), attempt=2)
    assert (second.route, codes(second)) == ("review", {"invalid_value", "no_progress"})


def test_retries_run_out():
    decisions = []
    for attempt, issued in enumerate(["a", "b", "c"], 1):
        decisions.append(decide({"issued": issued}, *decisions, attempt=attempt))
    assert [decision.route for decision in decisions] == ["retry", "retry", "review"]
    assert codes(decisions[-1]) == {"invalid_value", "retries_exhausted"}


def test_a_mended_answer_is_in_a_stratum_of_its_own_even_if_it_forgets_its_number():
    first = decide(BAD_DATE)
    second = decide({}, first)
    assert (codes(second), second.attempt) == (set(), 2)
    assert second.stratum.retried
    assert not first.stratum.retried


@pytest.mark.parametrize(
    ("mended", "held"),
    [
        (rows("41.00") | {"stated_total": "45.68"}, ("not_in_source", "stated_total")),
        (rows("58.50"), ("not_in_source", "lines")),
        ({"note": "Paid"}, ("not_in_source", "note")),
        ({"issued": None}, ("rule_failed", "issued")),
        ({"lines": [], "calculated_total": "63.18"}, ("rule_failed", "lines")),
    ],
)
def test_a_change_that_the_source_does_not_support_is_held(mended, held):
    second = decide(mended, decide(rows("41.00")), attempt=2)
    assert second.route == "review"
    assert [(r.code, r.field) for r in second.reasons if r.code != "not_certified"] == [held]


def test_a_retry_may_not_use_one_printed_amount_twice():
    text = TEXT.replace("Chain 17.50", "Chain ?").replace("63.18", "86.68")
    first = decide(BAD_DATE | rows("41.00", "lots") | {"stated_total": "86.68"}, text=text)
    second = decide(rows("41.00", "41.00") | {"stated_total": "86.68"}, first, text=text)
    assert [(r.field, r.row) for r in second.reasons if r.code == "not_in_source"] == [("lines", 2)]


def test_an_unchanged_value_need_not_be_in_the_source_unless_the_first_attempt_is_unknown():
    unprinted = {"note": "Paid"}
    assert codes(decide(unprinted, decide(unprinted | BAD_DATE), attempt=2)) == set()
    alone = decide(unprinted, attempt=2)
    assert codes(alone) == codes(decide(unprinted, alone, attempt=3)) == {"not_in_source"}


def test_without_a_source_no_change_can_be_confirmed():
    assert codes(decide({}, decide(BAD_DATE, text=None), text=None)) == {"not_in_source"}


def test_another_documents_decision_is_refused_as_previous():
    with pytest.raises(InputError, match="only attempts at '1'"):
        decide({}, decide(BAD_DATE, id="2"))
