"""Turn pydantic's validation errors into sentences that name the key."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

_MOST_PROBLEMS_SHOWN = 5


def describe_problems(error: ValidationError) -> str:
    problems = list(dict.fromkeys(_describe(details) for details in error.errors(include_url=False)))
    hidden = len(problems) - _MOST_PROBLEMS_SHOWN
    return " ".join(problems[:_MOST_PROBLEMS_SHOWN] + ([f"({hidden} more.)"] if hidden > 0 else []))


def _describe(details: ErrorDetails) -> str:
    key = ".".join(str(part) for part in details["loc"] if part != "[key]")
    message = details["msg"].removeprefix("Value error, ").rstrip(".")
    if details["type"] == "missing":
        message = "is missing. Add it"
    elif details["type"] == "extra_forbidden":
        message = "is not a known key. Remove it"
    elif details["type"] in ("model_type", "dict_type"):
        message = "should be an object of keys and values"
    elif details["type"] in ("tuple_type", "list_type"):
        message = "should be a list in square brackets"
    elif details["type"] == "literal_error":
        message = f"is {details['input']!r:.40}, but it must be {details['ctx']['expected']}"
    else:
        message = message.replace("Input should", "should")
    if message.startswith(("is ", "should ", "has ")):
        message = f"{key or 'the record'} {message}"
    elif key:
        message = f"{key}: {message}"
    return message if message.endswith("?") else f"{message}."
