"""Lay a user's nested answer out as the flat fields that a policy names."""

from collections.abc import Collection, Iterator, Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from gate.errors import InputError

ABOUT_A_VALUE: dict[str, tuple[type, ...]] = {"confidence": (float, int), "quote": (str,), "page": (int,)}
"""Beside `value`, a member with one of these names and types describes it, and is not a field itself."""


def flat_fields(answer: BaseModel | Mapping[str, Any], named: Collection[str] = ()) -> dict[str, Any]:
    """`vendor: {name}` becomes `vendor_name`, and `total: {value, currency}` `total` and `total_currency`.

    A key in `named` is a field already, so an object that lacks `value` is left under it, to be refused.
    """
    members = answer.model_dump() if isinstance(answer, BaseModel) else answer
    fields: dict[str, Any] = {}
    for key, member in members.items():
        misshapen = key in named and isinstance(member, Mapping) and "value" not in member
        for name, value in [(key, member)] if misshapen else _spread(str(key), member):
            if name in fields:
                raise InputError(f"two fields come to the name '{name}' once nesting is undone. Rename one.")
            fields[name] = value
    return fields


def _spread(name: str, member: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(member, Mapping):
        yield name, _leaf(member)
        return
    rest = dict(member)
    if "value" in rest:
        about = {key: rest.pop(key) for key in member if _describes_the_value(key, member[key])}
        value = rest.pop("value")
        if isinstance(value, Mapping):
            yield from _spread(name, about | dict(value) if "value" in value else value)
        else:
            yield name, {"value": _leaf(value), **about}
    for key, inner in rest.items():
        yield from _spread(f"{name}_{key}", inner)


def _describes_the_value(key: str, member: Any) -> bool:
    if key == "box":
        return member is None or isinstance(member, Mapping | list | tuple)
    return key in ABOUT_A_VALUE and (member is None or type(member) in ABOUT_A_VALUE[key])


def _leaf(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float | Decimal | date):
        return value
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [flat_fields(item) if isinstance(item, Mapping) else _leaf(item) for item in value]
    return to_jsonable_python(value, fallback=str)
