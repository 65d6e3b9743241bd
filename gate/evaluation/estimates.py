"""Weighted shares and means with confidence intervals, and paired tests. The document is the unit."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, stdtr, stdtrit

from calibration.bounds import lower_bound, upper_bound
from gate.values.record import Record

_NO_VARIANCE = 1e-18


class Estimate(Record):
    """A figure with its two-sided interval. One document gives a mean no interval."""

    value: float
    low: float | None
    high: float | None


class Share(NamedTuple):
    value: float
    size: float
    """How many independent, equally weighted trials the sample is worth."""

    def estimate(self, confidence: float) -> Estimate:
        low, high = self.bounds((1 + confidence) / 2)
        return Estimate(value=self.value, low=low, high=high)

    def bounds(self, confidence: float) -> tuple[float, float]:
        """Each side holds at `confidence` on its own."""
        hits = self.value * self.size
        return lower_bound(hits, self.size, confidence), upper_bound(hits, self.size, confidence)


def share(weights: Sequence[float], hits: Sequence[float], trials: Sequence[float] | None = None) -> Share:
    """Each document has `hits` out of `trials` (one, by default).

    The interval is Clopper-Pearson on the effective size (Korn and Graubard, 1998), and so is exact for equal
    weights and one trial each. Unequal weights, and errors that cluster in documents, widen it.
    """
    weight, hit = _scaled(weights), np.array(hits, dtype=float)
    trial = np.ones(len(hit)) if trials is None else np.array(trials, dtype=float)
    total = (weight * trial).sum()
    value = float((weight * hit).sum() / total)
    variance = ((weight * (hit - value * trial)) ** 2).sum() / total**2
    if variance <= _NO_VARIANCE:
        return Share(value, _effective_size(weight * trial))
    most = total**2 / (weight**2 * trial).sum()
    return Share(value, float(min(value * (1 - value) / variance, most)))


def mean(weights: Sequence[float], values: Sequence[float], confidence: float) -> Estimate:
    """With a t interval."""
    value, error, freedom = _mean_and_error(weights, values)
    if error is None:
        return Estimate(value=value, low=None, high=None)
    margin = float(stdtrit(freedom, (1 + confidence) / 2)) * error
    return Estimate(value=value, low=value - margin, high=value + margin)


def t_test(weights: Sequence[float], differences: Sequence[float]) -> float:
    """The two-sided p-value of no mean difference. Differences that are all alike get the sign test."""
    value, error, freedom = _mean_and_error(weights, differences)
    if error is None or error <= abs(value) * 1e-9:
        return sign_test(weights, differences)
    return float(2 * stdtr(freedom, -abs(value) / error))


def sign_test(weights: Sequence[float], differences: Sequence[float]) -> float:
    """McNemar's exact test, two-sided, on the effective number of documents that differ."""
    difference = np.array(differences, dtype=float)
    weight = _scaled(weights)[difference != 0]
    if not len(weight):
        return 1.0
    size = _effective_size(weight)
    gains = size * weight[difference[difference != 0] > 0].sum() / weight.sum()
    fewer = max(0.0, min(gains, size - gains))
    return min(1.0, 2 * float(betainc(size - fewer, fewer + 1, 0.5)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust for making all these tests at once (Holm, 1979)."""
    adjusted, highest = list(p_values), 0.0
    for rank, position in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[position] = highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[position]))
    return adjusted


def _mean_and_error(weights: Sequence[float], values: Sequence[float]) -> tuple[float, float | None, float]:
    weight, value = _scaled(weights), np.array(values, dtype=float)
    average, size = float((weight * value).sum() / weight.sum()), _effective_size(weight)
    if size < 1.5:
        return average, None, 0
    variance = ((weight * (value - average)) ** 2).sum() / weight.sum() ** 2
    return average, math.sqrt(variance * size / (size - 1)), size - 1


def _scaled(weights: Sequence[float]) -> np.ndarray:
    """Equal weights become exactly 1, whatever they were."""
    weight = np.array(weights, dtype=float)
    weight /= weight.max()
    return weight


def _effective_size(weight: np.ndarray) -> float:
    return float(weight.sum() ** 2 / (weight**2).sum())
