"""Refuse a calibration that was certified for something other than what would run."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from pydantic import BaseModel

from gate.errors import CalibrationError
from gate.model.calibration import Calibration
from gate.model.policy import DocumentType, Policy
from gate.routing.evidence import EVIDENCE_VERSION

# These change how work flows, and not which values clear.
_OPERATIONAL = {
    "description",
    "max_retries",
    "audit_rate",
    "uncertified_audit_rate",
    "audit_due_days",
    "hold_duplicates",
}
_MOST_DIFFERENCES_SHOWN = 5


def require_compatible(policy: Policy, calibration: Calibration) -> None:
    if calibration.evidence_version != EVIDENCE_VERSION:
        raise CalibrationError(
            f"The calibration was made with evidence version {calibration.evidence_version}, and this "
            f"release has version {EVIDENCE_VERSION}. Run `gate calibrate` again."
        )
    # A type that only the policy has is not certified, so it goes to review by itself.
    differences = [
        difference
        for name, then in calibration.policy.document_types.items()
        if name in policy.document_types
        for difference in _differences(f"types.{name}", then, policy.document_types[name])
    ]
    differences += _differences("vendor_names", calibration.policy.vendor_names, policy.vendor_names)
    if differences:
        hidden = len(differences) - _MOST_DIFFERENCES_SHOWN
        shown = differences[:_MOST_DIFFERENCES_SHOWN] + ([f"and {hidden} more"] if hidden > 0 else [])
        raise CalibrationError(
            f"The calibration was made under another policy: {'; '.join(shown)}. "
            "Run `gate calibrate` again, or restore the policy."
        )


def _differences(key: str, then: Any, now: Any) -> Iterator[str]:
    before, after = _parts(then), _parts(now)
    if before is not None and after is not None:
        for name in before | after:
            yield from _differences(f"{key}.{name}", before.get(name), after.get(name))
    elif before is not None or after is not None:
        yield f"{key} was {'removed' if after is None else 'added'}"
    elif then != now:
        yield f"{key} was {_shown(then)} and is now {_shown(now)}"


def _parts(setting: Any) -> dict[str, Any] | None:
    if isinstance(setting, DocumentType):
        names = [field.name for field in fields(setting)]
    elif isinstance(setting, BaseModel):
        names = list(type(setting).model_fields)
    else:
        return setting if isinstance(setting, dict) else None
    return {name: getattr(setting, name) for name in names if name not in _OPERATIONAL}


def _shown(setting: Any) -> str:
    if setting is None:
        return "not set"
    return str(list(setting) if isinstance(setting, tuple) else setting)
