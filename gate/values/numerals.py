"""Digits and the marks between them: which marks group, and which is the decimal mark."""

import re
from decimal import Context, Decimal
from typing import NamedTuple

from gate.values import locales
from gate.values.spec import FieldSpec

MOST_DIGITS = 60
EXACT = Context(prec=4 * MOST_DIGITS)
"""Wide enough for any numeral, whatever context the embedding program has set."""

_MARK = re.compile(r"(\D)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(\D)\d{3}(?:\1\d{3})*|(?<!\d{3})(,)(?:\d\d,)+\d{3})")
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
    if len(numeral) > MOST_DIGITS:
        return ()
    if numeral.isdecimal():
        return (Decimal(numeral),)
    *before, mark, fraction = _MARK.split(numeral)
    digits = "".join(before[::2])
    if len(fraction) == 3 and style.three_digits_group and _GROUPED_ANYHOW.fullmatch(numeral):
        return (Decimal(digits + fraction),)
    grouped = Decimal(digits + fraction) if _GROUPED.fullmatch(numeral) else None
    if mark not in ".,٫" or not fraction or not _is_whole_part(before, mark, style):
        return () if grouped is None else (grouped,)
    fractional = Decimal(f"{digits}.{fraction}")
    if grouped is None or mark in ("٫", style.decimal_mark):
        return (fractional,) if len(before) == 1 or grouped is None else (grouped,)
    if style.decimal_mark:
        return (grouped,)
    return (fractional, grouped) if mark == "." else (grouped, fractional)


def _is_whole_part(parts: list[str], mark: str, style: NumberStyle) -> bool:
    if len(parts) == 1:
        return True
    return (parts[1] != mark or style.three_digits_group) and bool(_GROUPED.fullmatch("".join(parts)))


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
