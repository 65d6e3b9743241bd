"""Reading numbers and amounts of money."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, reduce

from gate.values.characters import fold, plain
from gate.values.currencies import currencies_of, may_be_one_currency, with_country_joined
from gate.values.numerals import (
    EXACT,
    MOST_DIGITS,
    UNIT_LIKE_SCALES,
    NumberStyle,
    in_plain_notation,
    numeral_values,
    scaled,
    scales_of,
)
from gate.values.reading import Reading, unreadable

MYRIADS = "十百千万萬億亿兆천백만억조"
_PARTS = re.compile(
    rf"(?P<before>\D*?)(?P<numeral>(?:(?<![^\W\d])(?<!/)[.,٫])?\d+(?:[.,' ٫٬]\d+)*)"
    rf"(?:(?P<myriads>(?:[{MYRIADS}]+ ?\d[\d,]*)+[{MYRIADS}]*)|[eE](?P<exponent>[-+]?\d{{1,3}})"
    r"|(?P<no_cents>[.,:]-{1,2}|,=| ?/[-=])|\.(?= |$))?(?P<after>\D*)"
)
_BARE = re.compile("[0-9.,]+")
_AFFIX = re.compile(
    r"[-+()%△▲]|(?:[kKM]|Mio|Mrd|Mds?|Tsd)\.?(?=[€$£])|"
    r"d'|[百千백천]?[万萬億亿兆만억조]|[千천](?=[円元원])|[^-+()%△▲ ]+"
)
_MYRIAD_PART = re.compile(rf"([\d.,]+)([{MYRIADS}]*)")
_MARKERS = {"%": "%", "٪": "%", "percent": "%", "pct": "%", "prozent": "%", "cr": "CR", "dr": "DR"}
_NOT_A_NUMBER = "is not one number"


@dataclass(slots=True)
class _Affixes:
    """What stands before and after the digits."""

    currency: str | None = None
    marker: str | None = None
    scale: str | None = None
    signs: str = ""


class NumberReader:
    """Reads text such as "$(1,250.00)" or "2,5 Mio. €", and JSON numbers."""

    def __init__(self, style: NumberStyle) -> None:
        self._style = style
        self._scales = scales_of(style.language)
        self._affixes = lru_cache(maxsize=64)(self._read_affixes)

    def read(self, text: str) -> Reading:
        """Read cleaned text."""
        if _BARE.fullmatch(text) and len(values := numeral_values(text, self._style)) == 1:
            return _number(values[0], text, None, None)
        parts = _PARTS.fullmatch(plain(text)) if len(text) <= 2 * MOST_DIGITS else None
        if parts is None:
            return unreadable(text, _NOT_A_NUMBER)
        before, numeral, myriads, exponent, no_cents, after = parts.groups()
        affixes = self._affixes(before, after)
        if affixes is None:
            return unreadable(text, _NOT_A_NUMBER)
        values = self._magnitudes(numeral, myriads, exponent, no_cents)
        if not values:
            return unreadable(text, "has marks that neither group its digits nor set off its decimals")
        power = (self._scales[affixes.scale] if affixes.scale else 0) + int(exponent or 0)
        if abs(power) > MOST_DIGITS:
            return unreadable(text, "is too large or too small to be a number in a document")
        if power:
            values = tuple(scaled(value, power) for value in values)
        if affixes.signs not in ("", "+"):
            values = tuple(value.copy_negate() if value else value for value in values)
        if len(values) == 1:
            return _number(values[0], text, affixes.currency, affixes.marker)
        problem = f"could be {values[0]} or {values[1]}"
        return Reading(
            "ambiguous", None, fold(text), text, affixes.currency, affixes.marker, values, problem, "locale"
        )

    def _magnitudes(
        self, numeral: str, myriads: str | None, exponent: str | None, no_cents: str | None
    ) -> tuple[Decimal, ...]:
        if myriads:
            return self._sum_of_myriads(numeral + myriads)
        if exponent:
            return numeral_values(numeral.replace(",", "."), NumberStyle(False, None, ".", False))
        if no_cents:
            # The dash stands for the decimals, so a mark before it can only group.
            values = numeral_values(numeral, self._style._replace(three_digits_group=True))
            return values if "/" in no_cents or "." not in "".join(map(str, values)) else ()
        return numeral_values(numeral, self._style)

    def _sum_of_myriads(self, text: str) -> tuple[Decimal, ...]:
        """Add up "1億2,000万": each part must be smaller than the unit before it."""
        terms: list[Decimal] = []
        ceiling = Decimal("Infinity")
        for numeral, unit in _MYRIAD_PART.findall(text):
            values = numeral_values(numeral, NumberStyle(False, None, ".", False))
            power = self._scales.get(unit) if unit else 0
            if not values or power is None or (term := scaled(values[0], power)) >= ceiling:
                return ()
            terms.append(term)
            ceiling = scaled(Decimal(1), power)
        return (reduce(EXACT.add, terms),)

    def _read_affixes(self, before: str, after: str) -> _Affixes | None:
        affixes = _Affixes()
        for text, is_after in ((before, False), (after, True)):
            for token in _AFFIX.findall(with_country_joined(text)):
                if not self._take(affixes, token, is_after):
                    return None
        if affixes.signs not in ("", "+", "-", "()", "(-)") or "(" in after or ")" in before:
            return None
        # Without a currency, "3.99 B" is a tax code and "5 m" a length.
        if affixes.scale in UNIT_LIKE_SCALES and affixes.currency is None:
            is_close = after[0] != " " or len(affixes.scale) > 1
            if not (self._style.is_money and is_close and affixes.scale != "b"):
                return None
        return None if affixes.currency and affixes.marker == "%" else affixes

    def _take(self, affixes: _Affixes, token: str, is_after: bool) -> bool:
        word = token.lower().rstrip(".")
        if token in "-+()△▲":
            affixes.signs += "-" if token in "△▲" else token
            return not (is_after and token == "+")
        if word in _MARKERS and affixes.marker is None:
            affixes.marker = _MARKERS[word]
        elif is_after and word in self._scales and affixes.scale is None:
            affixes.scale = word
        elif currencies_of(token) and may_be_one_currency(affixes.currency, token):
            # Of "$5 USD", keep the sign that says more. In a plain number, "6 ft" is a length.
            if affixes.currency is None or len(currencies_of(token)) == 1:
                affixes.currency = token
            return self._style.is_money or word not in ("ft", "pound", "pounds", "cup", "r")
        else:
            return is_after and word in ("only", "de", "di", "d'") and self._style.is_money
        return True


def read_json_number(number: int | float | Decimal, text: str) -> Reading:
    """Read a number that came as a number, and so is never ambiguous."""
    value = Decimal(_without_noise(number) if isinstance(number, float) else number)
    if not value.is_finite():
        return unreadable(text, "is not a finite number")
    if abs(value.adjusted()) > MOST_DIGITS or len(text) > 2 * MOST_DIGITS:
        return unreadable(text, "is too large or too small to be a number in a document")
    return _number(value if value else value.copy_abs(), text, None, None)


def _without_noise(number: float) -> str:
    """Undo the error of binary arithmetic, as in 59.96999999999999, and no digit that was meant."""
    text = float.__repr__(number)
    if len(text) <= 15 or not abs(number) < 1e12:
        return text
    if abs(number) >= 1e-3 and round(number, 11) == round(number, 6):
        return float.__repr__(round(number, 6))
    return f"{number:.15g}"


def _number(value: Decimal, text: str, currency: str | None, marker: str | None) -> Reading:
    key = str(value)
    if "E" in key:
        value = in_plain_notation(value)
        key = str(value)
    if "." in key:
        key = key.rstrip("0").rstrip(".")
    return Reading("ok", value, key + marker if marker else key, text, currency, marker)
