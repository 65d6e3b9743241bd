"""Reduce what Python callers hand in to plain JSON, so that a stored record reads as the original did."""

import math
import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from gate.model.limits import MAX_NAME_LENGTH, MAX_NESTING, MAX_ROWS

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_LARGEST_JSON_INTEGER = 2**63 - 1


def plain_text(text: str) -> str:
    """Replace lone surrogates, which no file or database can hold, one for one so that offsets stay."""
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)


def plain(value: Any, depth: int = 0) -> Any:
    kind = type(value)
    if kind is str:
        return plain_text(value)
    if value is None or kind is bool:
        return value
    if kind is float:
        return value if math.isfinite(value) else str(value)
    if kind is int:
        return value if abs(value) <= _LARGEST_JSON_INTEGER else str(value)
    if depth >= MAX_NESTING:
        raise ValueError(f"is nested deeper than the limit of {MAX_NESTING} levels")
    if kind is dict or isinstance(value, Mapping):
        return {plain_text(str(key)): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        if len(value) > MAX_ROWS:
            raise ValueError(f"has {len(value):,} rows, over the limit of {MAX_ROWS:,}")
        return [plain(item, depth + 1) for item in value]
    return plain(_nearest_json_type(value), depth + 1)


def _nearest_json_type(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump()
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        # As text, "1.250" would be ambiguous. A JSON number never is.
        exact = value.is_finite() and Decimal(repr(float(value))) == value
        return float(value) if exact else str(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, str):
        return str(value)
    raise ValueError(f"is a {type(value).__name__}, which JSON cannot hold. Give text, a number or a date")


def _whole_number_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _name(text: str) -> str:
    if "\x00" in text:
        raise ValueError("has a NUL character, which a name cannot hold")
    return text


Plain = Annotated[Any, AfterValidator(plain)]
Text = Annotated[str, AfterValidator(plain_text)]
Name = Annotated[
    str,
    Field(min_length=1, max_length=MAX_NAME_LENGTH),
    BeforeValidator(_whole_number_as_text),
    AfterValidator(_name),
]
