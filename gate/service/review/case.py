"""One waiting document, and what a person must do with it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from gate.checks.values import ReadValue, read_field
from gate.evaluation.grading import grade_field, read_label
from gate.model.decision import Decision
from gate.model.extraction import Extraction, Source
from gate.model.policy import DocumentType
from gate.model.reasons import Reason
from gate.store.history import Stored
from gate.store.waiting import Waiting
from gate.values.spec import FieldSpec

Stage = Literal["review", "blind", "settle"]


def is_doubt(reason: Reason) -> bool:
    """Whether it only doubts that a value is right, which a blind answer puts to rest."""
    return reason.code in (
        "below_threshold",
        "not_certified",
        "unknown_stratum",
        "not_in_source",
        "suspended",
    )


@dataclass(frozen=True)
class BlindCase:
    """All that an auditor may see before typing. It holds nothing from the extractor or the gate."""

    decision_id: str
    document_id: str
    type: str
    source: Source | None
    specs: dict[str, FieldSpec]


@dataclass(frozen=True)
class Case:
    waiting: Waiting
    stored: Stored
    extraction: Extraction
    decision: Decision
    document_type: DocumentType | None
    """None when the policy does not name the type."""
    typed: dict[str, Any] | None
    """An audit's blind answers, once they are in."""

    @property
    def decision_id(self) -> str:
        return self.stored.decision_id

    @property
    def document_id(self) -> str:
        return self.stored.document_id

    @property
    def source(self) -> Source | None:
        return self.extraction.source

    @property
    def stage(self) -> Stage:
        return "review" if not self.waiting.for_audit else "blind" if self.typed is None else "settle"

    @property
    def specs(self) -> dict[str, FieldSpec]:
        return self.document_type.fields if self.document_type else {}

    @property
    def gated(self) -> list[str]:
        return [name for name, spec in self.specs.items() if spec.gated]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.specs, *self.extraction.fields]))

    @cached_property
    def extracted(self) -> dict[str, ReadValue]:
        claims = self.extraction.fields
        return {name: read_field(spec, claims.get(name), None) for name, spec in self.specs.items()}

    @cached_property
    def disputes(self) -> list[str]:
        """The fields in which the blind answer and the extractor differ."""
        return [name for name, label in (self.typed or {}).items() if not self.agrees(name, label)]

    @cached_property
    def to_check(self) -> list[str]:
        if self.stage == "blind":
            return self.gated
        wanted = set(self.decision.fields_to_check if self.waiting.for_review else ())
        if any(reason.code == "gate_error" for reason in self.decision.reasons):
            wanted.update(self.gated)
        wanted = (wanted - (self.typed or {}).keys()) | set(self.disputes)
        return [name for name in self.names if name in wanted]

    @property
    def needs_a_second_look(self) -> bool:
        """Whether anything is left after the blind answers, such as a duplicate to accept or reject."""
        reasons = self.decision.reasons if self.waiting.for_review else []
        return bool(self.to_check) or not all(map(is_doubt, reasons))

    def agrees(self, name: str, label: Any) -> bool:
        verdict = grade_field(read_label(self.specs[name], label), self.extracted[name])
        return verdict is not None and verdict.is_right

    def as_shown(self) -> "Case | BlindCase":
        if self.stage != "blind":
            return self
        specs = {name: self.specs[name] for name in self.gated}
        # A source's other keys are the sender's own, and may hold values.
        given = self.source
        source = Source(name=given.name, pages=given.pages, images=given.images) if given else None
        return BlindCase(self.decision_id, self.document_id, self.extraction.type, source, specs)
