"""A fitted scorer and its certified thresholds: one versioned JSON file, with no label or document text."""

from functools import cached_property
from typing import Literal

from pydantic import Field

from calibration.curves import Curve
from calibration.plan import Plan
from gate.errors import CalibrationError
from gate.model.digest import digest_bytes
from gate.model.stratum import CellKey, Stratum
from gate.model.versioned import VersionedFile
from gate.values.record import Record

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


class Calibration(VersionedFile):
    noun = "a calibration"
    written_by = "gate calibrate"
    error = CalibrationError
    telling_key = "scorer"

    format_version: Literal[1] = 1
    evidence_version: int
    seed: int
    method: Method
    holdout: bool
    notes: tuple[str, ...]
    """What was left out of the fit or the certification, in counts."""
    strata: tuple[StratumCalibration, ...]
    scorer: Scorer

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
