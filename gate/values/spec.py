"""What a field is, and how it is read, compared and limited."""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from gate.values.record import Settings

FieldType = Literal["text", "number", "currency", "date", "boolean", "enum", "table"]
DateOrder = Literal["DMY", "MDY", "YMD"]
Derived = TypeVar("Derived")
_SMALLEST_SHARE = 1e-12


def _share_hint(share: float) -> str:
    return f" For {share:g}%, write {share / 100:g}." if 1 <= share <= 100 else ""


def _open_share(share: float) -> float:
    if not 0 < share < 1:
        raise ValueError(f"is {share:g}, but it must lie between 0 and 1.{_share_hint(share)}")
    if share < _SMALLEST_SHARE:
        raise ValueError(f"is {share:g}, which no number of labels can certify. Raise it.")
    return share


def _share(share: float) -> float:
    if not 0 <= share <= 1:
        raise ValueError(f"is {share:g}, but it must be from 0 to 1.{_share_hint(share)}")
    return share


def _regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"'{pattern}' is not a regular expression: {error}.") from None
    return pattern


def _locale(name: str) -> str:
    from babel import Locale, UnknownLocaleError

    try:
        return str(Locale.parse(name.replace("-", "_")))
    except (UnknownLocaleError, ValueError):
        raise ValueError(f"'{name}' is not a locale. Write one such as 'en_US' or 'de_DE'.") from None


def _limit(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(given)
    except ValidationError:
        raise ValueError(f"is {given!r:.40}. Write a plain number or a date: 1000, or 2026-01-31.") from None


OpenShare = Annotated[float, AfterValidator(_open_share)]
Share = Annotated[float, AfterValidator(_share)]
Regex = Annotated[str, AfterValidator(_regex)]
Limit = Annotated[Decimal | date, Field(union_mode="left_to_right"), WrapValidator(_limit)]


class _Cache(dict[object, Any]):
    """Comes out of a copy or a pickle empty."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Cache, ()


class FieldDefaults(Settings):
    """Settings that a policy or a document type hands down to its fields. None means not set here."""

    max_field_error: OpenShare | None = None
    locale: Annotated[str, AfterValidator(_locale)] | None = None
    date_order: DateOrder | None = None
    max_decimals: Annotated[int, Field(ge=0)] | None = None
    case_sensitive: bool | None = None
    ignore_punctuation: bool | None = None
    must_be_in_source: bool | None = None


class FieldSpec(FieldDefaults):
    """One field of a document type, or one column of a table."""

    type: FieldType
    description: str | None = None
    required: bool = False
    gated: bool = True
    many: bool = False
    replace: tuple[tuple[Regex, str], ...] = ()
    values: tuple[str, ...] = ()
    columns: dict[str, "FieldSpec"] = Field(default_factory=dict)

    pattern: Regex | None = None
    minimum: Limit | None = None
    maximum: Limit | None = None
    checksum: str | None = None
    review_above: Decimal | None = None

    @cached_property
    def _derived(self) -> dict[object, Any]:
        return _Cache()

    def derived(self, build: "Callable[[FieldSpec], Derived]") -> Derived:
        """Return `build(self)`, built once. A spec holds a dict, so it cannot be a cache's key."""
        try:
            built: Derived = self._derived[build]
        except KeyError:
            built = self._derived[build] = build(self)
        return built

    @field_validator("replace")
    @classmethod
    def _replacements_fit_their_patterns(cls, steps: tuple[tuple[str, str], ...]) -> Any:
        for pattern, new in steps:
            try:
                re.sub(pattern, new, "")
            except (re.error, IndexError) as error:
                raise ValueError(f"'{new}' cannot replace '{pattern}': {error}.") from None
        return steps

    @field_validator("columns", mode="before")
    @classmethod
    def _expand_bare_types(cls, columns: Any) -> Any:
        return expand_bare_types(columns)

    @model_validator(mode="after")
    def _settings_fit_the_type(self) -> Self:
        if (self.type == "enum") != bool(self.values):
            raise ValueError('an enum, and only an enum, lists its choices: values = ["a", "b", "other"].')
        if (self.type == "table") != bool(self.columns):
            raise ValueError('a table, and only a table, has columns: columns = { amount = "currency" }.')
        if self.type == "table" and self.many:
            raise ValueError("a table is a list of rows already. Remove 'many'.")
        if any(column.type == "table" or column.many for column in self.columns.values()):
            raise ValueError("a column holds one plain value. Make the inner list a field of its own.")
        if self.ignore_punctuation and self.type not in ("text", "table"):
            raise ValueError(f"ignore_punctuation is for text only. Remove it from this {self.type} field.")
        return self


def expand_bare_types(fields: Any) -> Any:
    """Let `amount = "currency"` stand for `amount = { type = "currency" }`."""
    if not isinstance(fields, dict):
        return fields
    return {name: {"type": spec} if isinstance(spec, str) else spec for name, spec in fields.items()}
