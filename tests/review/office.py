"""A store with documents in it, and people at their desks."""

import hashlib
from functools import cache

import sqlalchemy as sa

from gate import Extraction, Gate, Label, Policy, Recorder, calibrate
from gate.service.export import final_values
from gate.service.review.desk import Desk
from gate.service.review.submission import Submission
from gate.service.status import status_of
from gate.store import tables
from gate.store.columns import now
from gate.store.database import Store
from gate.store.reviews import reviewed_decisions, reviews_of

SETTINGS = {
    "name": "payables",
    "max_field_error": 0.1,
    "audit_rate": 0,
    "types": {
        "bill": {"fields": {"vendor": "text", "total": "currency", "note": {"type": "text", "gated": False}}},
        "invoice": {
            "fields": {
                "issued": "date",
                "total": "currency",
                "lines": {"type": "table", "columns": {"item": "text", "amount": "currency"}},
            },
            "totals": {"lines": "lines.amount", "stated": "total"},
        },
    },
}
AUDIT_ALL = {"audit_rate": 1}


def policy(**changes):
    return Policy.model_validate(SETTINGS | changes)


def bill(number, **fields):
    total = f"${100 + number}.50"
    return {
        "id": f"bill-{number}",
        "type": "bill",
        "fields": {"vendor": "Harbour Supplies", "total": total} | fields,
        "source": {"pages": [f"Harbour Supplies\nBill no. A{number}\nTotal {total}"]},
    }


def truth(number, **fields):
    return {"vendor": "Harbour Supplies", "total": f"{100 + number}.50"} | fields


def invoice(number=1, **fields):
    lines = [{"item": "Rope", "amount": "40.00"}, {"item": "Oars", "amount": "50.00"}]
    text = f"Invoice A{number}\nIssued 12 June 2026\nRope 40.00\nOars 50.00\nTotal 90.00"
    return {
        "id": f"invoice-{number}",
        "type": "invoice",
        "fields": {"issued": "12 June 2026", "total": "90.00", "lines": lines} | fields,
        "source": {"pages": [text]},
    }


@cache
def trusting_calibration():
    """Clears every bill that passes the checks, whatever the scorer makes of it."""
    numbers = range(1000, 1040)
    fitted = calibrate(
        policy(),
        [Extraction.parse(bill(number)) for number in numbers],
        [Label(id=f"bill-{number}", fields=truth(number)) for number in numbers],
    )
    [stratum] = fitted.strata
    cells = tuple(
        cell if cell.blank else cell.model_copy(update={"threshold": 0.0}) for cell in stratum.cells
    )
    return fitted.model_copy(update={"strata": (stratum.model_copy(update={"cells": cells}),)})


class Office:
    def __init__(self, url):
        self.store = Store(url)
        self.desk = Desk(self.store, "reviewer-1")
        self.other_desk = Desk(self.store, "reviewer-2")
        with self.store.write() as connection:
            key = hashlib.sha256(b"the same draw in every run").hexdigest()
            connection.execute(tables.settings.insert().values(name="audit_key", value=key))

    def recorder(self, *, trusting=False, follow_activations=False, **changes):
        router = Gate(policy(**changes), trusting_calibration() if trusting else None)
        return Recorder(router, self.store, follow_activations=follow_activations)

    def route(self, *records, **changes):
        """Return the decision ids."""
        recorder = self.recorder(**changes)
        return [recorder.decide(record).decision_id for record in records]

    def submit(self, decision_id, **submission):
        return self.desk.submit(decision_id, Submission(**submission))

    def audit(self, decision_id, values):
        """Type these values, and stand by them."""
        if self.submit(decision_id, values=values) == "settle":
            disputed = self.desk.case(decision_id).to_check
            self.submit(decision_id, values={name: values[name] for name in disputed})

    def reviews(self):
        with self.store.read() as connection:
            return reviews_of(connection, reviewed_decisions(connection))

    def exported(self, after=0):
        return {final["id"]: final for final in final_values(self.store, after)[0]}

    def health(self):
        return status_of(self.store, now().replace(year=2020, month=1, day=1)).health

    def cell(self, name):
        return next(cell for part in self.health().strata for cell in part.cells if cell.name == name)

    def everything_stored(self):
        with self.store.read() as connection:
            names = sa.inspect(connection).get_table_names()
            return repr([connection.exec_driver_sql(f"SELECT * FROM {name}").all() for name in names])
