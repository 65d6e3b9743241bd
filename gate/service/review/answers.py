"""Read what a person says a field is, by the field's own reader."""

from collections.abc import Collection, Iterator
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from gate.checks.values import ReadValue
from gate.evaluation.grading import read_label
from gate.model.plain import plain
from gate.model.reasons import shortened
from gate.service.review.errors import AnswerError, Problem
from gate.store.reviews import Unit
from gate.values.readers import read
from gate.values.reading import Reading
from gate.values.record import suggestion
from gate.values.spec import FieldSpec


class Answer(NamedTuple):
    value: Any
    """To hand on, in the form that a decision's values have."""
    label: Any
    """To grade by. No change of locale or date order can give it another meaning."""
    units: list[Unit]


def confirmed_answer(name: str, extracted: ReadValue) -> Answer:
    """An unreadable cell stays as it is only where its column is not gated."""
    _refuse_unreadable(name, extracted, lenient=True)
    return _answer(name, extracted)


def typed_answer(name: str, spec: FieldSpec, given: Any, other_columns: Collection[str] = ()) -> Answer:
    """`other_columns` are keys that the extracted rows have and the policy does not name."""
    for number, row in enumerate(given if spec.columns and type(given) is list else (), 1):
        for key in row if type(row) is dict else ():
            if key not in spec.columns and key not in other_columns:
                message = f"'{key}' is not a column. {suggestion(key, spec.columns)}"
                raise AnswerError([Problem(field=name, row=number, message=message)])
    typed = read_label(spec, given)
    _refuse_unreadable(name, typed, lenient=False)
    return _answer(name, typed)


def editable_text(value: ReadValue) -> str:
    """What to put in a text box, so that saving it untouched changes nothing."""
    reading = value.reading
    if value.blank or isinstance(value.raw, str):
        return "" if value.blank else " ".join(value.raw.split())
    if isinstance(reading.value, Decimal):
        digits = _certain_digits(reading.value)
        return str(_first_that_reads_the_same(value, digits, digits.replace(".", ",")))
    return reading.text or str(value.raw)


def describe_reading(reading: Reading) -> str:
    """The meaning spelt out, so that a person notices a misreading before saving it."""
    value = reading.value
    if isinstance(value, date):
        return f"{value.day} {value:%B} {value.year}"
    if isinstance(value, Decimal):
        digits = f"{value:,f}".replace(",", "\u202f")
        return " ".join(filter(None, [reading.currency, digits, reading.marker]))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "absent" if reading.status == "blank" else str(value or "")


def _refuse_unreadable(name: str, field: ReadValue, *, lenient: bool) -> None:
    problems = [
        Problem(field=name, row=row, column=column, message=_problem(value.reading))
        for row, column, value in field.scalars()
        if value.reading.status in ("invalid", "ambiguous")
        and not (lenient and column and not value.spec.gated)
    ]
    if problems:
        raise AnswerError(problems)


def _problem(reading: Reading) -> str:
    subject = f"'{shortened(reading.text)}'" if reading.text else "This"
    if reading.status == "invalid":
        return f"{subject} {reading.problem or 'cannot be read'}."
    spellings = [_certain_digits(o) if isinstance(o, Decimal) else str(o) for o in reading.options]
    return f"{subject} has more than one meaning. Write {' or '.join(spellings)}."


def _answer(name: str, field: ReadValue) -> Answer:
    if field.rows is not None:
        kept = [
            (given, row)
            for given, row in zip(field.raw, field.rows, strict=True)
            if not all(cell.blank for cell in row.values())
        ]
        cells = [
            (f"{name}.{number}.{column}", cell)
            for number, (_, row) in enumerate(kept, 1)
            for column, cell in row.items()
        ]
        return Answer(
            [given | {column: _value(cell) for column, cell in row.items()} for given, row in kept] or None,
            [{column: _label(cell) for column, cell in row.items()} for _, row in kept] or None,
            list(_units(cells)),
        )
    if field.items is not None:
        items = [(f"{name}.{number}", item) for number, item in enumerate(field.items, 1)]
        return Answer(list(map(_value, field.items)), list(map(_label, field.items)), list(_units(items)))
    return Answer(_value(field), _label(field), list(_units([(name, field)])))


def _units(placed: list[tuple[str, ReadValue]]) -> Iterator[Unit]:
    for place, value in placed:
        if value.reading.currency or value.reading.marker:
            yield Unit(place, value.reading.currency, value.reading.marker)


def _value(scalar: ReadValue) -> Any:
    value = scalar.reading.value
    if value is None:
        return None if scalar.blank else scalar.raw
    return str(value) if isinstance(value, Decimal | date) else value


def _label(scalar: ReadValue) -> Any:
    reading = scalar.reading
    if not isinstance(reading.value, Decimal):
        return _first_that_reads_the_same(scalar, _value(scalar))
    text = " ".join(filter(None, [_certain_digits(reading.value), reading.currency, reading.marker]))
    # A JSON number also skips the field's `replace` step, which could spoil the text.
    return _first_that_reads_the_same(scalar, text, plain(reading.value))


def _certain_digits(number: Decimal) -> str:
    """Exactly three digits after a mark could be a group of thousands. Any other count cannot."""
    return f"{number:f}" + "0" * (number.as_tuple().exponent == -3)


def _first_that_reads_the_same(scalar: ReadValue, *spellings: Any) -> Any:
    def meaning(reading: Reading) -> tuple[object, ...]:
        return reading.status, reading.key, reading.currency

    same = (each for each in spellings if meaning(read(scalar.spec, each)) == meaning(scalar.reading))
    return next(same, scalar.raw)
