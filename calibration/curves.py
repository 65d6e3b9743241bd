"""A fitted curve from a score to the probability of being right."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

EDGE = 1e-9


def logit(probability: float) -> float:
    probability = min(max(probability, EDGE), 1 - EDGE)
    return math.log(probability / (1 - probability))


def sigmoid(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds)) if log_odds > -700 else 0.0


@dataclass(frozen=True, slots=True)
class PlattCurve:
    slope: float
    intercept: float
    method: Literal["platt"] = "platt"

    def __call__(self, score: float) -> float:
        return sigmoid(self.slope * logit(score) + self.intercept)


@dataclass(frozen=True, slots=True)
class IsotonicCurve:
    """Straight between its knots, and level beyond them."""

    scores: tuple[float, ...]
    probabilities: tuple[float, ...]
    method: Literal["isotonic"] = "isotonic"

    def __post_init__(self) -> None:
        if not self.scores or len(self.scores) != len(self.probabilities):
            raise ValueError("an isotonic curve needs one probability for each of its scores")

    def __call__(self, score: float) -> float:
        above = bisect_right(self.scores, score)
        if above in (0, len(self.scores)):
            return self.probabilities[-1 if above else 0]
        low, high = self.probabilities[above - 1 : above + 1]
        left, right = self.scores[above - 1 : above + 1]
        return low + (high - low) * (score - left) / (right - left)


Curve = PlattCurve | IsotonicCurve
