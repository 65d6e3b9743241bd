"""How a document type adds up, and how one document did."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from gate.values.record import Record, Settings


class TotalsSpec(Settings):
    lines: str
    """The column to sum, as "table.column"."""
    stated: str
    subtotal: str | None = None
    tax: str | None = None
    add: tuple[str, ...] = ()
    subtract: tuple[str, ...] = ()
    tax_included: Literal["never", "always", "sometimes"] = "never"
    tolerance: Decimal = Field(default=Decimal("0.01"), ge=0)
    cash_rounding: Decimal | None = Field(default=None, gt=0)
    on_mismatch: Literal["review", "evidence"] = "review"

    @property
    def amounts(self) -> tuple[str, ...]:
        """The single amounts in the sum, the stated total first."""
        named = (self.stated, self.subtotal, self.tax, *self.add, *self.subtract)
        return tuple(name for name in named if name)


class Totals(Record):
    status: Literal["match", "mismatch", "not_checkable"]
    stated_total: Decimal | None = None
    calculated_total: Decimal | None = None
