"""Notice when values are written in another date order or decimal mark than the policy says."""

import tomllib
from collections.abc import Sequence
from typing import NamedTuple

from gate.values.hints import suggested_setting
from gate.values.readers import read
from gate.values.spec import FieldSpec

MOST_VALUES_ASKED = 200


class Rival(NamedTuple):
    """Another way to read a field."""

    setting: str
    spec: FieldSpec

    @classmethod
    def of(cls, spec: FieldSpec, setting: str) -> "Rival":
        return cls(setting, spec.model_copy(update=tomllib.loads(setting)))

    def dispute(self, spec: FieldSpec, raw: object) -> str | None:
        """Both meanings of a value that the policy and the rival read differently."""
        own, other = read(spec, raw), read(self.spec, raw)
        differ = own.status == other.status == "ok" and own.key != other.key
        return f"{own.value} or {other.value}" if differ else None


def setting_shown(spec: FieldSpec, raws: Sequence[object]) -> str | None:
    """The setting that the unmistakable values point to, where the policy has one that they could belie."""
    settled_by = {"date": spec.locale or spec.date_order, "number": spec.locale, "currency": spec.locale}
    if not settled_by.get(spec.type):
        return None
    return suggested_setting(spec.derived(_unsettled), raws[:MOST_VALUES_ASKED])


def contrary_rival(spec: FieldSpec, setting: str | None) -> Rival | None:
    """None where the setting says what the policy does."""
    if setting is None:
        return None
    rivals = spec.derived(_rivals)
    if setting not in rivals:
        rival = Rival.of(spec, setting)
        rivals[setting] = (
            rival if rival.dispute(spec, "03/04/05" if spec.type == "date" else "1.250") else None
        )
    return rivals[setting]


def _unsettled(spec: FieldSpec) -> FieldSpec:
    return spec.model_copy(update={"locale": None, "date_order": None})


def _rivals(spec: FieldSpec) -> dict[str, Rival | None]:
    return {}
