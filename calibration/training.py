"""Fit one regularised logistic model whose weights are shared along a hierarchy of scopes."""

from array import array
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from calibration.scorer import Facts, hashed

Weights = dict[str, dict[int, float]]
"""For each scope, the weight of each hashed fact."""

_INVERSE_PENALTY = 0.08
_HASH_BITS = 32


class TrainingSet:
    """Labelled rows of facts. A fact has one weight in each of its row's scopes, and they add up."""

    def __init__(self) -> None:
        self._facts = array("q")
        self._sizes = array("d")
        self._lengths: list[int] = []
        self._right: list[bool] = []
        self._scopes: list[tuple[str, ...]] = []

    def add(self, scopes: tuple[str, ...], facts: Facts, right: bool) -> None:
        """Add one row. Every row must have the same number of scopes."""
        self._facts.extend(hashed(facts))
        self._sizes.extend(facts.values())
        self._lengths.append(len(facts))
        self._right.append(right)
        self._scopes.append(scopes)

    def fit(self) -> Weights:
        if not self._right:
            return {}
        names, scope_numbers = np.unique(np.array(self._scopes), return_inverse=True)
        scope_numbers = scope_numbers.reshape(len(self._scopes), -1)
        depth = scope_numbers.shape[1]
        keys = np.repeat(scope_numbers, self._lengths, axis=0) << _HASH_BITS | np.array(self._facts)[:, None]
        terms, columns = np.unique(keys.ravel(), return_inverse=True)
        # Two empty rows, one right and one wrong, move no weight but let labels of one kind be fitted.
        row_starts = np.cumsum([0, *self._lengths, 0, 0]) * depth
        matrix = csr_array(
            (np.repeat(self._sizes, depth), columns.astype(np.int32), row_starts.astype(np.int32)),
            shape=(len(self._right) + 2, len(terms)),
        )
        matrix.sum_duplicates()
        model = LogisticRegression(
            C=_INVERSE_PENALTY, solver="liblinear", fit_intercept=False, random_state=0
        )
        fitted = model.fit(matrix, [*self._right, True, False]).coef_[0]
        ends = np.searchsorted(terms >> _HASH_BITS, np.arange(1, len(names)))
        facts = np.split(terms & (2**_HASH_BITS - 1), ends)
        return {
            name: dict(zip(keys.tolist(), weights.tolist(), strict=True))
            for name, keys, weights in zip(names.tolist(), facts, np.split(fitted, ends), strict=True)
        }


def mean_model(models: Iterable[Weights]) -> Weights:
    models = list(models)
    sums: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for model in models:
        for scope, weights in model.items():
            for fact, weight in weights.items():
                sums[scope][fact] += weight
    # Rounding would put the mean a hair under a threshold that every fold's score stands exactly on.
    return {
        scope: {fact: total / len(models) for fact, total in totals.items() if total}
        for scope, totals in sums.items()
    }
