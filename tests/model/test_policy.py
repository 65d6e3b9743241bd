import pytest

from gate import Policy
from gate.errors import PolicyError

FIELDS = """
[types.doc.fields]
total = "currency"
issued = "date"
lines = { type = "table", columns = { amount = "currency" } }
"""
TOTALS = FIELDS + '[types.doc.totals]\nlines = "lines.amount"\nstated = "total"\n'


@pytest.fixture
def load(tmp_path):
    def load_text(text, encoding="utf-8"):
        (tmp_path / "p.toml").write_text(text, encoding=encoding)
        return Policy.load(tmp_path / "p.toml")

    return load_text


def field(settings):
    return f"{FIELDS}x = {{ {settings} }}"


def of_type(setting):
    return f"[types.doc]\n{setting}{FIELDS}"


@pytest.mark.parametrize(
    ("text", "key", "remedy"),
    [
        ("max_field_error = 2" + FIELDS, "max_field_error", "write 0.02"),
        ("max_feild_error = 0.1" + FIELDS, "max_feild_error", "Did you mean 'max_field_error'?"),
        ("confidence_level = 0.05" + FIELDS, "confidence_level", "Did you mean 0.95?"),
        ('checks = ["my.check"]' + FIELDS, "checks", "module:function"),
        ('name = "x"', "types", "Add it"),
        ("confidence_level = 1" + FIELDS, "confidence_level", "such as 0.99"),
        ("max_field_error = 1e-20" + FIELDS, "max_field_error", "Raise it"),
        (FIELDS + 'locale = "de_DE"', "locale", "above the fields' header"),
        (FIELDS + "max_field_error = 0.01", "max_field_error", "above the fields' header"),
        (field('type = "number", minimum = "1,000"'), "x.minimum is '1,000'", "a plain number or a date"),
        ("name = “x”", "line 1", "LEFT DOUBLE QUOTATION MARK"),
        ('# é\nname\xa0= "x"', "line 2", "NO-BREAK SPACE"),
        (FIELDS + 'review_requested = "boolean"', "review_requested", "Remove it"),
        (FIELDS + '[vendor_names.azur]\nA = "total"', "vendor_names", "'azure'"),
        ("name = ", "not valid TOML", "Mend that line"),
        (field('type = "money"'), "fields.x.type", "'currency'"),
        (field('type = "text", requird = true'), "fields.x", "Did you mean 'required'?"),
        (field('type = "text", pattern = "("'), "fields.x.pattern", "not a regular expression"),
        (field("type = 'text', replace = [['a', '\\1']]"), "fields.x.replace", "cannot replace"),
        (field('type = "text", minimum = 1'), "fields.x.minimum", "change the type"),
        (field('type = "date", minimum = 2020'), "fields.x.minimum", "Write a date"),
        (field('type = "number", maximum = 2020-01-01'), "fields.x.maximum", "Write a number"),
        (field('type = "number", minimum = 2, maximum = 1'), "fields.x.minimum", "Swap them"),
        (field('type = "currency", review_above = -1'), "fields.x.review_above", "Remove the sign"),
        (field('type = "currency", review_above = 1, gated = false'), "fields.x.review_above", "Remove"),
        (field('type = "text", checksum = "ibn"'), "fields.x.checksum", "'iban'"),
        (field('type = "text", checksum = "util"'), "fields.x.checksum", "'iban'"),
        (field('type = "enum", values = ["a", "a"]'), "fields.x.values", "Remove it"),
        (field('type = "table", pattern = "a", columns = { a = "text" }'), "x.pattern", "on a column"),
        (field('type = "table", columns = { a = { type = "text", gated = false } }'), "fields.x", "Gate a"),
        (
            field('type = "table", columns = { a = { type = "text", max_field_error = 0.1 } }'),
            "x.col",
            "table",
        ),
        (FIELDS + 'calculated_total = "currency"', "calculated_total", "Remove it"),
        ('[types.doc.fields]\nx = { type = "text", gated = false }', "types.doc", "Gate at least one"),
        (of_type('order = ["issued", "total"]'), "types.doc.order", "list of pairs"),
        (of_type('order = [["issued", "total"]]'), "order", "one kind"),
        (of_type('order = [["issued", "issued"]]'), "order", "two fields"),
        (of_type('order = [["isued", "total"]]'), "order", "Did you mean 'issued'?"),
        (TOTALS + 'add = ["total"]', "types.doc.totals", "one part"),
        (TOTALS + 'tax = "issued"', "totals.tax", "Choose from: total"),
        (TOTALS + 'tax_included = "always"', "tax_included", 'tax = "tax"'),
        (TOTALS + "tolerance = -1", "totals.tolerance", "greater than or equal to 0"),
        (TOTALS.replace("lines.amount", "lines"), "totals.lines", "lines.amount"),
        (
            TOTALS.replace('total = "currency"', 'total = { type = "currency", many = true }'),
            "stated",
            "many",
        ),
    ],
)
def test_an_error_names_the_file_the_key_and_the_remedy(load, text, key, remedy):
    with pytest.raises(PolicyError) as refusal:
        load(text)
    for part in ("p.toml", key, remedy):
        assert part in str(refusal.value)


def test_a_missing_file_points_to_init(tmp_path):
    with pytest.raises(PolicyError, match="gate init"):
        Policy.load(tmp_path / "none.toml")


def test_a_byte_order_mark_changes_nothing(load):
    assert load(TOTALS, "utf-8-sig").digest == load(TOTALS).digest


def test_the_nearest_setting_wins_and_checks_add_up(load):
    top = 'max_field_error = 0.05\nlocale = "de_DE"\nchecks = "a:b"\n'
    own = 'x = { type = "text", max_field_error = 0.01 }'
    kind = load(top + of_type('locale = "fr-FR"\nchecks = ["c:d"]') + own).document_types["doc"]
    assert (kind.budget("total"), kind.budget("x")) == (0.05, 0.01)
    assert kind.fields["lines"].columns["amount"].locale == "fr_FR"
    assert kind.checks == ("a:b", "c:d")


def test_a_policy_survives_being_stored_as_json(load):
    policy = load(field('type = "date", minimum = 2020-01-01') + '\ny = { type = "number", maximum = 0.1 }')
    assert Policy.model_validate_json(policy.model_dump_json()).document_types == policy.document_types


def test_a_field_may_have_the_name_of_a_setting(load):
    assert load(FIELDS + 'locale = "text"').types["doc"].fields["locale"].type == "text"
