"""The starter invoice policy, and what the gate objects to under it."""

import tomllib

from gate import Gate, Policy
from gate.starters import starter_policy


def starter(name="invoice", **settings):
    return Policy.model_validate(tomllib.loads(starter_policy([name])) | settings)


def objections(extraction, policy=None):
    """The reason codes, less the one that every decision has without a calibration."""
    decision = Gate(policy or starter()).decide(extraction)
    return sorted({reason.code for reason in decision.reasons} - {"not_certified"})
