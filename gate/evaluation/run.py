"""An evaluation run: the verdicts, with the policy that they were given under. One versioned JSON file."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from gate.errors import InputError
from gate.evaluation.notices import Notice
from gate.model.decision import Provenance
from gate.model.digest import digest_bytes
from gate.model.stratum import Stratum
from gate.model.versioned import VersionedFile
from gate.values.compare import Verdict

if TYPE_CHECKING:
    from gate.evaluation.metrics import Metrics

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


class Run(VersionedFile):
    noun = "an evaluation run"
    written_by = "gate evaluate --out"
    error = InputError
    telling_key = "documents"

    format_version: Literal[1] = 1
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
        return super().to_json()

    def _body(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"policy"}, exclude_defaults=True)

    @model_validator(mode="after")
    def _verdicts_fit_the_policy(self) -> Self:
        for document in self.documents:
            written = self.policy.types.get(document.stratum.type)
            if written is None or not document.verdicts.keys() <= written.fields.keys():
                raise ValueError(f"{document.id} does not fit its policy.")
        return self
