"""An evaluation run: the verdicts, with the policy that they were given under. One versioned JSON file."""

import dataclasses
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import orjson
from pydantic import Field, ValidationError

from gate.atomic import atomic_write
from gate.errors import InputError
from gate.evaluation.notices import Notice
from gate.model.decision import Provenance
from gate.model.digest import canonical_json, digest_bytes
from gate.model.policy import Policy
from gate.model.problems import describe_problems
from gate.model.stratum import Stratum
from gate.values.compare import Verdict
from gate.values.record import Record

if TYPE_CHECKING:
    from gate.evaluation.metrics import Metrics

FORMAT_VERSION = 1
LIST_ITEM = ""
_ID_LENGTH = 12
_RIGHT = tuple(verdict for verdict in Verdict if verdict.is_right)


# Plain classes, as a run makes very many. They are validated when a run is read back.
@dataclass(slots=True, kw_only=True)
class Mistake:
    """One value, list item or table cell that is wrong, missing or hallucinated."""

    field: str
    column: str | None = None
    expected_row: int | None = None
    extracted_row: int | None = None
    verdict: Verdict
    expected: Any
    extracted: Any
    expected_provenance: Provenance | None = None
    extracted_provenance: Provenance | None = None
    likely_label_mistake: bool = False
    """The label is not in the source, and the extracted value is."""
    note: str | None = None


@dataclass(slots=True, kw_only=True)
class GradedDocument:
    """One extractor's answer for one labelled document."""

    id: str
    stratum: Stratum
    attempt: int = 1
    weight: Annotated[float, Field(gt=0)] = 1.0
    skipped: bool = False
    verdicts: Annotated[dict[str, Verdict], Field(min_length=1)]
    parts: dict[str, dict[str, dict[Verdict, int]]] = dataclasses.field(default_factory=dict)
    """Verdicts of table cells by field and column. A list's one column is `LIST_ITEM`."""
    errors: tuple[Mistake, ...] = ()
    searched: bool = False
    """Whether the errors were looked for in a source text."""
    cost_usd: float | None = None
    latency_s: float | None = None

    @property
    def right(self) -> int:
        return sum(map(_RIGHT.__contains__, self.verdicts.values()))

    @property
    def all_right(self) -> bool:
        return self.right == len(self.verdicts) and not self.skipped


class Run(Record):
    format_version: Literal[1] = 1
    policy: Policy
    notices: tuple[Notice, ...]
    documents: tuple[GradedDocument, ...]

    @cached_property
    def metrics(self) -> "Metrics":
        from gate.evaluation.metrics import measure

        return measure(self.policy, self.documents)

    @cached_property
    def id(self) -> str:
        """The same verdicts under the same policy have the same id."""
        return digest_bytes(self.to_json())[:_ID_LENGTH]

    def to_json(self) -> bytes:
        return self._json

    @cached_property
    def _json(self) -> bytes:
        data = self.model_dump(mode="json", exclude_defaults=True)
        # Sorting the policy's keys would lose the order of its fields.
        policy = orjson.Fragment(orjson.dumps(data["policy"]))
        return canonical_json(data | {"format_version": self.format_version, "policy": policy})

    def save(self, path: str | os.PathLike[str]) -> None:
        with atomic_write(path) as file:
            file.write(self.to_json() + b"\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            return cls.from_json(Path(path).read_text(encoding="utf-8-sig", errors="replace"), str(path))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. `gate evaluate --out` writes a run.") from error

    @classmethod
    def from_json(cls, content: str | bytes, name: str = "the run") -> Self:
        try:
            data = orjson.loads(content)
        except orjson.JSONDecodeError as error:
            raise InputError(f"{name} is not valid JSON: {error}. Restore the file.") from error
        if not isinstance(data, dict) or not data.keys() >= {"format_version", "documents"}:
            raise InputError(f"{name} is not an evaluation run. `gate evaluate --out` writes one.")
        if data["format_version"] != FORMAT_VERSION:
            raise InputError(
                f"{name} has format version {data['format_version']}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade extraction-gate."
            )
        try:
            run = cls.model_validate(data)
        except ValidationError as error:
            raise InputError(f"{name} is damaged: {describe_problems(error)} Restore the file.") from error
        for document in run.documents:
            written = run.policy.types.get(document.stratum.type)
            if written is None or not document.verdicts.keys() <= written.fields.keys():
                raise InputError(
                    f"{name} is damaged: {document.id} does not fit its policy. Restore the file."
                )
        return run
