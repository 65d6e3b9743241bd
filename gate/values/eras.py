"""East Asian years and numerals, rewritten for the date reader."""

import re

_YEAR_BEFORE_FIRST = {
    **dict.fromkeys(["令和", "r"], 2018),
    **dict.fromkeys(["平成", "h"], 1988),
    **dict.fromkeys(["昭和", "s"], 1925),
    **dict.fromkeys(["大正", "中華民國", "中华民国", "民國", "民国"], 1911),
    "明治": 1867,
}
ERA_NAMES = "|".join(name for name in _YEAR_BEFORE_FIRST if not name.isascii())
HAN_DIGITS = "〇○零一二三四五六七八九十"

_ERA_YEAR = re.compile(rf"^({ERA_NAMES}|[rhs](?=\d\d?[.年])) ?(\d{{1,3}}|元)(?= ?[年./-])")
_HAN_NUMBER = re.compile(rf"[{HAN_DIGITS}]+(?=[年月日号號])")
_TO_DIGITS = str.maketrans(HAN_DIGITS[:-1], "000123456789")


def in_western_years(folded: str) -> str:
    """Turn "令和六年五月二十日" into "2024年5月20日"."""
    if not folded.isascii():
        folded = _HAN_NUMBER.sub(_in_digits, folded)
    return _ERA_YEAR.sub(_western_year, folded)


def _in_digits(number: re.Match[str]) -> str:
    tens, ten, units = number[0].translate(_TO_DIGITS).partition("十")
    return (tens or "1") + (units or "0") if ten else tens


def _western_year(era: re.Match[str]) -> str:
    return str(_YEAR_BEFORE_FIRST[era[1]] + (1 if era[2] == "元" else int(era[2])))
