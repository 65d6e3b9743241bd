"""All that the store knows about one document."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson

from gate.model.stratum import Stratum
from gate.store.database import Store
from gate.store.errors import StoreError
from gate.store.history import Stored, by_decision_id, versions_of
from gate.store.reviews import Review, reviews_of
from gate.store.statements import storable


@dataclass(frozen=True)
class Story:
    shown: list[Stored]
    """The decision that was asked for, or the latest from each extractor."""
    others: list[Stored]
    reviews: list[Review]

    def as_text(self) -> str:
        parts = ["\n".join(self._lines(stored)) for stored in self.shown]
        if self.others:
            lines = [f"  {self._summary(stored)}" for stored in self.others]
            parts.append("\n".join(["Other versions and attempts (explain one by its decision id)", *lines]))
        return f"\n\n{'-' * 60}\n\n".join(parts)

    def as_data(self) -> dict[str, Any]:
        return {
            "id": self.shown[0].document_id,
            "decisions": [self._data(stored) | self._details(stored) for stored in self.shown],
            "other_versions": [self._data(stored) for stored in self.others],
        }

    def _lines(self, stored: Stored) -> Iterator[str]:
        yield _explanation(stored)
        yield f"Decided on {moment(stored.decided_at)} by extraction-gate {stored.release}."
        if any(other.extractor == stored.extractor and other.seq > stored.seq for other in self.others):
            yield "A later version or attempt has followed this one."
        for review in self._reviews(stored):
            kind = "Audited" if review.audit else "Reviewed"
            who, when = _one_line(review.reviewer), moment(review.reviewed_at)
            yield f"\n{kind} by {who} on {when}: {review.outcome}."
            for name, value in (review.fields or {}).items():
                yield f"  {_one_line(name)} = {orjson.dumps(value).decode()}"

    def _summary(self, stored: Stored) -> str:
        notes = stored.facts.codes + [f"{review.outcome} in review" for review in self._reviews(stored)]
        notes += ["purged"] if stored.purged_at else []
        return (
            f"{stored.decision_id}  {moment(stored.decided_at)}  {_one_line(stored.extractor)}, "
            f"attempt {stored.attempt}: {stored.route}" + (f" ({', '.join(notes)})" if notes else "")
        )

    def _data(self, stored: Stored) -> dict[str, Any]:
        return {
            "decision_id": stored.decision_id,
            "extractor": stored.extractor,
            "attempt": stored.attempt,
            "route": stored.route,
            "reasons": [{"code": code, "field": field or None} for code, field in stored.facts.reasons],
            "decided_at": stored.decided_at,
            "purged_at": stored.purged_at,
            "policy": stored.policy,
            "calibration": stored.calibration,
            "release": stored.release,
            "reviews": [
                {key: value for key, value in review._asdict().items() if not key.endswith("seq")}
                for review in self._reviews(stored)
            ],
        }

    @staticmethod
    def _details(stored: Stored) -> dict[str, Any]:
        decision = orjson.loads(stored.decision_json) if stored.decision_json else None
        return {"explanation": _explanation(stored), "decision": decision}

    def _reviews(self, stored: Stored) -> list[Review]:
        return [review for review in self.reviews if review.decision_seq == stored.seq]


def story_of(store: Store, name: str) -> Story:
    """`name` is a document's id or a decision's."""
    with store.read() as connection:
        versions = versions_of(connection, name)
        shown = list({stored.extractor: stored for stored in versions}.values())
        if not versions:
            shown = list(by_decision_id(connection, [storable(name)], inputs=False).values())
            if not shown:
                raise StoreError(
                    f"{store} holds no document or decision '{name}'. Check the id and --db; "
                    "`gate dead-letters list` shows records that a worker refused."
                )
            versions = versions_of(connection, shown[0].document_id)
        reviews = reviews_of(connection, [stored.seq for stored in versions])
    shown_seqs = {stored.seq for stored in shown}
    return Story(shown, [stored for stored in versions if stored.seq not in shown_seqs], reviews)


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def _explanation(stored: Stored) -> str:
    if decision := stored.decision():
        return decision.explain()
    purged = f" on {moment(stored.purged_at)}" if stored.purged_at else ""
    reasons = [f"{code} ({field})" if field else code for code, field in stored.facts.reasons]
    lines = [
        f"{stored.document_id} ({Stratum.from_key(stored.stratum)}) had the route {stored.route}.",
        f"Its text and values were purged{purged}.",
        f"Reasons: {', '.join(reasons) or 'none'}.",
        f"Decided by policy {stored.policy} with calibration {stored.calibration or 'none'}.",
        f"Decision id: {stored.decision_id}",
    ]
    return "\n".join(map(_one_line, lines))


def _one_line(text: str) -> str:
    return " ".join(text.split())
