"""What a reader makes of a raw value."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from gate.values.characters import fold

Status = Literal["ok", "blank", "invalid", "ambiguous"]
Value = Decimal | date | bool | str


@dataclass(slots=True)
class Reading:
    """One raw value, read by its field's type. Readings may be shared, so never change one."""

    status: Status
    value: Value | None = None
    key: str = ""
    """Canonical text: equal for equal values ("1250", "2026-06-12"); the folded text when unreadable."""
    text: str = ""
    """The raw value as text, after the regex step."""
    currency: str | None = None
    marker: str | None = None
    """One of "%", "CR" and "DR"."""
    options: tuple[Value, ...] = ()
    """Each thing that an ambiguous value could mean."""
    problem: str | None = None
    """Why an invalid or ambiguous value cannot be read, as a clause: "has no year"."""
    setting: str | None = None
    """The policy setting that would resolve an ambiguous value."""


BLANK = Reading("blank")


def unreadable(text: str, problem: str) -> Reading:
    """Return the reading of cleaned text that is not of its field's type."""
    return Reading("invalid", None, fold(text), text, problem=problem)
