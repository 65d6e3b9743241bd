"""Check that each gated value is there when required, can be read, and stands in the source if it must."""

from collections.abc import Iterator, Mapping

from gate.checks.values import ReadValue
from gate.model.reasons import AmbiguousValue, InvalidValue, NotInSource, Reason, RequiredAbsent, shortened


def check_schema(fields: Mapping[str, ReadValue]) -> Iterator[Reason]:
    for name, field in fields.items():
        if field.spec.gated:
            for row, column, value in field.scalars():
                if value.spec.gated and (reason := _objection(value, name, row, column)):
                    yield reason


def _objection(value: ReadValue, field: str, row: int | None, column: str | None) -> Reason | None:
    spec, reading = value.spec, value.reading
    if reading.status == "blank":
        return RequiredAbsent(field=field, row=row, column=column) if spec.required else None
    if value.is_other:
        return None
    text = shortened(reading.text)
    if reading.status == "invalid":
        problem = reading.problem or "has an unknown form"
        return InvalidValue(field=field, row=row, column=column, text=text, type=spec.type, problem=problem)
    if reading.status == "ambiguous":
        options = tuple(map(str, reading.options))
        setting = reading.setting or "locale"
        return AmbiguousValue(
            field=field, row=row, column=column, text=text, options=options, setting=setting
        )
    if spec.must_be_in_source and not value.found:
        return NotInSource(field=field, row=row, column=column, text=text)
    return None
