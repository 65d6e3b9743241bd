import pickle

import pytest
from pydantic import ValidationError

from gate.values.compare import same
from gate.values.hints import suggested_setting
from gate.values.readers import read
from gate.values.spec import FieldSpec


@pytest.mark.parametrize(
    ("a", "b", "settings", "agree"),
    [
        ("Straße", "STRASSE", {}, True),
        ("ΟΔΟΣ", "οδος", {}, True),
        ("ｶﾞｽ", "ガス", {}, True),
        ("O’Neil – Sons", "O'Neil - Sons", {"case_sensitive": True}, True),
        ("Acme\x00", "Acme", {}, True),
        ("H₂O", "H2O", {}, False),
        ("resume", "résumé", {}, False),
        ("KIRIKKALE", "kırıkkale", {"locale": "az"}, True),
        ("A.B.C. Sdn. Bhd.", "abc sdnbhd", {"ignore_punctuation": True}, True),
        ("株式会社「青禾」", "株式会社 青禾", {"ignore_punctuation": True}, True),
        ("C++", "C", {"ignore_punctuation": True}, False),
        ("***", "---", {"ignore_punctuation": True}, False),
        ("58213", 58213.0, {}, True),
        ("No. 17", "17", {"replace": [[r"^No\. ", ""]]}, True),
    ],
)
def test_text_agrees_when_it_differs_only_in_what_the_field_ignores(a, b, settings, agree):
    spec = FieldSpec(type="text", **settings)
    assert same(read(spec, a), read(spec, b)) is agree


def test_text_keeps_its_own_spelling_as_its_value():
    assert read(FieldSpec(type="text"), " Cafe\u0301\u200b  “Nord”\n").value == "Café “Nord”"


@pytest.mark.parametrize(
    ("raw", "value"),
    [("Y", True), ("Oui", True), ("はい", True), ("[X]", True), ("✔️", True), (1, True), ("SELECTED", True),
     ("No.", False), ("NÃO", False), ("[ ]", False), ("NOT_SELECTED", False), (0, False),
     (2, None), ("yes/no", None), ("✗", None)],
)  # fmt: skip
def test_a_boolean_is_a_known_word_or_mark(raw, value):
    assert read(FieldSpec(type="boolean"), raw).value is value


@pytest.mark.parametrize(
    ("raw", "value"),
    [
        ("Net 30", "net_30"), ("NET-30", "net_30"), ("n/a", "N/A"), ("a-b", "a-b"), ("A B", "a b"),
        ("a_b", None), ("net", None), ("1-5", "1-5"), ("1 5", None),
    ],
)  # fmt: skip
def test_an_enum_gives_the_policys_spelling_of_the_one_choice_meant(raw, value):
    assert read(FieldSpec(type="enum", values=["net_30", "N/A", "a-b", "a b", "1-5"]), raw).value == value


@pytest.mark.parametrize("raw", ["N/A", "n.a.", "—", "NULL", "None", " \u200b", "not specified"])
def test_a_marker_for_nothing_is_blank_in_a_typed_field(raw):
    assert {read(FieldSpec(type=kind), raw).status for kind in ("number", "date", "boolean")} == {"blank"}


@pytest.mark.parametrize(
    ("kind", "raws", "setting"),
    [
        ("date", ["25/12/2018", "03/04/2026", "2026-01-02", None], 'date_order = "DMY"'),
        ("date", ["12/25/2018 10:00", "03/04/2026"], 'date_order = "MDY"'),
        ("date", ["25/12/2018", "12/25/2018"], None),
        ("date", ["03/04/2026", "2026-12-25", "25 May 2026"], None),
        ("currency", ["1.250", "63,40 €", "1.000.000", 2.5], 'locale = "de_DE"'),
        ("currency", ["1,250", "$63.40"], 'locale = "en_US"'),
        ("currency", ["1,250", "63.40", "63,40"], "max_decimals = 2"),
        ("currency", ["1,250", "17"], None),
        ("text", ["1.5"], None),
    ],
)
def test_unambiguous_values_point_to_a_setting_only_when_they_agree(kind, raws, setting):
    assert suggested_setting(FieldSpec(type=kind), raws) == setting


def test_a_replacement_that_names_a_missing_group_is_refused_with_the_policy():
    with pytest.raises(ValidationError, match="cannot replace"):
        FieldSpec(type="text", replace=[["a", r"\2"]])


def test_a_spec_that_has_been_used_still_compares_copies_and_pickles():
    spec = FieldSpec(type="currency")
    read(spec, "1.250")
    spec.derived(lambda spec: lambda: None)
    assert spec == FieldSpec(type="currency") == pickle.loads(pickle.dumps(spec))
    assert read(spec.model_copy(update={"locale": "de_DE"}), "1.250").value == 1250
