"""Parse JSON without choosing between the values of a repeated key, or rounding a long integer."""

import json
from collections import Counter
from typing import Any

from gate.errors import InputError
from gate.model.limits import MAX_NESTING


def parse_json(text: str, first_line: int = 1, *, extra_data_remedy: str = "") -> Any:
    """Raise an `InputError` whose message goes on from the name of what was parsed."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        line = f"line {first_line + error.lineno - 1}, " if error.lineno > 1 else ""
        fault = error.msg.removesuffix(" at").lower()
        remedy = extra_data_remedy if fault == "extra data" else ""
        raise InputError(f"is not valid JSON: {fault} at {line}column {error.colno}.{remedy}") from None
    except RecursionError:
        raise InputError(f"is nested deeper than the limit of {MAX_NESTING} levels.") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("has a number with thousands of digits. Write it as text.") from None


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
