"""How a document type adds up, and how one document did."""

from collections import Counter
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from gate.values.record import Record, Settings


def one_is_a_list(given: Any) -> Any:
    return (given,) if isinstance(given, str) or callable(given) else given


Names = Annotated[tuple[str, ...], BeforeValidator(one_is_a_list)]


class TotalsSpec(Settings):
    lines: str
    """The column to sum, as "table.column"."""
    stated: str
    subtotal: str | None = None
    tax: str | None = None
    add: Names = ()
    subtract: Names = ()
    tax_included: Literal["never", "always", "sometimes"] = "never"
    tolerance: Decimal = Field(default=Decimal("0.01"), ge=0, max_digits=30)
    cash_rounding: Decimal | None = Field(default=None, gt=0, max_digits=30)
    on_mismatch: Literal["review", "evidence"] = "review"

    @model_validator(mode="after")
    def _each_amount_counts_once(self) -> Self:
        for name, count in Counter(self.amounts).items():
            if count > 1:
                raise ValueError(f"'{name}' is in the sum {count} times. Give each field one part in it.")
        if self.tax_included != "never" and self.tax is None:
            raise ValueError(
                'tax_included needs the field that holds the tax. Add tax = "tax", or remove it.'
            )
        return self

    @property
    def table(self) -> str:
        return self.lines.rpartition(".")[0]

    @property
    def column(self) -> str:
        return self.lines.rpartition(".")[2]

    @property
    def amounts(self) -> tuple[str, ...]:
        """The single amounts in the sum, the stated total first."""
        named = (self.stated, self.subtotal, self.tax, *self.add, *self.subtract)
        return tuple(name for name in named if name is not None)


class Term(Record):
    """One part of the sum, with the sign that it was added with."""

    field: str
    amount: Decimal
    rows: int | None = Field(default=None, exclude_if=lambda rows: rows is None)
    """How many rows of a table this part sums."""

    def describe(self, *, first: bool) -> str:
        rows = f" ({self.rows:,} row{'s' * (self.rows != 1)})" if self.rows else ""
        if first:
            return f"{self.field}{rows} {self.amount:f}"
        return f"{'-' if self.amount < 0 else '+'} {self.field}{rows} {self.amount.copy_abs():f}"


CauseKind = Literal[
    "dropped_row",
    "dropped_amount",
    "doubled_row",
    "extra_row",
    "swapped_digits",
    "shifted_decimal",
    "wrong_sign",
    "tax_not_added",
    "other_total",
]
_CAUSES: dict[CauseKind, str] = {
    "dropped_row": "a row of {amount} dropped from {place}",
    "dropped_amount": "a dropped tax, charge or discount; the text has {amount}, which no field holds",
    "doubled_row": "a doubled row; {place} repeats {amount}",
    "extra_row": "an extra row; the sum holds without {place}, which is {amount}",
    "swapped_digits": "two swapped digits in {place}",
    "shifted_decimal": "a shifted decimal mark in {place}",
    "wrong_sign": "a wrong sign on {place}",
    "other_total": "{place} is another amount, such as the cash tendered; the text also has {amount}",
    "tax_not_added": "the total is the amount before tax, or the lines include tax (see tax_included)",
}


class Cause(Record):
    """One slip that would account for the whole difference."""

    kind: CauseKind
    field: str | None = None
    """None when the slip fits several values."""
    row: int | None = None
    amount: Decimal | None = None

    def describe(self) -> str:
        place = (self.field or "one of the amounts") + (f" row {self.row}" if self.row else "")
        return _CAUSES[self.kind].format(place=place, amount=f"{self.amount or Decimal(0):f}")


class Sum(Record):
    """The figures of one totals check. A check that was not made is None."""

    stated_total: Decimal | None = None
    calculated_total: Decimal | None = None
    difference: Decimal | None = None
    """The stated total less the calculated one."""
    tolerance: Decimal | None = None
    terms: tuple[Term, ...] = ()
    tax_included: bool = False
    """Whether the tax was taken to be in the lines already, and left out of `terms`."""
    subtotal: Decimal | None = None
    supplied_total: Decimal | None = None
    """The extractor's own `calculated_total`."""
    sum_matches_total: bool | None = None
    lines_match_subtotal: bool | None = None
    subtotal_matches_total: bool | None = None
    supplied_matches_sum: bool | None = None
    cause: Cause | None = None

    def describe_sum(self) -> str:
        terms = " ".join(term.describe(first=not position) for position, term in enumerate(self.terms))
        working = f"{terms} = " if terms else "they come to "
        included = " (tax included)" if self.tax_included else ""
        text = f"{working}{self.calculated_total:f}{included}, and the stated total is {self.stated_total:f}"
        if self.difference:
            side = (
                "within rounding" if self.sum_matches_total else f"over the tolerance of {self.tolerance:f}"
            )
            text += f": {self.difference.copy_abs():f} apart, {side}"
        sentences = [text]
        if self.lines_match_subtotal is False:
            sentences.append(f"The subtotal, {self.subtotal:f}, does not agree with the lines")
        elif self.subtotal_matches_total is False and self.sum_matches_total:
            sentences.append(f"The subtotal, {self.subtotal:f}, does not lead to the stated total")
        if self.supplied_matches_sum is False:
            sentences.append(f"The extractor's calculated_total, {self.supplied_total:f}, is not that sum")
        if self.cause:
            sentences.append(f"Likely cause: {self.cause.describe()}")
        return ". ".join(sentences) + "."

    def describe_mismatch(self) -> str:
        return f"The amounts do not add up: {self.describe_sum()}"


def describe_not_checkable(why: str | None) -> str:
    return f"The total cannot be checked: {why}."


class Totals(Sum):
    status: Literal["match", "mismatch", "not_checkable"]
    why: str | None = None
    """What made the sum impossible to check."""
    malformed: bool = Field(default=False, exclude_if=lambda malformed: not malformed)
    """Whether that was an amount's form, as against one that is absent or ambiguous."""

    def describe(self) -> str:
        if self.status == "not_checkable":
            return describe_not_checkable(self.why)
        if self.status == "mismatch":
            return self.describe_mismatch()
        return f"The amounts add up: {self.describe_sum()}"
