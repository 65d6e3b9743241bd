from random import Random

import pytest

from gate import Calibration, Gate, Policy, calibrate

COLUMNS = {"item": "text", "quantity": "number", "price": "currency", "amount": "currency"}
NAMES = [f"name_{letter}" for letter in "abcde"]


def policy(order):
    columns = dict(order(COLUMNS.items()))
    fields = dict.fromkeys(NAMES, "text") | {"lines": {"type": "table", "columns": columns}}
    return Policy.model_validate({"types": {"form": {"fields": dict(order(fields.items()))}}})


def form(number):
    random = Random(number)
    fields = {name: f"{name} {random.randrange(3)}" for name in NAMES}
    row = {
        "item": "Rope",
        "quantity": 2,
        "price": "5.00",
        "amount": random.choice(["10.00", "10.00", "11.00"]),
    }
    return {"id": number, "type": "form", "fields": fields | {"lines": [row]}}


def test_a_calibration_gives_the_same_scores_when_the_policys_fields_are_reordered():
    forms = [form(number) for number in range(60)]
    calibration = calibrate(
        policy(list), forms, [{"id": each["id"], "fields": each["fields"]} for each in forms]
    )
    first, second = (Gate(policy(order), calibration).decide(form(99)).fields for order in (list, reversed))
    for name, field in first.items():
        assert second[name].score == pytest.approx(field.score, abs=2e-9)


def test_a_saved_calibration_keeps_its_policy_as_written():
    calibration = calibrate(policy(reversed), [form(1)], [{"id": 1, "fields": form(1)["fields"]}])
    assert Calibration.from_json(calibration.to_json()).policy.digest == policy(reversed).digest
    assert policy(reversed).digest != policy(list).digest
