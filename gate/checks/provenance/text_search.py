"""Finding text as whole words, however it is spaced, wrapped or encoded."""

import re
import unicodedata
from collections.abc import Sequence

from gate.checks.provenance.places import Span
from gate.checks.provenance.skeleton import UNSPACED, Skeleton, shadow_of
from gate.values.characters import clean, plain, plain_character
from gate.values.words import TextStyle

MOST_HITS = 20_000

_WIDEST_GAP = 8
_W = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0df3])"
_JOIN = "[-‐‑\xad\u200c\u200d\u2060]"
_INSIDE_A_WORD = re.compile(
    r"(?<=[^ ])(?=[^ \n])(?:"
    rf"(?<={_W})(?:{_JOIN}?{_W}|{_JOIN}\r?\n[^\W\d_])|(?<={_W}{_JOIN}){_W}"
    rf"|(?:(?<=[^\W\d_]{_JOIN}\n)|(?<=[^\W\d_]{_JOIN}\r\n))[^\W\d_]"
    r"|(?<=\d)[.,/'’]\d|(?<=\d[.,/'’])\d)"
)
_HYPHEN_WRAP = re.compile(r"([-‐‑/])[ \t]*\r?\n\s*")
_UNSPACED_WRAP = re.compile(rf"(?<=[{UNSPACED}])\r?\n(?=[{UNSPACED}])")
_LEADING_MARKS = re.compile(r"[\W_]*")


def is_whole(page: str, start: int, end: int) -> bool:
    """Tell whether a passage stands apart: "paid" does not in "unpaid", nor "25" in "1.25"."""
    return not (_INSIDE_A_WORD.match(page, start) or _INSIDE_A_WORD.match(page, end))


def find_text(pages: Sequence[str], skeleton: Skeleton, text: str, style: TextStyle) -> list[Span]:
    """Return each passage that equals cleaned `text` under `style`."""
    needle = shadow_of(text).replace(" ", "")
    if not needle:
        return _find_symbols(pages, text)
    hits = skeleton.word_starts(needle, MOST_HITS)
    if not hits:
        return []
    leading = "" if text[0].isalnum() else _marks_at_start(plain(text))
    trailing = "" if text[-1].isalnum() else _marks_at_start(plain(text)[::-1])
    spans = []
    key = None
    for hit in hits:
        page_number, start, end = skeleton.span(hit, hit + len(needle))
        page = pages[page_number - 1]
        while end < len(page) and page[end] > "\u02ff" and unicodedata.category(page[end])[0] == "M":
            end += 1
        if leading:
            start = _take_marks(page, start - 1, -1, leading[::-1]) + 1
        if trailing:
            end = _take_marks(page, end, 1, trailing[::-1])
        if not is_whole(page, start, end):
            continue
        passage = page[start:end]
        if passage != text and not _reads_as(passage, key := key or style.key(text), style):
            continue
        spans.append(Span(page_number, start, end))
    return spans


def _marks_at_start(text: str) -> str:
    marks = _LEADING_MARKS.match(text)
    return marks[0].replace(" ", "") if marks else ""


def _take_marks(page: str, position: int, step: int, marks: str) -> int:
    """Step outwards over those of the value's outer marks that the page has too, as in "Ltd."."""
    for mark in marks:
        for ahead in range(position, position + _WIDEST_GAP * step, step):
            found = plain_character(page[ahead]).strip() if 0 <= ahead < len(page) else ""
            if found:
                position = ahead + step if mark in found else position
                break
    return position


def _reads_as(passage: str, key: str, style: TextStyle) -> bool:
    if style.key(clean(passage)) == key:
        return True
    if "\n" not in passage:
        return False
    # A hyphen at the end of a line may be the word's own or the typesetter's.
    unwrapped = _UNSPACED_WRAP.sub("", passage)
    return any(style.key(clean(_HYPHEN_WRAP.sub(hyphen, unwrapped))) == key for hyphen in (r"\1", ""))


def _find_symbols(pages: Sequence[str], text: str) -> list[Span]:
    """Find text with no letter or digit, such as a ticked box."""
    spans: list[Span] = []
    for number, page in enumerate(pages, 1):
        start = page.find(text)
        while start >= 0 and len(spans) < MOST_HITS:
            spans.append(Span(number, start, start + len(text)))
            start = page.find(text, start + len(text))
    return spans
