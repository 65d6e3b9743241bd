"""A record that users keep as one versioned JSON file, with the policy that it was made under."""

import os
from pathlib import Path
from typing import Any, ClassVar, Self

import orjson
from pydantic import ValidationError

from gate.atomic import atomic_write
from gate.errors import GateError
from gate.model.digest import canonical_json
from gate.model.policy import Policy
from gate.model.problems import describe_problems
from gate.values.record import Record


class VersionedFile(Record):
    """A subclass narrows `format_version` to its newest, and says what to call itself in errors."""

    noun: ClassVar[str]
    written_by: ClassVar[str]
    error: ClassVar[type[GateError]]
    telling_key: ClassVar[str]
    """A key that no other kind of file has."""

    format_version: int
    policy: Policy

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            return cls.from_json(Path(path).read_text(encoding="utf-8-sig", errors="replace"), str(path))
        except OSError as error:
            raise cls.error(f"{path}: {error.strerror}. `{cls.written_by}` writes {cls.noun}.") from error

    @classmethod
    def from_json(cls, content: str | bytes, name: str = "The file") -> Self:
        remedy = f"Restore it, or run `{cls.written_by}` again."
        try:
            data = orjson.loads(content)
        except orjson.JSONDecodeError as error:
            raise cls.error(f"{name} is not valid JSON: {error}. {remedy}") from error
        if not isinstance(data, dict) or not data.keys() >= {"format_version", cls.telling_key}:
            raise cls.error(f"{name} is not {cls.noun}. `{cls.written_by}` writes one.")
        if data["format_version"] != (newest := cls.model_fields["format_version"].default):
            raise cls.error(
                f"{name} has format version {data['format_version']}, and this release reads up to "
                f"{newest}. Upgrade extraction-gate."
            )
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise cls.error(f"{name} is damaged: {describe_problems(error)} {remedy}") from error

    def to_json(self) -> bytes:
        # Sorting the policy's keys would lose the order of its fields.
        heading = {"format_version": self.format_version, "policy": orjson.Fragment(self.policy.to_json())}
        return canonical_json(self._body() | heading)

    def _body(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"policy"})

    def save(self, path: str | os.PathLike[str]) -> None:
        with atomic_write(path) as file:
            file.write(self.to_json() + b"\n")
