"""Certify the cells of one stratum, then its whole documents."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from calibration.bounds import Floats, Mask, labels_needed, upper_bound
from calibration.curve_fitting import fit_curve, probabilities
from calibration.planner import plan_labels
from calibration.thresholds import Certificate, certify
from gate.evaluation.fitting.diagnostics import reliability, trade_off
from gate.evaluation.fitting.examples import Document, Example
from gate.model.calibration import Cell, Certified, Method, StratumCalibration, WhatIf
from gate.model.policy import DocumentType
from gate.model.reasons import percent
from gate.model.stratum import CellKey, Stratum
from gate.routing.scoring import document_score

WHAT_IF_BUDGETS = (0.005, 0.01, 0.02, 0.05, 0.1)
# The gate scores a value 0 when it is unlike every label, and no threshold may let that through.
_LOWEST_THRESHOLD = 1e-12

Thresholds = Mapping[CellKey, float | None]


class _Sample:
    """Certifying labels. The arrays hold only those that could clear."""

    def __init__(self, labels: int, right: int, rows: Sequence[tuple[float, float, bool]]) -> None:
        self.labels, self.right = labels, right
        columns = np.array([row for row in rows if row[0] >= _LOWEST_THRESHOLD], dtype=float).reshape(-1, 3).T
        self.scores: Floats = columns[0]
        self.running: Floats = columns[1]
        self.wrong: Mask = columns[2] == 0

    def certify(self, budget: float, confidence: float) -> Certificate:
        return certify(self.scores, self.wrong, budget, confidence, self.running)

    def share_cleared(self, threshold: float | None) -> float:
        return 0.0 if threshold is None else np.count_nonzero(self.running >= threshold) / self.labels

    def outcome(self, budget: float | None, confidence: float) -> dict[str, Any]:
        """The fields of `Certified`. With no budget, everything that could clear does."""
        if budget is None:
            tested = Certificate(None, len(self.scores), int(self.wrong.sum()))
            share, why_not = tested.cleared / max(self.labels, 1), None
        else:
            tested = self.certify(budget, confidence)
            share = self.share_cleared(tested.threshold)
            why_not = None if share else self._why_not(tested, budget, confidence)
        cleared, errors = (tested.cleared, tested.errors) if share else (0, 0)
        return {
            "budget": budget,
            "labels": self.labels,
            "right": self.right,
            "threshold": tested.threshold,
            "share_cleared": share,
            "cleared": cleared,
            "errors": errors,
            "bound": upper_bound(errors, cleared, confidence) if cleared else None,
            "why_not": why_not,
        }

    def _why_not(self, failed: Certificate, budget: float, confidence: float) -> str:
        needed = f"a {percent(budget)} budget takes at least {labels_needed(budget, confidence):,}"
        if not self.labels:
            return f"it has no random labels, and {needed}"
        if self.labels < labels_needed(budget, confidence):
            return f"it has {self.labels:,} label{'s' * (self.labels != 1)}, and {needed}"
        if len(self.scores) < labels_needed(budget, confidence):
            return f"only {len(self.scores):,} of its {self.labels:,} labels pass the checks, and {needed}"
        bound = upper_bound(failed.errors, failed.cleared, confidence)
        return (
            f"{failed.errors:,} of the {failed.cleared:,} best-scored labels "
            f"{'is' if failed.errors == 1 else 'are'} wrong, so the error "
            f"could be {percent(bound)}, over the {percent(budget)} budget"
        )


def certify_stratum(
    stratum: Stratum,
    document_type: DocumentType,
    for_fields: Sequence[Document],
    for_documents: Sequence[Document],
    method: Method,
) -> StratumCalibration:
    confidence, document_budget = document_type.confidence_level, document_type.max_document_error
    gated = [name for name, spec in document_type.fields.items() if spec.gated]
    examples: dict[CellKey, list[Example]] = {
        CellKey(stratum.key, name, blank): [] for name in gated for blank in (False, True)
    }
    for document in for_fields:
        for example in document.examples:
            if example.certifies:
                examples[example.cell].append(example)
    samples = {key: _value_sample(labelled) for key, labelled in examples.items()}
    cells = {key: _cell(key, examples[key], sample, document_type, method) for key, sample in samples.items()}
    whole = _WholeDocuments([document for document in for_documents if document.certifies], list(cells))
    accepted = whole.sample({key: cell.threshold for key, cell in cells.items()})

    what_if = []
    labels = sum(sample.labels for sample in samples.values())
    for budget in WHAT_IF_BUDGETS if labels else ():
        thresholds = {key: sample.certify(budget, confidence).threshold for key, sample in samples.items()}
        cleared = sum(
            sample.share_cleared(thresholds[key]) * sample.labels for key, sample in samples.items()
        )
        documents = whole.sample(thresholds).outcome(document_budget, confidence)
        share = documents["share_cleared"] if documents["labels"] else None
        what_if.append(WhatIf(budget=budget, values_cleared=cleared / labels, documents_accepted=share))
    return StratumCalibration(
        stratum=stratum,
        cells=tuple(cells.values()),
        documents=Certified(**accepted.outcome(document_budget, confidence)),
        what_if=tuple(what_if),
    )


def _value_sample(examples: Sequence[Example]) -> _Sample:
    rows = [
        (example.score, example.running_score, example.right) for example in examples if example.can_clear
    ]
    return _Sample(len(examples), sum(example.right for example in examples), rows)


def _cell(
    key: CellKey,
    examples: Sequence[Example],
    sample: _Sample,
    document_type: DocumentType,
    method: Method,
) -> Cell:
    budget, confidence = document_type.budget(key.field), document_type.confidence_level
    outcome = sample.outcome(budget, confidence)
    scores = np.array([example.score for example in examples])
    right = np.array([example.right for example in examples], dtype=bool)
    curve = fit_curve(scores, right, method) if examples else None
    risks = 1 - probabilities(curve, sample.scores) if curve else sample.scores
    return Cell(
        **outcome,
        field=key.field,
        blank=key.blank,
        curve=curve,
        plan=plan_labels(
            sample.scores,
            risks,
            sample.wrong,
            labels=sample.labels,
            cleared=outcome["share_cleared"],
            budget=budget,
            confidence=confidence,
        ),
        present=sum(example.present for example in examples),
        reliability=reliability(probabilities(curve, scores), right) if curve else (),
        trade_off=trade_off(sample.scores, sample.wrong, sample.labels, confidence, outcome["cleared"]),
    )


class _WholeDocuments:
    """Fully labelled documents, each scored by the product of its values' scores."""

    def __init__(self, documents: Sequence[Document], cells: Sequence[CellKey]) -> None:
        self._labels = len(documents)
        self._right = sum(_all_right(document) for document in documents)
        self._cells = cells
        passing = [d for d in documents if not d.objected and all(e.can_clear for e in d.examples)]
        numbers = {cell: number for number, cell in enumerate(cells)}
        self._cell_numbers = np.array([[numbers[e.cell] for e in d.examples] for d in passing], dtype=int)
        self._scores = np.array([[example.score for example in d.examples] for d in passing])
        self._rows = [
            (
                document_score(example.score for example in document.examples),
                document_score(example.running_score for example in document.examples),
                _all_right(document),
            )
            for document in passing
        ]

    def sample(self, thresholds: Thresholds) -> _Sample:
        """The documents whose every value reaches its frozen field threshold."""
        limits = np.array([thresholds[cell] or np.inf for cell in self._cells])
        clear = (self._scores >= limits[self._cell_numbers]).all(axis=-1) if self._rows else []
        return _Sample(
            self._labels, self._right, [row for row, ok in zip(self._rows, clear, strict=True) if ok]
        )


def _all_right(document: Document) -> bool:
    return all(example.right for example in document.examples)
