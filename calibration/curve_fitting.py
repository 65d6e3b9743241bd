"""Fit the curve that turns a score into a probability."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit
from sklearn.isotonic import IsotonicRegression

from calibration.bounds import Floats, Mask
from calibration.curves import EDGE, Curve, IsotonicCurve, PlattCurve

# Isotonic regression overfits below about this many labels.
_FEW_LABELS = 1000
_FOLDS = 5


def fit_curve(scores: Floats, right: Mask, method: Literal["auto", "isotonic", "platt"]) -> Curve:
    """Fit by `method`. "auto" takes Platt on few labels, and otherwise the better one out of fold."""
    if method == "auto" and len(scores) >= _FEW_LABELS:
        isotonic, platt = (_brier_out_of_fold(fit, scores, right) for fit in (_fit_isotonic, _fit_platt))
        method = "isotonic" if isotonic < platt else "platt"
    return _fit_isotonic(scores, right) if method == "isotonic" else _fit_platt(scores, right)


def probabilities(curve: Curve, scores: Floats) -> Floats:
    return np.fromiter(map(curve, scores.tolist()), float, len(scores))


def _fit_platt(scores: Floats, right: Mask) -> PlattCurve:
    """The score is a rough probability already, so few labels only nudge the curve away from the identity."""
    inputs = np.column_stack([logit(np.clip(scores, EDGE, 1 - EDGE)), np.ones(len(scores))])
    identity, pull = np.array([1.0, 0.0]), np.array([4.0, 1.0])

    def loss(line: Floats) -> tuple[float, Floats]:
        log_odds = inputs @ line
        misfit = -log_expit(np.where(right, log_odds, -log_odds)).sum()
        shift = line - identity
        return misfit + pull @ shift**2 / 2, (expit(log_odds) - right) @ inputs + pull * shift

    slope, intercept = minimize(loss, identity, jac=True, bounds=[(0, None), (None, None)]).x
    return PlattCurve(round(float(slope), 6), round(float(intercept), 6))


def _fit_isotonic(scores: Floats, right: Mask) -> IsotonicCurve:
    # No finite sample shows that a value is certain.
    margin = 1 / (len(scores) + 2)
    fitted = IsotonicRegression(y_min=margin, y_max=1 - margin).fit(scores, right.astype(float))
    return IsotonicCurve(tuple(fitted.X_thresholds_.tolist()), tuple(fitted.y_thresholds_.round(6).tolist()))


def _brier_out_of_fold(fit: Callable[[Floats, Mask], Curve], scores: Floats, right: Mask) -> float:
    folds = np.arange(len(scores)) % _FOLDS
    total = 0.0
    for fold in range(_FOLDS):
        held = folds == fold
        total += np.square(probabilities(fit(scores[~held], right[~held]), scores[held]) - right[held]).sum()
    return total
