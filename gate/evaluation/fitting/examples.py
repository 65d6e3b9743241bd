"""Turn labelled documents into examples, by the same code that routing runs."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from gate.checks.inspection import Inspector
from gate.evaluation.fitting.documents import Labelled
from gate.evaluation.grading import grade_field, read_label
from gate.model.policy import Policy
from gate.model.stratum import CellKey, Stratum
from gate.routing.evidence.facts import Evidence
from gate.routing.evidence.gather import gather, source_facts_of
from gate.routing.evidence.lessons import Lessons, lessons_from


@dataclass(slots=True)
class Example:
    """One labelled gated value. Its scores are filled in once the scorer is fitted."""

    cell: CellKey
    right: bool
    present: bool
    can_clear: bool
    """False when a check names it, or when it shows a doubt that none of its model's labels did."""
    certifies: bool
    score: float = 0.0
    """By a model that never saw its label."""
    running_score: float = 0.0
    """By the model that will run."""


@dataclass(slots=True)
class Document:
    original: int
    stratum: Stratum
    examples: list[Example]
    certifies: bool
    """Randomly drawn, with every gated field labelled."""
    objected: bool


@dataclass(slots=True)
class Examined:
    """A document with the bulky things behind its examples, which are dropped once they are scored."""

    document: Document
    evidence: list[Evidence]
    lessons: list[Lessons]


class Examiner:
    def __init__(
        self, policy: Policy, stale: Mapping[CellKey, Collection[str]], left_out: Counter[str]
    ) -> None:
        self._inspectors = {name: Inspector(kind) for name, kind in policy.document_types.items()}
        self._stale = stale
        self._left_out = left_out

    def examine(self, labelled: Labelled, *, to_learn_from: bool) -> Examined:
        label, stratum = labelled.label, labelled.stratum.key
        inspection = self._inspectors[labelled.stratum.type].inspect(labelled.extraction)
        held = inspection.held_fields()
        words = source.words() if to_learn_from and (source := source_facts_of(inspection)) else []
        document = Document(
            labelled.original, labelled.stratum, [], labelled.random, bool(inspection.reasons)
        )
        examined = Examined(document, [], [])
        for name, evidence in gather(inspection).items():
            value = evidence.value
            cell = CellKey(stratum, name, value.blank)
            certifies = labelled.random and name in label.fields and label.id not in self._stale.get(cell, ())
            document.certifies &= certifies
            if name not in label.fields:
                continue
            truth = read_label(value.spec, label.fields[name])
            verdict = grade_field(truth, value)
            self._left_out["ambiguous"] += verdict is None
            right = verdict is not None and verdict.is_right
            document.examples.append(Example(cell, right, not truth.blank, name not in held, certifies))
            examined.evidence.append(evidence)
            if to_learn_from:
                examined.lessons.append(lessons_from(evidence, truth, right, words))
        return examined
