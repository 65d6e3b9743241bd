"""The few points from which a calibration's charts are drawn."""

import numpy as np

from calibration.bounds import Floats, Mask, upper_bound
from calibration.thresholds import Cuts
from gate.model.calibration import ReliabilityBin, TradeOffPoint

_BINS = 10
_POINTS = 40


def reliability(probabilities: Floats, right: Mask) -> tuple[ReliabilityBin, ...]:
    bins = np.minimum((probabilities * _BINS).astype(int), _BINS - 1)
    return tuple(
        ReliabilityBin(
            probability=round(float(probabilities[inside].mean()), 4),
            accuracy=round(float(right[inside].mean()), 4),
            labels=int(inside.sum()),
        )
        for inside in (bins == number for number in np.unique(bins))
    )


def trade_off(
    scores: Floats, wrong: Mask, labels: int, confidence: float, chosen: int
) -> tuple[TradeOffPoint, ...]:
    """Error against share cleared, at evenly spread thresholds and at the one that clears `chosen` labels."""
    if not len(scores):
        return ()
    cuts = Cuts.of(scores, wrong)
    picks = np.unique(np.searchsorted(cuts.cleared, [*np.linspace(1, len(scores), _POINTS), chosen]))
    return tuple(
        TradeOffPoint(
            share_cleared=round(cleared / labels, 4),
            error=round(errors / cleared, 5),
            bound=round(upper_bound(errors, cleared, confidence), 5),
        )
        for cleared, errors in zip(cuts.cleared[picks].tolist(), cuts.errors[picks].tolist(), strict=True)
    )
