"""Fit the scorer, and score each example with a model that never saw its label."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from calibration.memory import Tally
from calibration.scorer import Facts, contributions, merged, score
from calibration.training import TrainingSet, Weights, mean_model
from gate.evaluation.fitting.examples import Document, Examined, Example
from gate.model.calibration import Scorer
from gate.model.stratum import CellKey
from gate.routing.evidence.facts import Evidence
from gate.routing.evidence.recall import recalled
from gate.routing.evidence.wording import by_topic
from gate.routing.scoring import Models, memory_name, scopes_of

FOLDS = 5

_Scopes = dict[CellKey, tuple[str, ...]]


@dataclass(slots=True)
class _Original:
    """All that the labels of one distinct document say about one field, whichever extractors read it."""

    number: int
    memory: str
    examples: list[tuple[Example, Evidence]]
    good: frozenset[int]
    bad: frozenset[int]


def fit_out_of_fold(examined: Sequence[Examined]) -> Scorer:
    """Score every example out of fold. The mean of the fold models is what runs."""
    originals, scopes = list(_originals(examined)), _scopes(examined)
    models, scored = [], []
    for fold in range(FOLDS):
        training = [original for original in originals if original.number % FOLDS != fold]
        memories, doubts_seen = _memories(training), _doubts_seen(training)
        model = _train(training, memories, scopes)
        models.append(model)
        weights = {cell: merged(model, own) for cell, own in scopes.items()}
        for original in originals:
            for example, evidence in original.examples if original.number % FOLDS == fold else ():
                facts = recalled(evidence, memories[original.memory])
                example.score = score(contributions(weights[example.cell], facts))
                example.can_clear &= evidence.doubts <= doubts_seen[example.cell]
                scored.append((example, facts))

    model = mean_model(models)
    return Scorer(
        weights=model,
        typical=_score_by_running_model(model, scored, scopes),
        doubts_seen={scopes[cell][-1]: tuple(sorted(seen)) for cell, seen in _doubts_seen(originals).items()},
        memory={name: tally.counts() for name, tally in _memories(originals).items()},
    )


def score_held_out(scorer: Scorer, examined: Iterable[Examined]) -> Iterator[Document]:
    """Score documents that the fit never saw, with the very model that runs."""
    model_of = cache(Models(scorer).of)
    for each in examined:
        for example, evidence in zip(each.document.examples, each.evidence, strict=True):
            model = model_of(each.document.stratum.type, example.cell)
            parts = contributions(model.weights, recalled(evidence, model.memory))
            example.score = example.running_score = score(parts)
            example.can_clear &= evidence.doubts.issubset(model.doubts_seen)
        yield each.document


def _originals(examined: Sequence[Examined]) -> Iterator[_Original]:
    for number, copies in groupby(examined, key=lambda each: each.document.original):
        originals: dict[str, _Original] = {}
        for each in copies:
            for example, evidence, (good, bad) in zip(
                each.document.examples, each.evidence, each.lessons, strict=True
            ):
                name = memory_name(each.document.stratum.type, example.cell.field)
                if original := originals.get(name):
                    original.good, original.bad = original.good | good, original.bad | bad
                else:
                    original = originals[name] = _Original(number, name, [], good, bad)
                original.examples.append((example, evidence))
        yield from originals.values()


def _scopes(examined: Iterable[Examined]) -> _Scopes:
    types = {
        example.cell: each.document.stratum.type for each in examined for example in each.document.examples
    }
    return {cell: scopes_of(document_type, cell) for cell, document_type in types.items()}


def _memories(originals: Iterable[_Original]) -> dict[str, Tally]:
    memories: dict[str, Tally] = defaultdict(Tally)
    for original in originals:
        memories[original.memory].learn(original.good, original.bad)
    return memories


def _doubts_seen(originals: Iterable[_Original]) -> dict[CellKey, set[str]]:
    seen: dict[CellKey, set[str]] = defaultdict(set)
    for original in originals:
        for example, evidence in original.examples:
            seen[example.cell] |= evidence.doubts
    return seen


def _train(originals: Iterable[_Original], memories: dict[str, Tally], scopes: _Scopes) -> Weights:
    rows = TrainingSet()
    for original in originals:
        # A value that could recall its own label would teach the model to trust memory blindly.
        others = memories[original.memory].without(original.good, original.bad)
        for example, evidence in original.examples:
            rows.add(scopes[example.cell], recalled(evidence, others), example.right)
    return rows.fit()


def _score_by_running_model(
    model: Weights, scored: Iterable[tuple[Example, Facts]], scopes: _Scopes
) -> dict[str, dict[str, float]]:
    """Fill in each running score, and return what each topic typically adds for a cell's right values."""
    weights = {cell: merged(model, own) for cell, own in scopes.items()}
    sums: dict[CellKey, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    counts: Counter[CellKey] = Counter()
    for example, facts in scored:
        parts = contributions(weights[example.cell], facts)
        example.running_score = score(parts)
        if example.right:
            counts[example.cell] += 1
            for topic, part in by_topic(facts, parts).items():
                sums[example.cell][topic] += part
    return {
        scopes[cell][-1]: {topic: round(total / counts[cell], 3) for topic, total in totals.items()}
        for cell, totals in sums.items()
    }
