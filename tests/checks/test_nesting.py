import pytest

from gate import Gate, Policy

FIELDS = {
    "buyer_name": "text",
    "total": "currency",
    "total_currency": "text",
    "lines": {"type": "table", "columns": {"item": "text", "price_net": "currency"}},
}
ROUTER = Gate(Policy.model_validate({"types": {"order": {"fields": FIELDS}}}))


def gaps(**fields):
    decision = ROUTER.decide({"id": "a", "type": "order", "fields": fields})
    return [reason.field for reason in decision.reasons if reason.code == "policy_gap"]


@pytest.mark.parametrize(
    ("fields", "held"),
    [
        ({"buyer": {"name": "Harbour"}}, "buyer_name"),
        ({"total": {"value": "5.00", "currency": "EUR"}}, "total_currency"),
        ({"lines": [{"item": "Rope"}, {"item": "Oars", "price": {"net": "5.00"}}]}, "lines"),
    ],
)
def test_a_value_inside_a_nested_object_is_held_and_not_taken_for_a_blank(fields, held):
    assert gaps(**fields) == [held]


def test_an_object_that_does_not_hold_the_value_holds_nothing_back():
    assert gaps(buyer={"name": None, "city": "Kiel"}, total={"value": "5.00", "confidence": 0.9}) == []


@pytest.mark.parametrize(
    ("fields", "held"),
    [
        ({"buyerName": "Harbour"}, ["buyer_name"]),
        ({"buyer_name": None, "Buyer Name": {"value": "Harbour"}}, ["buyer_name"]),
        ({"lines": [{"item": "Rope", "price_net": "1"}, {"item": "Oars", "PriceNet": "5.00"}]}, ["lines"]),
        ({"buyer_name": "Harbour", "BuyerName": "Dock"}, []),
        ({"BuyerName": None, "buyer_names": "Dock", "lines": [{"item": "Rope", "note": "x"}]}, []),
    ],
)
def test_a_value_under_another_spelling_of_its_name_is_not_taken_for_a_blank(fields, held):
    assert gaps(**fields) == held
