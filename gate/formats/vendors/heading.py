"""What the caller says of a response, which the response does not say itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from gate.errors import InputError
from gate.formats.sources import join
from gate.formats.vendors.names import Names
from gate.model.extraction import Extraction, Source
from gate.model.policy import DocumentType, Policy


class Options(TypedDict):
    """The keyword arguments of every reader."""

    id: str
    type: NotRequired[str | None]
    """May be left out where the response names one, or the policy has only one."""
    policy: NotRequired[Policy | None]
    """Gives its `vendor_names`, and the names and types of its fields."""
    names: NotRequired[Mapping[str, str] | None]
    extractor: NotRequired[str | None]
    tags: NotRequired[Mapping[str, Any] | None]
    source: NotRequired[Source | Mapping[str, Any] | str | None]


@dataclass(frozen=True, slots=True)
class Heading:
    id: str
    type: str
    document_type: DocumentType | None
    names: Names
    given: dict[str, Any]

    @classmethod
    def of(
        cls,
        options: Options,
        format: str,
        defaults: Mapping[str, str],
        *,
        type: str | None = None,
        model: str | None = None,
    ) -> "Heading":
        """`type` and `model` are what the response says."""
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"from_{format}() got an unexpected keyword argument '{min(unknown)}'")
        if "id" not in options:
            raise TypeError(f"from_{format}() needs the document's id")
        policy = options.get("policy")
        types = policy.document_types if policy else {}
        type = options.get("type") or type or (next(iter(types)) if len(types) == 1 else None)
        if type is None:
            raise InputError("names no document type. Give --type, or type=... in Python.")
        in_policy: dict[Any, dict[str, str]] = policy.vendor_names if policy else {}
        own = {**in_policy.get(format, {}), **(options.get("names") or {})}
        source = options.get("source")
        if isinstance(source, Source):
            source = source.model_dump(exclude_defaults=True)
        given = {
            "extractor": options.get("extractor") or (f"{format}/{model}" if model else format),
            "tags": options.get("tags"),
            "source": {"pages": [source]} if isinstance(source, str) else source and dict(source),
        }
        return cls(options["id"], type, types.get(type), Names(defaults, own, type, types.get(type)), given)

    def extraction(self, record: dict[str, Any]) -> Extraction:
        """The response's own text stands before the caller's, as its pages and boxes refer to it."""
        record = {"id": self.id, "type": self.type, "extractor": self.given["extractor"]} | record
        join(record, self.given)
        return Extraction.parse(record)
