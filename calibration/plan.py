"""What more labels would do for a cell."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Plan:
    more_labels: int | None
    """None when no number will do, because even the best-scored values are wrong too often."""
    share_cleared: float | None = None
    """About what those labels would clear. None when it is too early to tell: the number is then a floor."""

    def describe(self) -> str:
        if self.more_labels is None:
            return "more labels will not help, as the extractor is too weak here for this budget"
        if self.share_cleared is None:
            return f"it takes at least {self.more_labels:,} more labels"
        return f"about {self.more_labels:,} more labels would clear about {self.share_cleared:.0%}"
