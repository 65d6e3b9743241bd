"""Synthetic invoices and a calibrated gate, for tests of the store and the workers."""

import json
import random
from functools import cache
from pathlib import Path

import tomli_w

from gate import Extraction, Gate, Label, Policy, calibrate
from gate.store.database import Store
from gate.store.history import by_decision_id, scan
from gate.store.reviews import add_review

SETTINGS = {
    "name": "payables",
    "max_field_error": 0.05,
    "audit_rate": 0,
    "max_retries": 1,
    "hold_duplicates": True,
    "types": {
        "invoice": {
            "fields": {
                "vendor": {"type": "text"},
                "total": {"type": "currency"},
                "note": {"type": "text", "gated": False},
            }
        }
    },
}


def policy(**changes):
    return Policy.model_validate(SETTINGS | changes)


def invoice(number, *, sure=True, **changes):
    """A sure invoice is auto-accepted. An unsure one has a total that is not in its text."""
    total = f"${100 + number}.50"
    return {
        "id": f"inv-{number}",
        "type": "invoice",
        "fields": {
            "vendor": {"value": "Harbour Supplies", "confidence": 0.99},
            "total": {"value": total, "confidence": 0.99} if sure else {"value": "$7.77", "confidence": 0.2},
        },
        "source": {"pages": [f"Harbour Supplies\nInvoice no. A{number}\nTotal {total}"]},
    } | changes


def unreadable(number, **changes):
    """An invoice that is sent back for another attempt."""
    return invoice(number, fields={"vendor": "Harbour Supplies", "total": "about ten"}, **changes)


def invoices(count):
    return [invoice(number, sure=number % 5 != 0) for number in range(count)]


@cache
def calibration(seed=0):
    chance = random.Random(seed)
    extractions, labels = [], []
    for number in range(300):
        record = invoice(number, sure=chance.random() > 0.2)
        if number % 2:
            # So that a value of the usual kind scores above the lowest that certified.
            for field in record["fields"].values():
                field["confidence"] *= 0.7
        if number % 10 == 0:
            record["fields"]["vendor"] = {"value": f"Smudge {number}", "confidence": 0.1}
        extractions.append(Extraction.parse(record))
        labels.append(
            Label(id=record["id"], fields={"vendor": "Harbour Supplies", "total": f"{100 + number}.50"})
        )
    return calibrate(policy(), extractions, labels, seed=seed)


def router(**changes):
    return Gate(policy(**changes), calibration())


def write_lines(path, records):
    lines = [record if isinstance(record, str) else json.dumps(record) for record in records]
    Path(path).write_text("".join(f"{line}\n" for line in lines))
    return path


def read_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write_gate(folder, **changes):
    """Write the policy and the calibration, and return the options that name them."""
    (folder / "policy.toml").write_text(tomli_w.dumps(SETTINGS | changes))
    calibration().save(folder / "calibration.json")
    return ["--policy", str(folder / "policy.toml"), "--calibration", str(folder / "calibration.json")]


def stored(url):
    with Store(url) as store:
        return list(scan(store))


def review(store, decision, fields, outcome="accepted"):
    with store.write() as connection:
        seq = by_decision_id(connection, [decision.decision_id])[decision.decision_id].seq
        add_review(connection, seq, "reviewer-1", outcome, fields)
