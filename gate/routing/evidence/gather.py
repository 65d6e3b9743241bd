"""Gather the facts about each gated value of one document."""

from calibration.curves import logit
from calibration.scorer import hashed
from gate.checks.inspection import Inspection
from gate.checks.values import ReadValue
from gate.routing.evidence.facts import Evidence


def value_cues(value: ReadValue) -> dict[str, list[int]]:
    return {} if value.blank else {"value": hashed([value.reading.key])}


def gather(inspection: Inspection) -> dict[str, Evidence]:
    gathered = {}
    for name, value in inspection.fields.items():
        if value.spec.gated:
            evidence = gathered[name] = Evidence(measures={"base": 5.0}, cues=value_cues(value))
            if value.claim.confidence is None:
                evidence.doubts.append("no_confidence")
            else:
                evidence.measures["confidence"] = max(-7.0, min(7.0, logit(value.claim.confidence)))
            if value.sighting and not value.found:
                evidence.doubts.append("not_found")
            if inspection.totals:
                evidence.flags.append(f"totals:{inspection.totals.status}")
    return gathered
