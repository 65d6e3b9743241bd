"""The policy's rules on gated values. A blank or unreadable value is the schema check's to name."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from gate.checks.values import ReadValue
from gate.model.contradictions import RULE_KEYS, checksum_module
from gate.model.extraction import Claim
from gate.model.policy import DocumentType
from gate.model.reasons import PolicyGap, Reason, RuleFailed, place_of, shortened
from gate.values.reading import Reading
from gate.values.spec import FieldSpec


class Rules:
    """The rules of one document type."""

    def __init__(self, document_type: DocumentType) -> None:
        self._order = document_type.order
        self._ruled = [name for name, spec in document_type.fields.items() if _has_rules(spec)]

    def check(self, fields: Mapping[str, ReadValue], claims: Mapping[str, Claim]) -> Iterator[Reason]:
        for name in self._ruled:
            for row, column, value in fields[name].scalars():
                spec, reading = value.spec, value.reading
                if not (spec.gated and (reading.status == "ok" or value.is_other)):
                    continue
                for rule, fault in spec.derived(_ValueRules).faults(reading):
                    message = f"{place_of(name, row, column)} is '{shortened(reading.text)}', {fault}"
                    yield RuleFailed(field=name, row=row, column=column, rule=rule, message=message)
                if value.is_other:
                    detail = claims.get(f"{name}_detail")
                    said = f" ({shortened(str(detail.value))})" if detail and detail.value else ""
                    yield PolicyGap(field=name, gap=f"{place_of(name, row, column)} is 'other'{said}")
        for first, second in self._order:
            earlier: Any = fields[first].reading.value
            later: Any = fields[second].reading.value
            if earlier is not None and later is not None and earlier > later:
                side = "above" if isinstance(earlier, Decimal) else "after"
                message = f"{first} ({earlier}) is {side} {second} ({later})"
                yield RuleFailed(field=second, fields=(first, second), rule="order", message=message)


def _has_rules(spec: FieldSpec) -> bool:
    own = spec.type == "enum" or any(getattr(spec, key) is not None for key in RULE_KEYS)
    return spec.gated and (own or any(map(_has_rules, spec.columns.values())))


class _ValueRules:
    def __init__(self, spec: FieldSpec) -> None:
        self._spec = spec
        self._pattern = None if spec.pattern is None else re.compile(spec.pattern)
        self._checksum = checksum_module(spec.checksum) if spec.checksum else None

    def faults(self, reading: Reading) -> Iterator[tuple[str, str]]:
        """Each rule that the value breaks, with a clause that says how."""
        spec = self._spec
        value: Any = reading.value
        if self._pattern and not self._pattern.fullmatch(reading.text):
            yield "pattern", f"which does not match {spec.pattern}"
        if self._checksum and not self._checksum.is_valid(reading.text):
            yield "checksum", f"which is not a valid {spec.checksum} number"
        if spec.minimum is not None and value < spec.minimum:
            yield "minimum", f"under the minimum of {spec.minimum}"
        if spec.maximum is not None and value > spec.maximum:
            yield "maximum", f"over the maximum of {spec.maximum}"
        if spec.review_above is not None and value.copy_abs() > spec.review_above:
            yield "review_above", f"and a person checks every amount larger than {spec.review_above}"
