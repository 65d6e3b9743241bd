"""Digits and the marks between them: which marks group, and which is the decimal mark."""

import re
from decimal import Context, Decimal
from typing import NamedTuple

from gate.values import locales
from gate.values.spec import FieldSpec

MOST_DIGITS = 60
EXACT = Context(prec=4 * MOST_DIGITS)
"""Wide enough for any numeral, whatever context the embedding program has set."""

_PLAIN = re.compile(r"\d+(?:\.\d\d?)?")
_LAST_MARK = re.compile(r"(\D)(?=\d*\Z)")
_WITHOUT_MARKS = str.maketrans("", "", ".,' ٫٬")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,' ٬])\d{3}(?:\1\d{3})*|(?<!\d{3})(,)(?:\d\d,)+\d{3})")
_GROUPED_ANYHOW = re.compile(r"[1-9]\d*(?:[.,]\d{3})+")

_POWERS = {
    2: "hundred 百",
    3: "thousand thousands k tsd tausend mille mila ribu rb тыс tys 千 천",
    4: "万 萬 만",
    5: "lakh lakhs lac lacs लाख",
    6: "million millions m mm mn mln mio mill millionen millón millones milhão milhões milione milioni "
    "miljoen miljoner millioner milyon juta jt млн triệu 百万 百萬 백만",
    7: "crore crores करोड़ 千万 千萬 천만",
    8: "億 亿 억",
    9: "billion billions b bn mrd mld md mds milliard milliards milliarde milliarden miliardo miliardi "
    "miljard bilhão bilhões miliar milyar млрд tỷ",
    12: "trillion trillions tn trn billionen billón billones triliun 兆 조",
}
_SCALES = {word: power for power, words in _POWERS.items() for word in words.split()}
_SCALES_BY_LANGUAGE = {
    "de": {"billion": 12, "trillion": 18},
    "fr": {"billion": 12, "billions": 12, "trillion": 18, "trillions": 18},
    "da": {"billion": 12, "mia": 9},
    "en": {"mil": 6},
    "es": {"mil": 3},
    "pt": {"mil": 3, "mi": 6, "bi": 9},
    "id": {"m": 9},
    "tr": {"bin": 3},
}
UNIT_LIKE_SCALES = frozenset({"m", "mm", "b", "md", "tn", "mi", "mil"})
"""Scale words only beside money: 5 m of rope is not five million."""


class NumberStyle(NamedTuple):
    """The settings that bear on reading a number."""

    is_money: bool
    language: str | None
    decimal_mark: str | None
    three_digits_group: bool

    @classmethod
    def of(cls, spec: FieldSpec) -> "NumberStyle":
        return cls(
            spec.type == "currency",
            locales.language_of(spec.locale),
            locales.decimal_mark(spec.locale) if spec.locale else None,
            spec.max_decimals is not None and spec.max_decimals < 3,
        )


def scales_of(language: str | None) -> dict[str, int]:
    """Map each lower-case scale word to its power of ten."""
    return _SCALES | _SCALES_BY_LANGUAGE.get(language or "", {})


def numeral_values(numeral: str, style: NumberStyle) -> tuple[Decimal, ...]:
    """Return what an unsigned numeral can mean: nothing, one number, or two if it is ambiguous.

    Of two, the first takes the point as the decimal mark and the second the comma.
    """
    if len(numeral) > MOST_DIGITS or not numeral[-1:].isdecimal():
        return ()
    if _PLAIN.fullmatch(numeral):
        return (Decimal(numeral),)
    whole, mark, fraction = _LAST_MARK.split(numeral)
    digits = whole if whole.isdecimal() else whole.translate(_WITHOUT_MARKS)
    may_group = len(fraction) == 3
    if may_group and style.three_digits_group and _GROUPED_ANYHOW.fullmatch(numeral):
        return (Decimal(digits + fraction),)
    grouped = Decimal(digits + fraction) if may_group and _GROUPED.fullmatch(numeral) else None
    if digits != whole:
        if grouped is not None:
            return (grouped,)
        # One mark can both group and set off decimals, as in "25.000.00", only where max_decimals says so.
        is_decimal_mark = not may_group if style.three_digits_group else mark not in whole
        if not is_decimal_mark or not _GROUPED.fullmatch(whole):
            return ()
    if mark not in ".,٫":
        return () if grouped is None else (grouped,)
    fractional = Decimal(f"{digits}.{fraction}")
    if grouped is None or mark in ("٫", style.decimal_mark):
        return (fractional,)
    if style.decimal_mark:
        return (grouped,)
    return (fractional, grouped) if mark == "." else (grouped, fractional)


def scaled(number: Decimal, power: int) -> Decimal:
    """Multiply by a power of ten, exactly."""
    return in_plain_notation(number.scaleb(power, EXACT))


class _Small(Decimal):
    """Decimal prints an exponent below 0.000001, which no document does."""

    def __str__(self) -> str:
        return format(self, "f")


def in_plain_notation(number: Decimal) -> Decimal:
    if "E" not in str(number):
        return number
    return (_Small if number.adjusted() < 0 else Decimal)(format(number, "f"))
