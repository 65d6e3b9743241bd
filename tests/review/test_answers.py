from decimal import Decimal
from random import Random

import pytest

from gate import FieldSpec
from gate.evaluation.grading import read_label
from gate.service.review.answers import confirmed_answer, editable_text, typed_answer
from gate.service.review.errors import AnswerError
from gate.values.readers import read

OTHER_SETTINGS = [{}, {"locale": "de_DE"}, {"locale": "en_US"}, {"max_decimals": 2, "date_order": "YMD"}]


@pytest.mark.parametrize(
    ("spec", "typed", "value"),
    [
        ({"type": "currency", "locale": "de_DE"}, "1.250", "1250"),
        ({"type": "currency", "locale": "de_DE"}, "1,250 €", "1.250"),
        ({"type": "currency"}, "(12.50) CR", "-12.50"),
        ({"type": "number", "locale": "en_US"}, "7.125%", "7.125"),
        ({"type": "date", "date_order": "DMY"}, "03/04/2026", "2026-04-03"),
        ({"type": "boolean"}, "ja", True),
        ({"type": "currency"}, "n/a", None),
    ],
)
def test_a_correction_keeps_its_meaning_under_any_later_locale(spec, typed, value):
    meant = read(FieldSpec(**spec), typed)
    answer = typed_answer("field", FieldSpec(**spec), typed)
    assert answer.value == value
    for settings in OTHER_SETTINGS:
        again = read(FieldSpec(type=spec["type"], **settings), answer.label)
        assert (again.status, again.key, again.currency) == (meant.status, meant.key, meant.currency)


@pytest.mark.parametrize(
    ("spec", "typed"),
    [
        (FieldSpec(type="text", replace=[("^0", "")]), "007"),
        (FieldSpec(type="currency", replace=[(r"\.", ""), (",", ".")]), "1.250,50"),
    ],
)
def test_a_replace_step_is_not_applied_to_a_correction_twice(spec, typed):
    assert read(spec, typed_answer("field", spec, typed).label).key == read(spec, typed).key


@pytest.mark.parametrize(
    ("kind", "typed", "remedy"),
    [("date", "03/04/2026", "2026-04-03"), ("currency", "1.250", "Write 1.2500 or 1250")],
)
def test_an_ambiguous_answer_is_refused_with_spellings_that_are_not(kind, typed, remedy):
    spec = FieldSpec(type=kind)
    with pytest.raises(AnswerError, match=remedy):
        typed_answer("field", spec, typed)
    with pytest.raises(AnswerError, match=remedy):
        confirmed_answer("field", read_label(spec, typed))


def test_a_text_box_left_untouched_reads_as_the_number_that_filled_it():
    random = Random(0)
    for _ in range(300):
        number = float(Decimal(random.randint(-(10**7), 10**7)).scaleb(-random.randint(0, 5)))
        spec = FieldSpec(type="number", **random.choice(OTHER_SETTINGS))
        assert read(spec, editable_text(read_label(spec, number))).value == read(spec, number).value


def test_rows_keep_their_other_columns_but_a_misspelt_column_is_refused():
    spec = FieldSpec(type="table", columns={"amount": "currency"})
    rows = [{"amount": "$5", "sku": "A"}, {"amount": " "}]
    answer = typed_answer("lines", spec, rows, other_columns={"sku"})
    assert answer.value == [{"amount": "5", "sku": "A"}]
    assert answer.units == [("lines.1.amount", "$", None)]
    with pytest.raises(AnswerError, match=r"row 2: 'amuont' is not a column\. Did you mean 'amount'"):
        typed_answer("lines", spec, [{"amount": "1"}, {"amuont": "5"}])


def test_an_unreadable_cell_is_named_by_its_row_and_column():
    spec = FieldSpec(type="table", columns={"amount": "currency"})
    with pytest.raises(AnswerError, match="lines row 2, amount: 'ten' is not one number"):
        typed_answer("lines", spec, [{"amount": "1"}, {"amount": "ten"}])
