"""Score each gated value with a calibration, and hold the score against its cell's threshold."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import prod

import orjson

from calibration.memory import FittedMemory
from calibration.scorer import merged, score
from gate.checks.inspection import Inspection
from gate.model.calibration import Calibration, Cell, Certified
from gate.model.reasons import BelowThreshold, NotCertified, Reason
from gate.model.stratum import CellKey, Stratum
from gate.routing.evidence.facts import Evidence, HashedEvidence
from gate.routing.evidence.gather import gather


def scopes_of(document_type: str, cell: CellKey) -> tuple[str, str, str]:
    """A value shares weights with all values, with its field in every stratum, and with its cell."""
    levels = ([], [document_type, cell.field], [cell.stratum, cell.field])
    shared, field, own = (orjson.dumps([*level, cell.blank]).decode() for level in levels)
    return shared, field, own


def memory_name(document_type: str, field: str) -> str:
    """What labels teach about a field holds for every extractor."""
    return orjson.dumps([document_type, field]).decode()


@dataclass(slots=True)
class Assessment:
    score: float
    probability: float | None
    threshold: float | None
    objection: Reason | None


class CellScorer:
    def __init__(self, cell: Cell, weights: Mapping[int, float], memory: FittedMemory) -> None:
        self._cell = cell
        self._memory = memory
        self._weights = weights
        self._doubts_seen = frozenset(cell.doubts_seen)
        self._not_certified = NotCertified(field=cell.field, blank=cell.blank, why=cell.why_not or "")

    def assess(self, evidence: Evidence) -> Assessment:
        cell = self._cell
        facts = HashedEvidence.of(evidence)
        scored = score(self._weights, facts.flags, facts.measures_with(self._memory))
        probability = cell.curve(scored) if cell.curve else None
        if not self._doubts_seen.issuperset(evidence.doubts):
            scored = 0.0
        objection: Reason | None = None
        if cell.threshold is None:
            objection = self._not_certified
        elif not scored >= cell.threshold:
            objection = BelowThreshold(
                field=cell.field, score=scored, threshold=cell.threshold, budget=cell.budget
            )
        return Assessment(scored, probability, cell.threshold, objection)


class StratumScorer:
    """The calibrated part of the gate for one stratum."""

    def __init__(self, calibration: Calibration, stratum: Stratum, documents: Certified) -> None:
        self._documents = documents
        weights = calibration.scorer.weights
        self._cells = {
            (key.field, key.blank): CellScorer(
                cell,
                merged(weights, scopes_of(stratum.type, key)),
                FittedMemory(calibration.scorer.memory.get(memory_name(stratum.type, key.field), {})),
            )
            for key, cell in calibration.cells.items()
            if key.stratum == stratum.key
        }

    def assess(self, inspection: Inspection) -> dict[str, Assessment]:
        return {
            name: self._cells[name, inspection.fields[name].blank].assess(evidence)
            for name, evidence in gather(inspection).items()
        }

    def check_document(self, assessments: Mapping[str, Assessment]) -> Iterator[Reason]:
        """Keep the document promise, for a document whose fields have all cleared."""
        documents = self._documents
        if documents.budget is None:
            return
        scored = prod(sorted(assessment.score for assessment in assessments.values()))
        if documents.threshold is None:
            yield NotCertified(why=documents.why_not or "")
        elif not scored >= documents.threshold:
            yield BelowThreshold(score=scored, threshold=documents.threshold, budget=documents.budget)
