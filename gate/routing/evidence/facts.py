"""What is known about one value before any label is consulted."""

from dataclasses import dataclass, field
from enum import StrEnum

from gate.checks.values import ReadValue
from gate.routing.evidence.places import NO_PLACES, Places

RARE = 0.6
"""The size of a fact that few values share, such as one word. A smaller size is a firmer penalty."""


class Doubt(StrEnum):
    """Warning signs. Labels that never showed one say nothing about a value that does."""

    NO_SOURCE = "found.no_source"
    NOT_FOUND = "found.no"
    NO_CONFIDENCE = "confidence.none"
    QUOTE_NOT_FOUND = "quote.not_found"
    QUOTE_LACKS_VALUE = "quote.lacks_value"
    NO_ALTERNATIVE = "alternative.none"
    ALTERNATIVE_DIFFERS = "alternative.differs"


DOUBTS = frozenset(doubt.value for doubt in Doubt)


@dataclass(slots=True)
class Evidence:
    """A fact is named "topic.detail", and explanations speak by topic. A cue is a hash for memory."""

    value: ReadValue
    facts: dict[str, float]
    confidence: float | None = None
    follows: str = ""
    """The words before the value in the source."""
    alternatives: list[tuple[str, ReadValue]] = field(default_factory=list)
    """Each other extractor that read something else."""

    value_cues: list[int] = field(default_factory=list)
    phrase_cues: list[int] = field(default_factory=list)
    context_cues: list[int] = field(default_factory=list)
    document_cues: list[int] = field(default_factory=list)
    partners: list[int] = field(default_factory=list)
    """The document's other text values, which tend to decide this one, as a vendor does its address."""
    places: Places = NO_PLACES

    @property
    def doubts(self) -> frozenset[str]:
        return DOUBTS.intersection(self.facts)
