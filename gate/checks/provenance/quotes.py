"""Checking an extractor's quote against the source, and taking our own quote from it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from gate.checks.provenance.places import Span
from gate.checks.provenance.skeleton import Skeleton, shadow_of
from gate.checks.provenance.text_search import MOST_HITS, is_whole

LEAST_SIMILARITY = 0.8
"""How like the source a quote must be to count as real, allowing for OCR noise."""

_LONGEST_NOISY_QUOTE = 1000
_CONTEXT = 80

Quoted = tuple[Span, int]
"""An occurrence of the value, and the offset at which the quote around it starts."""


def quoted_verbatim(pages: Sequence[str], quote: str, occurrences: Iterable[Span]) -> Iterator[Quoted]:
    """Yield the occurrences that stand inside the quote, letter for letter."""
    for span in occurrences:
        page = pages[span.page - 1]
        start = page.find(quote, max(0, span.end - len(quote)), span.start + len(quote))
        if start >= 0 and is_whole(page, start, start + len(quote)):
            yield span, start


def find_quote(skeleton: Skeleton, quote: str) -> list[Span]:
    """Return the passages that equal the quote but for spacing, case and punctuation."""
    needle = shadow_of(quote).replace(" ", "")
    hits = skeleton.word_starts(needle, MOST_HITS) if needle else []
    return [skeleton.span(hit, hit + len(needle)) for hit in hits]


def quoted_in(
    pages: Sequence[str], passages: Sequence[Span], occurrences: Sequence[Span]
) -> Iterator[Quoted]:
    """Yield the first occurrence inside each passage. Only marks, such as a sign, may stick out."""
    if len(occurrences) < len(passages):
        # One quote given for every row of a table must not be walked once for each row.
        nearest = [bisect_left(passages, (span.page, span.end, 0)) for span in occurrences]
        passages = [passage for at in nearest for passage in passages[max(0, at - 2) : at]]
    for number, start, end in passages:
        page = pages[number - 1]
        first = bisect_left(occurrences, (number, start, 0))
        for span in occurrences[max(0, first - 1) : first + 1]:
            if span.page == number and span.start < end and span.end > start:
                outside = page[span.start : start] + page[end : span.end]
                if not any(map(str.isalnum, outside)):
                    yield span, start
                    break


def quoted_with_noise(pages: Sequence[str], quote: str, occurrences: Iterable[Span]) -> Span | None:
    """Return the occurrence whose surroundings are most like the quote, if they are like enough."""
    from gate.checks.provenance.fuzzy import align

    if len(quote) > _LONGEST_NOISY_QUOTE:
        return None
    needle = shadow_of(quote).replace(" ", "")
    reach = 2 * len(quote) + _CONTEXT
    best, least = None, LEAST_SIMILARITY
    for span in occurrences:
        page = pages[span.page - 1]
        before, value, after = (
            shadow_of(part).replace(" ", "")
            for part in (
                page[max(0, span.start - reach) : span.start],
                page[span.start : span.end],
                page[span.end : span.end + reach],
            )
        )
        room = len(needle) - len(value) + 2
        if room < 1:
            continue
        before = before[-room:]
        if aligned := align(needle, before + value + after[:room], least):
            start, end, similarity = aligned
            overlap = min(end, len(before) + len(value)) - max(start, len(before))
            if 2 * overlap > len(value) and (best is None or similarity > least):
                best, least = span, similarity
    return best


def best_quoted(pages: Sequence[str], quoted: Iterable[Quoted], claimed_page: int | None) -> Span | None:
    """Prefer the claimed page, then a quote that starts its line: "Total 9" is also in "Sub Total 9"."""
    best, best_rank = None, -1
    for span, start in quoted:
        starts_line = not start or pages[span.page - 1][start - 1] == "\n"
        rank = 2 * (claimed_page in (None, span.page)) + starts_line
        if rank == 3:
            return span
        if rank > best_rank:
            best, best_rank = span, rank
    return best


def quote_around(page: str, start: int, end: int) -> str:
    """Return the lines that hold a passage, cut at a word where they run long."""
    low, high = max(0, start - _CONTEXT), end + _CONTEXT
    first = page.rfind("\n", low, start) + 1
    if not first and low:
        first = page.find(" ", low, start) + 1 or low
    last = page.find("\n", end, high)
    if last < 0:
        space = page.rfind(" ", end, high) if high < len(page) else -1
        last = high if space < 0 else space
    return page[first:last].strip()
