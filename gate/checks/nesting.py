"""Hold a value that came nested or under another spelling of its name, and would read as a blank."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from gate.checks.values import ReadValue
from gate.model.extraction import Claim
from gate.model.nesting import flat_fields
from gate.model.reasons import PolicyGap

_SEPARATORS = re.compile(r"[\s_-]")
_EMPTY: tuple[Any, ...] = (None, "", [])


def check_nesting(fields: Mapping[str, ReadValue], claims: Mapping[str, Claim]) -> Iterator[PolicyGap]:
    for name, field in fields.items():
        if not field.spec.gated:
            continue
        if field.blank and (outer := _enclosing(name, claims)):
            yield _gap(name, name, outer)
        for column in [column for column in field.spec.columns if "_" in column] if field.rows else ():
            if outer := next(filter(None, (_enclosing(column, row) for row in field.raw)), None):
                yield _gap(name, column, outer)


def check_spelling(fields: Mapping[str, ReadValue], claims: Mapping[str, Claim]) -> Iterator[PolicyGap]:
    """A key that is the name of a blank but for case and separators, as `poNumber` is `po_number`."""
    if strays := claims.keys() - fields.keys():
        for name, key in _misspelt(fields, {key: claims[key].value for key in strays}):
            yield _spelling_gap(name, name, key)
    for name, field in fields.items():
        if field.rows and field.spec.gated and (strays := set().union(*field.raw) - field.rows[0].keys()):
            pairs = {
                pair
                for cells, row in zip(field.rows, field.raw, strict=True)
                for pair in _misspelt(cells, {key: row[key] for key in strays & row.keys()})
            }
            yield from (_spelling_gap(name, column, key) for column, key in sorted(pairs))


def _misspelt(values: Mapping[str, ReadValue], strays: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in values.items():
        if value.blank and value.spec.gated:
            keys = [key for key in strays if _letters(key) == _letters(name) and strays[key] not in _EMPTY]
            if keys:
                yield name, min(keys)


def _spelling_gap(field: str, name: str, key: str) -> PolicyGap:
    return PolicyGap(field=field, gap=f"{name} is blank, and a value came as '{key}'. Rename that key")


@lru_cache(maxsize=1024)
def _letters(name: str) -> str:
    return _SEPARATORS.sub("", name).casefold()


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
