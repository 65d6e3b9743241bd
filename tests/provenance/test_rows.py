from gate import Gate, Policy

COLUMNS = {"item": "text", "quantity": "number", "price": "currency", "amount": "currency"}
ROUTER = Gate(
    Policy.model_validate({"types": {"bill": {"fields": {"lines": {"type": "table", "columns": COLUMNS}}}}})
)


def places(lines, rows):
    record = {"id": "a", "type": "bill", "source": {"pages": ["\n".join(lines)]}}
    decision = ROUTER.decide(
        record | {"fields": {"lines": [dict(zip(COLUMNS, row, strict=True)) for row in rows]}}
    )
    return [[cell.provenance for cell in row.values()] for row in decision.fields["lines"].rows]


def line_numbers(lines, rows):
    page = "\n".join(lines)
    return [{page.count("\n", 0, place.start) for place in row} for row in places(lines, rows)]


def test_a_repeated_value_is_placed_in_its_own_row_in_whatever_order_the_rows_come():
    lines = ["Table 2", "Rope 2 5.00 10.00", "Oars 2 5.50 11.00", "Rope 3 5.00 15.00"]
    assert line_numbers(lines, [lines[at].split() for at in (3, 1, 2)]) == [{3}, {1}, {2}]


def test_equal_rows_take_one_line_each():
    lines = ["Rope 2 5.00 10.00"] * 3
    assert line_numbers(lines, [line.split() for line in lines]) == [{0}, {1}, {2}]


def test_a_cells_own_quote_outweighs_its_row():
    lines = ["Rope 2 5.00 10.00", "Oars 2 5.50 11.00"]
    [row] = places(lines, [["Oars", {"value": "2", "quote": "Rope 2"}, "5.50", "11.00"]])
    assert row[1].quote == lines[0]
