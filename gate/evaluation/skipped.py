"""Find the labelled documents that an extractor should have answered, and did not."""

from collections import defaultdict
from typing import NamedTuple

from gate.evaluation.notices import Notice
from gate.evaluation.pairing import Pair, Pairing, type_of, untyped_labels
from gate.model.extraction import Extraction
from gate.model.policy import Policy


class Skipped(NamedTuple):
    pairs: list[Pair]
    """Each with an empty extraction in place of the answer."""
    notices: list[Notice]


def find_skipped(policy: Policy, pairing: Pairing, answered: list[Pair]) -> Skipped:
    answers, types_of = defaultdict(list), defaultdict(set)
    for extraction, _ in answered:
        answers[extraction.id].append(extraction)
        types_of[extraction.extractor].add(extraction.type)
    due = {name: _extractors_due(name, pairing.extractors, types_of) for name in policy.types}
    pairs, untyped = [], []
    for label in pairing.labels.values():
        others = answers.get(label.id, [])
        type_name = others[0].type if others else type_of(policy, label)
        if type_name is None:
            untyped.append(label.id)
            continue
        for extractor in sorted(due[type_name] - {other.extractor for other in others}):
            if (label.id, extractor) not in pairing.contradictory:
                tags, source = (others[0].tags, others[0].source) if others else ({}, None)
                empty = Extraction(
                    id=label.id, type=type_name, extractor=extractor, fields={}, tags=tags, source=source
                )
                pairs.append(Pair(empty, label))
    notices = untyped_labels(untyped)
    for extractor in sorted({extraction.extractor for extraction, _ in pairs}):
        ids = [extraction.id for extraction, _ in pairs if extraction.extractor == extractor]
        notices += Notice.about(
            ids, "skipped", f"Labelled documents that {extractor} skipped, counted as missing"
        )
    return Skipped(pairs, notices)


def _extractors_due(type_name: str, extractors: set[str], types_of: dict[str, set[str]]) -> set[str]:
    """All of them, but for one that shares no type with those that answer this one: it has another job."""
    related = {name for types in types_of.values() if type_name in types for name in types}
    return {name for name in extractors if not related or name not in types_of or types_of[name] & related}
