"""Estimate how many more labels it takes to certify a cell, or to let it clear much more."""

import math

import numpy as np
from scipy.special import betainc

from calibration.bounds import Floats, Mask, errors_allowed, labels_needed, lower_bound
from calibration.plan import Plan

_GOOD_CHANCE, _EVEN_CHANCE = 0.8, 0.5
_MOST_FOR_A_GOOD_CHANCE = 3
_MUCH_MORE = 0.1
_GROWTH = np.geomspace(1.1, 100, 48)
_SHARES = np.linspace(0.05, 1, 20)


def plan_labels(
    scores: Floats,
    risks: Floats,
    wrong: Mask,
    *,
    labels: int,
    cleared: float,
    budget: float,
    confidence: float,
) -> Plan | None:
    """Plan for a cell with `labels` labels, of which the share `cleared` clears now.

    The arrays describe the labelled values that no check holds; `risks` are their calibrated chances of being
    wrong. The estimate assumes that the scorer stays as it is. None means that there is little to gain.
    """
    fewest = labels_needed(budget, confidence)
    if not len(scores):
        return Plan(None) if labels >= fewest else Plan(fewest)
    order = np.argsort(-scores, kind="stable")
    ranked = -scores[order]
    # Whole ties only, as in the tests themselves.
    sizes = np.unique(
        np.searchsorted(ranked, ranked[np.ceil(_SHARES * len(ranked)).astype(int) - 1], "right")
    )
    errors = np.cumsum(wrong[order])[sizes - 1]
    # The curve smooths over the luck of a few errors, and the count corrects where the curve is off.
    likely_errors = (np.cumsum(risks[order])[sizes - 1] + errors) / 2
    shares = sizes / labels
    wanted = shares >= cleared + _MUCH_MORE if cleared else shares > 0

    growths = _GROWTH * max(1, fewest / len(scores) / _GROWTH[0])
    room = errors_allowed(np.floor(np.outer(growths, sizes)), budget, confidence) - errors
    # New errors are Poisson at a rate that is itself known only roughly: a negative binomial.
    chances = (
        betainc(likely_errors + 0.5, np.maximum(room, 0) + 1, 1 / growths[:, None]) * (room >= 0) * wanted
    )
    enough_to_judge = len(scores) >= fewest
    best = chances.max(axis=1)
    even, good = np.flatnonzero(best >= _EVEN_CHANCE), np.flatnonzero(best >= _GOOD_CHANCE)
    if len(good) or (len(even) and enough_to_judge and not cleared):
        # While the rate is in doubt, a good chance can cost a hundred times the labels of an even one.
        affordable = np.searchsorted(growths, _MOST_FOR_A_GOOD_CHANCE * growths[even[0]], "right") - 1
        step = min([affordable, *good[:1]])
        reached = chances[step] >= min(best[step], _GOOD_CHANCE)
        return Plan(_round_up(labels * (growths[step] - 1)), round(float(shares[reached].max()), 2))
    if cleared:
        return None
    counts = list(zip(errors.tolist(), sizes.tolist(), strict=True))
    if enough_to_judge or all(lower_bound(*count, confidence) > budget for count in counts):
        return Plan(None)
    least_growth = min(labels_needed(budget, confidence, wrong) / size for wrong, size in counts)
    return Plan(math.ceil(round(labels * (least_growth - 1), 6)))


def _round_up(count: float) -> int:
    """Two significant digits: the estimate is no finer."""
    step = 10 ** max(math.floor(math.log10(max(count, 1))) - 1, 0)
    return int(math.ceil(count / step) * step)
