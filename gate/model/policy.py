"""What to extract, how to read it, and how much error to allow."""

import os
import re
import sys
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator

from gate.errors import PolicyError
from gate.model.contradictions import field_problems, order_problems, totals_problems
from gate.model.digest import digest_bytes
from gate.model.extraction import REVIEW_REQUESTED, Extraction
from gate.model.plain import Name
from gate.model.problems import describe_problems
from gate.model.stratum import Stratum, shared_stratum
from gate.model.totals import Names, TotalsSpec, one_is_a_list
from gate.values.spec import FieldDefaults, FieldSpec, FieldType, OpenShare, Share, expand_bare_types

DEFAULT_MAX_FIELD_ERROR = 0.02
CALCULATED_TOTAL = "calculated_total"
Vendor = Literal["textract", "azure", "documentai", "openai", "anthropic"]


def _import_path(check: Any) -> Any:
    """A function is kept as its path, so that a calibration names the checks that it was made under."""
    if callable(check):
        module, name = getattr(check, "__module__", ""), getattr(check, "__qualname__", "")
        if getattr(sys.modules.get(module), name, None) is not check:
            raise ValueError("has no import path. Define the check as a function at the top of a module.")
        return f"{module}:{name}"
    if isinstance(check, str):
        module, _, name = check.partition(":")
        if not all(part.isidentifier() for part in (*module.split("."), *name.split("."))):
            raise ValueError(f"is '{check}', which is not an import path. Write 'module:function'.")
    return check


ImportPaths = Annotated[
    tuple[Annotated[str, BeforeValidator(_import_path)], ...], BeforeValidator(one_is_a_list)
]


class TypeDefaults(FieldDefaults):
    """Settings that a policy hands down to its document types. None means not set here."""

    max_document_error: OpenShare | None = None
    confidence_level: OpenShare | None = None
    stratify_by: Names | None = None
    checks: ImportPaths | None = None
    max_retries: Annotated[int, Field(ge=0, le=100)] | None = None
    audit_rate: Share | None = None
    uncertified_audit_rate: Share | None = None
    audit_due_days: Annotated[float, Field(gt=0)] | None = None
    hold_duplicates: bool | None = None

    @field_validator("confidence_level", mode="before")
    @classmethod
    def _is_not_certainty(cls, level: Any) -> Any:
        if level == 1:
            raise ValueError("is 1, and no sample gives certainty. Write a level under 1, such as 0.99.")
        return level

    @field_validator("confidence_level")
    @classmethod
    def _is_not_a_significance_level(cls, level: float | None) -> float | None:
        if level is not None and level < 0.5:
            raise ValueError(f"is {level:g}, so the promise would mostly fail. Did you mean {1 - level:g}?")
        return level


class TypeSpec(TypeDefaults):
    """One document type, as the policy file has it."""

    description: str | None = None
    fields: dict[Name, FieldSpec]
    totals: TotalsSpec | None = None
    order: tuple[tuple[str, str], ...] = ()
    """Pairs of fields in which the first may not come after the second."""

    @field_validator("fields", mode="before")
    @classmethod
    def _expand_bare_types(cls, fields: Any) -> Any:
        for name, spec in fields.items() if isinstance(fields, dict) else ():
            is_a_field = isinstance(spec, dict | FieldSpec) or spec in get_args(FieldType)
            if name in cls.model_fields and name != "description" and not is_a_field:
                raise ValueError(f"has '{name}', which is a setting. Move it above the fields' header.")
        return expand_bare_types(fields)

    @field_validator("order", mode="before")
    @classmethod
    def _order_lists_pairs(cls, order: Any) -> Any:
        sequence = (list, tuple)
        if not isinstance(order, sequence) or any(not isinstance(p, sequence) or len(p) != 2 for p in order):
            raise ValueError('should be a list of pairs: order = [["issue_date", "due_date"]].')
        return order

    @model_validator(mode="after")
    def _fields_can_be_gated(self) -> Self:
        if not any(spec.gated for spec in self.fields.values()):
            raise ValueError("has no gated field, so its documents would pass unchecked. Gate at least one.")
        details = [f"{name}_detail" for name, spec in self.fields.items() if spec.type == "enum"]
        for name in (CALCULATED_TOTAL, REVIEW_REQUESTED, *details):
            if name in self.fields:
                raise ValueError(f"'{name}' is a reserved field name, which the gate fills in. Remove it.")
        return self

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        problems = [
            problem
            for name, spec in self.fields.items()
            for problem in field_problems(f"fields.{name}", spec)
        ]
        if self.totals:
            problems += totals_problems(self.totals, self.fields)
        for first, second in self.order:
            problems += order_problems(first, second, self.fields)
        if problems:
            raise ValueError(" ".join(problems))
        return self


