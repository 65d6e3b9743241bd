"""Gather the facts about each gated value of one document."""

from dataclasses import dataclass, field

from calibration.curves import logit
from gate.checks.inspection import Inspection


@dataclass(slots=True)
class Evidence:
    flags: list[str] = field(default_factory=list)
    measures: dict[str, float] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)


def gather(inspection: Inspection) -> dict[str, Evidence]:
    gathered = {}
    for name, value in inspection.fields.items():
        if value.spec.gated:
            evidence = gathered[name] = Evidence(measures={"base": 5.0})
            if value.claim.confidence is None:
                evidence.doubts.append("no_confidence")
            else:
                evidence.measures["confidence"] = max(-7.0, min(7.0, logit(value.claim.confidence)))
            if value.sighting and not value.found:
                evidence.doubts.append("not_found")
            evidence.flags += evidence.doubts
    return gathered
