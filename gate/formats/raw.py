"""A record as it stands in a file, and what happens to one that cannot be read."""

import json
import os
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from gate.errors import InputError
from gate.model.limits import MAX_NESTING

FilePath: TypeAlias = str | os.PathLike[str]
NOT_UTF8 = "is not UTF-8 text. Save the file as UTF-8."
NOT_AN_OBJECT = 'is not a JSON object. Write each record as {"id": ..., "fields": {...}}.'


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
            record = _DECODER.decode(self.content.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError(NOT_UTF8) from None
        except json.JSONDecodeError as error:
            line = f"line {self.line + error.lineno - 1}, " if error.lineno > 1 else ""
            fault = error.msg.removesuffix(" at").lower()
            remedy = (
                " Put each record alone on its line, with no comma after it." if fault == "extra data" else ""
            )
            raise InputError(f"is not valid JSON: {fault} at {line}column {error.colno}.{remedy}") from None
        except RecursionError:
            raise InputError(f"is nested deeper than the limit of {MAX_NESTING} levels.") from None
        except InputError:
            raise
        except ValueError:
            raise InputError("has a number with thousands of digits. Write it as text.") from None
        if type(record) is not dict:
            raise InputError(NOT_AN_OBJECT)
        return record


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(members)
    if len(record) < len(members):
        counts = Counter(key for key, _ in members)
        for key, value in members:
            if counts[key] > 1 and repr(value) != repr(record[key]):
                raise InputError(f"has the key '{key:.80}' twice, with different values. Keep one.")
    return record


# The standard parser, since it alone shows repeated keys and passes lone surrogates and NaN on to the model.
_DECODER = json.JSONDecoder(object_pairs_hook=_object)
