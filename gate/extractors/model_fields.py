"""Say which field of a policy each member of a user's pydantic model is."""

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from datetime import date
from decimal import Decimal
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel
from pydantic.alias_generators import to_snake
from pydantic.fields import FieldInfo
from typing_extensions import is_typeddict

from gate.model.extraction import REVIEW_REQUESTED
from gate.model.nesting import ABOUT_A_VALUE
from gate.model.policy import CALCULATED_TOTAL

_MONEY = re.compile("total|amount|price|tax|vat|cost|fee|discount|shipping|tip|balance|charge")
_NOT_MONEY = re.compile(r"(^|_)(rate|percent|percentage|pct|quantity|qty|count|id|number|weight)($|_)")


class Entry(NamedTuple):
    name: str
    settings: dict[str, Any] | None
    remark: str = ""
    alias: str = ""
    """Its name in the JSON that a language model writes."""
    column_aliases: Mapping[str, str] = {}


_TOP = Entry("", None)


def model_fields(model: type[BaseModel]) -> list[Entry]:
    """The fields that `flat_fields` makes of an instance, less those that the gate reserves."""
    entries = list(_entries(model, _TOP, True, (model,)))
    enums = [entry.name for entry in entries if entry.settings and entry.settings["type"] == "enum"]
    reserved = {CALCULATED_TOTAL, REVIEW_REQUESTED, *(f"{name}_detail" for name in enums)}
    return [entry for entry in entries if entry.name not in reserved]


def _entries(record: Any, parent: Entry, required: bool, seen: tuple[Any, ...]) -> Iterator[Entry]:
    members = _members(record) or {}
    for key, info in members.items():
        kind, nullable, limits = _bare(info.annotation)
        if parent.name and "value" in members and _describes_the_value(key, kind):
            continue
        name = _joined(parent.name, key)
        alias = _joined(
            parent.alias, info.validation_alias if isinstance(info.validation_alias, str) else key
        )
        needed = required and info.is_required() and not nullable
        if kind in seen:
            yield Entry(name, None, "it holds its own model")
        elif _members(kind) is not None:
            for entry in _entries(kind, Entry(name, None, alias=alias), needed, (*seen, kind)):
                if entry.name == name and entry.settings and info.description:
                    entry.settings["description"] = info.description
                yield entry
        elif (settings := _settings(name, kind, seen)) is None:
            yield Entry(name, None, "no field type fits it")
        else:
            remark, column_aliases = settings.pop("remark", ""), settings.pop("aliases", {})
            if needed and not settings.keys() & {"many", "columns"}:
                settings["required"] = True
            settings |= _rules(settings, [*info.metadata, *limits])
            if info.description:
                settings["description"] = info.description
            yield Entry(name, settings, remark, alias, column_aliases)


def _joined(parent: str, key: str) -> str:
    return key if not parent else parent if key == "value" else f"{parent}_{key}"


def _members(kind: Any) -> dict[str, FieldInfo] | None:
    """The members of a model, dataclass or TypedDict, under the names that `model_dump` gives them."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        by_alias = kind.model_config.get("serialize_by_alias")
        return {
            (info.serialization_alias if by_alias else None) or name: info
            for name, info in kind.model_fields.items()
            if not info.exclude
        }
    if is_typeddict(kind) or (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        return {name: FieldInfo.from_annotation(hint) for name, hint in get_type_hints(kind).items()}
    return None


def _bare(annotation: Any) -> tuple[Any, bool, list[Any]]:
    """A type without its wrappers, whether it may be None, and its constraints."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if hasattr(annotation, "__value__"):
        return _bare(annotation.__value__)
    if isinstance(annotation, type) and getattr(annotation, "__pydantic_root_model__", False):
        return _bare(annotation.model_fields["root"].annotation)  # type: ignore[attr-defined]
    if origin is Annotated:
        kind, nullable, limits = _bare(arguments[0])
        inner = [limit for note in arguments[1:] for limit in getattr(note, "metadata", [note])]
        return kind, nullable, limits + inner
    if origin not in (Union, UnionType):
        return annotation, origin is Literal and None in arguments, []
    options = [_bare(argument) for argument in arguments]
    nullable = any(kind is NoneType or may_be_none for kind, may_be_none, _ in options)
    options = [option for option in options if option[0] is not NoneType]
    if len(options) == 1:
        return options[0][0], nullable, options[0][2]
    kinds = [kind for kind, _, _ in options]
    if all(get_origin(kind) is Literal for kind in kinds):
        return Literal[tuple(kinds)], nullable, []
    if any(_members(kind) is not None or get_origin(kind) not in (None, Literal) for kind in kinds):
        return Any, nullable, []
    return next((kind for kind in (Decimal, float, int, date) if kind in kinds), str), nullable, []


