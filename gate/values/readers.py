"""Reading one raw value by its field's type."""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from functools import partial

from gate.values.characters import clean
from gate.values.dates import DateReader, DateStyle
from gate.values.numbers import NumberReader, read_json_number
from gate.values.numerals import NumberStyle
from gate.values.reading import BLANK, Reading, unreadable
from gate.values.spec import FieldSpec
from gate.values.words import ChoiceReader, TextStyle, read_boolean

# For text these are values: NA is Namibia, and None a surname.
_BLANK_MARKER = re.compile(
    r"-*|#?n ?[/.]? ?a\.?|none|null|nil|not (?:applicable|available|specified|provided|stated|found|present)"
)
_LONGEST_INTEGER_BITS = 2000


def read(spec: FieldSpec, raw: object) -> Reading:
    """Read one scalar: the field's `replace` step, then its type's own. Never raises."""
    return BLANK if raw is None else spec.derived(FieldReader).read(raw)


class FieldReader:
    """All that a field's settings say about reading, worked out once."""

    def __init__(self, spec: FieldSpec) -> None:
        self._replacements = [(re.compile(pattern), new) for pattern, new in spec.replace]
        self._is_numeric = spec.type in ("number", "currency")
        self._read_text = _text_reader(spec)

    def read(self, raw: object) -> Reading:
        if isinstance(raw, str):
            text = raw
        elif (scalar := _as_text(raw)) is None:
            return unreadable("", "is a list or an object, where one value belongs")
        elif self._is_numeric and isinstance(raw, int | float | Decimal) and not isinstance(raw, bool):
            return read_json_number(raw, scalar) if scalar else unreadable("", "is too large to be a number")
        elif not scalar or (isinstance(raw, float) and scalar in ("nan", "inf", "-inf")):
            return unreadable(scalar, "is not a finite number")
        else:
            text = scalar
        for pattern, new in self._replacements:
            text = pattern.sub(new, text)
        text = clean(text)
        if not text:
            return BLANK
        reading = self._read_text(text)
        return BLANK if reading.status == "invalid" and _BLANK_MARKER.fullmatch(reading.key) else reading


def _text_reader(spec: FieldSpec) -> Callable[[str], Reading]:
    match spec.type:
        case "text":
            return TextStyle.of(spec).read
        case "number" | "currency":
            return NumberReader(NumberStyle.of(spec)).read
        case "date":
            return DateReader(DateStyle.of(spec)).read
        case "boolean":
            return read_boolean
        case "enum":
            return ChoiceReader(spec.values, TextStyle.of(spec)).read
        case "table":
            return partial(unreadable, problem="is one value, where a list of rows belongs")


def _as_text(raw: object) -> str | None:
    """Print a scalar as JSON would. An integer too long to print gives empty text."""
    if isinstance(raw, bool):
        return "true" if raw else "false"
    if isinstance(raw, int):
        return int.__repr__(raw) if raw.bit_length() <= _LONGEST_INTEGER_BITS else ""
    if isinstance(raw, float):
        return float.__repr__(raw).removesuffix(".0")
    if isinstance(raw, date):
        return raw.isoformat()
    return str(raw) if isinstance(raw, Decimal) else None
