from decimal import Decimal, localcontext

import pytest

from gate.values.compare import same
from gate.values.readers import read
from gate.values.spec import FieldSpec


def amount(raw, **settings):
    return read(FieldSpec(type="currency", **settings), raw)


@pytest.mark.parametrize(
    ("raw", "value"),
    [
        ("2Mio.€", "2000000"), ("€ 12,=", "12"),
        ("108.00", "108.00"), ("1.234.567,8", "1234567.8"), ("12,34,567", "1234567"), ("1 234", "1234"),
        ("1'234", "1234"), ("1234,567", "1234.567"), ("0,125", "0.125"), ("007.50", "7.50"), ("5.", "5"),
        ("$.99", "0.99"), ("Rs.500", "500"), ("kr. 1.299,95", "1299.95"), ("1 299:-", "1299"),
        ("1.250,--", "1250"), ("Rs 12,000/- only", "12000"), ("S/ 45.90", "45.90"), ("S/.45", "45"),
        ("1 200,50 zł", "1200.50"), ("99,90 Kč", "99.90"), ("1 500 руб.", "1500"),
        ("150.000.000₫", "150000000"), ("12.50 د.إ", "12.50"), ("ETB 12.50", "12.50"), ("usd 5", "5"),
        ("US $5.00", "5.00"), ("$5.00 USD", "5.00"), ("USD $5.00", "5.00"), ("20 euros", "20"),
        ("5 US dollars", "5"), ("(5.00)", "-5.00"), ("(5.00 €)", "-5.00"), ("(5,00) €", "-5.00"),
        ("€ -5", "-5"), ("- $5", "-5"), ("5,00- €", "-5.00"), ("5,00 €-", "-5.00"), ("△500円", "-500"),
        ("+5", "5"), ("-0.00", "0.00"), ("-12,-", "-12"), ("१२३.५", "123.5"), ("۱۲۳٫۴۵", "123.45"),
        ("١٫٢٥٠", "1.250"), ("๑๒๓", "123"), ("1e3", "1000"), ("1.5E+3", "1500"), ("1e-9", "0.000000001"),
        ("1.250e3", "1250"), ("$1.2 million", "1200000"), ("$3.4bn", "3400000000"), ("£5m", "5000000"),
        ("25K", "25000"), ("12 k€", "12000"), ("1,5 Mrd. EUR", "1500000000"), ("₹2.5 lakh", "250000"),
        ("3 crore", "30000000"), ("Rp 1,5 juta", "1500000"), ("2 millions d'euros", "2000000"),
        ("2 millones de pesos", "2000000"), ("35万円", "350000"), ("1億2,000万円", "120000000"),
        ("3만 5000원", "35000"), ("1.5亿元", "150000000"), ("5千円", "5000"), ("12百万円", "12000000"),
        ("5 млн руб.", "5000000"), (0.1 + 0.2, "0.3"), (100.1 - 100, "0.1"), (1e21, "1" + "0" * 21),
        (1e-7, "0.0000001"), (48500000.010000005, "48500000.01"), (12345678901234.56, "12345678901234.56"),
        (Decimal("1.250"), "1.250"), (Decimal("1E+2"), "100"),
    ],
)  # fmt: skip
def test_an_amount_is_read_as_printed_and_keeps_its_scale(raw, value):
    assert str(amount(raw).value) == value


@pytest.mark.parametrize(
    "raw",
    [
        "1,2,3", "12,34.56", "1.234.56", "1,234,56", "1 23", "1..5", "5 5.00", "--5", "-5-", "(5", "5)",
        ")5(", "5+", "$5 EUR", "$5%", "5 CR DR", "about 5", "5 kg", "<5", "1O5", "3/4", "2½", "10²", "1_000",
        "0x10", "12.50,-", "5 million billion", "1万2億", "NaN", "Infinity", "1e999999999", "1e99", "9" * 500,
        "$", "all 5", "3.99 B", "3.99B", "5 M", True, float("nan"), float("inf"), 1e300, Decimal("NaN"),
        Decimal("1E+999999"), [5], {"a": 5},
    ],
    ids=lambda raw: repr(raw)[:20],
)  # fmt: skip
def test_what_is_not_one_number_is_invalid_and_says_why(raw):
    reading = amount(raw)
    assert (reading.status, reading.value) == ("invalid", None)
    assert reading.problem


@pytest.mark.parametrize("raw", ["1.250", "$1,250", "-12.500 €"])
def test_a_lone_mark_before_three_digits_is_ambiguous_until_a_setting_settles_it(raw):
    assert (amount(raw).status, amount(raw).setting) == ("ambiguous", "locale")
    assert {amount(raw, locale=locale).value for locale in ("en_US", "de_DE")} == set(amount(raw).options)
    assert amount(raw, max_decimals=2).value == max(amount(raw).options, key=abs)
    assert amount(raw, max_decimals=3).status == "ambiguous"


@pytest.mark.parametrize(
    ("raw", "value"),
    [("1,346.000", "1346000"), ("25.000.00", "25000.00"), ("0.125", "0.125"), ("9,50", "9.50")],
)
def test_max_decimals_makes_every_mark_before_three_digits_group(raw, value):
    assert str(amount(raw, max_decimals=2).value) == value


@pytest.mark.parametrize(
    ("locale", "raw", "value"),
    [
        ("de_DE", "1 Billion", 10**12),
        ("en_GB", "1 billion", 10**9),
        ("es_MX", "5 mil", 5000),
        (None, "5 mil", None),
    ],
)
def test_a_scale_word_means_what_it_does_in_the_locale(locale, raw, value):
    assert amount(raw, locale=locale).value == value


@pytest.mark.parametrize("raw", ["5 m", "48mm", "6 ft"])
def test_a_unit_of_length_is_neither_a_scale_nor_a_currency_in_a_plain_number(raw):
    assert read(FieldSpec(type="number"), raw).status == "invalid"


@pytest.mark.parametrize(
    ("a", "b", "agree"),
    [
        ("$5", "CAD 5", True), ("¥5", "5円", True), ("5 kr", "SEK 5", True), ("£5", 5, True),
        ("$5", "€5", False), ("R$5", "US$5", False), ("$5 CAD", "USD 5", False), ("5元", "JPY 5", False),
        ("19%", 0.19, False), ("19%", 19, False), ("5 CR", 5, False), ("5 CR", -5, False),
        ("5 Cr.", "5CR", True), ("$1,250", "1,250", True), ("1,250", 1250, None), ("1,250", "1.250", None),
        ("1,250", 7, False), ("$1,250", "€1,250", False), ("1,250", "Pending", False), ([1], [2], False),
    ],
)  # fmt: skip
def test_amounts_agree_only_in_value_currency_and_marker(a, b, agree):
    assert same(amount(a), amount(b)) is agree
    assert same(amount(b), amount(a)) is agree


def test_the_callers_decimal_precision_rounds_nothing():
    with localcontext(prec=2):
        assert amount("-1,234.5678 million").value == Decimal("-1234567800")


def test_replace_runs_on_text_and_leaves_json_numbers_alone():
    steps = [[r"\.", ""], [" ?SR$", ""]]
    assert amount("1.250 SR", replace=steps).value == 1250
    assert amount(12.5, replace=steps).value == Decimal("12.5")
