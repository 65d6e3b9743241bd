"""What an extractor says about one document."""

from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from gate.errors import InputError
from gate.model.digest import canonical_json, digest_bytes
from gate.model.limits import MAX_ALTERNATIVES, MAX_FIELDS, MAX_PAGES, MAX_RECORD_BYTES
from gate.model.nesting import flat_fields
from gate.model.plain import Name, Plain, Text, plain
from gate.model.problems import describe_problems
from gate.values.record import Record, nearest

REVIEW_REQUESTED = "review_requested"


@lru_cache(maxsize=1024)
def _misspelt(key: str, record: type[BaseModel]) -> str | None:
    return nearest(key, record.model_fields, cutoff=0.85)


class OpenRecord(Record):
    """Keeps keys of the user's own, but not a misspelling, which would switch a safeguard off unseen."""

    model_config = ConfigDict(extra="allow")

    def model_post_init(self, context: Any, /) -> None:
        if extra := self.__pydantic_extra__:
            for key, value in extra.items():
                if known := _misspelt(key, type(self)):
                    raise ValueError(f"unknown key '{key}'. Did you mean '{known}'?")
                extra[key] = plain(value)

    @classmethod
    def parse(cls, record: Any) -> Self:
        """Validate a record, or raise an `InputError` that names each faulty key."""
        if isinstance(record, cls):
            return record
        try:
            return cls.model_validate(record)
        except ValidationError as error:
            raise InputError(describe_problems(error)) from error


class Box(Record):
    """A rectangle in fractions of the page's width and height, from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float

    @model_validator(mode="before")
    @classmethod
    def _from_four_numbers(cls, data: Any) -> Any:
        if isinstance(data, list | tuple) and len(data) == len(cls.model_fields):
            return dict(zip(cls.model_fields, data, strict=True))
        return data


def _confidence(given: Any) -> Any:
    if isinstance(given, bool):
        raise ValueError("should be a number from 0 to 1")
    try:
        number = float(given)
    except (TypeError, ValueError, OverflowError):
        return given
    if not 0 <= number <= 1:
        hint = f" For {number:g}%, write {number / 100:g}." if 1 < number <= 100 else ""
        raise ValueError(f"is {number:g}, but it must be from 0 to 1.{hint}")
    return number


def _possible_page(page: int) -> int | None:
    """A page is only a hint, and models that count from 0 must not lose their whole answer to it."""
    return page if 1 <= page <= MAX_PAGES else None


class Claim(OpenRecord):
    """One extracted value, with what the extractor said about it."""

    value: Plain
    confidence: Annotated[float | None, BeforeValidator(_confidence)] = None
    quote: Text | None = None
    page: Annotated[int, AfterValidator(_possible_page)] | None = None
    box: Box | None = None

    @field_validator("value")
    @classmethod
    def _inner_claims_are_valid(cls, value: Any) -> Any:
        for row, item in enumerate(value if type(value) is list else (), 1):
            cells = item.items() if _is_row(item) else [("item", item)]
            for column, cell in cells:
                if type(cell) is dict:
                    try:
                        cls.of(cell)
                    except ValidationError as error:
                        raise ValueError(f"row {row}, {column}: {describe_problems(error)}") from None
        return value

    @classmethod
    def of(cls, field: Any) -> "Claim":
        """Read a field, list item or table cell: a bare value, or an object with `value`."""
        return cls.model_validate(_as_claim(field))


def _is_row(item: Any) -> bool:
    """A row may have a column called `value`. Its cells are objects, which a claim's members are not."""
    return type(item) is dict and (
        "value" not in item or any(type(member) is dict for key, member in item.items() if key != "box")
    )


def _as_claim(field: Any) -> Any:
    if type(field) is dict:
        return field if "value" in field else {"value": field}
    if isinstance(field, BaseModel) and not isinstance(field, Claim):
        return _as_claim(field.model_dump())
    return field if isinstance(field, Claim) else {"value": field}


def _as_claims(fields: Any) -> Any:
    if isinstance(fields, BaseModel):
        fields = flat_fields(fields)
    if not isinstance(fields, dict):
        return fields
    if len(fields) > MAX_FIELDS:
        raise ValueError(f"has {len(fields):,} keys, over the limit of {MAX_FIELDS:,}")
    return {name: _as_claim(field) for name, field in fields.items()}


Claims = Annotated[dict[Name, Claim], BeforeValidator(_as_claims)]


class Source(OpenRecord):
    """The document itself: its text, and optionally an image path, for each page."""

    name: Text | None = None
    date: Annotated[str | None, BeforeValidator(plain)] = None
    pages: list[Text] = Field(default_factory=list, max_length=MAX_PAGES)
    images: list[Text] = Field(default_factory=list, max_length=MAX_PAGES)

    @model_validator(mode="after")
    def _text_is_in_pages(self) -> Self:
        if not self.pages and (self.__pydantic_extra__ or {}).get("text"):
            raise ValueError("""has its text under 'text', where it is not read. Write "pages": ["..."].""")
        return self

    def text_digest(self) -> str | None:
        """Name the text, whatever its spacing and case. None when there is no text."""
        text = "".join("".join(self.pages).split())
        return digest_bytes(text.casefold().encode()) if text else None


class Alternative(OpenRecord):
    """A second extractor's reading of the same document."""

    extractor: Name = "default"
    fields: Claims


def _tag(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool) else value


class Extraction(OpenRecord):
    id: Name
    type: Name
    fields: Claims
    extractor: Name = "default"
    tags: dict[Name, Annotated[Name, BeforeValidator(_tag)]] = Field(default_factory=dict)
    source: Source | None = None
    alternatives: list[Alternative] = Field(default_factory=list, max_length=MAX_ALTERNATIVES)
    attempt: int = Field(default=1, ge=1, le=10_000)
    review_requested: bool = False
    review_note: Text | None = None
    """Why a review is requested."""
    failure: Text | None = None
    """Why the extractor's answer is not whole: cut off, refused or partial."""
    cost_usd: float | None = Field(default=None, ge=0)
    latency_s: float | None = Field(default=None, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _lift_a_request_for_review(cls, record: Any) -> Any:
        """A model can only ask for review inside its answer, and that must not pass as one more field."""
        if not isinstance(record, dict):
            return record
        fields = record.get("fields")
        if isinstance(fields, BaseModel):
            record = record | {"fields": (fields := flat_fields(fields))}
        if not isinstance(fields, dict) or REVIEW_REQUESTED not in fields:
            return record
        rest = dict(fields)
        asked = Claim.of(rest.pop(REVIEW_REQUESTED)).value not in (None, False, "", "false")
        return record | {"fields": rest} | ({REVIEW_REQUESTED: True} if asked else {})

    @field_validator("failure", mode="before")
    @classmethod
    def _failure_may_be_a_flag(cls, failure: Any) -> Any:
        if isinstance(failure, bool):
            return "no cause given" if failure else None
        return failure or None

    @model_validator(mode="after")
    def _text_is_within_the_limit(self) -> Self:
        if self.source and sum(map(len, self.source.pages)) > MAX_RECORD_BYTES:
            raise ValueError(f"has more source text than the limit of {MAX_RECORD_BYTES // 2**20} MiB")
        return self

    def to_json(self) -> bytes:
        """The record in canonical form. Reading it back gives an equal record."""
        return canonical_json(self.model_dump(exclude_defaults=True))

    def content_digest(self) -> str:
        """Name this version of the document."""
        return digest_bytes(self.to_json())