def _describes_the_value(key: str, kind: Any) -> bool:
    return kind in ABOUT_A_VALUE.get(key, ()) or (key == "box" and kind is not str)


def _settings(name: str, kind: Any, seen: tuple[Any, ...]) -> dict[str, Any] | None:
    origin = get_origin(kind)
    if origin is Literal or (isinstance(kind, type) and issubclass(kind, Enum)):
        choices = [getattr(choice, "value", choice) for choice in (get_args(kind) or kind)]
        if all(isinstance(choice, bool) for choice in choices):
            return {"type": "boolean"}
        # The gate reads empty text as a blank.
        return {"type": "enum", "values": [str(choice) for choice in choices if choice not in (None, "")]}
    if isinstance(origin, type) and issubclass(origin, Sequence | Set):
        return _list_settings(name, _bare(get_args(kind)[0])[0], seen) if get_args(kind) else None
    if not isinstance(kind, type) or kind in (Any, object, bytes, list, set) or issubclass(kind, Mapping):
        return None
    if issubclass(kind, bool):
        return {"type": "boolean"}
    if issubclass(kind, int | float | Decimal):
        words = to_snake(name)
        is_money = (kind is Decimal or _MONEY.search(words)) and not _NOT_MONEY.search(words)
        return {"type": "currency" if is_money else "number"}
    return {"type": "date" if issubclass(kind, date) or kind.__name__.endswith("Date") else "text"}


def _list_settings(name: str, item: Any, seen: tuple[Any, ...]) -> dict[str, Any] | None:
    if item in seen:
        return None
    if (members := _members(item)) is not None:
        kinds = {key: _bare(info.annotation)[0] for key, info in members.items()}
        if [key for key in kinds if not _describes_the_value(key, kinds[key])] != ["value"]:
            entries = list(_entries(item, _TOP, True, (*seen, item)))
            columns = {entry.name: entry.settings for entry in entries if is_plain(entry.settings)}
            left_out = ", ".join(entry.name for entry in entries if entry.name not in columns)
            remark = f"Not checked, as a column holds one plain value: {left_out}." if left_out else ""
            aliases = {entry.alias: entry.name for entry in entries if entry.name in columns}
            table = {"type": "table", "columns": columns, "remark": remark, "aliases": aliases}
            return table if columns else None
        item = kinds["value"]
    settings = _settings(name, item, seen)
    return settings | {"many": True} if settings and is_plain(settings) else None


def is_plain(settings: Mapping[str, Any] | None) -> bool:
    return settings is not None and not settings.keys() & {"many", "columns"}


def _rules(settings: Mapping[str, Any], limits: Sequence[Any]) -> dict[str, Any]:
    rules: dict[str, Any] = {}
    for limit in limits:
        if settings["type"] in ("number", "currency"):
            for attribute, rule in (
                ("gt", "minimum"),
                ("ge", "minimum"),
                ("lt", "maximum"),
                ("le", "maximum"),
            ):
                if isinstance(bound := getattr(limit, attribute, None), int | float | Decimal):
                    rules[rule] = bound
        pattern = getattr(limit, "pattern", None)
        # Pydantic searches for a pattern, and the gate matches the whole value.
        if settings["type"] == "text" and isinstance(pattern, str) and re.fullmatch(r"\^[^|]*\$", pattern):
            rules["pattern"] = pattern
    return rules
