"""Place each cell of a table beside the rest of its row, where its value is printed more than once."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cache

from gate.checks.provenance.places import Sighting, Span


def keep_rows_together(pages: Sequence[str], rows: Iterable[Sequence[Sighting]]) -> None:
    """A row stands where its rarest value does, and a repeated row at the next such place."""

    # Counting the lines between two places each time would take time by the square of the rows.
    @cache
    def line_ends(page: int) -> list[int]:
        return [end.start() for end in re.finditer("\n", pages[page - 1])]

    anchor = None
    for found in rows:
        if not found:
            continue
        rarest = min(found, key=_choices)
        if anchor and _choices(rarest) > 1:
            following = bisect_right(rarest.occurrences, anchor)
            if following < len(rarest.occurrences):
                rarest.span = rarest.occurrences[following]
        anchor = rarest.span
        for sighting in found:
            if anchor and sighting is not rarest and _choices(sighting) > 1:
                sighting.span = (
                    _nearest(line_ends(anchor.page), anchor, sighting.occurrences) or sighting.span
                )


def _choices(sighting: Sighting) -> int:
    return 1 if sighting.quote == "holds_value" else len(sighting.occurrences)


def _nearest(line_ends: Sequence[int], anchor: Span, occurrences: Sequence[Span]) -> Span | None:
    """The occurrence on the anchor's page that is fewest lines from it, and then fewest characters."""

    def distance(span: Span) -> tuple[int, int]:
        low, high = min(span.end, anchor.end), max(span.start, anchor.start)
        return max(0, bisect_left(line_ends, high) - bisect_left(line_ends, low)), high - low

    at = bisect_left(occurrences, anchor)
    # The anchor's own place is not this cell's, though a price may equal its row's amount.
    beside = [
        span for span in occurrences[max(0, at - 1) : at + 2] if span.page == anchor.page and span != anchor
    ]
    return min(beside, key=distance, default=None)
