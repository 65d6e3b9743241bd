import random
from itertools import permutations

import pytest

from gate import FieldSpec, grade_value
from gate.errors import AmbiguousValueError
from gate.evaluation.grading import grade_with_parts, read_label

TABLE = FieldSpec(type="table", columns={"item": "text", "count": "number", "amount": "currency"})
NAMES = FieldSpec(type="text", many=True)


def rows(*cells):
    return [dict(zip(TABLE.columns, row, strict=True)) for row in cells]


def parts(expected, extracted):
    return grade_with_parts(read_label(TABLE, expected), read_label(TABLE, extracted))[1]


@pytest.mark.parametrize(
    ("expected", "extracted", "verdict"),
    [
        (["Acme", "Bolt"], ["BOLT", "acme"], "correct"),
        (["Acme"], "Acme", "correct"),
        (["Acme", "Bolt"], ["Acme"], "wrong"),
        (["Acme"], ["Acme", "Acme"], "wrong"),
        (["Acme"], [], "missing"),
        (None, ["Acme"], "hallucinated"),
        ([], [None, ""], "correct_empty"),
    ],
)
def test_a_list_is_right_with_the_same_items_in_any_order(expected, extracted, verdict):
    assert grade_value(NAMES, expected, extracted) == verdict


def test_a_verdict_that_hangs_on_a_reading_names_the_setting():
    with pytest.raises(AmbiguousValueError, match="date_order"):
        grade_value(FieldSpec(type="date"), "03/04/2026", "2026-04-03")
    with pytest.raises(AmbiguousValueError, match=r"1\.250.*locale"):
        grade_value(
            TABLE, rows(("rope", 1, "1.250"), ("nail", 2, 3)), rows(("nail", 2, 3), ("rope", 1, 1250))
        )


def test_a_table_that_is_wrong_anyway_does_not_hang_on_its_ambiguous_cell():
    assert grade_value(TABLE, rows(("rope", 1, "1.250")), rows(("nail", 1, 1250))) == "wrong"


def test_an_amount_with_no_currency_is_paired_so_that_every_row_agrees():
    expected = rows(("a", 1, "$5"), ("a", 1, "€5"))
    assert grade_value(TABLE, expected, rows(("a", 1, "5"), ("a", 1, "$5"))) == "correct"
    assert grade_value(TABLE, expected, rows(("a", 1, "$5"), ("a", 1, "$5"))) == "wrong"


def test_values_swapped_between_rows_are_wrong():
    assert grade_value(TABLE, rows(("a", 1, 5), ("b", 1, 6)), rows(("a", 1, 6), ("b", 1, 5))) == "wrong"


def test_a_dropped_row_is_missing_and_spoils_no_other():
    graded = parts(rows(("a", 1, 5), ("b", 2, 6), ("c", 3, 7)), rows(("c", 3, 7), ("b", 2, 9)))
    errors = {(part.expected_row, part.column, part.verdict) for part in graded if not part.verdict.is_right}
    assert errors == {(2, "amount", "wrong"), *((1, column, "missing") for column in TABLE.columns)}


def test_an_ungated_column_does_not_decide_the_table():
    spec = FieldSpec(type="table", columns={"item": {"type": "text", "gated": False}, "amount": "currency"})
    expected = [{"item": "a", "amount": 1}, {"item": "b", "amount": 2}]
    assert grade_value(spec, expected, [{"item": "a", "amount": 2}, {"item": "b", "amount": 1}]) == "correct"
    assert grade_value(spec, expected, [{"item": "a", "amount": 1}, {"item": "b", "amount": 3}]) == "wrong"


def test_no_pairing_of_rows_has_more_right_cells_and_order_changes_nothing():
    chance = random.Random(0)
    for _ in range(150):
        size = chance.randint(1, 5)
        left, right = ([tuple(chance.choices("123", k=3)) for _ in range(size)] for _ in range(2))
        best = max(
            sum(
                a == b
                for one, other in zip(left, order, strict=True)
                for a, b in zip(one, other, strict=True)
            )
            for order in permutations(right)
        )
        graded = sorted((part.column, part.verdict) for part in parts(rows(*left), rows(*right)))
        assert sum(verdict == "correct" for _, verdict in graded) == best
        chance.shuffle(right)
        assert sorted((part.column, part.verdict) for part in parts(rows(*left), rows(*right))) == graded


def test_a_long_table_with_one_fault_in_every_row_has_one_wrong_cell_a_row():
    expected = [(f"item {n}", n % 3 + 1, n + 1) for n in range(1500)]
    extracted = [
        (name, count, -amount) if amount % 2 else ("?", count, amount) for name, count, amount in expected
    ]
    random.Random(0).shuffle(extracted)
    assert sum(part.verdict != "correct" for part in parts(rows(*expected), rows(*extracted))) == 1500
