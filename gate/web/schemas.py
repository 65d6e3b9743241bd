"""What the API takes and gives."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field

from gate.model.decision import Decision
from gate.model.extraction import Source
from gate.model.plain import Name, Text
from gate.model.stratum import Stratum
from gate.model.totals import Totals
from gate.service.review.case import BlindCase, Case, Stage
from gate.service.review.errors import Problem
from gate.service.review.submission import Message
from gate.store.waiting import QueueFilter, Waiting

EXTRACTION_BODY = {
    "required": True,
    "content": {
        "application/json": {
            "schema": {
                "type": "object",
                "description": "One extraction, as on a line of a file for `gate route`.",
                "required": ["id", "type", "fields"],
                "properties": {
                    "id": {"type": "string"},
                    "type": {"type": "string"},
                    "fields": {
                        "type": "object",
                        "description": "Each a bare value, or an object with `value`.",
                    },
                    "extractor": {"type": "string", "default": "default"},
                    "source": {"$ref": "#/components/schemas/Source"},
                },
            },
            "example": {"id": "inv-17", "type": "invoice", "fields": {"stated_total": "$108.00"}},
        }
    },
}


class Refusal(Message):
    detail: str
    problems: list[Problem] = Field(default_factory=list)


class Filters(Message):
    stratum: Text | None = Field(default=None, description="A queue entry's `stratum_key`.")
    reason: Text | None = Field(default=None, description="A reason's code. Audits match none.")
    audits_only: bool = False

    @property
    def wanted(self) -> QueueFilter:
        return QueueFilter(self.stratum, self.reason, self.audits_only)


class QueueQuery(Filters):
    after: int = Field(default=0, ge=0, lt=2**63, description="The `position` of the last entry seen.")
    limit: int = Field(default=50, ge=1, le=1000)


class ClaimRequest(Filters):
    decision_id: Name | None = Field(default=None, description="Take this one, in place of the oldest.")
    skip: list[Name] = Field(default_factory=list, max_length=200, description="Decision ids to pass over.")


class Claimed(Message):
    decision_id: str | None = Field(description="Null when nothing is free.")


class Reveal(Message):
    id: Name = Field(description="A document's id, or a decision's.")


class QueueEntry(Message):
    position: int
    decision_id: str
    id: str
    stratum: Stratum
    stratum_key: str
    decided_at: datetime
    stage: Stage
    reasons: list[str]
    holder: str | None
    held_until: datetime | None

    @classmethod
    def of(cls, waiting: Waiting) -> Self:
        return cls(
            position=waiting.seq,
            decision_id=waiting.decision_id,
            id=waiting.document_id,
            stratum=Stratum.from_key(waiting.stratum),
            stratum_key=waiting.stratum,
            decided_at=waiting.decided_at,
            stage="blind" if waiting.blind else "settle" if waiting.for_audit else "review",
            reasons=waiting.codes.split(),
            holder=waiting.holder,
            held_until=waiting.held_until,
        )


class Task(Message):
    decision_id: str
    id: str
    stage: Stage
    source: Source | None
    fields: dict[str, dict[str, Any]] = Field(description="Each field's definition in the policy.")
    to_check: list[str] = Field(description="The fields that a review must answer for.")
    decision: Decision | None = Field(default=None, description="Null in a blind audit.")
    blind_answers: dict[str, Any] | None = None

    @classmethod
    def of(cls, case: Case | BlindCase) -> Self:
        fields = {
            name: spec.model_dump(mode="json", exclude_defaults=True) for name, spec in case.specs.items()
        }
        shared = {
            "decision_id": case.decision_id,
            "id": case.document_id,
            "source": case.source,
            "fields": fields,
        }
        if isinstance(case, BlindCase):
            return cls.model_validate(shared | {"stage": "blind", "to_check": list(fields)})
        seen = {"decision": case.decision, "blind_answers": case.typed}
        return cls.model_validate(shared | seen | {"stage": case.stage, "to_check": case.to_check})


class CheckResult(Message):
    problems: list[Problem]
    readings: dict[str, str] = Field(description="How each single value is understood, in words.")
    totals: Totals | None
    totals_in_words: str | None


class ReviewResult(Message):
    status: Literal["saved", "settle"] = Field(
        description="After `settle`, get the task again and post a second review that answers `to_check`."
    )
