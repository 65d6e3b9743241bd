"""The setting that would settle a field's ambiguous values, going by its other values."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from gate.values.characters import plain
from gate.values.readers import read
from gate.values.reading import Reading
from gate.values.spec import FieldSpec

_DAY_AND_MONTH = re.compile(r"(?<![\d./-])(\d\d?)[-./ ]+(\d\d?)[-./ ]+\d\d")
_LAST_MARK = re.compile(r"([.,])(\d+)\D*$")
_LOCALE_BY_DECIMAL_MARK = {".": 'locale = "en_US"', ",": 'locale = "de_DE"'}


def suggested_setting(spec: FieldSpec, raws: Iterable[object]) -> str | None:
    """Return a policy line such as 'date_order = "DMY"', or None if the values point no one way."""
    readings = [read(spec, raw) for raw in raws if isinstance(raw, str)]
    if spec.type == "date":
        order = _clear_majority(map(_date_order_shown, readings))
        return f'date_order = "{order}"' if order else None
    marks = [mark for mark in map(_decimal_mark_shown, readings) if mark]
    if mark := _clear_majority(marks):
        return _LOCALE_BY_DECIMAL_MARK[mark]
    exponents = {r.value.as_tuple().exponent for r in readings if isinstance(r.value, Decimal)}
    return "max_decimals = 2" if marks and exponents <= {0, -1, -2} else None


def _clear_majority(votes: Iterable[str | None]) -> str | None:
    cast = [vote for vote in votes if vote]
    return next((vote for vote in set(cast) if cast.count(vote) >= 0.9 * len(cast)), None)


def _date_order_shown(reading: Reading) -> str | None:
    parts = _DAY_AND_MONTH.search(plain(reading.text))
    day = reading.value
    if parts is None or not isinstance(day, date) or day.day == day.month:
        return None
    orders = {(day.year % 100, day.month): "YMD", (day.day, day.month): "DMY", (day.month, day.day): "MDY"}
    return orders.get((int(parts[1]), int(parts[2])))


def _decimal_mark_shown(reading: Reading) -> str | None:
    last = _LAST_MARK.search(plain(reading.text)) if isinstance(reading.value, Decimal) else None
    if last is None:
        return None
    if len(last[2]) == 3 and "." not in str(reading.value) and reading.text.count(last[1]) > 1:
        return "," if last[1] == "." else "."
    return last[1]
