"""Why a document is held: each reason is data, and words itself only for display."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from gate.model.totals import Sum, describe_not_checkable
from gate.values.record import Record

_LONGEST_TEXT_SHOWN = 200


def percent(share: float) -> str:
    return f"{share * 100:.3g}%"


def shortened(text: str) -> str:
    return text[:_LONGEST_TEXT_SHOWN]


def place_of(field: str, row: int | None, column: str | None) -> str:
    return field + (f" row {row}" if row else "") + (f", {column}" if column else "")


def _against(facts: tuple[str, ...]) -> str:
    return f" Against it: {'; '.join(facts)}." if facts else ""


class BaseReason(Record):
    code: str
    field: str | None = None
    """None when the reason concerns the whole document."""

    @property
    def named_fields(self) -> tuple[str, ...]:
        return (self.field,) if self.field else ()

    def describe(self) -> str:
        raise NotImplementedError


class ValueReason(BaseReason):
    """A reason about one value, which may be a list item or a table cell."""

    field: str
    row: int | None = Field(default=None, exclude_if=lambda row: row is None)
    column: str | None = Field(default=None, exclude_if=lambda column: column is None)

    @property
    def place(self) -> str:
        return place_of(self.field, self.row, self.column)


class BelowThreshold(BaseReason):
    code: Literal["below_threshold"] = "below_threshold"
    score: float
    threshold: float
    budget: float
    facts: tuple[str, ...] = ()
    """The evidence that pulled the score down most, in words."""

    def describe(self) -> str:
        digits = next((n for n in range(3, 12) if round(self.score, n) < round(self.threshold, n)), 12)
        kept = "cleared values" if self.field else "accepted documents"
        return (
            f"{self.field or 'The document as a whole'} scored {self.score:.{digits}f}, under the "
            f"{self.threshold:.{digits}f} that keeps the error among {kept} within {percent(self.budget)}."
        ) + _against(self.facts)


class NotCertified(BaseReason):
    code: Literal["not_certified"] = "not_certified"
    blank: bool = False
    why: str
    facts: tuple[str, ...] = ()

    def describe(self) -> str:
        subject = f"a blank {self.field}" if self.blank else self.field or "whole documents"
        return f"No threshold is certified for {subject}: {self.why}." + _against(self.facts)


class UnknownStratum(BaseReason):
    code: Literal["unknown_stratum"] = "unknown_stratum"
    stratum: str

    def describe(self) -> str:
        return f"Nothing is calibrated for {self.stratum}, and no stratum borrows another's thresholds."


class PolicyGap(BaseReason):
    code: Literal["policy_gap"] = "policy_gap"
    gap: str

    def describe(self) -> str:
        return f"The policy does not cover this case: {self.gap}."


class RequiredAbsent(ValueReason):
    code: Literal["required_absent"] = "required_absent"

    def describe(self) -> str:
        return f"{self.place} is required, and the extractor gave no value."


class InvalidValue(ValueReason):
    code: Literal["invalid_value"] = "invalid_value"
    text: str
    type: str
    problem: str

    def describe(self) -> str:
        return f"{self.place} is '{self.text}', which cannot be read as {self.type}: it {self.problem}."


class AmbiguousValue(ValueReason):
    code: Literal["ambiguous_value"] = "ambiguous_value"
    text: str
    options: tuple[str, ...]
    setting: str

    def describe(self) -> str:
        return (
            f"{self.place} is '{self.text}', which could mean {' or '.join(self.options)}. "
            f"Set {self.setting} in the policy to settle it."
        )


class NotInSource(ValueReason):
    code: Literal["not_in_source"] = "not_in_source"
    text: str
    on_retry: bool = Field(default=False, exclude_if=lambda on_retry: not on_retry)
    """The value is held because no earlier attempt is known to have given it."""

    def describe(self) -> str:
        must = "came with a retry, so must" if self.on_retry else "must"
        return (
            f"{self.place} is '{self.text}', which {must} be in the document's text and was not found there."
        )


class SharedReason(BaseReason):
    """A reason that names several fields at once."""

    fields: tuple[str, ...] = ()

    @property
    def named_fields(self) -> tuple[str, ...]:
        return self.fields or super().named_fields


class TotalMismatch(SharedReason, Sum):
    code: Literal["total_mismatch"] = "total_mismatch"
    stated_total: Decimal
    calculated_total: Decimal

    def describe(self) -> str:
        return self.describe_mismatch()


class TotalNotCheckable(SharedReason):
    code: Literal["total_not_checkable"] = "total_not_checkable"
    why: str
    malformed: bool = Field(default=False, exclude_if=lambda malformed: not malformed)
    """An amount is in a form that cannot be added, as against absent or ambiguous."""

    def describe(self) -> str:
        return describe_not_checkable(self.why)


class RuleFailed(SharedReason):
    code: Literal["rule_failed"] = "rule_failed"
    row: int | None = Field(default=None, exclude_if=lambda row: row is None)
    column: str | None = Field(default=None, exclude_if=lambda column: column is None)
    rule: str
    message: str

    def describe(self) -> str:
        return f"The rule '{self.rule}' failed: {self.message}."


class NoProgress(BaseReason):
    code: Literal["no_progress"] = "no_progress"
    attempt: int

    def describe(self) -> str:
        return f"Attempt {self.attempt} made the same errors as an earlier one, so another would not help."


class RetriesExhausted(BaseReason):
    code: Literal["retries_exhausted"] = "retries_exhausted"
    max_retries: int

    def describe(self) -> str:
        return f"Errors remain, and the policy's limit on retries ({self.max_retries}) is reached."


class ReviewRequested(BaseReason):
    code: Literal["review_requested"] = "review_requested"
    note: str | None = Field(default=None, exclude_if=lambda note: note is None)

    def describe(self) -> str:
        return "The extraction asks for a person to review it" + (
            f": {self.note.rstrip('.')}." if self.note else "."
        )


class ExtractionFailed(BaseReason):
    code: Literal["extraction_failed"] = "extraction_failed"
    failure: str

    def describe(self) -> str:
        return f"The extractor's answer is not whole: {self.failure}."


class PossibleDuplicate(BaseReason):
    code: Literal["possible_duplicate"] = "possible_duplicate"
    duplicate_of: str

    def describe(self) -> str:
        return f"The same text was already received as {self.duplicate_of}."


class Suspended(BaseReason):
    code: Literal["suspended"] = "suspended"

    def describe(self) -> str:
        return f"Automation of {self.field} is suspended: audits found more errors than its budget allows."


class GateFault(BaseReason):
    code: Literal["gate_error"] = "gate_error"
    error: str

    def describe(self) -> str:
        return f"The gate could not finish its checks: {self.error}."


Reason = Annotated[
    BelowThreshold
    | NotCertified
    | UnknownStratum
    | PolicyGap
    | RequiredAbsent
    | InvalidValue
    | AmbiguousValue
    | NotInSource
    | TotalMismatch
    | TotalNotCheckable
    | RuleFailed
    | NoProgress
    | RetriesExhausted
    | ReviewRequested
    | ExtractionFailed
    | PossibleDuplicate
    | Suspended
    | GateFault,
    Field(discriminator="code"),
]
