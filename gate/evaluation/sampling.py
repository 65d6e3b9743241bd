"""Draw a stratified random sample of documents to label."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from hashlib import blake2b
from typing import NamedTuple

from calibration.bounds import labels_needed
from gate.errors import InputError
from gate.evaluation.notices import Notice
from gate.model.extraction import Extraction
from gate.model.policy import DocumentType, Policy
from gate.model.stratum import Stratum
from gate.values.record import Record, suggestion

# The bare minimum certifies only if every value clears and none is wrong.
_TIMES_THE_MINIMUM = 2


class Drawn(NamedTuple):
    id: str
    type: str | None
    """None where extractors disagree on it."""
    name: str | None
    weight: float


class StratumDraw(Record):
    stratum: Stratum
    documents: int
    budget: float
    needed: int
    """The fewest labels that could certify the tightest budget."""
    drawn: int


class Sample(NamedTuple):
    documents: list[Drawn]
    """Shuffled, so that labelling from the top gives a random sample at any point."""
    strata: list[StratumDraw]
    notices: list[Notice]


def draw_sample(
    policy: Policy,
    extractions: Iterable[Extraction],
    *,
    by: Sequence[str] = (),
    size: int | None = None,
    seed: int = 0,
) -> Sample:
    """Draw `size` documents from each stratum, further split by the tags in `by`.

    A document has one label, however many extractors answered it. So the draw is among documents of the
    very same strata, at the highest rate that any of these needs, and each document has one exact weight.
    """
    population = _Population(policy, extractions, by)
    counts = Counter(key for keys in population.strata_of.values() for key in keys)
    types = {key: policy.document_types[stratum.type] for key, stratum in population.strata.items()}
    needed = {
        key: labels_needed(_tightest_budget(each), each.confidence_level) for key, each in types.items()
    }
    alike = defaultdict(list)
    for document, keys in population.strata_of.items():
        alike[keys].append(document)
    weights: dict[str, float] = {}
    for keys, documents in alike.items():
        rate = max(Fraction(size or _TIMES_THE_MINIMUM * needed[key], counts[key]) for key in keys)
        chosen = _shuffled(documents, f"draw {seed}")[: math.ceil(rate * len(documents))]
        weights |= dict.fromkeys(chosen, len(documents) / len(chosen))
    drawn = Counter(key for document in weights for key in population.strata_of[document])
    return Sample(
        [
            Drawn(document, population.type_of(document), population.names.get(document), weights[document])
            for document in _shuffled(weights, f"order {seed}")
        ],
        [
            StratumDraw(
                stratum=stratum,
                documents=counts[key],
                budget=_tightest_budget(types[key]),
                needed=needed[key],
                drawn=drawn[key],
            )
            for key, stratum in sorted(population.strata.items())
        ],
        population.notices,
    )


class _Population:
    def __init__(self, policy: Policy, extractions: Iterable[Extraction], by: Sequence[str]) -> None:
        self.strata: dict[str, Stratum] = {}
        self.strata_of: dict[str, frozenset[str]] = {}
        self.names: dict[str, str] = {}
        shared: dict[frozenset[str], frozenset[str]] = {}
        unknown, tags_seen = [], set[str]()
        for extraction in extractions:
            if extraction.type not in policy.types:
                unknown.append(f"{extraction.id} of type '{extraction.type}'")
                continue
            tags_seen.update(extraction.tags)
            stratum = policy.stratum_of(extraction)
            if tags := {name: extraction.tags[name] for name in by if name in extraction.tags}:
                stratum = stratum.model_copy(update={"tags": stratum.tags | tags})
            key = stratum.key
            self.strata.setdefault(key, stratum)
            keys = self.strata_of.get(extraction.id, frozenset()) | {key}
            self.strata_of[extraction.id] = shared.setdefault(keys, keys)
            if extraction.source and (name := extraction.source.name):
                self.names[extraction.id] = min(name, self.names.get(extraction.id, name))
        self.notices = Notice.about(
            unknown, "unknown_type", "Extractions left out because the policy does not name their type"
        )
        if not self.strata:
            raise InputError(" ".join(["There is no document to draw from.", *map(str, self.notices)]))
        for name in by:
            if name not in tags_seen:
                remedy = suggestion(name, sorted(tags_seen)) if tags_seen else "They have no tags at all."
                raise InputError(f"No extraction has the tag '{name}'. {remedy}")

    def type_of(self, document: str) -> str | None:
        types = {self.strata[key].type for key in self.strata_of[document]}
        return types.pop() if len(types) == 1 else None


def _tightest_budget(document_type: DocumentType) -> float:
    budgets = [document_type.budget(name) for name, spec in document_type.fields.items() if spec.gated]
    return min([*budgets, document_type.max_document_error or 1.0])


def _shuffled(documents: Iterable[str], seed: str) -> list[str]:
    """By a hash, so that line order does not matter, and a larger draw holds a smaller one."""
    return sorted(documents, key=lambda name: blake2b(f"{seed}\0{name}".encode(), digest_size=16).digest())
