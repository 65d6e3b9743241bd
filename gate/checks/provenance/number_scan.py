"""Every number printed in a page, each taken whole and with its sign."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache

from gate.checks.provenance.figures import masked
from gate.checks.provenance.places import Candidate
from gate.checks.provenance.signs import CURRENCY_SYMBOLS, Opening, openings, signed_spans
from gate.checks.provenance.skeleton import UNSPACED
from gate.values.characters import clean
from gate.values.currencies import is_common_sign
from gate.values.numbers import MYRIADS, NumberReader
from gate.values.numerals import UNIT_LIKE_SCALES, NumberStyle, numeral_values, scales_of

_LETTER = rf"[^\W\d_{UNSPACED}]"
_FRACTIONS = "½¼¾⅓⅔⅛²³"
_RUN = r"00*+(?:[-.,'٫٬\xa0\u200b:/]0++)*+"
_SPACED = re.compile(r"\d{1,3}(?: \d{3}(?!\d)){1,5}+(?P<decimals>[.,]\d++)?+(?![-.,:/]?\d)")
_PART = re.compile(r"(?:[^-:/,]|(?<!\.\d\d),)++")
_PERCENT = re.compile("%")
_REVERSED_WORD = re.compile(rf"-?({_LETTER}+)(\d?)")
_CODE_GOES_ON = re.compile(rf"(?![xX]\d|[eE]\d\d?\b){_LETTER}++\d|[{_FRACTIONS}]")
_DIGIT_ON_LINE = re.compile(r"[^\d\n]{0,80}\d")
_BEFORE_A_BARE_MARK = f" \n\t(-{CURRENCY_SYMBOLS}"
# Kilograms, kilometres and kilowatts in Chinese, and an article of a Korean contract.
_NOT_A_SCALE = re.compile(r" ?(?:千[克米瓦]|조(?! ?[원\d]))")
_PLACE_NAMES = frozenset({"mill", "lac"})


def percentage_ends(page: str) -> set[int]:
    """Return the offsets in an evened page at which a number that ends there is a percentage."""
    return {(at := sign.start()) - (page[at - 1 : at] == " ") for sign in _PERCENT.finditer(page)}


@cache
def number_scanner(style: NumberStyle) -> "NumberScanner":
    return NumberScanner(style)


class NumberScanner:
    """Finds the numbers of a page under one set of reading settings."""

    def __init__(self, style: NumberStyle) -> None:
        self._style = style
        self._reader = NumberReader(style)
        words = sorted(scales_of(style.language).keys() - _PLACE_NAMES, key=len, reverse=True)
        spelt = "|".join(word for word in words if word not in UNIT_LIKE_SCALES and word != "k")
        scale = rf" ?(?i:{spelt})(?!{_LETTER})"
        self._magnitude = re.compile(
            rf"(?:[{MYRIADS}]{{1,2}}\d[\d,]{{0,5}}(?<!,)){{1,4}}[{MYRIADS}]{{0,2}}|{scale}"
            rf"|(?:[kK]|(?P<unit>(?i:mm?|b|tn))|[eE][-+]?\d\d?)(?!\w)"
        )
        initials = "".join(sorted({c for word in words for c in (word[0], word[0].upper())}))
        # The empty group matches where nothing after the digits can change their meaning, as is usual.
        self._numbers = re.compile(
            rf"{_RUN}(?:(?! ?[{CURRENCY_SYMBOLS}]-)"
            rf"(?=[\n,.%:;*)]|\Z| (?!000(?!0)|(?=[{initials}])(?i:{spelt}))"
            rf"|(?![- {initials}eE{_FRACTIONS}]|{_LETTER}++0))())?"
        )
        self._values = lru_cache(maxsize=8192)(self._read_numeral)
        self._scaled_values = lru_cache(maxsize=1024)(self._read_scaled)

    def scan(self, page: str, page_number: int) -> list[Candidate]:
        """Return the numbers of an evened page, in order."""
        found: list[Candidate] = []
        values_of, new = self._values, tuple.__new__
        signed = openings(page)
        taken = 0
        for match in self._numbers.finditer(masked(page)):
            start, end = match.span()
            if start < taken:
                continue
            run = page[start:end]
            values = values_of(run)
            if not values:
                if "." in run or "," in run:
                    found += [Candidate(page_number, *part) for part in self._amounts_in_run(run, start)]
                continue
            if start and page[start - 1] not in " \n$:":
                if _follows_a_code(page, start, run):
                    continue
                if run.isdecimal() and _has_bare_mark(page, start):
                    start -= 1
                    values = values_of(page[start:end])
            if match.lastindex and start not in signed:
                for value in values:
                    found.append(new(Candidate, (page_number, start, end, value)))
            elif not (run.isdecimal() and _CODE_GOES_ON.match(page, end)):
                readings, taken = self._in_context(page, start, end, values, signed.get(start))
                for reading in readings:
                    found.append(new(Candidate, (page_number, *reading)))
        return found

    def _read_numeral(self, numeral: str) -> tuple[Decimal, ...]:
        if "-" in numeral or "/" in numeral or ":" in numeral:
            return ()
        return numeral_values(numeral.replace("\xa0", " ").replace("\u200b", ""), self._style)

    def _in_context(
        self, page: str, start: int, end: int, values: tuple[Decimal, ...], opening: Opening | None
    ) -> tuple[list[tuple[int, int, Decimal]], int]:
        """Return the readings of one run of digits, and the offset up to which they use the page."""
        ends = [(end, values)]
        taken = end
        if (spaced := _SPACED.match(page, start)) and (grouped := self._values(spaced[0])):
            if _is_surely_one_number(page, spaced):
                ends, taken = [], spaced.end()
            ends.append((spaced.end(), grouped))
        readings = []
        for stop, magnitudes in ends:
            if scaled := self._scaled(page, start, stop):
                stop, magnitudes = scaled
                taken = stop if len(ends) == 1 else taken
            for first, last, is_negative in signed_spans(page, start, stop, opening):
                for value in magnitudes:
                    readings.append((first, last, value.copy_negate() if is_negative and value else value))
        return readings, taken

    def _scaled(self, page: str, start: int, end: int) -> tuple[int, tuple[Decimal, ...]] | None:
        magnitude = self._magnitude.match(page, end)
        if magnitude is None or _NOT_A_SCALE.match(page, end):
            return None
        printed = page[start : magnitude.end()]
        if magnitude["unit"]:
            beside = page[start - 1 : start] + page[magnitude.end() : magnitude.end() + 2]
            if not any(character in CURRENCY_SYMBOLS for character in beside):
                return None
            printed = "$" + printed
        values = self._scaled_values(printed)
        return (magnitude.end(), values) if values else None

    def _read_scaled(self, printed: str) -> tuple[Decimal, ...]:
        reading = self._reader.read(clean(printed))
        return tuple(value for value in reading.options or [reading.value] if isinstance(value, Decimal))

    def _amounts_in_run(self, run: str, start: int) -> Iterator[tuple[int, int, Decimal]]:
        """Find the amounts in "10.00-15.00" or "2:15.00", and none in a date, time or phone number."""
        parts = list(_PART.finditer(run))
        amounts = [part for part in parts if not part[0].isdecimal()]
        if len(parts) == 2 or len(amounts) == len(parts):
            for part in amounts:
                for value in self._values(part[0]):
                    yield start + part.start(), start + part.end(), value


def _follows_a_code(page: str, start: int, run: str) -> bool:
    """Tell INV-2041, A4 and 1O5.00 from RM9, 2x3 and an amount that OCR ran into its label."""
    word = _REVERSED_WORD.match(page[max(0, start - 6) : start][::-1])
    if word is None:
        return False
    letters, digit = word.groups()
    if not run.isdecimal():
        return bool(digit) and len(letters) == 1 and letters not in "xX"
    # R is the rand, but far more often starts a receipt number.
    is_money = len(letters) > 1 and not digit and is_common_sign(letters[::-1])
    return not is_money and letters not in "xX"


def _has_bare_mark(page: str, start: int) -> bool:
    """Tell ".50" from "Rs.50" and from a row of dots."""
    return page[start - 1] in ".," and page[max(0, start - 2) : start - 1] in _BEFORE_A_BARE_MARK


def _is_surely_one_number(page: str, spaced: re.Match[str]) -> bool:
    """A space may group digits or part two columns: "1 193.00" is often one item at 193.00."""
    decimals = spaced["decimals"] or ""
    if " 0" in spaced[0] or (len(decimals) == 3 and spaced[0].count(" ") > 1):
        return True
    return len(decimals) == 3 and decimals[0] == "," and not _DIGIT_ON_LINE.match(page, spaced.end())
