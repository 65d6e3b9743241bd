"""Why a review cannot go ahead."""

from collections.abc import Sequence

from gate.errors import GateError, InputError
from gate.model.reasons import place_of
from gate.values.record import Record


class NotYoursError(GateError):
    """The document is done, or is with someone else."""


class UnknownDocumentError(GateError):
    """The store holds nothing under that id."""


class WithheldError(GateError):
    """The values must stay hidden until the document's audit is typed."""


class Problem(Record):
    field: str | None = None
    row: int | None = None
    column: str | None = None
    message: str

    def __str__(self) -> str:
        return (
            f"{place_of(self.field, self.row, self.column)}: {self.message}" if self.field else self.message
        )


class AnswerError(InputError):
    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(" ".join(map(str, problems[:5])))
        self.problems = list(problems)
