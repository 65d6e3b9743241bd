"""Describe where each rival amount or date stands, so that memory can tell the likely place from the rest."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from gate.checks.provenance import Candidate
from gate.routing.evidence.cues import BEFORE, LABEL, LAST_WORD, NEXT_WORD, SHAPE, STEM, letters, shape

CUES_A_PLACE = 6
_LABEL_REACH = 60
_NEXT_WORD_REACH = 24
_MOST_AT_EACH_END = 40


class Places(NamedTuple):
    values: Sequence[object]
    cues: Sequence[int]
    """`CUES_A_PLACE` for each value, one place after another."""


NO_PLACES = Places((), ())


def label_before(page: str, start: int) -> list[bytes]:
    """The last words before an offset, from the nearest line that has any."""
    before = letters(page[start - _LABEL_REACH if start > _LABEL_REACH else 0 : start])
    return before.rstrip().rpartition(b"\n")[2].split()[-4:]


def describe_places(pages: Sequence[str], candidates: Sequence[Candidate]) -> Places:
    cues: list[int] = []
    for number, start, end, _ in candidates:
        page = pages[number - 1]
        words = label_before(page, start) or [b""]
        label = b"".join(words)
        cues += (
            crc32(label, LABEL),
            crc32(label[:3], STEM),
            crc32(words[-1], LAST_WORD),
            crc32(max(words, key=len), LAST_WORD ^ BEFORE),
            crc32(letters(page[end : end + _NEXT_WORD_REACH]).lstrip()[:4], NEXT_WORD),
            crc32(shape(page[start:end]), SHAPE),
        )
    return Places([candidate[3] for candidate in candidates], cues)


def at_the_ends(candidates: Sequence[Candidate]) -> Sequence[Candidate]:
    """In a long document the rivals that matter stand near its head or its foot."""
    if len(candidates) <= 2 * _MOST_AT_EACH_END:
        return candidates
    return [*candidates[:_MOST_AT_EACH_END], *candidates[-_MOST_AT_EACH_END:]]
