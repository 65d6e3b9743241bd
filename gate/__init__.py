"""Decide which extracted values a person must check, with a certified error rate among the rest."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gate.version import __version__ as __version__

if TYPE_CHECKING:
    from gate.checks.provenance import locate as locate
    from gate.errors import GateError as GateError
    from gate.evaluation.engine import evaluate as evaluate
    from gate.evaluation.fitting.fit import calibrate as calibrate
    from gate.evaluation.grading import grade_value as grade_value
    from gate.formats.reading import read_extractions as read_extractions
    from gate.formats.reading import read_labels as read_labels
    from gate.model.calibration import Calibration as Calibration
    from gate.model.decision import Decision as Decision
    from gate.model.decision import Route as Route
    from gate.model.extraction import Extraction as Extraction
    from gate.model.extraction import Source as Source
    from gate.model.label import Label as Label
    from gate.model.policy import Policy as Policy
    from gate.routing.router import Gate as Gate
    from gate.service.recorder import Recorder as Recorder
    from gate.values.compare import Verdict as Verdict
    from gate.values.spec import FieldSpec as FieldSpec

# Each name is imported on first use, so that a program pays only for the parts that it calls.
_HOMES = {
    "Calibration": "model.calibration",
    "Decision": "model.decision",
    "Extraction": "model.extraction",
    "FieldSpec": "values.spec",
    "Gate": "routing.router",
    "GateError": "errors",
    "Label": "model.label",
    "Policy": "model.policy",
    "Recorder": "service.recorder",
    "Route": "model.decision",
    "Source": "model.extraction",
    "Verdict": "values.compare",
    "calibrate": "evaluation.fitting.fit",
    "evaluate": "evaluation.engine",
    "grade_value": "evaluation.grading",
    "locate": "checks.provenance",
    "read_extractions": "formats.reading",
    "read_labels": "formats.reading",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'gate' has no attribute '{name}'")
        globals()[name] = getattr(import_module(f"gate.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
