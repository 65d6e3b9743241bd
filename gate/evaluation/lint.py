"""Find what a valid policy, alone or beside its labels, is likely to get wrong."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from gate.checks.custom import CustomCheck
from gate.evaluation.grading import read_label
from gate.evaluation.notices import Notice
from gate.evaluation.pairing import distinct_labels, key_notices, type_of, untyped_labels
from gate.evaluation.readability import Readability, place_name
from gate.model.label import Label
from gate.model.policy import DocumentType, Policy, TypeSpec
from gate.values.readers import read
from gate.values.record import Record

_ONLY_FOR_GATED_FIELDS = ("required", "must_be_in_source", "max_field_error")
_DOUBTFUL = {
    "date": ("03/04/2026", 'date_order = "DMY" or a locale'),
    "number": ("1.250", 'a locale such as "en_US", or max_decimals'),
    "currency": ("1.250", 'a locale such as "en_US", or max_decimals'),
}


class Finding(Record):
    level: Literal["error", "warning"]
    code: str
    message: str


def lint_policy(policy: Policy) -> list[Finding]:
    """Raise `PolicyError` where one of the user's own checks cannot be imported, as routing would."""
    for document_type in policy.document_types.values():
        for path in document_type.checks:
            CustomCheck(path)
    return [
        Finding(level="warning", code=code, message=message)
        for name, document_type in policy.document_types.items()
        for code, message in (*_warnings(document_type), *_idle_settings(name, policy.types[name]))
    ]


def _warnings(document_type: DocumentType) -> Iterator[tuple[str, str]]:
    doubtful = defaultdict(list)
    for name, field in document_type.fields.items():
        for column, spec in [(None, field), *field.columns.items()]:
            place = place_name(document_type.name, name, column)
            if spec.values and "other" not in [value.casefold() for value in spec.values]:
                yield (
                    "enum_without_other",
                    f'{place} has no "other" among its values, so a model must force a case that fits none '
                    'into one of them. Add "other".',
                )
            if spec.type in _DOUBTFUL and read(spec, _DOUBTFUL[spec.type][0]).status == "ambiguous":
                doubtful[_DOUBTFUL[spec.type]].append(place_name(name, column))
    for (example, setting), names in doubtful.items():
        yield (
            "no_locale",
            f"In {document_type.name} ({', '.join(names)}), a value such as {example} is ambiguous and goes "
            f"to review. Set {setting}.",
        )


def _idle_settings(type_name: str, written: TypeSpec) -> Iterator[tuple[str, str]]:
    """As written, since a setting that is handed down is meant for the gated fields."""
    for name, field in written.fields.items():
        for column, spec in [(None, field), *field.columns.items()]:
            idle = [key for key in _ONLY_FOR_GATED_FIELDS if getattr(spec, key)]
            if idle and not (field.gated and spec.gated):
                yield (
                    "rule_on_ungated_field",
                    f"{place_name(type_name, name, column)} is not gated, so its {' and '.join(idle)} never "
                    "holds a document. Gate the field, or remove the setting.",
                )


def lint_labels(policy: Policy, labels: Iterable[Label]) -> list[Finding]:
    label_of, notices = distinct_labels(labels)
    types = {name: type_of(policy, label) for name, label in label_of.items()}
    typed = [(policy.document_types[each], label_of[name]) for name, each in types.items() if each]
    readability, absent = Readability(), defaultdict(list)
    for document_type, label in typed:
        for name, spec in document_type.fields.items():
            if name not in label.fields:
                continue
            field = read_label(spec, label.fields[name])
            readability.see_label(document_type.name, name, label.id, field)
            for _, column, value in field.scalars():
                if value.blank and value.spec.required:
                    absent[place_name(document_type.name, name, column)].append(label.id)
                elif value.reading.status == "ambiguous":
                    readability.hangs_on(document_type.name, name, column, label.id, value)
    # A label that was left out may be the very one in which a required field is absent.
    errors = untyped_labels([name for name, each in types.items() if not each])
    errors += [notice for notice in notices if notice.refused]
    for place, ids in absent.items():
        remedy = "A model that is forced to give it will invent it. Remove `required`, or mend the labels."
        errors += Notice.about(
            set(ids), "required_absent", f"Labels in which the required {place} is absent", remedy
        )
    warnings = [
        *readability.ambiguities("among the labels"),
        *readability.contrary_labels(),
        *readability.unreadable_labels(),
        *(notice for notice in notices if not notice.refused),
        *key_notices(typed),
    ]
    return [
        *(
            []
            if label_of
            else [Finding(level="error", code="no_labels", message="There is no label to check.")]
        ),
        *(Finding(level="error", code=notice.code, message=str(notice)) for notice in errors),
        *(Finding(level="warning", code=notice.code, message=str(notice)) for notice in warnings),
    ]
