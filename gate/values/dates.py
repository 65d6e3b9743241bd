"""Reading dates. Every part comes from the text, never from the clock."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from gate.values import locales
from gate.values.characters import fold
from gate.values.eras import in_western_years
from gate.values.reading import Reading, unreadable
from gate.values.spec import DateOrder, FieldSpec

_LONGEST = 120
_NUMERIC = re.compile(r"(\d{1,4})( ?[-./] ?| )(\d\d?)( ?[-./] ?| )(\d{1,4})")
_TIME = re.compile(
    r"(?:(?<=\d)t|(?<![\d:]))(?:(?:[01]?\d|2[0-4])(?::[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)?|h[0-5]\d)(?!\d)"
    r"(?: ?(?:[ap]\.? ?m\b\.?|uhr\b|hrs?\b|h\b))?|(?<= )\d\d?(?:\.[0-5]\d)? ?(?:[ap]\.?m\b\.?|uhr\b))"
    r"(?: ?(?:z|utc|gmt|msk|wib|wita|me[s]?z|(?!o[ck]t|sept|out|set|mrt|sat|aout)[a-z]{1,3}t)\b)?"
    r"(?: ?[-+]\d\d?(?::?\d\d)?(?![-./\d]))?(?: \([a-z]{2,5}\))?"
    r"|(?<=[-./]\d{4} )[0-2]?\d\.[0-5]\d(?:\.[0-5]\d)?$"
    r"|(?<=^\d{4}-\d\d-\d\d)(?:z|[-+]\d\d:\d\d)$"
    r"|(?:午前|午後|上午|下午|오전|오후)? ?\d\d? ?[時时点시](?: ?\d\d? ?[分분])?(?: ?\d\d? ?[秒초])?"
)
_HAS_TIME = re.compile(r"[:時时点시]|\dh|[\d ][ap]\.?m|uhr|z$|\.\d\d$")
_ISO_BASIC = re.compile(r"\d{8}t\d{4}[-+\d.:z]*|\d{4}-?w\d\d-?\d")
_ORDINAL = r"(?:st|nd|rd|th|ero?|re|o|a|e|ste|de|\.o|-?го| (?:st|nd|rd|th))\b|°"
_TOKEN = re.compile(rf"('?\d+)({_ORDINAL})?|({locales.WORD})|([^-.,/()' ،、])")
_LABELLED = re.compile(
    r"(?P<year>\d{2,4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일号號]?"
    r"(?: ?\(?(?:[月火水木金土日](?:曜日?)?|(?:星期|周|週)[一二三四五六日天]|[월화수목금토일](?:요일)?)\)?)?"
)
_FILLER_WORDS = (
    "the this day of on at de del di du le el il den dem der am um vom a as alle las em om kl г года году "
    "r roku ngay thang thg nam tanggal tgl พศ คศ วัน"
)
_FILLERS = frozenset(_FILLER_WORDS.split())
_ROMAN_NUMERALS = "i ii iii iv v vi vii viii ix x xi xii"
_ROMAN_MONTHS = {name: {month} for month, name in enumerate(_ROMAN_NUMERALS.split(), 1)}
_NOT_A_DATE = "is not one whole date"
_IMPOSSIBLE = "is not a day in the calendar"


class DateStyle(NamedTuple):
    """The settings that bear on reading a date."""

    locale: str | None
    order: DateOrder | None

    @classmethod
    def of(cls, spec: FieldSpec) -> "DateStyle":
        return cls(spec.locale, spec.date_order or (locales.date_order(spec.locale) if spec.locale else None))


class DateReader:
    """Reads text such as "12/06/2026 14:32", "le 1er avril 2026" or "令和6年5月20日"."""

    def __init__(self, style: DateStyle) -> None:
        self._locale, self._order = style
        self._is_thai = locales.language_of(style.locale) == "th"

    def read(self, text: str) -> Reading:
        """Read cleaned text."""
        if len(text) > _LONGEST:
            return unreadable(text, _NOT_A_DATE)
        folded = fold(text)
        if numeric := _NUMERIC.fullmatch(folded):
            return self._read_numeric(numeric, text)
        if _ISO_BASIC.fullmatch(folded):
            return _read_iso(text)
        rest = in_western_years(
            _TIME.sub(" ", folded, count=1).strip() if _HAS_TIME.search(folded) else folded
        )
        if labelled := _LABELLED.fullmatch(rest):
            return _reading(text, [self._date(*labelled.groups())])
        return self._read_words(rest, text)

    def months_named(self, word: str, *, any_language: bool = True) -> set[int] | None:
        """Return the months that a folded word may name. The field's language comes first."""
        key = locales.word_key(word)
        for calendar in self._calendars(any_language and locales.may_be_a_common_month(key)):
            if key in calendar.months:
                return calendar.months[key]
        return None

    def _calendars(self, any_language: bool = True) -> Iterator[locales.Calendar]:
        if self._locale:
            yield locales.calendar_of(self._locale)
        yield locales.english_calendar()
        if any_language:
            yield locales.common_calendar()

    def _read_numeric(self, numeric: re.Match[str], text: str) -> Reading:
        first, mark, second, other_mark, third = numeric.groups()
        if mark != other_mark and mark.strip() != other_mark.strip() and 4 not in (len(first), len(third)):
            return unreadable(text, _NOT_A_DATE)
        return _reading(text, self._in_order(first, second, third))

    def _in_order(self, first: str, second: str, third: str) -> list[date | None]:
        if len(first) > 2:
            return [self._date(first, second, third)]
        if self._order == "DMY":
            chosen = self._date(third, second, first)
        elif self._order == "MDY":
            chosen = self._date(third, first, second)
        else:
            chosen = self._date(first, second, third) if self._order else None
        # 12/25/2018 has one meaning under any order. 31/04/26 under DMY is a mistake, not 2031.
        if chosen or (self._order and len(third) <= 2):
            return [chosen]
        return [
            self._date(third, second, first),
            self._date(third, first, second),
            self._date(first, second, third),
        ]

    def _read_words(self, rest: str, text: str) -> Reading:
        numbers: list[str] = []
        words: list[tuple[str, int]] = []
        ordinal_at = None
        for number, ordinal, word, stray in _TOKEN.findall(rest):
            if stray:
                return unreadable(text, _NOT_A_DATE)
            if number:
                ordinal_at = len(numbers) if ordinal else ordinal_at
                numbers.append(number)
            elif (key := locales.word_key(word)) and key not in _FILLERS:
                words.append((key, len(numbers)))
        if len(numbers) == 2:
            return self._read_named_month(numbers, words, ordinal_at, text)
        if len(numbers) not in (1, 3) or (len(numbers) == 1 and len(numbers[0]) != 8):
            return unreadable(text, _NOT_A_DATE)
        if not all(self._is_padding(word) for word, _ in words):
            return unreadable(text, _NOT_A_DATE)
        if len(numbers) == 1:
            return self._read_compact(numbers[0], text)
        if labelled := re.search(r"(\d\d?) (?:tháng|thg) (\d\d?)(?:,| năm) (\d{4})", rest):
            return _reading(text, [self._date(*reversed(labelled.groups()))])
        numeric = _NUMERIC.search(rest.replace("'", ""))
        if numeric is None or list(numeric.group(1, 3, 5)) != [number.lstrip("'") for number in numbers]:
            return unreadable(text, _NOT_A_DATE)
        if any(word in locales.english_calendar().months and word != "mar" for word, _ in words):
            return unreadable(text, _NOT_A_DATE)
        return self._read_numeric(numeric, text)

    def _is_padding(self, word: str) -> bool:
        return any(word in calendar.weekdays or word in calendar.fillers for calendar in self._calendars())

    def _read_compact(self, digits: str, text: str) -> Reading:
        if not digits.isdecimal():
            return unreadable(text, _NOT_A_DATE)
        if digits[:2] in ("19", "20") and (iso := self._date(digits[:4], digits[4:6], digits[6:])):
            return _reading(text, [iso])
        if digits[4:6] not in ("19", "20"):
            return unreadable(text, _NOT_A_DATE)
        return _reading(text, self._in_order(digits[:2], digits[2:4], digits[4:]))

    def _read_named_month(
        self, numbers: list[str], words: list[tuple[str, int]], ordinal_at: int | None, text: str
    ) -> Reading:
        # "mar" is Tuesday or March, so the month is the word that leaves only weekdays beside it.
        for word, numbers_before in sorted(words, key=lambda entry: entry[1] != 1):
            months = (numbers_before == 1 and _ROMAN_MONTHS.get(word)) or self.months_named(word)
            others = [other for other in words if other != (word, numbers_before)]
            if months and all(self._is_padding(other) for other, _ in others):
                break
        else:
            return unreadable(text, _NOT_A_DATE)
        first, second = numbers
        if len(first) > 2 or ordinal_at == 1:
            years_and_days = [(first, second)]
        elif len(second) > 2 or numbers_before == 0 or ordinal_at == 0 or self._order in ("DMY", "MDY"):
            years_and_days = [(second, first)]
        else:
            years_and_days = [(first, second)] if self._order else [(second, first), (first, second)]
        if max(map(len, numbers)) <= 2 and not _may_have_a_short_year(text, numbers_before):
            return unreadable(text, _NOT_A_DATE)
        is_thai = "\u0e01" <= word[0] <= "\u0e4e"
        options = [
            self._date(year.lstrip("'"), str(month), day, is_thai=is_thai)
            for month in sorted(months)
            for year, day in years_and_days
        ]
        return _reading(text, options, "locale" if len(months) > 1 else "date_order")

    def _date(self, year: str, month: str, day: str, *, is_thai: bool = False) -> date | None:
        if len(day) > 2 or len(year) not in (2, 4):
            return None
        number = int(year)
        if is_thai or self._is_thai:
            # Thai years count from 543 BC.
            number += 1957 if len(year) == 2 and number >= 43 else -543 if number >= 2400 else 0
        if len(year) == 2 and number < 100:
            number += 1900 if number >= 69 else 2000
        try:
            return date(number, int(month), int(day)) if number >= 1000 else None
        except ValueError:
            return None


def _may_have_a_short_year(text: str, numbers_before_month: int) -> bool:
    """Tell "Apr 14, 16" and "14 Apr 16" from "April 14-16", "14-16 April" and "5 out of 10"."""
    if numbers_before_month == 1:
        return not re.search(r"\bof \d", text)
    return numbers_before_month == 0 and bool(re.search(r"\d\w*,? '?\d|\d,\d|([-/.])\d\d?\1\d", text))


def _read_iso(text: str) -> Reading:
    from dateutil.parser import isoparse

    try:
        return _reading(text, [isoparse(text.upper()).date()])
    except (ValueError, OverflowError):
        return unreadable(text, _IMPOSSIBLE)


def _reading(text: str, options: list[date | None], setting: str = "date_order") -> Reading:
    days = [day for day in (dict.fromkeys(options) if len(options) > 1 else options) if day]
    if len(days) == 1:
        return Reading("ok", days[0], days[0].isoformat(), text)
    if not days:
        return unreadable(text, _IMPOSSIBLE)
    problem = f"could be {' or '.join(map(date.isoformat, days))}"
    return Reading("ambiguous", None, fold(text), text, options=tuple(days), problem=problem, setting=setting)
