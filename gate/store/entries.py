"""A decision made ready for the store. It is plain data, so that another process can prepare it."""

from functools import lru_cache
from typing import NamedTuple, Self

import orjson

from gate.model.decision import Decision
from gate.model.digest import digest_bytes
from gate.model.extraction import Extraction
from gate.model.stratum import CellKey


class Circumstances(NamedTuple):
    """What the store knew that bore on a decision. A replay needs the same."""

    previous: tuple[str, ...] = ()
    """The decision ids of earlier attempts."""
    suspended: tuple[tuple[str, bool], ...] = ()
    """The stratum's suspended cells, as field and blank."""
    duplicate_of: str | None = None

    def cells(self, stratum: str) -> frozenset[CellKey]:
        return frozenset(CellKey(stratum, field, blank) for field, blank in self.suspended)

    def to_json(self) -> str | None:
        return orjson.dumps(self._asdict()).decode() if any(self) else None

    @classmethod
    def from_json(cls, text: str | None) -> Self:
        if text is None:
            return cls()
        data = orjson.loads(text)
        return cls(tuple(data["previous"]), tuple(map(tuple, data["suspended"])), data["duplicate_of"])


class Facts(NamedTuple):
    """What outlives a purge: names and codes, never a value."""

    reasons: tuple[tuple[str, str], ...]
    """Code and field. The field is empty where a reason concerns the whole document."""
    fields: tuple[tuple[str, bool, bool], ...]
    """Each gated field's name, whether it was blank, and whether it cleared."""

    @property
    def codes(self) -> list[str]:
        return sorted({code for code, _ in self.reasons})

    @classmethod
    def of(cls, decision: Decision) -> Self:
        reasons = {(reason.code, name) for reason in decision.reasons for name in reason.named_fields or [""]}
        fields = [
            (name, field.blank, field.cleared) for name, field in decision.fields.items() if field.gated
        ]
        return cls(tuple(sorted(reasons)), tuple(fields))

    def to_json(self) -> str:
        return orjson.dumps({"reasons": self.reasons, "fields": self.fields}).decode()

    @classmethod
    def from_json(cls, text: str) -> Self:
        data = orjson.loads(text)
        return cls(tuple(map(tuple, data["reasons"])), tuple(map(tuple, data["fields"])))


class Decided(NamedTuple):
    extraction: Extraction
    decision: Decision
    circumstances: Circumstances
    audit_chance: float | None


class Entry(NamedTuple):
    decision_id: str
    document_id: str
    type: str
    extractor: str
    attempt: int
    stratum: str
    route: str
    audit_chance: float | None
    facts: Facts
    circumstances: Circumstances
    text_digest: str | None
    policy: str
    calibration: str | None
    input_json: str
    decision_json: str

    @classmethod
    def of(cls, decided: Decided) -> Self:
        extraction, decision, circumstances, audit_chance = decided
        return cls(
            decision.decision_id,
            extraction.id,
            extraction.type,
            extraction.extractor,
            extraction.attempt,
            decision.stratum.key,
            decision.route.value,
            audit_chance,
            Facts.of(decision),
            circumstances,
            extraction.source.text_digest() if extraction.source else None,
            decision.policy,
            decision.calibration,
            extraction.to_json().decode(),
            decision.model_dump_json(),
        )


@lru_cache(maxsize=1024)
def stratum_id(key: str) -> str:
    return digest_bytes(key.encode())[:16]
