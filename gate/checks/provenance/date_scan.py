"""Every whole date printed in a page. The patterns only propose; the date reader decides."""

import re
from datetime import date
from functools import cache

from gate.checks.provenance.figures import masked
from gate.checks.provenance.places import Candidate
from gate.values.characters import clean, fold
from gate.values.dates import DateReader, DateStyle
from gate.values.eras import ERA_NAMES, HAN_DIGITS
from gate.values.locales import WORD

_MARK = "[-./]"
_PAD = "[ \u200e\u200f]?+"
_GAP = r"\s{0,20}+"
_YEAR = r"0000(?![.,]?0)"
_SHORT_YEAR = r"'?00(?![.,:/]?0|st|nd|rd|th)"
_ORDINAL = r"(?: ?(?i:ste?|nd|rd|th|er|de|\.?[º°]|-го)(?![^\W\d_]))?+"
_TIME = r"00?:00"
_LINK = rf"(?:(?i:day{_GAP}of|of|del?)\s{_GAP}|d'|[พค]\.ศ\. ?)?+"
_BETWEEN = rf"(?:{_MARK}| ?,)?+{_GAP}"
_NUMERIC = (
    rf"{_PAD}(?P<mark>{_MARK}){_PAD}00?+{_PAD}(?P=mark){_PAD}(?:0{{4}}|00?)"
    rf"(?:(?!0|(?P=mark)0|[.,]00\b)|(?=-?{_TIME}))"
)
_LABELLED = r" ?+(?:[年년] ?00? ?[月월] ?00? ?[日일号號]|(?:tháng|thg) 00?(?:,| năm) 0{4})"
_COMPACT = r"0{4}(?![.,]?0)(?P<compact>)"
_MONTH_DAY = rf"(?:{_MARK}| m\.)? ?(?P<month_after_year>{WORD}){_MARK}? ?00?(?![.,:]?0)"
_MONTH_YEAR = (
    rf"{_BETWEEN}{_LINK}(?P<month>{WORD})\.?+"
    rf"(?:{_BETWEEN}{_LINK}(?P<year>{_YEAR})|(?:{_MARK}|,)?+ ?+{_SHORT_YEAR})"
)
_YEAR_ALONE = rf"(?:(?: ?,|{_MARK}|\s){_GAP}{_YEAR}|(?:, ?|[-/]){_SHORT_YEAR})(?P<month_first>)"
# Matched on the masked page. Amounts and times are turned away first.
_DATES = re.compile(
    r"0(?<!00)(?<!0[.:]0)0{0,3}+(?!\.00\s[^-./]|:)"
    rf"(?:{_NUMERIC}|{_LABELLED}|(?<=0{{4}})(?:{_COMPACT}|{_MONTH_DAY})"
    rf"|(?<!0{{3}}){_ORDINAL}(?:{_MONTH_YEAR}|{_YEAR_ALONE}))"
)
_CENTURY = "(?:1[89]|2[015])"
_IMPLAUSIBLE_YEAR = re.compile(rf"(?!{_CENTURY})\d{{4}}")
_YEAR_FOLLOWS = re.compile(rf",? {_CENTURY}\d\d(?![-./]?\d)")
_MONTH_BEFORE = re.compile(rf"(?<![^\W\d_])({WORD}){_MARK}?{_GAP}(?:the )?\Z")
_ERA_BEFORE = re.compile(rf"(?:(?:{ERA_NAMES}) ?|\b[RHS])\Z")
_HAN_NUMBER = rf"[{HAN_DIGITS}\d]{{1,4}}"
_SPELT_DATES = re.compile(
    rf"(?:{ERA_NAMES})?(?:元|[{HAN_DIGITS}]{{1,4}})年{_HAN_NUMBER}月{_HAN_NUMBER}[日号號]"
)


@cache
def date_scanner(style: DateStyle) -> "DateScanner":
    return DateScanner(style)


class DateScanner:
    """Finds the dates of a page under one set of reading settings."""

    def __init__(self, style: DateStyle) -> None:
        self._reader = DateReader(style)

    def scan(self, page: str, page_number: int) -> list[Candidate]:
        """Return the dates of an evened page, in order."""
        found: list[Candidate] = []
        position = 0
        mask = masked(page)
        while match := _DATES.search(mask, position):
            start = self._start(page, match)
            dates = [] if start is None else self._read(page, page_number, start, match.end())
            found += dates
            # What only looked like a date may hold the start of a real one.
            position = match.end() if dates else match.start() + 1
        if "年" in page:
            for match in _SPELT_DATES.finditer(page):
                found += self._read(page, page_number, *match.span())
            found.sort()
        return found

    def _read(self, page: str, page_number: int, start: int, end: int) -> list[Candidate]:
        reading = self._reader.read(clean(page[start:end]))
        days = reading.options or (reading.value,)
        return [Candidate(page_number, start, end, day) for day in days if isinstance(day, date)]

    def _start(self, page: str, match: re.Match[str]) -> int | None:
        """Return where the date begins, which may be before its first digit, or None if it is no date."""
        start, end = match.span()
        if match["mark"] is None and match["compact"] is None and _IMPLAUSIBLE_YEAR.match(page, end - 4, end):
            return None
        if match["month_first"] is not None:
            month = _MONTH_BEFORE.search(page, max(0, start - 24), start)
            return month.start() if month and self._is_month(month[1], any_language=False) else None
        if word := match["month"] or match["month_after_year"]:
            has_year = match["year"] is not None
            # In "3 May 12, 2026" the 3 is no part of the date.
            if not has_year and _YEAR_FOLLOWS.match(page, end):
                return None
            is_roman = has_year and not word.strip("IVX")
            any_language = has_year or not word.isascii()
            return start if is_roman or self._is_month(word, any_language=any_language) else None
        before = page[max(0, start - 2) : start]
        if match["compact"] is not None:
            return None if before[-1:].isascii() and before[-1:].isalpha() else start
        if before[:1].isdecimal() and before[1:] == match["mark"]:
            return None
        era = _ERA_BEFORE.search(page, max(0, start - 5), start)
        return era.start() if era and (not era[0].isascii() or match["mark"] in (".", None)) else start

    def _is_month(self, word: str, *, any_language: bool) -> bool:
        if word.isascii():
            return len(word) > 2 and bool(self._reader.months_named(word.lower(), any_language=any_language))
        return bool(self._reader.months_named(fold(clean(word)), any_language=any_language))
