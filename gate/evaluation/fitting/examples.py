"""Turn labelled extractions into examples, by the same code that routing runs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gate.checks.inspection import Inspector
from gate.evaluation.grading import grade_field, read_label
from gate.evaluation.pairing import Pair
from gate.model.extraction import Extraction
from gate.model.label import Label
from gate.model.policy import Policy
from gate.model.stratum import CellKey, Stratum
from gate.routing.evidence.gather import gather
from gate.routing.evidence.lessons import Lessons, lessons_from
from gate.routing.evidence.facts import HashedEvidence


@dataclass(slots=True)
class Example:
    """One labelled gated value. Its scores are filled in once the scorer is fitted."""

    cell: CellKey
    evidence: HashedEvidence
    lessons: Lessons
    right: bool
    present: bool
    held: bool
    """A check names it, so it cannot clear."""
    certifies: bool
    score: float = 0.0
    """By a model that never saw its label."""
    running_score: float = 0.0
    """By the model that will run."""
    unlike_the_rest: bool = False
    """It shows a doubt that none of its model's labels did, so it cannot clear."""


@dataclass(slots=True)
class Document:
    stratum: Stratum
    original: int
    """Numbers the distinct documents in a seeded random order. Duplicates share a number."""
    examples: list[Example]
    certifies: bool
    """Randomly drawn, with every gated field labelled."""
    objected: bool


def build_documents(
    policy: Policy,
    pairs: Sequence[Pair],
    seed: int,
    stale: Mapping[CellKey, Collection[str]],
    left_out: Counter[str],
) -> list[Document]:
    """Return one document for each original and stratum, in an order that depends only on content and seed."""
    inspectors = {name: Inspector(document_type) for name, document_type in policy.document_types.items()}
    strata = [policy.stratum_of(extraction) for extraction, _ in pairs]
    heaviest: dict[str, float] = defaultdict(float)
    for stratum, (_, label) in zip(strata, pairs, strict=True):
        if label.sample == "random":
            heaviest[stratum.key] = max(heaviest[stratum.key], label.weight)

    ranked = []
    for original, stratum, (extraction, label) in zip(_originals(pairs, seed), strata, pairs, strict=True):
        # Thinning leaves each document of the stratum the same chance, however its tag was oversampled.
        random = (
            label.sample == "random" and _draw(seed, "thin", label.id) < label.weight / heaviest[stratum.key]
        )
        if not random:
            left_out["selected" if label.sample == "selected" else "thinned"] += 1
        # Of a document's copies, a random label comes first; of its retries, the last, which is the one handed on.
        rank = (original, stratum.key, not random, _draw(seed, "copy", label.id), -extraction.attempt)
        ranked.append((rank, stratum, extraction, label, random))
    ranked.sort(key=lambda entry: entry[0])

    documents: list[Document] = []
    for (original, *_), stratum, extraction, label, random in ranked:
        if documents and documents[-1].original == original and documents[-1].stratum == stratum:
            left_out["duplicate"] += 1
            continue
        document = Document(stratum, original, [], certifies=random, objected=False)
        _add_examples(document, inspectors[extraction.type], extraction, label, stale, left_out)
        documents.append(document)
    return documents


def _add_examples(
    document: Document,
    inspector: Inspector,
    extraction: Extraction,
    label: Label,
    stale: Mapping[CellKey, Collection[str]],
    left_out: Counter[str],
) -> None:
    inspection = inspector.inspect(extraction)
    held, stratum, random = inspection.held_fields(), document.stratum.key, document.certifies
    document.objected = bool(inspection.reasons)
    for name, evidence in gather(inspection).items():
        value = inspection.fields[name]
        cell = CellKey(stratum, name, value.blank)
        certifies = random and name in label.fields and label.id not in stale.get(cell, ())
        document.certifies &= certifies
        if name not in label.fields:
            continue
        truth = read_label(value.spec, label.fields[name])
        verdict = grade_field(truth, value)
        left_out["ambiguous"] += verdict is None
        right = verdict is not None and verdict.is_right
        lessons = lessons_from(evidence, value, truth, right, inspection)
        document.examples.append(
            Example(
                cell, HashedEvidence.of(evidence), lessons, right, not truth.blank, name in held, certifies
            )
        )


def _originals(pairs: Sequence[Pair], seed: int) -> list[int]:
    """Number the pairs so that the same id, or the same source text, gives the same number."""
    ids = _numbered(sorted({label.id for _, label in pairs}, key=lambda id_: _draw(seed, "fold", id_)))
    first_with_text: dict[str, int] = {}
    links = [
        (ids[label.id], first_with_text.setdefault(text, ids[label.id]))
        for extraction, label in pairs
        if extraction.source and (text := extraction.source.text_digest())
    ]
    ends = np.array(links, dtype=int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(links)), tuple(ends)), shape=(len(ids), len(ids)))
    components = connected_components(graph, directed=False)[1].tolist()
    numbers = _numbered(dict.fromkeys(components))
    return [numbers[components[ids[label.id]]] for _, label in pairs]


def _numbered(items: Iterable[object]) -> dict[object, int]:
    return {item: number for number, item in enumerate(items)}


def _draw(seed: int, purpose: str, name: str) -> float:
    """A uniform random number that does not depend on the order of the input."""
    return int.from_bytes(blake2b(f"{seed} {purpose} {name}".encode(), digest_size=6).digest()) / 2**48
