"""Labelled bills, whose total is right when it follows "Total" and wrong when it follows "Cash"."""

from random import Random

from gate import Extraction, Label, Policy


def bill_policy(**settings):
    fields = {"vendor": {"type": "text"}, "stated_total": {"type": "currency"}}
    return Policy.model_validate({"max_field_error": 0.05, "types": {"bill": {"fields": fields}}, **settings})


def bill(number, *, took_cash=False, **changes):
    """One extraction as a dict, and its label."""
    random = Random(number)
    vendor = f"{random.choice(['Harbour', 'Northgate', 'Quillfeather', 'Larkspur'])} Supplies"
    total = random.randrange(100, 9000) / 100
    cash = total + random.randrange(100, 2000) / 100
    page = f"{vendor}\nBill no. {number}\nTotal {total:.2f}\nCash {cash:.2f}\nThank you"
    record = {
        "id": f"bill-{number}",
        "type": "bill",
        "fields": {
            "vendor": {"value": vendor, "confidence": 0.9},
            "stated_total": {"value": f"{cash if took_cash else total:.2f}", "confidence": 0.9},
        },
        "source": {"name": f"bill-{number}.pdf", "pages": [page]},
    }
    return record | changes, Label(id=record["id"], fields={"vendor": vendor, "stated_total": f"{total:.2f}"})


def bills(count, *, wrong_every=8, start=0, **changes):
    drawn = [bill(n, took_cash=n % wrong_every == 0, **changes) for n in range(start, start + count)]
    return [Extraction.model_validate(record) for record, _ in drawn], [label for _, label in drawn]


def cell_of(calibration, field, *, blank=False, stratum=0):
    return next(
        cell for cell in calibration.strata[stratum].cells if (cell.field, cell.blank) == (field, blank)
    )
