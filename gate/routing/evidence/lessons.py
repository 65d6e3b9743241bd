"""What one label teaches the memory of its field."""

from collections.abc import Sequence
from typing import NamedTuple

from gate.checks.values import ReadValue
from gate.routing.evidence.cues import pair_cues, phrase_cues, value_cues
from gate.routing.evidence.facts import Evidence
from gate.routing.evidence.places import CUES_A_PLACE


class Lessons(NamedTuple):
    good: frozenset[int]
    bad: frozenset[int]


def lessons_from(evidence: Evidence, truth: ReadValue, right: bool, document_words: Sequence[int]) -> Lessons:
    good = {*value_cues(truth), *phrase_cues(truth), *evidence.partners, *pair_cues(evidence.partners, truth)}
    bad: set[int] = set()
    (good if right else bad).update(
        evidence.value_cues,
        evidence.phrase_cues,
        evidence.context_cues,
        pair_cues(evidence.partners, evidence.value),
    )
    for position, value in enumerate(evidence.places.values):
        cues = evidence.places.cues[position * CUES_A_PLACE : (position + 1) * CUES_A_PLACE]
        (good if value == truth.reading.value else bad).update(cues)
    # Only blanks consult these, and a blank is right when the value is absent.
    (good if truth.blank else bad).update(document_words)
    return Lessons(frozenset(good), frozenset(bad - good))
