"""Apply a fitted logistic model. Facts are known to it only by their hashes."""

from collections.abc import Iterable, Mapping
from itertools import repeat
from zlib import crc32

from calibration.curves import sigmoid

SCORE_DECIMALS = 9
"""Scores are rounded, so that equal evidence ties whatever order it is summed in."""


def hashed(facts: Iterable[str]) -> list[int]:
    return list(map(crc32, map(str.encode, facts)))


def score(weights: Mapping[int, float], flags: Iterable[int], measures: Iterable[tuple[int, float]]) -> float:
    weight = weights.get
    log_odds = sum(map(weight, flags, repeat(0.0))) + sum([weight(key, 0.0) * size for key, size in measures])
    return round(sigmoid(log_odds), SCORE_DECIMALS)
