"""How many more labels a cell needs."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Plan:
    more_labels: int | None
    """None when no number will do, because even the best-scored values are wrong too often."""
    share_cleared: float
    """About what those labels would let the cell clear."""
