"""Score each gated value with a calibration, and hold the score against its cell's threshold."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import prod

import orjson

from calibration.memory import FittedMemory
from calibration.scorer import contributions, merged, score
from gate.checks.inspection import Inspection
from gate.model.calibration import Calibration, Cell, Scorer, StratumCalibration
from gate.model.reasons import BelowThreshold, NotCertified, Reason
from gate.model.stratum import CellKey
from gate.routing.evidence.facts import Evidence
from gate.routing.evidence.gather import gather
from gate.routing.evidence.recall import recalled
from gate.routing.evidence.wording import strongest_doubts, word_topic

# With no label to go by, a value is no likelier right than wrong.
_EVEN_ODDS = 0.5


def scopes_of(document_type: str, cell: CellKey) -> tuple[str, str, str]:
    """A value shares weights with all values, with its field in every stratum, and with its cell."""
    levels: tuple[list[str], ...] = ([], [document_type, cell.field], [cell.stratum, cell.field])
    shared, field, own = (orjson.dumps([*level, cell.blank]).decode() for level in levels)
    return shared, field, own


def memory_name(document_type: str, field: str) -> str:
    """What labels teach about a field holds for every extractor."""
    return orjson.dumps([document_type, field]).decode()


def document_score(scores: Iterable[float]) -> float:
    return prod(sorted(scores))


@dataclass(frozen=True, slots=True)
class CellModel:
    weights: Mapping[int, float]
    memory: FittedMemory
    typical: Mapping[str, float]
    doubts_seen: Collection[str]


class Models:
    """Unpacks a stored scorer into one model for each cell."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._memories = {name: FittedMemory(counts) for name, counts in scorer.memory.items()}

    def of(self, document_type: str, cell: CellKey) -> CellModel:
        scorer, scopes = self._scorer, scopes_of(document_type, cell)
        return CellModel(
            merged(scorer.weights, scopes),
            self._memories.get(memory_name(document_type, cell.field)) or FittedMemory({}),
            scorer.typical.get(scopes[-1], {}),
            frozenset(scorer.doubts_seen.get(scopes[-1], ())),
        )


@dataclass(slots=True)
class Assessment:
    score: float
    probability: float | None
    threshold: float | None
    objection: Reason | None


def _assess(cell: Cell, model: CellModel, evidence: Evidence) -> Assessment:
    facts = recalled(evidence, model.memory)
    parts = contributions(model.weights, facts)
    scored = score(parts)
    probability = cell.curve(scored) if cell.curve else min(scored, _EVEN_ODDS)
    if unseen := evidence.doubts.difference(model.doubts_seen):
        scored, probability = 0.0, min(probability, _EVEN_ODDS)
    if cell.threshold is not None and scored >= cell.threshold:
        return Assessment(scored, probability, cell.threshold, None)

    if unseen and cell.curve:
        topics = sorted(doubt.partition(".")[0] for doubt in unseen)
        against = [
            f"{word_topic(topic, evidence, facts, model.memory)}, unlike any label" for topic in topics
        ]
    else:
        against = (
            strongest_doubts(evidence, facts, parts, model.typical, model.memory) if model.typical else []
        )
    objection: Reason
    if cell.threshold is None:
        objection = NotCertified(
            field=cell.field, blank=cell.blank, why=cell.why_not or "", facts=tuple(against)
        )
    else:
        objection = BelowThreshold(
            field=cell.field, score=scored, threshold=cell.threshold, budget=cell.budget, facts=tuple(against)
        )
    return Assessment(scored, probability, cell.threshold, objection)


class StratumScorer:
    """The calibrated part of the gate for one stratum."""

    def __init__(self, fitted: StratumCalibration, models: Models) -> None:
        stratum = fitted.stratum
        self._documents = fitted.documents
        self._cells = {
            (cell.field, cell.blank): (
                cell,
                models.of(stratum.type, CellKey(stratum.key, cell.field, cell.blank)),
            )
            for cell in fitted.cells
        }

    def assess(self, inspection: Inspection) -> dict[str, Assessment]:
        return {
            name: _assess(*self._cells[name, evidence.value.blank], evidence)
            for name, evidence in gather(inspection).items()
        }

    def check_document(self, assessments: Mapping[str, Assessment]) -> Iterator[Reason]:
        """Keep the document promise, for a document whose fields have all cleared."""
        documents = self._documents
        if documents.budget is None:
            return
        scored = document_score(assessment.score for assessment in assessments.values())
        if documents.threshold is None:
            yield NotCertified(why=documents.why_not or "")
        elif not scored >= documents.threshold:
            yield BelowThreshold(score=scored, threshold=documents.threshold, budget=documents.budget)


def stratum_scorers(calibration: Calibration) -> dict[str, StratumScorer]:
    models = Models(calibration.scorer)
    return {fitted.stratum.key: StratumScorer(fitted, models) for fitted in calibration.strata}