@dataclass(frozen=True, slots=True)
class DocumentType:
    """One document type, with every inherited setting filled in."""

    name: str
    fields: dict[str, FieldSpec]
    description: str | None
    totals: TotalsSpec | None
    order: tuple[tuple[str, str], ...]
    max_document_error: float | None = None
    confidence_level: float = 0.95
    stratify_by: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    max_retries: int = 0
    audit_rate: float = 0.02
    uncertified_audit_rate: float = 0.25
    audit_due_days: float = 7
    hold_duplicates: bool = False

    def budget(self, field: str) -> float:
        return self.fields[field].max_field_error or DEFAULT_MAX_FIELD_ERROR


class Policy(TypeDefaults):
    """`types` is the policy as written. Work from `document_types`, where defaults have been handed down."""

    name: str = "policy"
    types: dict[Name, TypeSpec] = Field(min_length=1)
    vendor_names: dict[Vendor, dict[str, str]] = Field(default_factory=dict)
    """For each vendor, its names for fields and the policy's."""

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        if str(path) == "-":
            raise PolicyError("-: a policy cannot come from a pipe. Give a file.")
        try:
            text = Path(path).read_text(encoding="utf-8-sig")
            return cls.model_validate(tomllib.loads(text))
        except OSError as error:
            raise PolicyError(f"{path}: {error.strerror}. `gate init` writes a starter policy.") from error
        except UnicodeDecodeError as error:
            raise PolicyError(f"{path}: is not UTF-8 text. Save it as UTF-8.") from error
        except tomllib.TOMLDecodeError as error:
            raise PolicyError(f"{path}: is not valid TOML: {error}. {_toml_remedy(text, error)}") from error
        except ValidationError as error:
            raise PolicyError(f"{path}: {describe_problems(error)}") from error

    def to_json(self) -> bytes:
        """The policy as written, with its fields in their order."""
        return self.model_dump_json(exclude_defaults=True).encode()

    @cached_property
    def digest(self) -> str:
        return digest_bytes(self.to_json())

    @cached_property
    def document_types(self) -> dict[str, DocumentType]:
        return {name: self._resolve(name, written) for name, written in self.types.items()}

    def stratum_of(self, extraction: Extraction) -> Stratum:
        document_type = self.document_types.get(extraction.type)
        names = document_type.stratify_by if document_type else ()
        tags = tuple([(name, extraction.tags[name]) for name in names if name in extraction.tags])
        return shared_stratum(extraction.type, extraction.extractor, tags, extraction.attempt > 1)

    def _resolve(self, name: str, written: TypeSpec) -> DocumentType:
        settings = _set_on(self, TypeDefaults) | _set_on(written, TypeDefaults)
        inherited = {key: settings.pop(key) for key in FieldDefaults.model_fields if key in settings}
        inherited.setdefault("max_field_error", DEFAULT_MAX_FIELD_ERROR)
        # A check set at the top must not vanish because a type adds one of its own.
        settings["checks"] = tuple(dict.fromkeys((self.checks or ()) + (written.checks or ())))
        fields = {field: _inherit(spec, inherited) for field, spec in written.fields.items()}
        return DocumentType(name, fields, written.description, written.totals, written.order, **settings)


def _toml_remedy(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Name a pasted character, such as a curly quote, which looks right on the screen."""
    if place := re.search(r"line (\d+), column (\d+)", str(error)):
        character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not character.isascii():
            name = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
            return f"The character there is {name}. Retype it as a plain one, or put the text in quotes."
    return "Mend that line."


def _set_on(settings: FieldDefaults, level: type[FieldDefaults]) -> dict[str, Any]:
    return {key: value for key in level.model_fields if (value := getattr(settings, key)) is not None}


def _inherit(spec: FieldSpec, inherited: dict[str, Any]) -> FieldSpec:
    settings = inherited | _set_on(spec, FieldDefaults)
    if spec.type not in ("text", "table"):
        settings.pop("ignore_punctuation", None)
    columns = {name: _inherit(column, settings) for name, column in spec.columns.items()}
    return spec.model_copy(update={**settings, "columns": columns})
