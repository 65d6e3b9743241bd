"""Synthetic invoices, receipts and contracts for the starter policies, each with its true values."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Any

_PLACES = (
    "Harbour",
    "Alder",
    "Summit",
    "Meadow",
    "Granite",
    "Willow",
    "Beacon",
    "Copper",
    "Juniper",
    "Delta",
)
_TRADES = ("Supplies", "Logistics", "Systems", "Foods", "Instruments", "Textiles", "Packaging", "Labs")
_SHOPS = ("Cafe", "Market", "Bakery", "Deli", "Diner")
_GOODS = ("Rope", "Toner", "Cable", "Pallet", "Gasket", "Bracket", "Sealant", "Filter", "Valve", "Tarpaulin")
_DISHES = ("Coffee", "Soup", "Bagel", "Salad", "Juice", "Noodles", "Muffin", "Omelette", "Lemonade")
_STATES = ("Delaware", "New York", "California", "Texas", "Illinois", "Oregon", "Ontario")
_CLAUSES = (
    "Each party keeps the other's information in confidence, and uses it only for this agreement.",
    "Neither party may assign this agreement without the written consent of the other.",
    "Neither party is liable for a delay caused by events beyond its reasonable control.",
    "The supplier keeps records of the services, and shows them to the customer on request.",
)
_MONTHS = "January February March April May June July August September October November December"
_CENT = Decimal("0.01")


@dataclass(frozen=True, slots=True)
class Printed:
    """A value, in the form that an extractor returns it, and the line that prints it."""

    value: Any
    quote: str | None = None
    page: int = 1


@dataclass(slots=True)
class SyntheticDocument:
    pages: list[list[str]] = field(default_factory=lambda: [[]])
    truth: dict[str, Printed] = field(default_factory=dict)
    """A field that the document does not have is left out."""
    rivals: dict[str, Printed] = field(default_factory=dict)
    """Another printed value that is easily taken for the field's."""

    def write(self, line: str, value: Any = None, name: str | None = None) -> Printed:
        """Add a line, in which `value` takes the place of "{}". With a `name`, it is that field's value."""
        shown = value
        if isinstance(value, Decimal):
            shown, value = f"${value:,.2f}", f"{value:.2f}"
        elif isinstance(value, date):
            shown, value = f"{value.day} {_MONTHS.split()[value.month - 1]} {value.year}", value.isoformat()
        self.pages[-1].append(line.format(shown))
        printed = Printed(value, self.pages[-1][-1], len(self.pages))
        if name:
            self.truth[name] = printed
        return printed


def invoice(random: Random, size: int | None) -> SyntheticDocument:
    document = SyntheticDocument()
    write, rivals = document.write, document.rivals
    vendor, customer = _companies(random)
    issued = _day(random)
    write("{}", vendor, "vendor")
    write("Invoice number: {}", f"INV-{random.randrange(10_000, 100_000)}", "invoice_number")
    rivals["invoice_number"] = write("Your order: {}", f"PO-{random.randrange(1_000, 10_000)}")
    rivals["vendor"] = write("Bill to: {}", customer)
    rivals["due_date"] = write("Invoice date: {}", issued, "issue_date")
    rivals["issue_date"] = write("Delivered on {}", issued - timedelta(random.randint(1, 9)))
    write("Payment due: {}", issued + timedelta(random.choice((14, 30, 60))), "due_date")
    total = _write_rows(document, random, _GOODS, size or random.randint(2, 6), dearest=900)
    if random.random() < 0.5:
        total -= _write_share(document, "Discount {}", "discount", total, random.choice((2, 5, 10)))
    if random.random() < 0.5:
        write("Shipping {}", shipping := _money(random, 5, 60), "shipping")
        total += shipping
    total += _write_share(document, "Sales tax {}", "tax", total, random.choice((6, 7, 8)))
    write("Total due {}", total, "stated_total")
    rivals["stated_total"] = document.truth["subtotal"]
    return document


