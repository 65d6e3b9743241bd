"""Hold a value that came inside a nested object, where it would otherwise read as a blank."""

from collections.abc import Iterator, Mapping
from typing import Any

from gate.checks.values import ReadValue
from gate.model.extraction import Claim
from gate.model.nesting import flat_fields
from gate.model.reasons import PolicyGap


def check_nesting(fields: Mapping[str, ReadValue], claims: Mapping[str, Claim]) -> Iterator[PolicyGap]:
    for name, field in fields.items():
        if not field.spec.gated:
            continue
        if field.blank and (outer := _enclosing(name, claims)):
            yield _gap(name, name, outer)
        for column in [column for column in field.spec.columns if "_" in column] if field.rows else ():
            if outer := next(filter(None, (_enclosing(column, row) for row in field.raw)), None):
                yield _gap(name, column, outer)


def _enclosing(name: str, given: Mapping[str, Any]) -> str | None:
    """The key of the object that holds `name`, as `buyer: {name}` does `buyer_name`."""
    outer = "" if name in given else name
    while outer := outer.rpartition("_")[0]:
        member = given.get(outer)
        if isinstance(member, Claim):
            member = {"value": member.value, **(member.model_extra or {})}
        if isinstance(member, dict) and flat_fields({outer: member}).get(name) is not None:
            return outer
    return None


def _gap(field: str, name: str, outer: str) -> PolicyGap:
    remedy = "Give it as a key of its own, or pass the pydantic instance"
    return PolicyGap(field=field, gap=f"{name} came nested inside '{outer}'. {remedy}")
