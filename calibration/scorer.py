"""Apply a fitted logistic model. Facts are known to it only by their hashes."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from operator import mul
from zlib import crc32

from calibration.curves import sigmoid

Facts = Mapping[str, float]
"""The name and size of each fact that holds."""

# Scores are rounded, so that equal evidence ties whatever order it is summed in.
_SCORE_DECIMALS = 9
_ZEROS = repeat(0.0)


def hashed(names: Iterable[str]) -> Iterator[int]:
    return map(crc32, map(str.encode, names))


def merged(weights: Mapping[str, Mapping[int, float]], scopes: Iterable[str]) -> dict[int, float]:
    """Add up each fact's weights over the scopes that a row belongs to."""
    total: dict[int, float] = {}
    for scope in scopes:
        for fact, weight in weights.get(scope, {}).items():
            total[fact] = total.get(fact, 0.0) + weight
    return total


def contributions(weights: Mapping[int, float], facts: Facts) -> list[float]:
    """What each fact adds to the log odds of being right."""
    return list(map(mul, map(weights.get, hashed(facts), _ZEROS), facts.values()))


def score(parts: Iterable[float]) -> float:
    """Turn a value's contributions into a score from 0 to 1."""
    return round(sigmoid(sum(parts)), _SCORE_DECIMALS)
