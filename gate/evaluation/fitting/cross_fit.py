"""Fit the scorer, and score each example with a model that never saw its label."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from calibration.memory import Tally
from calibration.scorer import merged, score
from calibration.training import TrainingSet, Weights, mean_model
from gate.evaluation.fitting.examples import Document, Example
from gate.model.calibration import Scorer
from gate.model.stratum import CellKey, Stratum
from gate.routing.scoring import memory_name, scopes_of

FOLDS = 5
# Past this many, more examples of one cell hardly improve a fold's model. All of them still certify.
_MOST_EXAMPLES_A_CELL = 4000

Measures = dict[int, float]


@dataclass(slots=True)
class _Original:
    """All that the labels of one distinct document say about one field."""

    number: int
    memory: str
    examples: list[Example]
    good: frozenset[int]
    bad: frozenset[int]


@dataclass(slots=True)
class Fitted:
    scorer: Scorer
    doubts_seen: dict[CellKey, set[str]]


def fit_out_of_fold(documents: Sequence[Document]) -> Fitted:
    """Score every document out of fold. The mean of the fold models is what runs."""
    originals = _originals(documents)
    scopes = _scopes(documents)
    models, scored = [], []
    for fold in range(FOLDS):
        training = [original for original in originals if original.number % FOLDS != fold]
        tested = [original for original in originals if original.number % FOLDS == fold]
        memories = _memories(training)
        models.append(_train(training, memories, scopes))
        scored += _score(tested, models[-1], memories, _doubts_seen(training), scopes)
    return _finish(mean_model(models), originals, _memories(originals), scored, scopes)


def fit_held_out(training_documents: Sequence[Document], tested_documents: Sequence[Document]) -> Fitted:
    """Fit on some documents and score the others, with the very model that runs."""
    training = _originals(training_documents)
    scopes = _scopes([*training_documents, *tested_documents])
    memories = _memories(training)
    model = mean_model([_train(training, memories, scopes)])
    scored = _score(_originals(tested_documents), model, memories, _doubts_seen(training), scopes)
    return _finish(model, training, memories, scored, scopes)


def _originals(documents: Sequence[Document]) -> list[_Original]:
    originals = []
    for number, copies in groupby(documents, key=lambda document: document.original):
        by_memory = defaultdict(list)
        for document in copies:
            for example in document.examples:
                by_memory[memory_name(document.stratum.type, example.cell.field)].append(example)
        for name, examples in by_memory.items():
            good = frozenset().union(*(example.lessons.good for example in examples))
            bad = frozenset().union(*(example.lessons.bad for example in examples))
            originals.append(_Original(number, name, examples, good, bad))
    return originals


def _scopes(documents: Iterable[Document]) -> dict[CellKey, tuple[str, ...]]:
    cells = {example.cell for document in documents for example in document.examples}
    return {cell: scopes_of(Stratum.from_key(cell.stratum).type, cell) for cell in cells}


def _memories(originals: Iterable[_Original]) -> dict[str, Tally]:
    memories: dict[str, Tally] = defaultdict(Tally)
    for original in originals:
        memories[original.memory].learn(original.good, original.bad)
    return memories


def _doubts_seen(originals: Iterable[_Original]) -> dict[CellKey, set[str]]:
    seen: dict[CellKey, set[str]] = defaultdict(set)
    for original in originals:
        for example in original.examples:
            seen[example.cell].update(example.evidence.doubts)
    return seen


def _train(
    originals: Iterable[_Original], memories: dict[str, Tally], scopes: dict[CellKey, tuple[str, ...]]
) -> Weights:
    rows = TrainingSet()
    taken: Counter[CellKey] = Counter()
    for original in originals:
        # A value that could recall its own label would teach the model to trust memory blindly.
        others = memories[original.memory].without(original.good, original.bad)
        for example in original.examples:
            taken[example.cell] += 1
            if taken[example.cell] <= _MOST_EXAMPLES_A_CELL:
                evidence = example.evidence
                rows.add(scopes[example.cell], evidence.flags, evidence.measures_with(others), example.right)
    return rows.fit()


def _score(
    originals: Iterable[_Original],
    model: Weights,
    memories: dict[str, Tally],
    doubts_seen: dict[CellKey, set[str]],
    scopes: dict[CellKey, tuple[str, ...]],
) -> list[tuple[Example, Measures]]:
    weights = cache(lambda cell: merged(model, scopes[cell]))
    scored = []
    for original in originals:
        for example in original.examples:
            measures = example.evidence.measures_with(memories[original.memory])
            example.score = score(weights(example.cell), example.evidence.flags, measures)
            example.unlike_the_rest = not doubts_seen[example.cell].issuperset(example.evidence.doubts)
            scored.append((example, measures))
    return scored


def _finish(
    model: Weights,
    originals: Sequence[_Original],
    memories: dict[str, Tally],
    scored: Iterable[tuple[Example, Measures]],
    scopes: dict[CellKey, tuple[str, ...]],
) -> Fitted:
    weights = cache(lambda cell: merged(model, scopes[cell]))
    sums: dict[str, Measures] = defaultdict(lambda: defaultdict(float))
    counts: Counter[str] = Counter()
    for example, measures in scored:
        example.running_score = score(weights(example.cell), example.evidence.flags, measures)
        own_scope = scopes[example.cell][-1]
        if example.right and counts[own_scope] < _MOST_EXAMPLES_A_CELL:
            counts[own_scope] += 1
            for fact, size in measures.items():
                sums[own_scope][fact] += size
    typical = {
        scope: {fact: round(total / counts[scope], 3) for fact, total in totals.items()}
        for scope, totals in sums.items()
    }
    memory = {name: tally.counts() for name, tally in memories.items()}
    return Fitted(Scorer(weights=model, typical=typical, memory=memory), _doubts_seen(originals))
