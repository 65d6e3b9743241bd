"""Whether asking the extractor again could help. One reason that no retry can mend sends it to a person."""

from collections.abc import Sequence
from typing import NamedTuple

from gate.checks.inspection import Inspection
from gate.errors import InputError
from gate.model.decision import Decision
from gate.model.extraction import Extraction
from gate.model.reasons import (
    BelowThreshold,
    ExtractionFailed,
    InvalidValue,
    NoProgress,
    NotCertified,
    Reason,
    RetriesExhausted,
    RuleFailed,
    Suspended,
    TotalMismatch,
    TotalNotCheckable,
    UnknownStratum,
)
from gate.routing.retry_feedback import MALFORMED_ANSWER, feedback_for, values_in_sum

# These are about the calibration, not the answer, and a retried document is scored afresh.
_NOT_ERRORS = (BelowThreshold, NotCertified, UnknownStratum, Suspended)
_RULES_A_MISREADING_BREAKS = ("checksum", "minimum", "maximum", "order")
_MENDED_BY_READING_AGAIN = ("dropped_row", "dropped_amount", "doubled_row")


class RetryVerdict(NamedTuple):
    feedback: str | None = None
    """Set when the document should be retried."""
    reasons: tuple[Reason, ...] = ()
    """Why errors that a retry could have mended are not retried."""


def numbered_after(extraction: Extraction, previous: Sequence[Decision]) -> Extraction:
    """An answer that follows others is a retry, even if it does not say so."""
    for decision in previous:
        if decision.id != extraction.id:
            raise InputError(
                f"previous holds a decision on '{decision.id}'. Pass only attempts at '{extraction.id}'."
            )
    if previous and extraction.attempt == 1:
        return extraction.model_copy(update={"attempt": max(decision.attempt for decision in previous) + 1})
    return extraction


def consider_retry(
    inspection: Inspection, reasons: Sequence[Reason], earlier: Sequence[Decision]
) -> RetryVerdict:
    attempt, limit = inspection.extraction.attempt, inspection.document_type.max_retries
    if not limit:
        return RetryVerdict()
    errors = _errors(reasons)
    if _is_malformed(inspection):
        # Such an answer has no fields, so the other errors are only its echoes.
        errors = [error for error in errors if isinstance(error, ExtractionFailed)]
    mendable = [error for error in errors if _is_mendable(error, inspection)]
    if not mendable:
        return RetryVerdict()
    stops: list[Reason] = []
    if any(_wording(decision.reasons) == _wording(reasons) for decision in earlier):
        stops.append(NoProgress(attempt=attempt))
    if attempt > limit:
        stops.append(RetriesExhausted(max_retries=limit))
    if stops or len(mendable) < len(errors):
        return RetryVerdict(reasons=tuple(stops))
    return RetryVerdict(feedback=feedback_for(inspection, mendable))


def _errors(reasons: Sequence[Reason]) -> list[Reason]:
    return [reason for reason in reasons if not isinstance(reason, _NOT_ERRORS)]


def _wording(reasons: Sequence[Reason]) -> set[str]:
    """An error is the same when it names the same place, value and fault."""
    mendable = InvalidValue | TotalMismatch | TotalNotCheckable | RuleFailed | ExtractionFailed
    return {reason.describe() for reason in reasons if isinstance(reason, mendable)}


def _is_malformed(inspection: Inspection) -> bool:
    extraction = inspection.extraction
    return MALFORMED_ANSWER in (extraction.model_extra or ()) and not extraction.review_requested


def _is_mendable(error: Reason, inspection: Inspection) -> bool:
    match error:
        case InvalidValue() | RuleFailed(rule="pattern"):
            return True
        case ExtractionFailed():
            return _is_malformed(inspection)
        case RuleFailed() if error.rule in _RULES_A_MISREADING_BREAKS:
            # Where the document prints the value, only an invented one could pass.
            return any(
                not inspection.fields[name].at(error.row, error.column).found for name in error.named_fields
            )
        case TotalMismatch():
            return (
                (error.cause is not None and error.cause.kind in _MENDED_BY_READING_AGAIN)
                or (error.supplied_matches_sum is False and bool(error.sum_matches_total))
                or not all(value.found for _, value in values_in_sum(inspection))
            )
        case TotalNotCheckable():
            return error.malformed
    return False
