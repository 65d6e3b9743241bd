from decimal import Decimal, Inexact, localcontext
from random import Random

import pytest

from gate import Decision, Extraction, Gate, Policy
from gate.checks.inspection import Inspector

AMOUNTS = ("stated_total", "subtotal", "tax", "shipping", "discount")


def policy(gated=True, **totals):
    fields = {name: {"type": "currency", "gated": gated} for name in AMOUNTS} | {
        "vendor": "text",
        "lines": {"type": "table", "gated": gated, "columns": {"amount": "currency", "quantity": "number"}},
    }
    spec = {"lines": "lines.amount", "stated": "stated_total", "subtotal": "subtotal", "tax": "tax"}
    spec |= {"add": ["shipping"], "subtract": ["discount"]} | totals
    return Policy.model_validate({"types": {"invoice": {"fields": fields, "totals": spec}}})


def record(lines, total, text=None, **fields):
    fields |= {"lines": [{"amount": amount} for amount in lines], "stated_total": total}
    return {"id": "1", "type": "invoice", "fields": fields, "source": text and {"pages": [text]}}


def inspect(lines, total, under=None, **fields):
    inspector = Inspector((under or policy()).document_types["invoice"])
    return inspector.inspect(Extraction.parse(record(lines, total, **fields)))


def totals(lines, total, under=None, **fields):
    return inspect(lines, total, under, **fields).totals


@pytest.mark.parametrize(
    ("lines", "total", "others"),
    [
        (["40.00", "60.00"], "108.00", {"tax": "8.00", "subtotal": "100.00"}),
        ([0.1, 0.2], 0.3, {}),
        (["100.00"], "100.01", {}),
        (["100.00"], "103.00", {"tax": "8.00", "shipping": "5.00", "discount": "10.00"}),
        (["100.00"], "90.00", {"discount": "-10.00"}),
        (["100.00"], "90.00", {"discount": "(10.00)"}),
        (["100.00"], "90.00", {"discount": "10.00 CR"}),
        (["100.00"], "90.00", {"discount": "10.00", "subtotal": "90.00"}),
        (["100.00"], "99.98", {"shipping": "-0.02"}),
        (["100.00", "-20.00"], "80.00", {}),
        (["-100.00"], "-98.00", {"discount": "10.00", "tax": "-8.00"}),
        (["-100.00"], "-98.00", {"discount": "-10.00", "tax": "-8.00"}),
        (["100.00"], "108.00 CR", {"tax": "8.00"}),
        (["40.00 CR", "60.00 CR"], "100.00 CR", {}),
        (["$40.00", "60.00"], "USD 100.00", {}),
        (["0"], "0.00", {}),
    ],
)
def test_amounts_that_add_up_match(lines, total, others):
    inspection = inspect(lines, total, **others)
    assert inspection.totals.status == "match"
    assert inspection.reasons == []


@pytest.mark.parametrize(
    ("lines", "total", "others"),
    [
        (["100.00"], "100.02", {}),
        (["100.00"], "100.00", {"tax": "8.00"}),
        (["100.00"], "110.00", {"discount": "-10.00"}),
        (["100.00"], "-100.00", {}),
        (["100.00"], "108.00", {"tax": "8.00", "subtotal": "108.00"}),
        (["90.00"], "108.00", {"tax": "8.00", "subtotal": "100.00"}),
        (["100.00"], "100.00", {"calculated_total": "95.00"}),
        (["90.00"], "100.00", {"calculated_total": "100.00"}),
        ([], "100.00", {"calculated_total": "90.00"}),
        ([], "100.00", {"calculated_total": "100.00", "subtotal": "100.00", "tax": "8.00"}),
    ],
)
def test_a_mismatch_holds_every_field_in_the_sum_even_if_ungated(lines, total, others):
    inspection = inspect(lines, total, policy(gated=False), **others)
    assert [reason.code for reason in inspection.reasons] == ["total_mismatch"]
    assert inspection.held_fields() == {"lines", *AMOUNTS}


