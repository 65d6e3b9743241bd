"""Apply a fitted logistic model. Facts are known to it only by their hashes."""

from collections.abc import Iterable, Mapping
from itertools import repeat
from operator import mul
from zlib import crc32

from calibration.curves import sigmoid

# Scores are rounded, so that equal evidence ties whatever order it is summed in.
_SCORE_DECIMALS = 9
_ZEROS = repeat(0.0)


def hashed(facts: Iterable[str]) -> list[int]:
    return list(map(crc32, map(str.encode, facts)))


def merged(weights: Mapping[str, Mapping[int, float]], scopes: Iterable[str]) -> dict[int, float]:
    """Add up each fact's weights over the scopes that a row belongs to."""
    total: dict[int, float] = {}
    for scope in scopes:
        for fact, weight in weights.get(scope, {}).items():
            total[fact] = total.get(fact, 0.0) + weight
    return total


def score(weights: Mapping[int, float], flags: Iterable[int], measures: Mapping[int, float]) -> float:
    """Score facts that hold (`flags`) and facts that have a size (`measures`), from 0 to 1."""
    weight = weights.get
    log_odds = sum(map(weight, flags, _ZEROS)) + sum(
        map(mul, map(weight, measures, _ZEROS), measures.values())
    )
    return round(sigmoid(log_odds), _SCORE_DECIMALS)
