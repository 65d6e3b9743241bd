"""Short names for people who do not know the gate's terms."""

from datetime import datetime
from typing import Any

import orjson
from babel.dates import format_timedelta

from gate.model.reasons import AmbiguousValue, BelowThreshold, InvalidValue, NotCertified, Reason
from gate.store.columns import now
from gate.values.spec import FieldSpec

REASON_TITLES = {
    "below_threshold": "Not sure enough",
    "not_certified": "Not automated yet",
    "unknown_stratum": "New kind of document",
    "policy_gap": "Not in the policy",
    "required_absent": "Required, but missing",
    "invalid_value": "Cannot be read",
    "ambiguous_value": "Has two meanings",
    "not_in_source": "Not in the document",
    "total_mismatch": "Does not add up",
    "total_not_checkable": "Sum cannot be checked",
    "rule_failed": "Breaks a rule",
    "no_progress": "Retry did not help",
    "retries_exhausted": "Out of retries",
    "review_requested": "Review requested",
    "extraction_failed": "Extraction failed",
    "possible_duplicate": "Possible duplicate",
    "suspended": "Automation suspended",
    "gate_error": "Checks did not finish",
}
_TYPE_HINTS = {"currency": "amount", "boolean": "yes or no"}


def for_a_reviewer(reason: Reason) -> str:
    """Scores and bounds are for the explanation. A reviewer needs only what to look out for."""
    if isinstance(reason, InvalidValue | AmbiguousValue):
        subject = f"'{reason.text}'" + (f" in row {reason.row}" if reason.row else "")
        if isinstance(reason, InvalidValue):
            return f"{subject} {reason.problem}."
        return f"{subject} could mean {' or '.join(reason.options)}. Type the one that is meant."
    if isinstance(reason, BelowThreshold | NotCertified):
        return f"Against it: {'; '.join(reason.facts)}." if reason.facts else ""
    return reason.describe()


def type_hint(spec: FieldSpec) -> str:
    hint = " / ".join(spec.values) or _TYPE_HINTS.get(spec.type, spec.type)
    return f"list of {hint}" if spec.many else hint


def age(time: datetime) -> str:
    return format_timedelta(now() - time, threshold=2, locale="en")


def shown(value: Any) -> str:
    """A plain value, list or table as text. Rows take a line each."""
    if isinstance(value, list):
        rows = [row.values() if isinstance(row, dict) else [row] for row in value]
        return "\n".join(" · ".join(shown(cell) for cell in row if cell is not None) for row in rows)
    if isinstance(value, dict | bool):
        return orjson.dumps(value, default=str).decode()
    return "" if value is None else str(value)
