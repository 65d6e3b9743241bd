"""Refuse settings that contradict each other, or that would be ignored in silence."""

import re
from collections.abc import Collection, Iterator, Mapping
from datetime import date
from importlib import import_module
from types import ModuleType

from gate.model.totals import TotalsSpec
from gate.values.record import suggestion
from gate.values.spec import FieldSpec

AMOUNT_TYPES = ("currency", "number")
_ORDERED_TYPES = (*AMOUNT_TYPES, "date")
_TYPES_FOR_RULE = {
    "pattern": ("text", *_ORDERED_TYPES),
    "checksum": ("text",),
    "minimum": _ORDERED_TYPES,
    "maximum": _ORDERED_TYPES,
    "review_above": AMOUNT_TYPES,
}
RULE_KEYS = tuple(_TYPES_FOR_RULE)


def checksum_module(name: str) -> ModuleType | None:
    """The python-stdnum module that validates a kind of number: "iban", "vat", "de.vat"."""
    if not re.fullmatch(r"[a-z][a-z0-9_]*(\.[a-z][a-z0-9_]*)?", name):
        return None
    # Countries whose codes are Python keywords have a trailing underscore there.
    path = "vatin" if name == "vat" else re.sub(r"^(in|is)\.", r"\1_.", name)
    try:
        module = import_module(f"stdnum.{path}")
    except ImportError:
        return None
    return module if hasattr(module, "validate") else None


def field_problems(key: str, spec: FieldSpec, *, gated: bool = True) -> Iterator[str]:
    gated = gated and spec.gated
    for rule, types in _TYPES_FOR_RULE.items():
        if getattr(spec, rule) is None:
            continue
        if spec.type not in types:
            remedy = "Set it on a column." if spec.columns else "Remove it, or change the type."
            yield f"{key}.{rule} is for {', '.join(types)} fields, and this is {spec.type}. {remedy}"
        elif not gated:
            yield f"{key}.{rule} does nothing, as gated = false never holds a document. Remove either."
    yield from _limit_problems(key, spec)
    if spec.checksum is not None and checksum_module(spec.checksum) is None:
        yield (
            f"{key}.checksum is '{spec.checksum}', which is not a known kind of number. "
            "Write 'iban', 'vat', or the name of a python-stdnum module, such as 'luhn' or 'au.abn'."
        )
    if len(set(spec.values)) < len(spec.values) or not all(choice.strip() for choice in spec.values):
        yield f"{key}.values has an empty or repeated choice. Remove it."
    if spec.columns:
        yield from _table_problems(key, spec)


def _limit_problems(key: str, spec: FieldSpec) -> Iterator[str]:
    for rule, limit in (("minimum", spec.minimum), ("maximum", spec.maximum)):
        if limit is not None and isinstance(limit, date) != (spec.type == "date"):
            example = "a date, such as 2026-01-31" if spec.type == "date" else "a number, such as 100"
            yield f"{key}.{rule} is {limit}, which does not fit a {spec.type} field. Write {example}."
            return
    if spec.minimum is not None and spec.maximum is not None and spec.minimum > spec.maximum:  # type: ignore[operator]
        yield f"{key}.minimum is {spec.minimum}, above the maximum of {spec.maximum}. Swap them."
    if spec.review_above is not None and spec.review_above < 0:
        yield f"{key}.review_above is negative, and it limits an amount's size. Remove the sign."


def _table_problems(key: str, table: FieldSpec) -> Iterator[str]:
    if table.gated and not any(column.gated for column in table.columns.values()):
        yield f"{key} is gated, but none of its columns is. Gate a column, or set gated = false on the table."
    if table.replace:
        yield f"{key}.replace would do nothing on a table. Set it on a column."
    for name, column in table.columns.items():
        if column.max_field_error is not None:
            yield f"{key}.columns.{name}.max_field_error: a table has one budget. Set it on the table."
        yield from field_problems(f"{key}.columns.{name}", column, gated=table.gated)


def totals_problems(totals: TotalsSpec, fields: Mapping[str, FieldSpec]) -> Iterator[str]:
    amounts = [name for name, spec in fields.items() if spec.type in AMOUNT_TYPES]
    columns = [
        f"{name}.{column}"
        for name, table in fields.items()
        for column, spec in table.columns.items()
        if spec.type in AMOUNT_TYPES and "." not in column
    ]
    yield from _unless_among(totals.lines, columns, "totals.lines", "a currency or number column")
    singles = [
        (key, name) for key in ("stated", "subtotal", "tax") if (name := getattr(totals, key)) is not None
    ]
    lists = [(key, name) for key in ("add", "subtract") for name in getattr(totals, key)]
    for key, name in singles + lists:
        yield from _unless_among(name, amounts, f"totals.{key}", "a currency or number field")
    for key, name in singles:
        if name in amounts and fields[name].many:
            yield f"totals.{key} takes one amount, and '{name}' is a list. Remove many, or use totals.add."


def order_problems(first: str, second: str, fields: Mapping[str, FieldSpec]) -> Iterator[str]:
    ordered = [name for name, spec in fields.items() if spec.type in _ORDERED_TYPES and not spec.many]
    if first not in ordered or second not in ordered:
        for name in (first, second):
            yield from _unless_among(name, ordered, "order", "a single date, currency or number field")
    elif first == second:
        yield f"order compares '{first}' with itself. Name two fields."
    elif (fields[first].type == "date") != (fields[second].type == "date"):
        yield f"order compares a date with a number ('{first}', '{second}'). Name two fields of one kind."
    elif not (fields[first].gated or fields[second].gated):
        yield f"order names '{first}' and '{second}', and ungated fields never hold a document. Gate one."


def _unless_among(name: str, known: Collection[str], key: str, kind: str) -> Iterator[str]:
    if name not in known:
        remedy = suggestion(name, known) if known else "Add one."
        yield f"{key} names '{name}', which is not {kind} of this type. {remedy}"
