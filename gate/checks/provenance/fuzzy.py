"""The passage most like a text, despite OCR noise. It says where to look, never that values are equal."""

from itertools import accumulate

from rapidfuzz.fuzz import partial_ratio_alignment, ratio

from gate.checks.provenance.places import Span
from gate.checks.provenance.skeleton import Skeleton, shadow_of

_LONGEST_NEEDLE = 600
_SHORT_SOURCE = 1500
_ANCHOR_LENGTH = 8
_MOST_ANCHORS = 12
_MOST_PLACES_PER_ANCHOR = 12
_MOST_WINDOWS = 6


def nearest_passage(skeleton: Skeleton, text: str, least: float = 0.0) -> tuple[Span, float] | None:
    """Return the passage and its similarity from 0 to 1, if any reaches `least`."""
    words = shadow_of(text[: 4 * _LONGEST_NEEDLE]).split()
    needle = "".join(words)[:_LONGEST_NEEDLE]
    best = None
    for low, high in _windows(skeleton, needle, words) if needle else ():
        if aligned := align(needle, skeleton.text[low:high], least):
            start, end, similarity = aligned
            if best is None or similarity > least:
                best, least = (low + start, low + end), similarity
    return (skeleton.span(*best), least) if best else None


def align(needle: str, window: str, least: float) -> tuple[int, int, float] | None:
    """Return the part of `window` most like `needle`, and its similarity."""
    if len(window) <= len(needle):
        # The partial ratio would swap the two, and call a scrap of the needle a perfect match.
        score = ratio(needle, window, score_cutoff=100 * least)
        return (0, len(window), score / 100) if score else None
    found = partial_ratio_alignment(needle, window, score_cutoff=100 * least)
    return (found.dest_start, found.dest_end, found.score / 100) if found and found.score else None


def _windows(skeleton: Skeleton, needle: str, words: list[str]) -> list[tuple[int, int]]:
    """Choose where to compare: in a long source, only where pieces of the needle stand unharmed."""
    if len(skeleton.text) <= _SHORT_SOURCE:
        return skeleton.page_ranges()
    offsets = [offset for offset in accumulate(map(len, words), initial=0) if offset <= len(needle) - 3]
    slack = 4 + len(needle) // 4
    votes: dict[int, list[tuple[int, int]]] = {}
    for offset in offsets[:: 1 + len(offsets) // _MOST_ANCHORS]:
        places = skeleton.word_starts(needle[offset : offset + _ANCHOR_LENGTH], _MOST_PLACES_PER_ANCHOR + 1)
        for place in places if len(places) <= _MOST_PLACES_PER_ANCHOR else ():
            low, high = skeleton.page_range(place)
            start = place - offset
            window = (max(low, start - slack), min(high, start + len(needle) + slack))
            votes.setdefault(start // slack, []).append(window)
    if not votes and len(skeleton.text) <= 4 * _SHORT_SOURCE:
        return skeleton.page_ranges()
    return [windows[0] for windows in sorted(votes.values(), key=len, reverse=True)[:_MOST_WINDOWS]]