@pytest.mark.parametrize(
    ("lines", "total", "others", "why"),
    [
        ([], "0.00", {}, "no rows"),
        ([], "100.00", {"subtotal": "100.00"}, "no rows"),
        (["100.00"], None, {}, "stated_total is blank"),
        (["100.00", None], "100.00", {}, "row 2 has no amount"),
        (["100.00", "free"], "100.00", {}, "row 2 ('free') is unreadable"),
        (["1.250"], "1250", {}, "ambiguous"),
        (["100.00"], "100.00", {"tax": "exempt"}, "tax ('exempt') is unreadable"),
        (["100.00"], "119.00", {"tax": "19%"}, "tax ('19%') is"),
        (["100.00"], "100.00", {"calculated_total": "yes"}, "calculated_total"),
        (["€40.00", "$60.00"], "100.00", {}, "more than one currency"),
        (["€100.00"], "$100.00", {}, "more than one currency"),
        (["100.00", "20.00 CR"], "120.00", {}, "CR or DR"),
        (["100.00 CR"], "100.00 DR", {}, "CR or DR"),
        (["100.00"], "105.00", {"shipping": "5.00 CR"}, "CR or DR"),
    ],
)
def test_a_sum_that_cannot_be_made_is_held_and_says_why(lines, total, others, why):
    inspection = inspect(lines, total, policy(gated=False), **others)
    assert (inspection.totals.status, inspection.totals.calculated_total) == ("not_checkable", None)
    assert [reason.code for reason in inspection.reasons] == ["total_not_checkable"]
    assert why in inspection.reasons[0].describe()


@pytest.mark.parametrize(
    ("tax_included", "matching"), [("never", {"108"}), ("always", {"100"}), ("sometimes", {"100", "108"})]
)
def test_tax_included_says_which_reading_matches(tax_included, matching):
    under = policy(tax_included=tax_included)
    results = {total: totals(["100"], total, under, tax="8").status for total in ("92", "100", "108")}
    assert {total for total, status in results.items() if status == "match"} == matching


def test_where_lines_include_tax_the_subtotal_may_be_without_it():
    assert totals(["108"], "108", policy(tax_included="always"), tax="8", subtotal="100").status == "match"


@pytest.mark.parametrize(
    ("line", "total", "status"),
    [
        ("10.02", "10.00", "match"),
        ("10.03", "10.05", "match"),
        ("10.02", "10.02", "match"),
        ("-10.02", "-10.00", "match"),
        ("10.02", "10.05", "mismatch"),
        ("10.00", "10.02", "mismatch"),
    ],
)
def test_cash_rounding_allows_only_the_nearest_coin(line, total, status):
    assert totals([line], total, policy(cash_rounding="0.05")).status == status


@pytest.mark.parametrize("lines", [[], ["100.00"]])
@pytest.mark.parametrize("supplied", ["100.00", "108.00"])
def test_a_supplied_total_may_be_the_lines_or_the_whole_sum(lines, supplied):
    assert totals(lines, "108.00", tax="8.00", calculated_total=supplied).status == "match"


@pytest.mark.parametrize(("lines", "status"), [(["90"], "mismatch"), ([], "not_checkable")])
def test_as_evidence_the_check_adds_no_reason_and_still_shows(lines, status):
    inspection = inspect(lines, "100", policy(on_mismatch="evidence"))
    assert (inspection.totals.status, inspection.reasons) == (status, [])
    assert ("10 apart" if lines else "no rows") in inspection.totals.describe()


@pytest.mark.parametrize(
    ("lines", "total", "held"),
    [(["90"], "108", (False, True)), (["100"], "180", (True, False)), ([], "108", (None, True))],
)
def test_the_subtotal_shows_which_side_of_the_sum_held(lines, total, held):
    result = totals(lines, total, subtotal="100", tax="8")
    assert (result.lines_match_subtotal, result.subtotal_matches_total) == held


def test_a_stored_decision_shows_the_whole_sum():
    decision = Gate(policy()).decide(record(["40.00", "50.00"], "106.00", tax="8.00", discount="2.00"))
    stored = Decision.model_validate_json(decision.model_dump_json())
    assert stored.totals == decision.totals
    assert stored.reasons[0].describe() == (
        "The amounts do not add up: lines (2 rows) 90.00 - discount 2.00 + tax 8.00 = 96.00, and the stated "
        "total is 106.00: 10.00 apart, over the tolerance of 0.01. "
        "Likely cause: a row of 10.00 dropped from lines."
    )


@pytest.mark.parametrize(
    ("lines", "total", "others", "cause"),
    [
        (["41.00", "17.50", "17.50"], "58.50", {}, ("doubled_row", "lines", 3)),
        (["41.00", "17.50", "58.50"], "58.50", {}, ("extra_row", "lines", 3)),
        (["41.00"], "58.50", {}, ("dropped_row", "lines", None)),
        (["41.00", "71.50"], "58.50", {}, ("swapped_digits", "lines", 2)),
        (["41.00", "17.50"], "85.50", {"subtotal": "58.50"}, ("swapped_digits", "stated_total", None)),
        (["41.00", "17.50"], "5850", {}, ("shifted_decimal", "stated_total", None)),
        (["4.10", "17.50"], "58.50", {}, ("shifted_decimal", "lines", 1)),
        (["41.00"], "38.50", {"discount": "25.00"}, ("shifted_decimal", "discount", None)),
        (["41.00", "71.50"], "58.51", {"subtotal": "58.50"}, ("swapped_digits", "lines", 2)),
        (["41.00"], "41.00", {"subtotal": "14.00"}, ("swapped_digits", "subtotal", None)),
        (["41.00", "17.50"], "23.50", {}, ("wrong_sign", "lines", 2)),
        (["41.00"], "41.00", {"tax": "3.00"}, ("tax_not_added", "stated_total", None)),
    ],
)
def test_a_mismatch_names_its_likely_cause(lines, total, others, cause):
    found = totals(lines, total, **others).cause
    assert (found.kind, found.field, found.row) == cause


