"""Exact binomial bounds on an error rate."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr, bdtrin, betaincinv, ndtri

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]
Mask = NDArray[np.bool_]


def upper_bound(errors: float, trials: float, confidence: float = 0.95) -> float:
    """Bound an error rate from above (one-sided Clopper-Pearson).

    Over repeated samples, the bound covers the true rate at least `confidence` of the time. Assumes correct
    labels and independent random draws, from a set that was fixed before the labels were seen.
    """
    return 1.0 if errors >= trials else float(betaincinv(errors + 1, trials - errors, confidence))


def lower_bound(errors: float, trials: float, confidence: float = 0.95) -> float:
    """Bound an error rate from below, under the assumptions of `upper_bound`."""
    return 1 - upper_bound(trials - errors, trials, confidence)


def labels_needed(budget: float, confidence: float = 0.95, errors: int = 0) -> int:
    """The fewest labels that can certify `budget` when `errors` of them are wrong."""
    return math.ceil(float(bdtrin(errors, 1 - confidence, budget)))


def errors_allowed(trials: ArrayLike, budget: float, confidence: float) -> Counts:
    """The most errors with which each number of trials still certifies `budget`; -1 where none does."""
    counts = np.asarray(trials, dtype=np.int64)
    # Start just above the normal approximation, and step down until the exact test passes.
    deviations = ndtri(confidence)
    guess = counts * budget - deviations * np.sqrt(counts * budget * (1 - budget)) + deviations**2 / 6 + 1
    allowed = np.clip(guess.astype(np.int64), -1, counts)
    while (too_many := (allowed >= 0) & ~certifies(np.maximum(allowed, 0), counts, budget, confidence)).any():
        allowed -= too_many
    return np.asarray(allowed)


def certifies(errors: ArrayLike, trials: ArrayLike, budget: float, confidence: float) -> Mask:
    """The exact binomial test: so few errors would be rare if the true rate were over `budget`."""
    return np.asarray(bdtr(errors, trials, budget) <= 1 - confidence)
