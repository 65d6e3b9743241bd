"""Certify a threshold by exact binomial tests in a fixed sequence (Learn then Test, Angelopoulos et al. 2021)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import bdtr, pdtrc

from calibration.bounds import Counts, Floats, Mask, errors_allowed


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
        return cls(ranked[ends], ends + 1, np.cumsum(wrong[order])[ends], np.cumsum(1 - ranked)[ends])


@dataclass(frozen=True, slots=True)
class Certificate:
    threshold: float | None
    cleared: int
    errors: int
    """With `cleared`, the counts of the last test that passed; without a threshold, of the one that failed."""


def likeliest_start(cleared: Counts, expected_errors: Floats, budget: float, confidence: float) -> int:
    """The cut where a pass is likeliest. The choice must not see the verdicts, or the tests lose their level."""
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
    passes = _passes(cuts.errors[start:], cuts.cleared[start:], budget, confidence)
    passed = len(passes) if passes.all() else int(np.argmin(passes))
    last = start + max(passed - 1, 0)
    cleared, errors = int(cuts.cleared[last]), int(cuts.errors[last])
    if not passed:
        return Certificate(None, cleared, errors)

    threshold = _no_wider_than_tested(float(cuts.thresholds[last]), cleared, running)
    will_clear = running >= threshold
    counts = np.array([wrong[will_clear].sum()]), np.array([will_clear.sum()])
    if not _passes(*counts, budget, confidence)[0]:
        return Certificate(None, int(counts[1][0]), int(counts[0][0]))
    return Certificate(threshold, cleared, errors)


def _passes(errors: Counts, cleared: Counts, budget: float, confidence: float) -> Mask:
    return np.asarray(bdtr(errors, cleared, budget) <= 1 - confidence)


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
