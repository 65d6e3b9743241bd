"""A source reduced to its letters and digits, for quick search, with the way back to its offsets.

Texts that compare equal under any settings have the same skeleton, so a search here misses nothing.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from gate.checks.provenance.places import Span
from gate.values.characters import CharacterTable, plain_character

UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff"
    "\u2e80-\ud7ff\uf900-\ufaff\uff66-\uffdc\U00020000-\U0003ffff"
)
"""Scripts in which a word may begin or end at any character."""

_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_NON_ASCII = re.compile("[^\0-\x7f][^\0-\x7f]*")
_ASCII_SHADOW = bytes(c if c > 127 else ord(chr(c).lower()) if chr(c).isalnum() else 32 for c in range(256))
_SEARCHES_BEFORE_INDEXING = 40
_INDEXED_LENGTH = 96


def _shadow_of_character(character: str) -> str:
    folded = unicodedata.normalize("NFD", plain_character(character).replace("\u0345", "").casefold())
    kept = "".join(filter(str.isalnum, folded)).replace("ı", "i")
    return f" {kept} " if kept and _IS_UNSPACED.match(character) else kept or " "


_SHADOWS = CharacterTable(_shadow_of_character)


def shadow_of(text: str) -> str:
    """Lower the case, drop accents, and put a space for all else. No character's shadow is empty."""
    if not text.isascii():
        text = _NON_ASCII.sub(lambda run: run[0].translate(_SHADOWS), text)
    return text.encode().translate(_ASCII_SHADOW).decode()


class _PageMap:
    """Turns offsets in one page's skeleton into offsets in the page."""

    __slots__ = ("_character_ends", "word_ends")

    def __init__(self, page: str, shadow: str) -> None:
        # Splitting at each single space keeps empty words, so a word's index counts the spaces before it.
        self.word_ends = list(accumulate(map(len, shadow.split(" "))))
        self._character_ends = None
        if len(shadow) != len(page):
            self._character_ends = list(accumulate(map(len, map(_SHADOWS.__getitem__, map(ord, page)))))

    def offset(self, position: int) -> int:
        in_shadow = position + bisect_right(self.word_ends, position)
        return in_shadow if self._character_ends is None else bisect_right(self._character_ends, in_shadow)


class Skeleton:
    """The skeletons of all pages as one string, `text`."""

    def __init__(self, pages: Sequence[str]) -> None:
        self._pages = pages
        self._shadows = [shadow_of(page) for page in pages]
        skeletons = [shadow.encode().translate(None, b" ").decode() for shadow in self._shadows]
        self.text = "\n".join(skeletons)
        self._page_starts = [0, *accumulate([len(skeleton) + 1 for skeleton in skeletons])]
        self._maps: dict[int, _PageMap] = {}
        self._searches = 0
        self._index: tuple[list[str], list[int]] | None = None

    def word_starts(self, needle: str, limit: int) -> list[int]:
        """Return up to `limit` places where `needle` stands at the start of a word, in order."""
        self._searches += 1
        if self._searches > _SEARCHES_BEFORE_INDEXING:
            return self._look_up(needle, limit)
        found: list[int] = []
        position = self.text.find(needle)
        while position >= 0 and len(found) < limit:
            page = bisect_right(self._page_starts, position) - 1
            page_start, ends = self._page_starts[page], self._map(page).word_ends
            word = bisect_right(ends, position - page_start)
            if position - page_start == (ends[word - 1] if word else 0):
                found.append(position)
            position = self.text.find(needle, page_start + ends[word])
        return found

    def page_range(self, position: int) -> tuple[int, int]:
        """Return the part of `text` that belongs to the same page as `position`."""
        page = bisect_right(self._page_starts, position) - 1
        return self._page_starts[page], self._page_starts[page + 1] - 1

    def page_ranges(self) -> list[tuple[int, int]]:
        return [(start, following - 1) for start, following in pairwise(self._page_starts)]

    def span(self, start: int, end: int) -> Span:
        """Return the place in the source of `text[start:end]`, which must lie in one page."""
        page = bisect_right(self._page_starts, start) - 1
        page_start, page_map = self._page_starts[page], self._map(page)
        return Span(page + 1, page_map.offset(start - page_start), page_map.offset(end - 1 - page_start) + 1)

    def _map(self, page: int) -> _PageMap:
        if page not in self._maps:
            self._maps[page] = _PageMap(self._pages[page], self._shadows[page])
        return self._maps[page]

    def _look_up(self, needle: str, limit: int) -> list[int]:
        """Search a sorted list of what follows each word start, so that a long table stays linear."""
        if self._index is None:
            starts = list(self._every_word_start())
            prefixes = [self.text[start : start + _INDEXED_LENGTH] for start in starts]
            order = sorted(range(len(starts)), key=prefixes.__getitem__)
            self._index = [prefixes[i] for i in order], [starts[i] for i in order]
        prefixes, starts = self._index
        prefix = needle[:_INDEXED_LENGTH]
        first = bisect_left(prefixes, prefix)
        last = bisect_left(prefixes, prefix + "\U0010ffff", first)
        if len(needle) <= _INDEXED_LENGTH:
            return sorted(starts[first : min(last, first + limit)])
        return sorted(start for start in starts[first:last] if self.text.startswith(needle, start))[:limit]

    def _every_word_start(self) -> Iterator[int]:
        for page_start, shadow in zip(self._page_starts, self._shadows, strict=False):
            yield from list(accumulate(map(len, shadow.split()), initial=page_start))[:-1]
