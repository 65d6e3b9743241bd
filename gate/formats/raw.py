"""A record as it stands in a file, and what happens to one that cannot be read."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from gate.errors import InputError
from gate.model.strict_json import parse_json

FilePath: TypeAlias = str | os.PathLike[str]
NOT_UTF8 = "is not UTF-8 text. Save the file as UTF-8."
NOT_AN_OBJECT = 'is not a JSON object. Write each record as {"id": ..., "fields": {...}}.'
_ONE_A_LINE = " Put each record alone on its line, with no comma after it."


class Refusal(NamedTuple):
    """A record that was not read. `raw` holds only the start of one that is over the size limit."""

    file: str
    line: int
    cause: str
    raw: bytes

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.cause}"


OnError: TypeAlias = Callable[[Refusal], object]


def stop(refusal: Refusal) -> None:
    """What happens to a refusal when the caller gives no `on_error`."""
    raise InputError(str(refusal)) from None


class RawRecord(NamedTuple):
    """One record as JSON text, not yet parsed."""

    file: str
    line: int
    content: bytes

    def refused(self, cause: object) -> Refusal:
        return Refusal(self.file, self.line, str(cause), self.content)

    def decode(self) -> dict[str, Any]:
        try:
            text = self.content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(NOT_UTF8) from None
        record = parse_json(text, self.line, extra_data_remedy=_ONE_A_LINE)
        if type(record) is not dict:
            raise InputError(NOT_AN_OBJECT)
        return record
