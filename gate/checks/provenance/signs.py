"""Whether a number in an evened page is negative: -5, -RM 5, 5- and (5.00)."""

import re

from gate.values.currencies import is_common_sign

CURRENCY_SYMBOLS = "$€£¥₹₩₽₺₪฿₫₱₦₴₵₸₾₼₡₲৳"

_CURRENCY = rf"(?:[A-Za-z]{{0,3}}[{CURRENCY_SYMBOLS}]|(?:S/|[^\W\d_]{{1,4}})\.?)"
_UP_TO_A_DIGIT = rf"(?P<gap> ?)(?:(?P<currency>{_CURRENCY}) ?)?(?=[.,]?\d)"
_OPENINGS = (re.compile(f"-{_UP_TO_A_DIGIT}"), re.compile(rf"\({_UP_TO_A_DIGIT}"))
_CLOSING = re.compile(rf" ?(?:(?P<currency>{_CURRENCY})|%)? ?\)")
_TRAILING_MINUS = re.compile(
    rf"(?: ?[{CURRENCY_SYMBOLS}])?-(?:(?![-\w{CURRENCY_SYMBOLS}])"
    rf"|(?=(?:[{CURRENCY_SYMBOLS}]|EUR|CHF)(?! ?\d)))"
)
_SPELT_OUT = re.compile(r"(?i)(?:dollars?|euros?|pounds?|rupees|francs|cents|only|/100|sum of|percent)\s*\Z")
_LAST_WORD = re.compile(r"[^\W\d_]+\Z")

Opening = re.Match[str]


def openings(page: str) -> dict[int, Opening]:
    """Map the offset of each number to the dash or bracket that leads up to it."""
    return {opening.end(): opening for pattern in _OPENINGS for opening in pattern.finditer(page)}


def signed_spans(page: str, start: int, end: int, opening: Opening | None) -> list[tuple[int, int, bool]]:
    """Return each way to take a number: its span, and whether it is negative."""
    positive = (start, end, False)
    if opening and _is_currency_or_nothing(opening["currency"]):
        first = opening.start()
        if page[first] == "-":
            return _after_a_dash(page, opening, positive)
        closing = _CLOSING.match(page, end)
        if closing and _is_currency_or_nothing(closing["currency"]):
            if _SPELT_OUT.search(page, max(0, first - 12), first):
                return [positive]
            # "thirty (30) days" and "tax (6%)" need not be accounting.
            may_be_an_aside = "%" in closing[0] or (not opening["currency"] and page[start:end].isdecimal())
            negative = (first, closing.end(), True)
            return [negative, positive] if may_be_an_aside else [negative]
    # In "5,-" the dash stands for the cents, and the comma keeps it from matching here.
    minus = _TRAILING_MINUS.match(page, end)
    return [(start, minus.end(), True)] if minus else [positive]


def _is_currency_or_nothing(sign: str | None) -> bool:
    return sign is None or is_common_sign(sign)


def _after_a_dash(page: str, dash: Opening, positive: tuple[int, int, bool]) -> list[tuple[int, int, bool]]:
    first = dash.start()
    before = page[max(0, first - 6) : first]
    # A rule of dashes, or a range such as "$5-$9".
    if before.endswith("-") or before[-1:].isdecimal():
        return [positive]
    negative = (first, positive[1], True)
    # In "Total - 5.00" and "Total-5.00" the dash may be a sign or only a dash.
    word = _LAST_WORD.search(before) if before[-1:].isalpha() else None
    return [negative, positive] if dash["gap"] or (word and not is_common_sign(word[0])) else [negative]