@pytest.mark.parametrize(
    ("between", "kind"),
    [
        ("Chain 10.00", "dropped_row"),
        ("Chain 2 x 3.50 7.00\nHook 1 x 3.00 3.00", "dropped_row"),
        ("Page 1 of 10", None),
    ],
)
def test_with_a_source_a_dropped_row_must_be_printed(between, kind):
    text = f"Rope 4 x 10.00 40.00\n{between}\nAnchor 50.00\nTotal 100.00"
    cause = totals(["40.00", "50.00"], "100.00", text=text).cause
    assert (cause and cause.kind) == kind


def test_the_change_is_not_taken_for_a_dropped_row():
    text = "Rope 41.00\nChain 17.50\nTotal 58.50\nCash 60.00\nChange 1.50"
    assert totals(["41.00", "17.50"], "60.00", text=text).cause.kind == "other_total"


def test_a_subtotal_taken_for_the_total_is_named_though_the_total_comes_after_it():
    text = "Rope 41.00\nChain 17.50\nSubtotal 58.50\nDiscount 5.00\nTax 3.10\nTotal 56.60"
    cause = totals(["41.00", "17.50"], "58.50", text=text, discount="5.00", tax="3.10").cause
    assert (cause.kind, cause.amount) == ("other_total", Decimal("56.60"))


def test_an_extractors_own_sum_in_another_currency_is_no_match():
    assert totals(["$40.00"], "$40.00", calculated_total="€40.00").status == "not_checkable"


def test_the_callers_decimal_context_changes_nothing():
    lines = ["12345678901234567890123456789012.34", "0.05"]
    expected = totals(lines, lines[0])
    with localcontext(prec=3, traps=[Inexact]):
        assert totals(lines, lines[0]) == expected
        assert "0.05 apart" in expected.describe()
    assert expected.status == "mismatch"


def test_any_sum_matches_in_any_order_until_its_total_moves_or_a_row_goes():
    random, under = Random(0), policy()

    def money(least, most):
        return Decimal(random.randint(least, most)).scaleb(-2)

    for _ in range(300):
        sign = random.choice((1, -1))
        lines = [sign * money(2, 10 ** random.randint(2, 12)) for _ in range(random.randint(2, 8))]
        tax, shipping, discount = (money(0, 5000) for _ in range(3))
        total = sum(lines) + sign * (tax + shipping - discount)
        others = {
            "tax": sign * tax,
            "shipping": sign * shipping,
            "discount": random.choice((1, -1)) * discount,
        }
        random.shuffle(lines)
        result = totals(lines, total, under, **others)
        assert result.status == "match"
        assert sum(term.amount for term in result.terms) == result.calculated_total == total
        for rows, stated in ((lines, total + random.choice((1, -1)) * money(2, 900)), (lines[1:], total)):
            broken = totals(rows, stated, under, **others)
            assert broken.status == "mismatch"
            assert f"{stated:f}".rstrip("0") in broken.describe()


def test_no_mix_of_odd_amounts_makes_the_check_fail():
    random = Random(0)
    odd = [
        None,
        0,
        "0.00",
        "-0",
        1e59,
        1e-59,
        "9",
        "90",
        "-9",
        "0.09",
        "5%",
        "3 CR",
        "€1",
        "$1",
        "x",
        [1],
        True,
    ]
    gates = [Gate(policy(tax_included=how, cash_rounding="0.05")) for how in ("never", "sometimes")]
    statuses = set()
    for _ in range(1500):
        pool = odd[: random.choice((10, len(odd)))]
        others = {name: random.choice(pool) for name in random.sample([*AMOUNTS[1:], "calculated_total"], 2)}
        text = random.choice([None, "Total 9\n90 0.09"])
        given = record(random.choices(pool, k=random.randint(0, 3)), random.choice(pool), text, **others)
        decision = random.choice(gates).decide(given)
        assert decision.totals.describe() in decision.explain()
        statuses.add(decision.totals.status)
    assert statuses == {"match", "mismatch", "not_checkable"}
