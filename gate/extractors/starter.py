"""Write a starter policy for a user's own pydantic model."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from inspect import isclass
from typing import Any

import tomli_w
from pydantic import BaseModel, ValidationError
from pydantic.alias_generators import to_snake

from gate.errors import PolicyError
from gate.extractors.model_fields import Entry, is_plain, model_fields
from gate.model.policy import Policy
from gate.model.problems import describe_problems
from gate.starters import starter_policy


def policy_from_model(model: type[BaseModel], type: str | None = None) -> Policy:
    """A policy that gates the fields of `model`, whose instances are then accepted as `fields`."""
    return Policy.model_validate(tomllib.loads(starter_from_model(model, type)))


def starter_from_model(model: type[BaseModel], type: str | None = None) -> str:
    """`policy_from_model` as commented TOML. The document type is named after the class by default."""
    if not (isclass(model) and issubclass(model, BaseModel)):
        raise PolicyError(f"{model!r:.80} is not a pydantic model. Name a subclass of BaseModel.")
    if not model.model_rebuild(raise_errors=False) and not model.__pydantic_complete__:
        raise PolicyError(f"{model.__name__} refers to a class that is not defined. Define or import it.")
    name = type or to_snake(model.__name__)
    entries = model_fields(model)
    names = [entry.name for entry in entries]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise PolicyError(f"{model.__name__}: two fields come to the name '{twice}'. Rename one.")
    section = f"types.{_key(name)}"
    settings = starter_policy(["invoice"]).partition("\n[types.")[0]
    lines = [
        re.sub(r"(?m)^name = .*", lambda _: f"name = {_inline(name)}", settings),
        f"[{section}]",
        "# Until you say how your documents are written, 03/04/2026 and 1.250 go to review as ambiguous.",
        '# locale = "en_US"',
        f"\n[{section}.fields]",
        *(line for entry in entries for line in _lines(entry)),
        *_suggested_totals(section, {entry.name: entry.settings for entry in entries if entry.settings}),
        *_alias_map([entry for entry in entries if entry.settings]),
    ]
    text = "\n".join(lines) + "\n"
    try:
        Policy.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise PolicyError(f"{model.__name__} gives no policy: {describe_problems(error)}") from error
    return text


def _lines(entry: Entry) -> Iterator[str]:
    if entry.settings is None:
        yield f"# {_key(entry.name)} is kept but not checked: {entry.remark}."
        return
    if entry.remark:
        yield f"# {entry.remark}"
    yield f"{_key(entry.name)} = {_inline(entry.settings)}"


def _suggested_totals(section: str, fields: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """Only a suggestion: which amounts add up is a guess from their names."""

    def amount(specs: Mapping[str, Mapping[str, Any]], pattern: str) -> str | None:
        money = [name for name, spec in specs.items() if spec["type"] == "currency" and is_plain(spec)]
        return next((name for name in money if re.search(pattern, to_snake(name))), None)

    stated = amount(fields, r"^((stated|grand|invoice)_)?total(_amount)?$")
    for table, spec in fields.items():
        if stated and (column := amount(spec.get("columns", {}), "amount|total|^price$|^value$")):
            totals = {"lines": f"{table}.{column}", "stated": stated, "tax": amount(fields, "tax|vat")}
            return [
                "\n# To hold a document whose amounts do not add up, complete this and remove the # marks.",
                f"# [{section}.totals]",
                *(f"# {key} = {_inline(name)}" for key, name in totals.items() if name),
            ]
    return []


def _alias_map(entries: Sequence[Entry]) -> list[str]:
    names = {entry.alias: entry.name for entry in entries if entry.alias != entry.name}
    for entry in entries:
        names |= {f"{entry.alias}.{key}": name for key, name in entry.column_aliases.items() if key != name}
    if not names:
        return []
    tables = tomli_w.dumps({"vendor_names": {"openai": names, "anthropic": names}})
    return ["\n# A language model answers under the aliases, and these give each its field.", tables.rstrip()]


def _key(name: str) -> str:
    return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")


def _inline(value: Any) -> str:
    """tomli-w writes no inline tables, and a policy reads best with one field a line."""
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_key(key)} = {_inline(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return tomli_w.dumps({"_": value}).removeprefix("_ = ").rstrip("\n")
