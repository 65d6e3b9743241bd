from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from gate import Decision, Extraction, Gate, Label, Policy, calibrate
from gate.errors import CalibrationError, InputError
from gate.routing import scoring
from tests.builders import bill, bill_policy, bills


@pytest.fixture(scope="module")
def calibration():
    return calibrate(bill_policy(), *bills(300))


@pytest.fixture(scope="module")
def router(calibration):
    return Gate(bill_policy(), calibration)


def codes(decision):
    return [reason.code for reason in decision.reasons]


def test_a_sound_document_is_accepted_with_provenance_for_each_value(router):
    record, label = bill(1001)
    decision = router.decide(record)
    total = decision.fields["stated_total"]
    assert (decision.route, total.cleared, total.value) == (
        "auto_accept",
        True,
        Decimal(label.fields["stated_total"]),
    )
    assert record["source"]["pages"][0][total.provenance.start : total.provenance.end] == total.raw
    assert (total.provenance.document, total.provenance.quote) == ("bill-1001.pdf", f"Total {total.raw}")


def test_a_value_from_the_wrong_line_is_held_and_the_explanation_says_why(router):
    record, label = bill(1001, took_cash=True)
    decision = router.decide(record)
    assert (decision.route, decision.fields_to_check) == ("review", ["stated_total"])
    assert decision.fields["vendor"].cleared
    story = decision.explain()
    for expected in (
        "follows 'cash'",
        f"{label.fields['stated_total']} stands in a likelier place",
        'page 1 of bill-1001.pdf: "Cash ',
        router.calibration.digest,
        router.policy.digest,
    ):
        assert expected in story


def test_a_decision_reads_back_from_json_unchanged(router):
    decision = router.decide(bill(1001, took_cash=True)[0])
    assert Decision.model_validate_json(decision.model_dump_json()) == decision


def test_without_a_calibration_nothing_clears():
    assert codes(Gate(bill_policy()).decide(bill(1)[0])) == ["not_certified"] * 2


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"extractor": "another"}, "unknown_stratum"),
        ({"type": "letter"}, "policy_gap"),
        ({"attempt": 2}, "unknown_stratum"),
        ({"review_requested": True}, "review_requested"),
        ({"failure": "cut off"}, "extraction_failed"),
        ({"source": None}, "below_threshold"),
        ({"fields": {}}, "not_certified"),
    ],
)
def test_what_the_calibration_does_not_cover_clears_nothing(router, change, code):
    decision = router.decide(bill(1001, **change)[0])
    assert decision.route == "review"
    assert code in codes(decision)
    assert not any(field.cleared for field in decision.fields.values())


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ({"value": "77777.77", "confidence": 1.0}, "not found in the text"),
        ({"confidence": None}, "came without a confidence"),
        ({"quote": "Grand sum payable by standing order"}, "its quote is not in the text"),
    ],
)
def test_a_doubt_that_no_label_showed_sends_the_value_to_review(router, claim, words):
    record, _ = bill(1001)
    record["fields"]["stated_total"] |= claim
    (reason,) = [each for each in router.decide(record).reasons if each.field == "stated_total"]
    assert (reason.code, reason.score) == ("below_threshold", 0)
    assert words in reason.describe()


def test_a_second_extractor_that_disagrees_is_named(router):
    record, _ = bill(1001, alternatives=[{"extractor": "ocr", "fields": {"stated_total": "33.80"}}])
    assert "the second extractor read 33.80" in router.decide(record).explain()


def test_an_error_inside_the_gate_ends_in_review(router, monkeypatch):
    monkeypatch.setattr(scoring, "gather", lambda inspection: 1 / 0)
    decision = router.decide(bill(1001)[0])
    assert (decision.route, codes(decision)) == ("review", ["gate_error"])
    assert "ZeroDivisionError" in decision.explain()


def test_a_suspended_cell_holds_only_its_own_values(router):
    key = next(key for key in router.calibration.cells if key.field == "vendor" and not key.blank)
    decision = router.decide(bill(1001)[0], suspended=frozenset([key]))
    assert (codes(decision), decision.fields["stated_total"].cleared) == (["suspended"], True)


def test_a_field_that_the_policy_does_not_name_is_kept_and_not_gated(router):
    record, _ = bill(1001)
    record["fields"]["note"] = {"lines": ["a", "b"]}
    decision = router.decide(record)
    assert (decision.route, decision.fields["note"].content) == ("auto_accept", {"lines": ["a", "b"]})


def test_an_uncertified_document_budget_holds_every_field():
    policy = bill_policy(max_document_error=0.001)
    decision = Gate(policy, calibrate(policy, *bills(300))).decide(bill(1001)[0])
    assert (codes(decision), decision.fields_to_check) == (["not_certified"], ["vendor", "stated_total"])


def test_threads_agree_with_one_another(router):
    records = bills(60, start=2000)[0]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(router.decide, records)) == [router.decide(record) for record in records]


@pytest.mark.parametrize(
    ("settings", "difference"),
    [
        ({"max_field_error": 0.01}, "max_field_error was 0.05 and is now 0.01"),
        ({"locale": "de_DE"}, "locale was not set and is now de_DE"),
        ({"confidence_level": 0.99}, "confidence_level"),
        ({"stratify_by": ["channel"]}, "stratify_by"),
        ({"vendor_names": {"azure": {"AmountDue": "stated_total"}}}, "vendor_names"),
    ],
)
def test_a_calibration_made_under_other_settings_is_refused_by_name(calibration, settings, difference):
    with pytest.raises(CalibrationError, match=difference):
        Gate(bill_policy(**settings), calibration)


def test_operational_settings_may_differ(calibration):
    router = Gate(bill_policy(audit_rate=0.5, max_retries=2, name="renamed"), calibration)
    assert router.decide(bill(1001)[0]).route == "auto_accept"


def test_another_evidence_version_cannot_route(calibration):
    with pytest.raises(CalibrationError, match="evidence version 0"):
        Gate(bill_policy(), calibration.model_copy(update={"evidence_version": 0}))


def test_a_table_with_a_cell_that_is_not_in_the_text_is_held():
    table = {"type": "table", "columns": {"quantity": "number", "price": "currency", "amount": "currency"}}
    policy = Policy.model_validate({"max_field_error": 0.05, "types": {"order": {"fields": {"rows": table}}}})

    def order(number, misread):
        truth = [
            {"quantity": 2, "price": f"{number + n}.00", "amount": f"{2 * (number + n)}.00"} for n in (1, 2)
        ]
        page = "\n".join(" | ".join(map(str, row.values())) for row in truth)
        rows = [truth[0] | ({"amount": "99999.00"} if misread else {}), truth[1]]
        extraction = Extraction(id=str(number), type="order", fields={"rows": rows}, source={"pages": [page]})
        return extraction, Label(id=str(number), fields={"rows": truth})

    router = Gate(policy, calibrate(policy, *zip(*(order(n, n % 5 == 0) for n in range(150)), strict=True)))
    assert router.decide(order(201, False)[0]).route == "auto_accept"
    held = router.decide(order(201, True)[0])
    assert held.route == "review"
    assert "not found in the text" in held.explain()


def test_a_suspension_given_as_a_bare_name_is_refused_and_not_ignored(router):
    with pytest.raises(InputError, match="CellKey"):
        router.decide(bill(1001)[0], suspended={"vendor"})
