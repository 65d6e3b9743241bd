"""Every number printed in a page, each taken whole and with its sign."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache

from gate.checks.provenance.places import Candidate
from gate.values.characters import clean, plain
from gate.values.currencies import is_common_sign
from gate.values.numbers import MYRIADS, NumberReader
from gate.values.numerals import UNIT_LIKE_SCALES, NumberStyle, numeral_values, scales_of

_DASHES = "-−–‐‑－"
_MARKS = ".,'’٫٬，．\xa0\u202f\u2009\u2007"
_SIGNS = "$€£¥￥₹₩₽₺₪฿₫₱₦"
_LETTER = r"[^\W\d_\u0e00-\u0eff\u1100-\u11ff\u2e80-\ud7ff\uf900-\ufaff]"
_CURRENCY = rf"(?:[A-Z]{{0,2}}[{_SIGNS}]|[A-Za-z]{{1,3}}\.?)"
_RUN = rf"\d\d*+(?:[{_DASHES}{_MARKS}:/]\d++)*+"
_SPACED = re.compile(r"\d{1,3}(?: \d{3}(?!\d)){1,5}+(?:[.,]\d\d?)?+(?![-.,:/]?\d)")
_PARTING = re.compile(f"[{_DASHES}:/]")
_PART = re.compile(rf"[^{_DASHES}:/]+")
_OPENING = re.compile(
    rf"(?P<sign>[{_DASHES}(（△▲])(?P<gap> ?)(?:(?P<currency>{_CURRENCY}) ?)?(?P<point>[.,]?)\Z"
)
_SIGN_THEN_DIGIT = re.compile(rf"[{_DASHES}(（△▲] ?(?:{_CURRENCY} ?)?[.,]?(?=\d)")
_CLOSING = re.compile(rf" ?(?:{_CURRENCY}|%)? ?[)）]")
_TRAILING_MINUS = re.compile(rf"[{_DASHES}](?![{_DASHES}\w])")
_SPELT_OUT = re.compile(r"(?i)(?:dollars?|euros?|pounds?|rupees|francs|cents|only|/100|sum of|percent)\s*\Z")
_PERCENT = re.compile("[%％٪]")
_WORD_BEFORE = re.compile(rf"[{_DASHES}]?({_LETTER}+)(\d?)")  # Matched on reversed text.
_BEFORE_A_BARE_MARK = f" \n\t({_DASHES}{_SIGNS}"
_CODE_GOES_ON = re.compile(rf"(?![xX]\d|[eE]\d\d?\b){_LETTER}++\d|[½¼¾⅓⅔⅛²³]")
_DIGIT_ON_LINE = re.compile(r"[^\d\n]{0,80}\d")
_PLACE_NAMES = frozenset({"mill", "lac"})


def percentage_ends(page: str) -> set[int]:
    """Return the offsets at which a number that ends there is a percentage."""
    signs = [sign.start() for sign in _PERCENT.finditer(page)] if "%" in page or not page.isascii() else []
    return {at - (page[at - 1 : at] in " \xa0\u202f") for at in signs}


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
        scale = rf"[ \xa0]?(?i:{spelt})(?!{_LETTER})"
        self._magnitude = re.compile(
            rf"(?:[{MYRIADS}]{{1,2}}\d[\d,]{{0,5}}(?<!,)){{1,4}}[{MYRIADS}]{{0,2}}|{scale}"
            rf"|(?:[kK]|(?P<unit>(?i:mm?|b|tn))|[eE][-+]?\d\d?)(?!\w)"
        )
        initials = "".join(sorted({c for word in words for c in (word[0], word[0].upper())}))
        # The empty group matches where nothing after the digits can change their meaning, as is usual.
        self._numbers = re.compile(
            rf"({_RUN})(?:(?=[\n,.%:;*)]|\Z| (?!\d{{3}}(?!\d)|(?=[{initials}])(?i:{spelt}))"
            rf"|(?![{_DASHES}{initials}eE½¼¾⅓⅔⅛²³ \xa0]|{_LETTER}++\d))())?"
        )
        self._values = lru_cache(maxsize=8192)(self._read_numeral)

    def scan(self, page: str, page_number: int) -> list[Candidate]:
        found: list[Candidate] = []
        values_of, new = self._values, tuple.__new__
        signed = {sign.end() for sign in _SIGN_THEN_DIGIT.finditer(page)}
        taken = 0
        for match in self._numbers.finditer(page):
            start, end = match.span()
            if start < taken:
                continue
            run, ends_plainly = match.groups()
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
                    values, ends_plainly = values_of(page[start:end]), None
            if ends_plainly is not None and start not in signed:
                for value in values:
                    found.append(new(Candidate, (page_number, start, end, value)))
            elif not (run.isdecimal() and _CODE_GOES_ON.match(page, end)):
                readings, taken = self._in_context(page, start, end, values, match.start() in signed)
                for reading in readings:
                    found.append(new(Candidate, (page_number, *reading)))
        return found

    def _read_numeral(self, numeral: str) -> tuple[Decimal, ...]:
        if _PARTING.search(numeral):
            return ()
        return numeral_values(numeral if numeral.isascii() else plain(clean(numeral)), self._style)

    def _in_context(
        self, page: str, start: int, end: int, values: tuple[Decimal, ...], signed: bool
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
            for first, last, is_negative in _signs(page, start, stop, signed):
                for value in magnitudes:
                    readings.append((first, last, value.copy_negate() if is_negative and value else value))
        return readings, taken

    def _scaled(self, page: str, start: int, end: int) -> tuple[int, tuple[Decimal, ...]] | None:
        magnitude = self._magnitude.match(page, end)
        if magnitude is None:
            return None
        if magnitude["unit"] and not any(
            c in _SIGNS for c in page[start - 1 : start] + page[end + 1 : end + 3]
        ):
            return None
        reading = self._reader.read(clean(page[start : magnitude.end()]))
        values = tuple(value for value in reading.options or [reading.value] if isinstance(value, Decimal))
        return (magnitude.end(), values) if values else None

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
    word = _WORD_BEFORE.match(page[max(0, start - 6) : start][::-1])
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
    if " 0" in spaced[0]:
        return True
    return "," in spaced[0] and not _DIGIT_ON_LINE.match(page, spaced.end())


def _signs(page: str, start: int, end: int, signed: bool) -> list[tuple[int, int, bool]]:
    """Return each way to take the number: its span, and whether it is negative."""
    positive = (start, end, False)
    opening = _OPENING.search(page, max(0, start - 8), start) if signed else None
    currency = opening and opening["currency"]
    if opening is None or (currency and currency[-1] not in _SIGNS and not is_common_sign(currency)):
        return [(start, end + 1, True)] if _TRAILING_MINUS.match(page, end) else [positive]
    first = opening.start()
    if opening["sign"] in "(（":
        closing = _CLOSING.match(page, end)
        if closing is None or _SPELT_OUT.search(page, max(0, first - 12), first):
            return [positive]
        negative = (first, closing.end(), True)
        # "thirty (30) days" and "tax (6%)" are not accounting.
        is_aside = "%" in closing[0] or (not currency and page[start:end].isdecimal())
        return [negative, positive] if is_aside else [negative]
    before = page[max(0, first - 2) : first]
    # A rule of dashes, or a range such as "$5-$9" or "5 - 9".
    last = (before.rstrip(" ") if opening["gap"] else before)[-1:]
    if before.endswith(tuple(_DASHES)) or last.isdecimal():
        return [positive]
    negative = (first, end, True)
    # In "Total - 5.00" and "Total-5.00" the dash may be a sign or only a dash.
    word = _WORD_BEFORE.match(page[max(0, first - 6) : first][::-1])
    is_doubtful = opening["gap"] or (word is not None and not is_common_sign(word[1][::-1]))
    return [negative, positive] if is_doubtful else [negative]
