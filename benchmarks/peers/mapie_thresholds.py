"""MAPIE's Learn-then-Test threshold on the extractor's confidence, for each cell and procedure."""

import json
import sys
import warnings

import numpy as np
from mapie.risk_control import BinaryClassificationController
from mapie.risk_control.fwer_control import FWERFixedSequenceTesting

PROCEDURES = {
    "holm": lambda: "bonferroni_holm",
    "one start": lambda: FWERFixedSequenceTesting(n_starts=1),
    "three starts": lambda: FWERFixedSequenceTesting(n_starts=3),
}


def threshold(rows: list[list[float]], budget: float, procedure: object) -> float | None:
    confidences, right = np.array(rows, dtype=float).T
    controller = BinaryClassificationController(
        lambda given: np.column_stack([1 - given, given]),
        risk="precision",
        target_level=1 - budget,
        confidence_level=0.95,
        fwer_method=procedure,
    )
    controller.calibrate(confidences, right.astype(int))
    return float(min(controller.valid_predict_params)) if len(controller.valid_predict_params) else None


warnings.simplefilter("ignore")
request = json.load(sys.stdin)
thresholds = {
    name: {cell: threshold(rows, request["budget"], make()) for cell, rows in request["cells"].items()}
    for name, make in PROCEDURES.items()
}
json.dump(thresholds, sys.stdout)
