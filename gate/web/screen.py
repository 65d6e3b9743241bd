"""Lay out a case for the review screen."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from gate.checks.values import ReadValue
from gate.evaluation.grading import read_label
from gate.model.decision import FieldDecision
from gate.model.reasons import Reason, TotalMismatch, TotalNotCheckable
from gate.service.review.answers import editable_text
from gate.service.review.case import BlindCase, Case, Stage, is_doubt
from gate.values.spec import FieldSpec
from gate.web.source_view import SourceView, source_view
from gate.web.wording import shown, type_hint


class Row(NamedTuple):
    cells: list[str]
    other_columns: str = "{}"
    """As JSON: what the extracted row holds beside the policy's columns, which an edit must not lose."""


class Contents(NamedTuple):
    """What fills a field's text boxes."""

    rows: list[Row]
    key: str = ""
    """Ties the boxes to their marks in the source. Empty when the text is not the extractor's."""

    @property
    def summary(self) -> str:
        return "\n".join(" · ".join(filter(None, row.cells)) for row in self.rows).strip()


@dataclass
class FieldView:
    name: str
    spec: FieldSpec
    contents: Contents
    key: str = ""
    record: FieldDecision | None = None
    reasons: list[Reason] = field(default_factory=list)
    extracted: Contents | None = None
    """In a disagreement, where `contents` is the blind answer."""
    agreed: bool = False

    @property
    def hint(self) -> str:
        return type_hint(self.spec)

    @property
    def faulty_cells(self) -> set[tuple[Any, Any]]:
        return {(getattr(reason, "row", None), getattr(reason, "column", None)) for reason in self.reasons}


class Screen(NamedTuple):
    decision_id: str
    document_id: str
    about: str
    stage: Stage
    source: SourceView
    reasons: list[Reason]
    """Those that concern the whole document, or its sum."""
    flagged: list[FieldView]
    others: list[FieldView]


def screen_of(case: Case | BlindCase, images: Path | None) -> Screen:
    if isinstance(case, BlindCase):
        fields = [
            FieldView(name, spec, _contents(read_label(spec, None))) for name, spec in case.specs.items()
        ]
        source = source_view(case.decision_id, case.source, None, images)
        return Screen(case.decision_id, case.document_id, case.type, "blind", source, [], fields, [])

    decision = case.decision
    keys = {name: str(number) for number, name in enumerate(decision.fields)}
    reasons = decision.reasons if case.waiting.for_review else []
    views = {name: _field_view(case, name, keys.get(name, "")) for name in case.names}
    by_field = defaultdict(list)
    for reason in reasons:
        for name in reason.named_fields:
            by_field[name].append(reason)
    for name, view in views.items():
        view.reasons = [each for each in by_field[name] if case.stage == "review" or not is_doubt(each)]
    quotes = {
        keys[name]: claim.quote
        for name, claim in case.extraction.fields.items()
        if claim.quote and not decision.fields[name].provenance
    }
    general = [
        each
        for each in reasons
        if not each.named_fields or isinstance(each, TotalMismatch | TotalNotCheckable)
    ]
    # A field with a fault of its own is likelier to need mending than one that is only part of a sum.
    flagged = sorted(
        (views.pop(name) for name in case.to_check),
        key=lambda view: not view.extracted and all(reason in general for reason in view.reasons),
    )
    others = sorted(views.values(), key=lambda view: not view.reasons)
    source = source_view(case.decision_id, case.source, decision, images, quotes)
    about = str(decision.stratum)
    return Screen(case.decision_id, case.document_id, about, case.stage, source, general, flagged, others)


def _field_view(case: Case, name: str, key: str) -> FieldView:
    record = case.decision.fields.get(name)
    if name not in case.specs:
        value = case.extraction.fields[name].value
        text = orjson.dumps(value).decode() if isinstance(value, list) else shown(value)
        return FieldView(name, FieldSpec(type="text"), Contents([Row([text])], key), key, record)
    spec, extracted = case.specs[name], _contents(case.extracted[name], key)
    if case.typed and name in case.disputes:
        typed = _contents(read_label(spec, case.typed[name]))
        return FieldView(name, spec, typed, key, record, extracted=extracted)
    return FieldView(name, spec, extracted, key, record, agreed=name in (case.typed or {}))


def _contents(value: ReadValue, key: str = "") -> Contents:
    """An empty table or list gets one empty row to type in."""
    columns = value.spec.columns
    if value.rows:
        rows = [
            Row(
                list(map(editable_text, row.values())),
                orjson.dumps({name: cell for name, cell in given.items() if name not in columns}).decode(),
            )
            for given, row in zip(value.raw, value.rows, strict=True)
        ]
        return Contents(rows, key)
    if columns:
        return Contents([Row([""] * len(columns))], key)
    return Contents([Row([editable_text(item)]) for item in value.items or [value]], key)
