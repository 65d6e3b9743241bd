"""Gather the amounts of one document's sum, or say why they cannot be added."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from gate.checks.values import ReadValue
from gate.model.reasons import shortened
from gate.model.totals import TotalsSpec
from gate.values.currencies import may_be_one_currency

ZERO = Decimal(0)


class NotCheckableError(Exception):
    """Its message is a clause that says why."""


class MalformedAmountError(NotCheckableError):
    """The extractor gave something in the wrong form."""


class Amount(NamedTuple):
    field: str
    row: int | None
    value: Decimal
    read: ReadValue


@dataclass(slots=True)
class Amounts:
    """Every amount but the lines. A blank one is None, or is left out of its list."""

    stated: Amount
    subtotal: Amount | None
    tax: Amount | None
    added: list[Amount]
    subtracted: list[Amount]

    def __iter__(self) -> Iterator[Amount]:
        return filter(None, (self.stated, self.subtotal, self.tax, *self.added, *self.subtracted))


def amount_of(read: ReadValue, field: str, row: int | None = None) -> Amount | None:
    reading = read.reading
    if reading.status == "blank":
        return None
    if reading.status == "ok" and isinstance(reading.value, Decimal) and reading.marker != "%":
        return Amount(field, row, reading.value, read)
    place = f"the amount in {field} row {row}" if row else field
    place += f" ('{shortened(reading.text)}')"
    if reading.status == "ambiguous":
        raise NotCheckableError(f"{place} is ambiguous until the policy sets {reading.setting or 'locale'}")
    raise MalformedAmountError(
        f"{place} is {'a rate, not an amount' if reading.status == 'ok' else 'unreadable'}"
    )


def single_amounts(spec: TotalsSpec, fields: Mapping[str, ReadValue]) -> Amounts:
    def single(name: str | None) -> Amount | None:
        return None if name is None else amount_of(fields[name], name)

    def several(names: tuple[str, ...]) -> list[Amount]:
        return [
            amount
            for name in names
            if not fields[name].blank
            for row, _, value in fields[name].scalars()
            if (amount := amount_of(value, name, row))
        ]

    stated = single(spec.stated)
    if stated is None:
        raise NotCheckableError(f"{spec.stated} is blank")
    return Amounts(stated, single(spec.subtotal), single(spec.tax), several(spec.add), several(spec.subtract))


def line_amounts(table_name: str, column: str, table: ReadValue) -> list[Amount]:
    if table.rows is None and not table.blank:
        raise MalformedAmountError(f"{table_name} {table.reading.problem}")
    amounts = []
    for number, row in enumerate(table.rows or (), 1):
        if (amount := amount_of(row[column], table_name, number)) is None:
            raise NotCheckableError(f"{table_name} row {number} has no {column}")
        amounts.append(amount)
    return amounts


def require_like_amounts(lines: list[Amount], amounts: Amounts) -> None:
    """Refuse to add two currencies, or credits to debits: a marker is not a sign."""
    readings = [amount.read.reading for amount in (*lines, *amounts)]
    currencies = {reading.currency for reading in readings if reading.currency}
    for first, second in combinations(sorted(currencies), 2):
        if not may_be_one_currency(first, second):
            raise NotCheckableError(f"the amounts are in more than one currency ({first} and {second})")
    if not any(reading.marker for reading in readings):
        return
    on_lines = {line.read.reading.marker for line in lines if line.value}
    others = filter(None, (amounts.subtotal, amounts.tax, *amounts.added))
    markers = on_lines | {amount.read.reading.marker for amount in others if amount.value}
    if len(on_lines) > 1 or markers - {None, amounts.stated.read.reading.marker}:
        raise NotCheckableError("only some amounts are marked CR or DR, and a marker does not give a sign")
