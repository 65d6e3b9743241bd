"""A fitted scorer and its certified thresholds: one versioned JSON file, with no label or document text."""

import os
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import orjson
from pydantic import Field, ValidationError

from calibration.curves import Curve
from calibration.plan import Plan
from gate.atomic import atomic_write
from gate.errors import CalibrationError
from gate.model.digest import canonical_json, digest_bytes
from gate.model.policy import Policy
from gate.model.problems import describe_problems
from gate.model.stratum import CellKey, Stratum
from gate.values.record import Record

FORMAT_VERSION = 1
Method = Literal["auto", "isotonic", "platt"]


class Certified(Record):
    """What the certifying labels showed, for one cell or for a stratum's whole documents."""

    budget: float | None
    labels: int
    right: int
    threshold: float | None = Field(ge=0, le=1)
    share_cleared: float
    cleared: int
    errors: int
    """With `cleared`, the counts that `bound` rests on."""
    bound: float | None
    """Upper confidence bound on the error among the cleared."""
    why_not: str | None

    @property
    def accuracy(self) -> float | None:
        return self.right / self.labels if self.labels else None


class ReliabilityBin(Record):
    probability: float
    accuracy: float
    labels: int


class TradeOffPoint(Record):
    share_cleared: float
    error: float
    bound: float


class Cell(Certified):
    field: str
    blank: bool
    budget: float
    curve: Curve | None
    plan: Plan | None
    """How many more labels would certify the cell, or let it clear much more."""
    present: int
    """Labels in which the value truly is in the document."""
    reliability: tuple[ReliabilityBin, ...]
    trade_off: tuple[TradeOffPoint, ...]


class WhatIf(Record):
    """An estimate of what another budget would give."""

    budget: float
    values_cleared: float
    documents_accepted: float | None


class StratumCalibration(Record):
    stratum: Stratum
    cells: tuple[Cell, ...]
    documents: Certified
    """Auto-accepted documents. It has a threshold only where the policy sets `max_document_error`."""
    what_if: tuple[WhatIf, ...]

    def present_cleared_as_blank(self, field: str) -> float | None:
        """The share of values that are in the document, yet were extracted as blank and cleared."""
        cells = [cell for cell in self.cells if cell.field == field]
        present = sum(cell.present for cell in cells)
        return sum(cell.errors for cell in cells if cell.blank) / present if present else None


class Scorer(Record):
    """Hashed facts only. Their meaning belongs to one evidence version."""

    weights: dict[str, dict[int, float]]
    typical: dict[str, dict[str, float]]
    """What each topic of evidence adds for a cell's right values, which explanations compare with."""
    doubts_seen: dict[str, tuple[str, ...]]
    """The warning signs that a cell's labelled values showed. A value with any other scores 0."""
    memory: dict[str, dict[int, tuple[int, int]]]


class Calibration(Record):
    format_version: Literal[1] = 1
    evidence_version: int
    policy: Policy
    seed: int
    method: Method
    holdout: bool
    notes: tuple[str, ...]
    """What was left out of the fit or the certification, in counts."""
    strata: tuple[StratumCalibration, ...]
    scorer: Scorer

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            return cls.from_json(Path(path).read_text(encoding="utf-8-sig", errors="replace"), str(path))
        except OSError as error:
            raise CalibrationError(f"{path}: {error.strerror}. `gate calibrate` writes one.") from error

    @classmethod
    def from_json(cls, content: str | bytes, name: str = "the calibration") -> Self:
        remedy = "Restore the file, or run `gate calibrate` again."
        try:
            data = orjson.loads(content)
        except orjson.JSONDecodeError as error:
            raise CalibrationError(f"{name} is not valid JSON: {error}. {remedy}") from error
        if not isinstance(data, dict) or "format_version" not in data or "scorer" not in data:
            raise CalibrationError(f"{name} is not a calibration. `gate calibrate` writes one.")
        if data["format_version"] != FORMAT_VERSION:
            raise CalibrationError(
                f"{name} has format version {data['format_version']}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade extraction-gate."
            )
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise CalibrationError(f"{name} is damaged: {describe_problems(error)} {remedy}") from error

    def to_json(self) -> bytes:
        data = self.model_dump(mode="json", exclude={"policy"})
        return canonical_json(data | {"policy": self.policy.model_dump(mode="json", exclude_defaults=True)})

    def save(self, path: str | os.PathLike[str]) -> None:
        with atomic_write(path) as file:
            file.write(self.to_json() + b"\n")

    @cached_property
    def digest(self) -> str:
        return digest_bytes(self.to_json())

    @cached_property
    def cells(self) -> dict[CellKey, Cell]:
        return {
            CellKey(stratum.stratum.key, cell.field, cell.blank): cell
            for stratum in self.strata
            for cell in stratum.cells
        }
