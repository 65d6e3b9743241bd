"""What one label teaches the memory."""

from typing import NamedTuple

from gate.checks.inspection import Inspection
from gate.checks.values import ReadValue
from gate.routing.evidence.facts import Evidence
from gate.routing.evidence.gather import value_cues


class Lessons(NamedTuple):
    good: frozenset[int]
    bad: frozenset[int]


def lessons_from(
    evidence: Evidence, value: ReadValue, truth: ReadValue, right: bool, inspection: Inspection
) -> Lessons:
    good = {cue for cues in value_cues(truth).values() for cue in cues}
    shown = {cue for cues in evidence.cues.values() for cue in cues}
    bad = set() if right else shown - good
    if right:
        good |= shown
    for candidate, cues in evidence.places:
        (good if candidate == truth.reading.value else bad).update(cues)
    return Lessons(frozenset(good), frozenset(bad))
