"""Decide which labelled documents count, which may certify, and which are copies of one another."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gate.evaluation.pairing import Pair
from gate.model.extraction import Extraction
from gate.model.label import Label
from gate.model.policy import Policy
from gate.model.stratum import Stratum


@dataclass(slots=True)
class Labelled:
    original: int
    """Numbers the distinct documents in a seeded random order. Duplicates share a number."""
    stratum: Stratum
    extraction: Extraction
    label: Label
    random: bool


def distinct_documents(
    policy: Policy, pairs: Sequence[Pair], seed: int, left_out: Counter[str]
) -> list[Labelled]:
    """Keep one document for each original and stratum, in an order that depends only on content and seed."""
    strata = [policy.stratum_of(extraction) for extraction, _ in pairs]
    heaviest: dict[Stratum, float] = defaultdict(float)
    for stratum, (_, label) in zip(strata, pairs, strict=True):
        if label.sample == "random":
            heaviest[stratum] = max(heaviest[stratum], label.weight)

    documents = []
    for original, stratum, (extraction, label) in zip(_originals(pairs, seed), strata, pairs, strict=True):
        # Thinning leaves each document of the stratum the same chance, however its tag was oversampled.
        random = label.sample == "random" and _draw(seed, "thin", label.id) < label.weight / heaviest[stratum]
        if not random:
            left_out["selected" if label.sample == "selected" else "thinned"] += 1
        documents.append(Labelled(original, stratum, extraction, label, random))

    # Of a document's copies a random label is kept; of its retries the last, which is the one handed on.
    documents.sort(
        key=lambda d: (d.original, not d.random, _draw(seed, "copy", d.label.id), -d.extraction.attempt)
    )
    kept: dict[tuple[int, Stratum], Labelled] = {}
    for document in documents:
        kept.setdefault((document.original, document.stratum), document)
    left_out["duplicate"] = len(documents) - len(kept)
    return list(kept.values())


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
