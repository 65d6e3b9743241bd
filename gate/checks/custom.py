"""Users' own checks, which a policy names by import path."""

import inspect
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from types import MappingProxyType
from typing import Any

from gate.checks.values import ReadValue
from gate.errors import PolicyError
from gate.model.extraction import Extraction
from gate.model.plain import plain_text
from gate.model.reasons import GateFault, Reason, RuleFailed


@dataclass(frozen=True, slots=True)
class Document:
    """What a check is given."""

    values: Mapping[str, Any]
    """Each field of the policy as read: a `Decimal`, `date`, `bool` or `str`; None when blank or unreadable.

    A `many` field is a list of these, and a table a list of rows.
    """
    extraction: Extraction


@dataclass(frozen=True, slots=True)
class Objection:
    """Why a person must check `fields`. With none named, they check the whole document."""

    message: str
    fields: tuple[str, ...] = ()


Check = Callable[[Document], str | Objection | Iterable[str | Objection] | None]
"""Returns None to pass. It must be thread-safe, and give the same answer for the same document."""


class CustomCheck:
    def __init__(self, path: str) -> None:
        self._path = path
        self._check = _load(path)

    def run(self, fields: Mapping[str, ReadValue], extraction: Extraction) -> Iterator[Reason]:
        values = MappingProxyType({name: _value(field) for name, field in fields.items()})
        try:
            answer = self._check(Document(values, extraction))
            if answer is None:
                return
            several = isinstance(answer, Iterable) and not isinstance(answer, str)
            for objection in answer if several else [answer]:  # type: ignore[union-attr]
                yield self._reason(objection, fields)
        except (Exception, SystemExit) as error:
            yield GateFault(
                error=plain_text(f"the check {self._path} raised {type(error).__name__}: {error}")
            )

    def _reason(self, objection: object, known: Mapping[str, ReadValue]) -> Reason:
        if isinstance(objection, str):
            objection = Objection(objection)
        if not isinstance(objection, Objection):
            # True could mean "passes" or "objects".
            fault = (
                f"returned {objection!r:.40}. Return None to pass, and a message or an Objection to object"
            )
            return GateFault(error=f"the check {self._path} {fault}")
        named = (objection.fields,) if isinstance(objection.fields, str) else tuple(objection.fields)
        # A misspelt name would hold no field at all.
        fields = named if all(name in known for name in named) else ()
        message = plain_text(objection.message).rstrip(".") or "it gave no message"
        return RuleFailed(field=next(iter(fields), None), fields=fields, rule=self._path, message=message)


def _value(field: ReadValue) -> Any:
    if field.spec.columns:
        return [{name: cell.reading.value for name, cell in row.items()} for row in field.rows or ()]
    if field.spec.many:
        return [item.reading.value for item in field.items or ()]
    return field.reading.value


def import_named(path: str, setting: str) -> Any:
    """Import "module:name", which the user gave as `setting`."""
    package = path.partition(":")[0].partition(".")[0]
    try:
        # A console script, unlike `python -m`, does not look in the current folder.
        if package not in sys.modules and find_spec(package) is None:
            if (folder := str(Path.cwd())) not in sys.path:
                sys.path.append(folder)
            invalidate_caches()
        return pkgutil.resolve_name(path)
    except (Exception, SystemExit) as error:
        raise PolicyError(
            f"{setting}: '{path}' cannot be imported ({type(error).__name__}: {error}). "
            "Write 'module:name', for a module that is installed or in the current folder."
        ) from error


def _load(path: str) -> Check:
    check: Check = import_named(path, "checks")
    if not callable(check) or inspect.iscoroutinefunction(check):
        raise PolicyError(f"checks: '{path}' is not a plain function. Name one that takes a Document.")
    return check
