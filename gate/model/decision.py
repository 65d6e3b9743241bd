"""Where one document goes, and all that is needed to say why."""

from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from gate.model.extraction import Box
from gate.model.reasons import Reason
from gate.model.stratum import Stratum
from gate.model.totals import Totals
from gate.values.record import Record
from gate.values.spec import FieldType


class Route(StrEnum):
    AUTO_ACCEPT = "auto_accept"
    RETRY = "retry"
    REVIEW = "review"


class Provenance(Record):
    """Where a value stands in the source. Pages count from 1; offsets count code points in that page."""

    document: str | None
    date: str | None
    page: int
    start: int
    end: int
    text: str
    quote: str


class ValueRecord(Record):
    """One value as given (`raw`), as read (`value`; None when blank or unreadable), and where it stands."""

    type: FieldType | None = None
    raw: Any = None
    value: Any = None
    currency: str | None = None
    marker: str | None = None
    confidence: float | None = None
    provenance: Provenance | None = None
    box: Box | None = None
    page: int | None = None
    """The page that the extractor named, which `box` lies on."""

    @model_validator(mode="after")
    def _restore_types_that_json_lacks(self) -> Self:
        if type(self.value) in (str, list) and self.type in _READ_FROM_TEXT:
            restore = _READ_FROM_TEXT[self.type]
            if type(self.value) is str:
                self.__dict__["value"] = restore(self.value)
            else:
                self.__dict__["value"] = [restore(item) if type(item) is str else item for item in self.value]
        return self


_READ_FROM_TEXT: dict[str | None, Any] = {"number": Decimal, "currency": Decimal, "date": date.fromisoformat}


class FieldDecision(ValueRecord):
    """`score` against `threshold` decides; `probability` is for people.

    A `many` field has its values as a list in `value`, and their records in `items`. A table has `rows`.
    """

    gated: bool = False
    blank: bool = False
    probability: float | None = None
    score: float | None = None
    threshold: float | None = None
    cleared: bool = False
    items: list[ValueRecord] | None = None
    rows: list[dict[str, ValueRecord]] | None = None

    @property
    def content(self) -> Any:
        """The value to hand on: as read where it could be, as given where not, and rows for a table."""
        if self.rows is not None:
            return [
                (given if isinstance(given, dict) else {})
                | {name: _content(cell) for name, cell in row.items()}
                for given, row in zip(self.raw, self.rows, strict=True)
            ]
        if self.items is not None:
            return [_content(item) for item in self.items]
        return None if self.blank else _content(self)


def _content(record: ValueRecord) -> Any:
    return record.raw if record.value is None else record.value


class Decision(Record):
    format_version: Literal[1] = 1
    decision_id: str
    """The digest of the input, which includes its id, extractor and attempt."""
    id: str
    attempt: int = 1
    route: Route
    stratum: Stratum
    fields: dict[str, FieldDecision]
    totals: Totals | None = None
    reasons: list[Reason] = Field(default_factory=list)
    feedback: str | None = None
    audit: bool = False
    policy: str
    policy_name: str
    calibration: str | None = None

    @property
    def fields_to_check(self) -> list[str]:
        """What a person must look at: the fields that a reason names, and all when one names none."""
        named = {name for reason in self.reasons for name in reason.named_fields}
        if all(reason.named_fields for reason in self.reasons):
            return [name for name in self.fields if name in named]
        gated = [name for name, field in self.fields.items() if field.gated or name in named]
        return gated or list(self.fields)

    def explain(self) -> str:
        """Say in plain words why the document went where it did."""
        from gate.model.explanation import explain

        return explain(self)
