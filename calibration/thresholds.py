"""Certify a threshold by exact tests in a fixed sequence (Learn then Test, Angelopoulos et al. 2021)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit, pdtrc

from calibration.bounds import Counts, Floats, Mask, certifies, errors_allowed
from calibration.curves import EDGE

# A regularised model hedges: its log odds lie too near zero. This only moves the start, never the tests.
_SHARPENING = 1.25
_EVEN_ODDS = 0.5
_INTO_THE_GAP = 0.25


@dataclass(frozen=True, slots=True)
class Cuts:
    """Each possible threshold, strictest first, and what it would clear. A cut never splits equal scores."""

    thresholds: Floats
    cleared: Counts
    errors: Counts
    expected_errors: Floats
    """What the scores alone predict. No verdict goes into it."""

    @classmethod
    def of(cls, scores: Floats, wrong: Mask) -> Self:
        order = np.argsort(-scores, kind="stable")
        ranked = scores[order]
        ends = np.flatnonzero(np.diff(ranked, append=-np.inf))
        risks = expit(-_SHARPENING * logit(ranked))
        errors = np.cumsum(wrong[order], dtype=np.int64)
        return cls(ranked[ends], ends + 1, errors[ends], np.cumsum(risks)[ends])


@dataclass(frozen=True, slots=True)
class Certificate:
    threshold: float | None
    cleared: int
    errors: int
    """With `cleared`, the counts of the last test passed; with no threshold, of the one that failed."""


def likeliest_start(cleared: Counts, expected_errors: Floats, budget: float, confidence: float) -> int:
    """The cut where a pass is likeliest. A choice that saw the verdicts would weaken the tests."""
    allowed = errors_allowed(cleared, budget, confidence)
    chance_to_fail = np.where(allowed < 0, np.inf, pdtrc(np.maximum(allowed, 0), expected_errors))
    return len(cleared) - 1 if allowed[-1] < 0 else int(np.argmin(chance_to_fail))


def certify(scores: Floats, wrong: Mask, budget: float, confidence: float, running: Floats) -> Certificate:
    """Find a threshold above which at most `budget` of values are wrong, at `confidence`.

    Assumes correct labels, drawn independently from the traffic, and `scores` that never saw their own label.
    `running` is how the model that will run scores the same values; for held-out labels it equals `scores`.
    """
    if not len(scores):
        return Certificate(None, 0, 0)
    cuts = Cuts.of(scores, wrong)
    start = likeliest_start(cuts.cleared, cuts.expected_errors, budget, confidence)
    passes = certifies(cuts.errors[start:], cuts.cleared[start:], budget, confidence)
    # Budget to spare is not spent on values that are likelier wrong than right.
    passes[1:] &= cuts.thresholds[start + 1 :] >= _EVEN_ODDS
    passed = len(passes) if passes.all() else int(np.argmin(passes))
    last = start + max(passed - 1, 0)
    cleared, errors = int(cuts.cleared[last]), int(cuts.errors[last])
    if not passed:
        return Certificate(None, cleared, errors)

    threshold = _no_wider_than_tested(_just_under(cuts.thresholds, last), cleared, running)
    will_clear = running >= threshold
    running_cleared, running_errors = int(will_clear.sum()), int(wrong[will_clear].sum())
    if not certifies(running_errors, running_cleared, budget, confidence):
        return Certificate(None, running_cleared, running_errors)
    return Certificate(threshold, cleared, errors)


def _just_under(thresholds: Floats, cut: int) -> float:
    """Move a little way into the gap under a cut, so that a value a hair under the last label still clears.

    No label lies in the gap, so the test is the same. The lowest cut has no gap: nothing is known under it.
    """
    if cut + 1 == len(thresholds):
        return float(thresholds[cut])
    upper, lower = logit(np.minimum(thresholds[cut : cut + 2], 1 - EDGE))
    eased = max(expit(upper - _INTO_THE_GAP * (upper - lower)), _EVEN_ODDS)
    return float(eased if thresholds[cut + 1] < eased < thresholds[cut] else thresholds[cut])


def _no_wider_than_tested(threshold: float, tested: int, running: Floats) -> float:
    """Raise the threshold until the running model clears no more of the labels than were tested.

    Fold models give equal evidence slightly different scores, so a cut can fall inside what is one tie for
    their mean. The mean would then clear the whole tie on the strength of a part.
    """
    if np.count_nonzero(running >= threshold) <= tested:
        return threshold
    first_held = np.sort(running)[-tested - 1]
    above = running[running > first_held]
    return float((first_held + above.min()) / 2) if len(above) else np.inf