def receipt(random: Random, size: int | None) -> SyntheticDocument:
    document = SyntheticDocument()
    write, rivals = document.write, document.rivals
    day = _day(random)
    write("{}", f"{random.choice(_PLACES)} {random.choice(_SHOPS)}", "merchant")
    rivals["merchant"] = write("{}", f"{random.choice(_PLACES)} Shopping Centre")
    write("Date: {}", day, "date")
    total = _write_rows(document, random, _DISHES, size or random.randint(2, 5), dearest=18)
    total += _write_share(document, "Tax {}", "tax", total, random.choice((6, 7, 8)))
    if random.random() < 0.5:
        total += _write_share(document, "Tip {}", "tip", total, random.choice((10, 15, 20)))
    write("TOTAL {}", total, "stated_total")
    cash = (total // 10 + 1) * 10
    rivals["stated_total"] = write("Cash {}", cash)
    write("Change {}", cash - total)
    rivals["date"] = write("Coupon valid until {}", day + timedelta(30))
    return document


def contract(random: Random, size: int | None) -> SyntheticDocument:
    """It states two caps in the same words, and only a clause far from both says which prevails."""
    document = SyntheticDocument()
    write, rivals = document.write, document.rivals
    parties, start = _companies(random), _day(random)
    law, seat = random.sample(_STATES, 2)
    caps = [Decimal(50_000 * steps) for steps in random.sample(range(4, 41), 2)]
    prevailing = random.randrange(2)
    write("SERVICES AGREEMENT")
    document.truth["parties"] = Printed(parties, write("Between {}.", " and ".join(parties)).quote)
    rivals["effective_date"] = write("Signed on {}.", start - timedelta(random.randint(3, 30)))
    write("This agreement takes effect on {}.", start, "effective_date")
    write("It ends on {}.", start + timedelta(365 * random.randint(1, 3)), "end_date")
    write("The annual fee is {}.", Decimal(500 * random.randint(10, 180)), "annual_fee")
    rivals["annual_fee"] = write("The set-up charge is {}.", Decimal(100 * random.randint(5, 40)))
    rivals["notice_days"] = write("Invoices are payable within {} days.", random.choice((35, 45, 75)))
    write("Either party may terminate on {} days of notice.", random.choice((60, 90, 120)), "notice_days")
    write("This agreement is governed by the laws of {}.", law, "governing_law")
    rivals["governing_law"] = write("Hearings take place in {}.", seat)
    write("Where the schedules differ, Schedule {} prevails.", "AB"[prevailing])
    for _ in range((size or 0) - 3):
        document.pages.append(random.choices(_CLAUSES, k=30))
    for position, cap in enumerate(caps):
        document.pages.append([f"Schedule {'AB'[position]}", *random.sample(_CLAUSES, 2)])
        printed = write("The supplier's total liability is limited to {}.", cap)
        (document.truth if position == prevailing else rivals)["liability_cap"] = printed
    return document


WRITERS: dict[str, Callable[[Random, int | None], SyntheticDocument]] = {
    "invoice": invoice,
    "receipt": receipt,
    "contract": contract,
}


def _companies(random: Random) -> list[str]:
    return [f"{place} {random.choice(_TRADES)} Ltd" for place in random.sample(_PLACES, 2)]


def _day(random: Random) -> date:
    return date(2025, 1, 1) + timedelta(random.randrange(540))


def _money(random: Random, least: int, most: int) -> Decimal:
    return random.randint(least * 100, most * 100) * _CENT


def _write_rows(
    document: SyntheticDocument, random: Random, goods: tuple[str, ...], count: int, dearest: int
) -> Decimal:
    rows = [(random.choice(goods), _money(random, 2, dearest)) for _ in range(count)]
    document.truth["line_items"] = Printed(
        [
            {"description": name, "amount": document.write(f"{name} {{}}", amount).value}
            for name, amount in rows
        ]
    )
    subtotal = sum((amount for _, amount in rows), Decimal(0))
    document.write("Subtotal {}", subtotal, "subtotal")
    return subtotal


def _write_share(document: SyntheticDocument, line: str, name: str, of: Decimal, percent: int) -> Decimal:
    amount = (of * percent * _CENT).quantize(_CENT)
    document.write(line, amount, name)
    return amount
