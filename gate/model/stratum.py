"""The groups that the promise is made for."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import orjson
from pydantic import Field

from gate.values.record import Record


class Stratum(Record):
    """One document type from one extractor, split by the policy's `stratify_by` tags and by retry."""

    type: str
    extractor: str
    tags: dict[str, str] = Field(default_factory=dict, exclude_if=lambda tags: not tags)
    retried: bool = Field(default=False, exclude_if=lambda retried: not retried)

    @cached_property
    def key(self) -> str:
        """Text that differs for any two strata, for look-ups and database columns."""
        return orjson.dumps([self.type, self.extractor, sorted(self.tags.items()), self.retried]).decode()

    @classmethod
    def from_key(cls, key: str) -> "Stratum":
        document_type, extractor, tags, retried = orjson.loads(key)
        return cls(type=document_type, extractor=extractor, tags=dict(tags), retried=retried)

    def __hash__(self) -> int:
        return hash(self.key)

    def __str__(self) -> str:
        tags = [f"{name}={value}" for name, value in sorted(self.tags.items())]
        return ", ".join(
            [f"{self.type} from {self.extractor}", *tags, *(["retried"] if self.retried else [])]
        )


@lru_cache(maxsize=4096)
def shared_stratum(type: str, extractor: str, tags: tuple[tuple[str, str], ...], retried: bool) -> Stratum:
    """Traffic has few strata, so their documents share one record."""
    return Stratum(type=type, extractor=extractor, tags=dict(tags), retried=retried)


class CellKey(NamedTuple):
    """One gated field in one stratum (by its `key`). Extracted blanks are a cell of their own."""

    stratum: str
    field: str
    blank: bool
