"""Currency signs, and the currencies that each may stand for."""

import re
from functools import cache

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD BND BSD BBD BZD BMD FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD"
_PESOS = "MXN ARS CLP COP CUP DOP UYU PHP"
_CODES_BY_SIGNS = {
    "$": f"{_DOLLARS} {_PESOS} BRL",
    "dollar dollars": _DOLLARS,
    "peso pesos": _PESOS,
    "u$s u$ usd$ 美元 щд": "USD",
    "can$ cdn$": "CAD",
    "c$": "CAD NIO",
    "a$": "AUD",
    "s$": "SGD",
    "nt$": "TWD",
    "mex$": "MXN",
    "rd$": "DOP",
    "r$ reais": "BRL",
    "€ euro euros": "EUR",
    "£ pound pounds": "GBP EGP GIP FKP SHP LBP SYP",
    "uk£": "GBP",
    "e£ جم": "EGP",
    "¥": "JPY CNY",
    "円 yen": "JPY",
    "元": "CNY TWD HKD",
    "yuan rmb 人民币": "CNY",
    "₩ 원 won": "KRW",
    "₹ रु": "INR",
    "rs rupee rupees": "INR PKR LKR NPR MUR SCR",
    "rp rupiah": "IDR",
    "rm ringgit": "MYR",
    "fr franc francs": "CHF XOF XAF XPF",
    "sfr franken": "CHF",
    "cfa fcfa": "XOF XAF",
    "kr": "SEK NOK DKK ISK",
    "dkr": "DKK",
    "nkr": "NOK",
    "skr": "SEK",
    "zł zl": "PLN",
    "kč": "CZK",
    "ft": "HUF",
    "lei": "RON MDL",
    "лв": "BGN",
    "₽ руб р": "RUB",
    "₴ грн": "UAH",
    "₺ tl": "TRY",
    "₪ nis": "ILS",
    "฿ บาท baht": "THB",
    "₫ đ vnđ": "VND",
    "₱": "PHP",
    "₦": "NGN",
    "₵ gh₵": "GHS",
    "₸": "KZT",
    "₾": "GEL",
    "₼": "AZN",
    "₡": "CRC",
    "₲": "PYG",
    "৳ tk": "BDT",
    "r": "ZAR",
    "ksh": "KES",
    "s/": "PEN",
    "دإ dh dhs": "AED MAD",
    "رس sar": "SAR",
    "دك kd": "KWD",
    "دب bd": "BHD",
}
_SIGNS = {
    sign: frozenset(codes.split()) for signs, codes in _CODES_BY_SIGNS.items() for sign in signs.split()
}
_SIGNS.update({code.lower(): frozenset([code]) for codes in list(_SIGNS.values()) for code in codes})
# US$, NZ$, GB£ and the like: a code's first two letters are its country.
_SIGNS = {code[:2].lower() + sign: frozenset([code]) for sign in "$£¥" for code in _SIGNS[sign]} | _SIGNS

_COUNTRY_FIRST = re.compile(r"\b([A-Z]{2}|U\.S\.) (?:([$£¥])|(?i:dollars?))")
_COUNTRY_LAST = re.compile(r"([$£¥]) ?(?!CR|DR|MM|BN|MN)([A-Z]{2})\b")


def with_country_joined(affix: str) -> str:
    """Write "US $", "$ US" and "US dollars" as "US$"."""
    affix = _COUNTRY_FIRST.sub(lambda parts: parts[1] + (parts[2] or "$"), affix)
    return _COUNTRY_LAST.sub(lambda parts: parts[2] + parts[1], affix)


@cache
def _iso_codes() -> frozenset[str]:
    from babel.numbers import list_currencies

    return frozenset(list_currencies())


def is_common_sign(sign: str) -> bool:
    return sign.lower().replace(".", "") in _SIGNS


def currencies_of(sign: str) -> frozenset[str]:
    """Return the ISO codes that a sign, name or code may mean: none if it is not a currency."""
    codes = _SIGNS.get(sign.lower().replace(".", ""))
    if codes is None and len(sign) == 3 and sign.isupper() and sign in _iso_codes():
        return frozenset([sign])
    return codes or frozenset()


def may_be_one_currency(a: str | None, b: str | None) -> bool:
    """An amount with no sign contradicts no currency, and $ contradicts no dollar."""
    return a is None or b is None or a == b or not currencies_of(a).isdisjoint(currencies_of(b))
