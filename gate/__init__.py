"""Decide which extracted values a person must check, with a certified error rate among the rest."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gate.version import __version__ as __version__

if TYPE_CHECKING:
    from gate.checks.custom import Document as Document
    from gate.checks.custom import Objection as Objection
    from gate.checks.provenance import locate as locate
    from gate.errors import GateError as GateError
    from gate.evaluation.engine import evaluate as evaluate
    from gate.evaluation.fitting.fit import calibrate as calibrate
    from gate.evaluation.grading import grade_value as grade_value
    from gate.extractors.schema import output_model as output_model
    from gate.extractors.schema import output_schema as output_schema
    from gate.extractors.starter import policy_from_model as policy_from_model
    from gate.formats.reading import read_extractions as read_extractions
    from gate.formats.reading import read_labels as read_labels
    from gate.formats.vendors.anthropic import from_anthropic as from_anthropic
    from gate.formats.vendors.azure import from_azure as from_azure
    from gate.formats.vendors.documentai import from_documentai as from_documentai
    from gate.formats.vendors.openai import from_openai as from_openai
    from gate.formats.vendors.textract import from_textract as from_textract
    from gate.model.calibration import Calibration as Calibration
    from gate.model.decision import Decision as Decision
    from gate.model.decision import Route as Route
    from gate.model.extraction import Extraction as Extraction
    from gate.model.extraction import Source as Source
    from gate.model.label import Label as Label
    from gate.model.policy import Policy as Policy
    from gate.routing.loop import Run as Run
    from gate.routing.router import Gate as Gate
    from gate.service.recorder import Recorder as Recorder
    from gate.values.compare import Verdict as Verdict
    from gate.values.spec import FieldSpec as FieldSpec

# Each name is imported on first use, so that a program pays only for the parts that it calls.
_HOMES = {
    "Calibration": "model.calibration",
    "Decision": "model.decision",
    "Document": "checks.custom",
    "Extraction": "model.extraction",
    "FieldSpec": "values.spec",
    "Gate": "routing.router",
    "GateError": "errors",
    "Label": "model.label",
    "Objection": "checks.custom",
    "Policy": "model.policy",
    "Recorder": "service.recorder",
    "Route": "model.decision",
    "Run": "routing.loop",
    "Source": "model.extraction",
    "Verdict": "values.compare",
    "calibrate": "evaluation.fitting.fit",
    "evaluate": "evaluation.engine",
    "from_anthropic": "formats.vendors.anthropic",
    "from_azure": "formats.vendors.azure",
    "from_documentai": "formats.vendors.documentai",
    "from_openai": "formats.vendors.openai",
    "from_textract": "formats.vendors.textract",
    "grade_value": "evaluation.grading",
    "locate": "checks.provenance",
    "output_model": "extractors.schema",
    "output_schema": "extractors.schema",
    "policy_from_model": "extractors.starter",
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
