"""Join extractions to labels. Whatever is left out is reported, and line order never matters."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from gate.evaluation.notices import Notice
from gate.model.digest import canonical_json
from gate.model.extraction import Extraction
from gate.model.label import Label
from gate.model.policy import CALCULATED_TOTAL, DocumentType, Policy
from gate.values.record import nearest

Extractions = Iterable[Extraction | Mapping[str, Any]]
Labels = Iterable[Label | Mapping[str, Any]]


class Pair(NamedTuple):
    extraction: Extraction
    label: Label

    def is_mistyped(self, policy: Policy) -> bool:
        return self.label.type != self.extraction.type and self.label.type in policy.types


@dataclass(slots=True)
class Pairing:
    pairs: list[Pair]
    """In order of id, extractor and attempt."""
    labels: dict[str, Label]
    """Every usable label, in order of id, whether or not an extraction matches it."""
    unlabelled: int
    """Extractions that have no label."""
    extractors: set[str]
    """Those that answered any document of the policy's types, labelled or not."""
    contradictory: set[tuple[str, str]]
    """Each id and extractor that was left out for giving different answers."""
    notices: list[Notice]


def pair(policy: Policy, extractions: Extractions, labels: Labels) -> Pairing:
    label_of, notices = distinct_labels(map(Label.parse, labels))
    answers: dict[tuple[str, str, int], Extraction] = {}
    repeated, contradictory, extractors = set(), set(), set()
    unlabelled = 0
    for extraction in map(Extraction.parse, extractions):
        key = (extraction.id, extraction.extractor, extraction.attempt)
        if extraction.type in policy.types:
            extractors.add(extraction.extractor)
        if extraction.id not in label_of:
            unlabelled += 1
        elif key not in answers:
            answers[key] = extraction
        elif answers[key].to_json() == extraction.to_json():
            repeated.add(key)
        else:
            contradictory.add(key)

    usable = [answers[key] for key in sorted(answers.keys() - contradictory)]
    pairs = [Pair(each, label_of[each.id]) for each in usable if each.type in policy.types]
    notices += [
        *Notice.about(
            [f"{document} from {extractor}" for document, extractor, _ in contradictory],
            "conflicting_extractions",
            "Documents left out because one extractor gave different answers in one attempt",
            "Keep one, or give each its own extractor or attempt.",
            refused=True,
        ),
        *Notice.about(
            [f"{document} from {extractor}" for document, extractor, _ in repeated - contradictory],
            "repeated_extractions",
            "Extractions that are repeated, and count once",
        ),
        *Notice.about(
            [f"{each.id} of type '{each.type}'" for each in usable if each.type not in policy.types],
            "unknown_type",
            "Extractions of a type that the policy does not name",
            f"The policy has: {', '.join(policy.types)}.",
        ),
        *Notice.about(
            label_of.keys() - {document for document, _, _ in answers},
            "unmatched_labels",
            "Labels that match no extraction",
            "Ids must be equal, in case and leading zeros too.",
        ),
        *Notice.about(
            [
                f"{each.label.id} from {each.extraction.extractor}"
                for each in pairs
                if each.is_mistyped(policy)
            ],
            "other_type",
            "Extractions of another type than their label",
        ),
        *Notice.about(
            {f"{label.id} '{label.type}'" for _, label in pairs if label.type not in (None, *policy.types)},
            "unknown_label_type",
            "Labels of a type that the policy does not name, graded as their extraction's type",
            f"The policy has: {', '.join(policy.types)}.",
        ),
        *key_notices((policy.document_types[each.type], label) for each, label in pairs),
    ]
    return Pairing(pairs, label_of, unlabelled, extractors, {key[:2] for key in contradictory}, notices)


def distinct_labels(labels: Iterable[Label]) -> tuple[dict[str, Label], list[Notice]]:
    """One label for each id. Labels of one id that disagree are all left out."""
    versions = defaultdict(list)
    unfilled = set()
    for label in labels:
        if label.fields:
            versions[label.id].append(label)
        else:
            unfilled.add(label.id)
    merged = {name: _merged(versions[name]) for name in sorted(versions)}
    label_of = {name: label for name, label in merged.items() if label}
    return label_of, [
        *Notice.about(
            merged.keys() - label_of.keys(),
            "conflicting_labels",
            "Duplicate label ids left out because their labels disagree",
            "Keep one label for each id.",
            refused=True,
        ),
        *Notice.about(
            [name for name in label_of if len(versions[name]) > 1],
            "repeated_labels",
            "Duplicate label ids whose labels agree, and count once",
        ),
        *Notice.about(unfilled - versions.keys(), "unfilled", "Documents that are not labelled yet"),
    ]


def _merged(versions: list[Label]) -> Label | None:
    if len(versions) == 1:
        return versions[0]
    seen: dict[str, Any] = {}
    for label in versions:
        for name, value in label.fields.items():
            if canonical_json(seen.setdefault(name, value)) != canonical_json(value):
                return None
    # What only a selected label says must not come to certify as part of a random one.
    kept = [label for label in versions if label.sample == "random"] or versions
    types = {label.type for label in versions if label.type}
    if len({label.weight for label in kept}) > 1 or len(types) > 1:
        return None
    fields = {name: seen[name] for name in sorted({name for label in kept for name in label.fields})}
    first = kept[0]
    return Label(
        id=first.id, fields=fields, sample=first.sample, weight=first.weight, type=min(types, default=None)
    )


def type_of(policy: Policy, label: Label) -> str | None:
    """The type of a document that has no extraction: the label's own, or the one that its keys fit best."""
    if label.type:
        return label.type if label.type in policy.types else None
    fits = {name: len(label.fields.keys() & each.fields.keys()) for name, each in policy.types.items()}
    best = [
        name for name, keys in fits.items() if keys == max(fits.values()) and 2 * keys >= len(label.fields)
    ]
    return best[0] if len(best) == 1 else None


def untyped_labels(ids: list[str]) -> list[Notice]:
    what = "Labels left out because they fit no one type of the policy"
    return Notice.about(ids, "untyped_labels", what, "Give each its `type`.")


def key_notices(labels: Iterable[tuple[DocumentType, Label]]) -> list[Notice]:
    """Report what goes ungraded: keys that the policy lacks, and gated fields that labels leave out."""
    types = {}
    by_keys = defaultdict(set)
    for document_type, label in labels:
        types[document_type.name] = document_type
        by_keys[document_type.name, tuple(label.fields)].add(label.id)
    unknown: dict[tuple[str, str], set[str]] = defaultdict(set)
    left_out: dict[tuple[str, str], set[str]] = defaultdict(set)
    for (type_name, keys), ids in by_keys.items():
        fields = types[type_name].fields
        reserved = {CALCULATED_TOTAL, *(f"{name}_detail" for name in fields)}
        for key in set(keys) - fields.keys() - reserved:
            unknown[type_name, key] |= ids
        for key in fields.keys() - set(keys):
            if fields[key].gated:
                left_out[type_name, key] |= ids
    notices = []
    for (type_name, key), ids in sorted(unknown.items()):
        match = nearest(key, types[type_name].fields)
        what = f"Labels with the key '{key}', which is no field of {type_name} and is not graded"
        notices += Notice.about(ids, "unknown_key", what, f"Did you mean '{match}'?" if match else "")
    for (type_name, key), ids in sorted(left_out.items()):
        what = f"Labels that leave out {type_name}.{key}, which is then not graded"
        remedy = "Where the document truly has none, write null, or (absent) in a sheet."
        notices += Notice.about(ids, "not_labelled", what, remedy)
    return notices
