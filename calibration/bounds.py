"""Exact binomial bounds on an error rate."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtrin, betaincinv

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
    return math.ceil(bdtrin(errors, 1 - confidence, budget))


def errors_allowed(trials: ArrayLike, budget: float, confidence: float) -> Counts:
    """The most errors with which each number of trials still certifies `budget`; -1 where none does."""
    errors = np.arange(int(np.max(trials) * budget) + 1)
    trials_needed = bdtrin(errors, 1 - confidence, budget)
    return np.asarray(np.searchsorted(trials_needed, trials, side="right") - 1)
