"""Currency signs, and the currencies that each may stand for."""

from functools import cache

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD BND BSD BBD BZD BMD FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD"
_PESOS = "MXN ARS CLP COP CUP DOP UYU PHP"
_CODES_BY_SIGNS = {
    "$": f"{_DOLLARS} {_PESOS} BRL",
    "dollar dollars": _DOLLARS,
    "peso pesos": _PESOS,
    "us$ $us u$s u$ usd$ 美元": "USD",
    "ca$ can$ cdn$ $ca": "CAD",
    "c$": "CAD NIO",
    "a$ au$ $au": "AUD",
    "nz$": "NZD",
    "s$ sg$": "SGD",
    "hk$": "HKD",
    "nt$": "TWD",
    "mx$ mex$": "MXN",
    "rd$": "DOP",
    "r$ reais": "BRL",
    "€ euro euros": "EUR",
    "£ pound pounds": "GBP EGP GIP FKP SHP LBP SYP",
    "e£ جم": "EGP",
    "¥": "JPY CNY",
    "円 yen jp¥": "JPY",
    "元": "CNY TWD HKD",
    "yuan rmb cn¥ 人民币": "CNY",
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
