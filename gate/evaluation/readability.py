"""Tell which fields hold values that the policy cannot read, and which setting would help."""

from collections import defaultdict
from collections.abc import Iterable

from gate.checks.values import ReadValue
from gate.evaluation.conventions import contrary_rival, setting_shown
from gate.evaluation.notices import Notice
from gate.values.hints import suggested_setting
from gate.values.spec import FieldSpec

_Place = tuple[str, str, str | None]


class Readability:
    """Gathers the values of a run by place, such as `invoice.date` or `invoice.line_items.amount`."""

    def __init__(self) -> None:
        self._raws: dict[_Place, list[object]] = defaultdict(list)
        self._ambiguous: dict[_Place, list[tuple[str, ReadValue]]] = defaultdict(list)
        self._labels: dict[_Place, tuple[FieldSpec, list[str], list[object]]] = {}
        self._unreadable: dict[str, list[str]] = defaultdict(list)

    def see(self, type_name: str, field: str, value: ReadValue) -> None:
        if value.spec.type != "text":
            for _, column, scalar in value.scalars():
                self._raws[type_name, field, column].append(scalar.raw)

    def see_label(self, type_name: str, field: str, document: str, label: ReadValue) -> None:
        for _, column, value in label.scalars():
            if value.reading.status == "invalid":
                self._unreadable[place_name(type_name, field, column)].append(_example(document, value))
            elif value.spec.type != "text":
                self._raws[type_name, field, column].append(value.raw)
                _, ids, raws = self._labels.setdefault((type_name, field, column), (value.spec, [], []))
                ids.append(document)
                raws.append(value.raw)

    def hangs_on(
        self, type_name: str, field: str, column: str | None, document: str, value: ReadValue
    ) -> None:
        self._ambiguous[type_name, field, column].append((document, value))

    def ambiguities(self, consequence: str) -> list[Notice]:
        notices = []
        for (type_name, field, column), cases in self._ambiguous.items():
            value = cases[0][1]
            remedy = _remedy(value.spec, value.reading.setting, self._raws[type_name, field, column])
            what = f"Ambiguous values of {place_name(type_name, field, column)}, {consequence}"
            notices += Notice.about([_example(*case) for case in cases], "ambiguous", what, remedy)
        return notices

    def contrary_labels(self) -> list[Notice]:
        """Labels that may be misread, as the others are not written the way that the policy says."""
        notices = []
        for place, (spec, ids, raws) in self._labels.items():
            if rival := contrary_rival(spec, setting_shown(spec, raws)):
                notices += Notice.about(
                    [
                        f"{name} '{raw!s:.40}'"
                        for name, raw in zip(ids, raws, strict=True)
                        if rival.dispute(spec, raw)
                    ],
                    "contrary_labels",
                    f"Labels of {place_name(*place)} that may be misread",
                    f"Its other labels point to {rival.setting}, and the policy says otherwise.",
                )
        return notices

    def unreadable_labels(self) -> list[Notice]:
        return [
            notice
            for place, examples in self._unreadable.items()
            for notice in Notice.about(
                examples,
                "unreadable_labels",
                f"Labels of {place} that cannot be read as its type",
                "Only the very same text counts as right. Mend the labels, or the field's type or locale.",
            )
        ]


def place_name(*names: str | None) -> str:
    return ".".join(name for name in names if name)


def _example(document: str, value: ReadValue) -> str:
    return f"{document} '{value.raw!s:.40}'"


def _remedy(spec: FieldSpec, setting: str | None, raws: Iterable[object]) -> str:
    if suggestion := suggested_setting(spec, raws):
        return f"Its other values point to {suggestion}. Set that in the policy."
    return f"Set {setting or 'locale'} in the policy."
