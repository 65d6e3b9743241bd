"""The shape in which a model answers, within the strict modes of both OpenAI and Anthropic.

Every key is required and every object closed. No limit or pattern is stated: Anthropic refuses most of them,
and a model that is forced to fit one invents a value that passes.
"""

import keyword
import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypeAliasType

from gate.errors import PolicyError
from gate.model.extraction import REVIEW_REQUESTED
from gate.model.policy import CALCULATED_TOTAL, DocumentType, Policy
from gate.model.totals import TotalsSpec
from gate.values.record import suggestion
from gate.values.spec import FieldSpec

OTHER = "other"

_MOST_UNIONS = 16
"""Anthropic's limit on parameters that are nullable."""
_MOST_CHOICES = 1000
_MOST_PROPERTIES = 5000
"""OpenAI's limits on one schema."""

_UNSTATED_NULL: Any = SkipJsonSchema[None]  # type: ignore[misc]
"""Accepted but not offered, since each offer would count as a union."""

_HOW_TO_WRITE = {
    "currency": "The amount as printed, with its currency and any minus sign",
    "number": "The number in digits as printed, without its unit",
    "date": "The date as printed",
}
_GUIDE = (
    "Copy each value from the document, and never work one out or guess it. "
    "Give null, or an empty list, for what the document does not have."
)


def _without_titles(schema: dict[str, Any]) -> None:
    for member in schema["properties"].values():
        member.pop("title", None)


class _Closed(BaseModel):
    model_config = ConfigDict(
        extra="forbid", serialize_by_alias=True, protected_namespaces=(), json_schema_extra=_without_titles
    )


def output_model(policy: Policy, type: str | None = None) -> type[BaseModel]:
    """The pydantic model of a document type. An instance is the `fields` of an `Extraction`."""
    document_type = choose_type(policy, type)
    builder = _Builder(share_unions=False)
    model = builder.document(document_type)
    if builder.choices > _MOST_CHOICES or builder.properties > _MOST_PROPERTIES:
        raise PolicyError(
            f"'{document_type.name}' has {builder.properties:,} values and {builder.choices:,} enum choices, "
            f"and a strict schema takes {_MOST_PROPERTIES:,} and {_MOST_CHOICES:,}. "
            "Split the type, or make a long enum a text field."
        )
    return model if builder.unions <= _MOST_UNIONS else _Builder(share_unions=True).document(document_type)


def output_schema(policy: Policy, type: str | None = None) -> dict[str, Any]:
    """The JSON Schema of `output_model`."""
    return output_model(policy, type).model_json_schema()


def choose_type(policy: Policy, name: str | None) -> DocumentType:
    types = policy.document_types
    if name is None and len(types) == 1:
        return next(iter(types.values()))
    if name is None:
        raise PolicyError(f"The policy has several document types: {', '.join(types)}. Name one with --type.")
    if name not in types:
        raise PolicyError(f"The policy has no document type '{name}'. {suggestion(name, types)}")
    return types[name]


class _Builder:
    """With `share_unions`, each nullable kind is defined once and referred to, so that it counts once.

    OpenAI takes no description beside a reference, so those then move up to the object.
    """

    def __init__(self, *, share_unions: bool) -> None:
        self._share_unions = share_unions
        self._claims: dict[object, Any] = {}
        self._shared: dict[object, Any] = {}
        self._names: set[str] = set()
        self.unions = self.choices = self.properties = 0

    def document(self, document_type: DocumentType) -> type[BaseModel]:
        name = self._unique(document_type.name)
        members = self._members(document_type.fields)
        if totals := document_type.totals:
            members[CALCULATED_TOTAL] = (self._nullable(float), _calculated_total(totals))
        members[REVIEW_REQUESTED] = (
            bool,
            "True if a person should look: the document is illegible, incomplete, of another kind, "
            "or contradicts itself",
        )
        about = f"{document_type.description.rstrip('.')}. " if document_type.description else ""
        return self._object(name, members, about + _GUIDE)

    def _members(self, specs: Mapping[str, FieldSpec]) -> dict[str, tuple[Any, str]]:
        members: dict[str, tuple[Any, str]] = {}
        for name, spec in specs.items():
            hints = [spec.description, _HOW_TO_WRITE.get(spec.type)]
            if spec.columns:
                row = self._object(self._unique(f"{name} row"), self._members(spec.columns), "")
                kind: Any = list[row]  # type: ignore[valid-type]
                hints.append("Every row, once, in the document's order")
            elif spec.many:
                kind = list[self._claim(name, spec)]  # type: ignore[misc]
            else:
                # A required field too, as a model that cannot say "absent" makes a value up.
                kind = self._nullable(self._claim(name, spec))
            members[name] = (kind, ". ".join(hint.rstrip(".") for hint in hints if hint))
            if spec.type == "enum" and f"{name}_detail" not in specs:
                members[f"{name}_detail"] = (self._nullable(str), f"If {name} is '{OTHER}', what it is")
        return members

    def _claim(self, name: str, spec: FieldSpec) -> Any:
        value: Any = str
        title = "value"
        if spec.type == "boolean":
            value, title = bool, "yes or no"
        elif spec.type == "enum":
            has_other = any(choice.casefold() == OTHER for choice in spec.values)
            choices = spec.values if has_other else (*spec.values, OTHER)
            value, title = Literal[choices], f"{name} choice"
            self.choices += 0 if value in self._claims else len(choices)
        if value not in self._claims:
            members = {
                "value": (value | _UNSTATED_NULL, ""),
                "quote": (str | _UNSTATED_NULL, "The words around the value, copied exactly"),
                "page": (int | _UNSTATED_NULL, "The page of the quote, counted from 1"),
            }
            self._claims[value] = self._object(self._unique(title), members, "")
        return self._claims[value]

    def _nullable(self, kind: Any) -> Any:
        self.unions += 1
        if not self._share_unions:
            return kind | None
        if kind not in self._shared:
            self._shared[kind] = TypeAliasType(self._unique(f"{kind.__name__} or null"), kind | None)
        return self._shared[kind]

    def _object(self, name: str, members: Mapping[str, tuple[Any, str]], about: str) -> type[BaseModel]:
        self.properties += len(members)
        fields: dict[str, Any] = {}
        lines = [about] if about else []
        for position, (key, (kind, description)) in enumerate(members.items()):
            if isinstance(kind, TypeAliasType) and description:
                lines.append(f"{key}: {description}")
                description = ""
            attribute = key if _can_be_an_attribute(key) else f"field_{position}_"
            fields[attribute] = (kind, Field(alias=key, description=description or None))
        return create_model(name, __base__=_Closed, __doc__="\n".join(lines) or None, **fields)

    def _unique(self, words: str) -> str:
        """OpenAI takes a schema's name in plain letters and digits, up to 64."""
        stem = "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", words))[:56]
        name = stem = stem or "Document"
        while name in self._names:
            name = f"{stem}{len(self._names)}{name[len(stem) :]}"
        self._names.add(name)
        return name


def _can_be_an_attribute(name: str) -> bool:
    plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    return plain and name.strip("_") == name and not hasattr(BaseModel, name)


def _calculated_total(totals: TotalsSpec) -> str:
    added = [*totals.add, *([totals.tax] if totals.tax and totals.tax_included == "never" else [])]
    terms = "".join([*(f", plus {name}" for name in added), *(f", less {name}" for name in totals.subtract)])
    if totals.tax_included == "sometimes":
        terms += f", plus {totals.tax} unless the rows include it"
    return (
        f"Your own sum of {totals.column} over {totals.table}{terms}. "
        f"Do not copy {totals.stated}, and change no value to make the two agree"
    )
