"""What a locale says about numbers and dates. Babel is loaded only when one is asked for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from gate.values.characters import clean, fold, normalised
from gate.values.spec import DateOrder

# Month names in these are understood with no locale set.
_COMMON_LANGUAGES = (
    "de de_AT fr es it pt nl sv da nb fi pl cs sk hr sl hu ro bg el tr ru uk id ms ar he hi th"
)
_ACCENTS = re.compile("[\u0300-\u036f]")
# Loading those takes a third of a second, so an ASCII word must first begin like one of their months.
_COMMON_MONTH_STARTS = (
    "abr ago agt agu aou apr ara aug avg avr bre cer cvc cvn cze dec des dez dic dis dub eki elo ene eyl "
    "feb fev gen giu gru haz hei hel huh ian iul iun jae jan jou jui jul jun kas kes kol kve kwi led lip "
    "lis lok lug lut maa mac mae mag mai maj mar may mei mrt mrz nis noi nop nov oca oct ogo okt ott out "
    "ozu paz pro rij ruj sep set sie sij srp stu sty sub svi syy sze tam tem tou tra uno vel wrz zar"
)
# Words of a date: letters with their vowel signs, and the dots of Thai abbreviations.
WORD = r"(?:[\u0e01-\u0e4e][\u0e01-\u0e4e.]*+|(?:[^\W\d_]++|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff׳॰])++)"
_UNLISTED_MONTHS = {"maerz": 3, "mrz": 3, "jaenner": 1, "setiembre": 9, "fev": 2, "nopember": 11, "agt": 8}


@dataclass(slots=True)
class Calendar:
    """The words of dates in some languages, each as `word_key` gives it."""

    months: dict[str, set[int]] = field(default_factory=dict)
    weekdays: set[str] = field(default_factory=set)
    fillers: set[str] = field(default_factory=set)


def word_key(folded: str) -> str:
    """Drop accents and dots, which capitals and OCR often lose: AOUT is août."""
    if folded.isascii():
        return folded
    return _ACCENTS.sub("", normalised("NFD", folded)).replace(".", "").replace("ı", "i").removesuffix("ที่")


def may_be_a_common_month(key: str) -> bool:
    return not key.isascii() or (len(key) > 2 and key[:3] in _COMMON_MONTH_STARTS)


def language_of(locale: str | None) -> str | None:
    return locale.split("_")[0] if locale else None


@cache
def decimal_mark(locale: str) -> str:
    from babel.numbers import get_decimal_symbol

    return get_decimal_symbol(locale)


@cache
def date_order(locale: str) -> DateOrder:
    from babel.dates import get_date_format

    pattern = re.sub("'.*?'", "", get_date_format("short", locale).pattern)
    first = re.findall("[dMy]", pattern)[0]
    return "DMY" if first == "d" else "MDY" if first == "M" else "YMD"


@cache
def english_calendar() -> Calendar:
    from dateutil.parser import parserinfo

    months = {name.lower(): {month} for month, names in enumerate(parserinfo.MONTHS, 1) for name in names}
    weekdays = {name.lower() for names in parserinfo.WEEKDAYS for name in names}
    return Calendar(months, weekdays | {"tues", "weds", "thur", "thurs"})


@cache
def calendar_of(locale: str) -> Calendar:
    return _calendar([locale])


@cache
def common_calendar() -> Calendar:
    calendar = _calendar(_COMMON_LANGUAGES.split())
    calendar.months.update({name: {month} for name, month in _UNLISTED_MONTHS.items()})
    return calendar


def _words(name: str) -> list[str]:
    return [word_key(word) for word in re.findall(WORD, fold(clean(name)))]


def _calendar(locales: Iterable[str]) -> Calendar:
    from babel import Locale

    calendar = Calendar()
    for locale in map(Locale.parse, locales):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                _add_months(calendar, dict(locale.months[context][width]))
                for name in locale.days[context][width].values():
                    calendar.weekdays.update(_words(name))
        for date_format in locale.date_formats.values():
            calendar.fillers.update(_words(re.sub(r"%\(\w+\)s", " ", date_format.format)))
    return calendar


def _add_months(calendar: Calendar, names: dict[int, str]) -> None:
    """A word that several months share, as in "de gener" and "de març", is a filler."""
    words = {month: _words(name) for month, name in names.items()}
    every_word = [word for month_words in words.values() for word in month_words]
    for month, month_words in words.items():
        for word in month_words:
            if every_word.count(word) > 1 or any(map(str.isdigit, names[month])):
                calendar.fillers.add(word)
            else:
                calendar.months.setdefault(word, set()).add(month)
                if "א" <= word[0] <= "ת":
                    # Hebrew joins "in" to the month.
                    calendar.months.setdefault("ב" + word, set()).add(month)
