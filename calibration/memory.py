"""Remember how often each hashed cue went with a right value, and how often with a wrong one."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from operator import sub
from typing import Protocol

_ZEROS = repeat(0)


@lru_cache(maxsize=2**16)
def _lean(good: int, bad: int) -> float:
    return math.log((good + 0.5) / (bad + 0.5))


class Memory(Protocol):
    def leans(self, cues: Sequence[int]) -> list[float]:
        """For each cue, the smoothed log odds that it went with a right value. 0 for an unknown cue."""


class FittedMemory:
    def __init__(self, counts: Mapping[int, tuple[int, int]]) -> None:
        self._lean_of = {cue: _lean(good, bad) for cue, (good, bad) in counts.items()}.get

    def leans(self, cues: Sequence[int]) -> list[float]:
        return list(map(self._lean_of, cues, _ZEROS))


class Tally:
    """A memory while it is being learned. One document counts at most once on each side of a cue."""

    def __init__(self) -> None:
        self.good: Counter[int] = Counter()
        self.bad: Counter[int] = Counter()

    def learn(self, good: Iterable[int], bad: Iterable[int]) -> None:
        self.good.update(good)
        self.bad.update(bad)

    def leans(self, cues: Sequence[int]) -> list[float]:
        return list(map(_lean, map(self.good.get, cues, _ZEROS), map(self.bad.get, cues, _ZEROS)))

    def without(self, good: Iterable[int], bad: Iterable[int]) -> Memory:
        """This memory as it would be had one document not been learned."""
        return _TallyWithout(self, frozenset(good), frozenset(bad))

    def counts(self) -> dict[int, tuple[int, int]]:
        return {cue: (self.good[cue], self.bad[cue]) for cue in self.good.keys() | self.bad.keys()}


class _TallyWithout:
    def __init__(self, tally: Tally, good: frozenset[int], bad: frozenset[int]) -> None:
        self._sides = ((tally.good, good), (tally.bad, bad))

    def leans(self, cues: Sequence[int]) -> list[float]:
        good, bad = (
            map(sub, map(counts.get, cues, _ZEROS), map(own.__contains__, cues))
            for counts, own in self._sides
        )
        return list(map(_lean, good, bad))
