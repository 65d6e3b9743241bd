"""The facts about one value, before and after hashing."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from calibration.memory import Memory
from calibration.scorer import hashed


@dataclass(slots=True)
class Evidence:
    flags: list[str] = field(default_factory=list)
    measures: dict[str, float] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    cues: dict[str, list[int]] = field(default_factory=dict)
    places: list[tuple[Any, list[int]]] = field(default_factory=list)
    own: Any = None


@dataclass(slots=True)
class HashedEvidence:
    flags: Sequence[int]
    measures: dict[int, float]
    doubts: tuple[str, ...]
    cues: dict[str, list[int]]
    own: list[list[int]]
    rivals: list[list[int]]

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        return cls(
            array("I", hashed(evidence.flags + evidence.doubts)),
            _hashed_keys(evidence.measures),
            tuple(evidence.doubts),
            evidence.cues,
            [cues for value, cues in evidence.places if value == evidence.own],
            [cues for value, cues in evidence.places if value != evidence.own],
        )

    def measures_with(self, memory: Memory) -> dict[int, float]:
        return self.measures | _hashed_keys(self.recall(memory))

    def recall(self, memory: Memory) -> dict[str, float]:
        recalled = {}
        for family, cues in self.cues.items():
            if cues:
                leans = memory.leans(cues)
                low = min(leans)
                recalled[f"{family}.good"] = min(max(low, 0), 4) / 2
                recalled[f"{family}.bad"] = max(min(low, 0), -4) / 2
                if len(cues) > 1:
                    recalled[f"{family}.mean"] = sum(leans) / len(leans) / 2
                    recalled[f"{family}.unknown"] = leans.count(0) / len(leans) * 2
        own = rival = None
        if self.own:
            own = recalled["place.own"] = max(sum(memory.leans(cues)) / len(cues) for cues in self.own) / 2
        if self.rivals:
            rival = max(sum(memory.leans(cues)) / len(cues) for cues in self.rivals) / 2
            recalled["place.rival"] = max(rival, -1) + 1
        if own is not None and rival is not None:
            recalled["place.beaten"] = max(rival - own, 0)
        return recalled


def _hashed_keys(measures: dict[str, float]) -> dict[int, float]:
    return dict(zip(hashed(measures), measures.values(), strict=True))
