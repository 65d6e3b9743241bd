"""Places in a source. Pages count from 1; offsets count code points in the page as given."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

QuoteStatus = Literal["none", "holds_value", "lacks_value", "not_found"]


class Span(NamedTuple):
    page: int
    start: int
    end: int


class Candidate(NamedTuple):
    """A number or date printed in the source. Print that reads two ways gives two candidates."""

    page: int
    start: int
    end: int
    value: Decimal | date


@dataclass(slots=True)
class Sighting:
    """What a search for one value found."""

    span: Span | None
    """The occurrence inside the quote, else the first on the claimed page, else the first."""
    occurrences: Sequence[Span]
    quote: QuoteStatus
