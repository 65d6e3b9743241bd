import subprocess
import sys
from datetime import date, timedelta
from decimal import Decimal
from random import Random

import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from gate.values.compare import same
from gate.values.readers import read
from gate.values.spec import FieldSpec
from tests.values.samples import HOSTILE, LOCALES, SPECS, noise


@pytest.mark.parametrize("locale", LOCALES)
def test_numbers_and_amounts_come_back_from_the_locales_own_format(locale):
    random = Random(locale)
    spec = FieldSpec(type="currency", locale=locale)
    for _ in range(40):
        value = Decimal(random.randint(-(10**9), 10**9) // 10 ** random.randint(0, 8)).scaleb(-2)
        code = random.choice(["USD", "EUR", "GBP", "CHF", "INR", "BRL"])
        for text in (
            format_decimal(value, locale=locale),
            format_decimal(value, locale=locale, numbering_system="default"),
            format_currency(value, code, locale=locale),
            format_currency(value, code, locale=locale, format_type="accounting"),
        ):
            assert read(spec, text).value == value, text


@pytest.mark.parametrize("locale", LOCALES)
def test_dates_come_back_from_the_locales_own_formats(locale):
    random = Random(locale)
    spec = FieldSpec(type="date", locale=locale)
    for _ in range(30):
        day = date(2000, 1, 1) + timedelta(random.randrange(15_000))
        for width in ("short", "medium", "long", "full"):
            text = format_date(day, width, locale)
            assert read(spec, text).value == day, text


def check_reading(spec, raw):
    reading = read(spec, raw)
    assert (reading.value is not None) == (reading.status == "ok")
    assert bool(reading.problem) == (reading.status in ("invalid", "ambiguous"))
    if isinstance(reading.value, Decimal):
        assert reading.value.is_finite()
        assert "E" not in str(reading.value)
    if isinstance(raw, str):
        assert same(reading, read(spec, raw)) is True


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.text() | st.floats() | st.integers() | st.decimals() | st.binary() | st.lists(st.none()) | st.dates()
)
def test_any_value_gives_a_consistent_reading(raw):
    for spec in SPECS:
        check_reading(spec, raw)


def test_any_mix_of_digits_marks_and_words_gives_a_consistent_reading():
    random = Random(0)
    for _ in range(2000):
        raw = noise(random, random.randint(1, 7))
        for spec in SPECS:
            check_reading(spec, raw)


@pytest.mark.parametrize("raw", [*HOSTILE, 10**10_000], ids=range(len(HOSTILE) + 1))
def test_a_huge_value_is_read_without_blowing_up(raw):
    for spec in SPECS:
        check_reading(spec, raw)


def test_english_values_are_read_without_locale_data():
    script = (
        "import sys; from gate.values.readers import read; from gate.values.spec import FieldSpec;"
        "assert read(FieldSpec(type='date'), 'Fri, 12 June 2026').value;"
        "assert read(FieldSpec(type='currency'), 'USD 1,250.00').value; assert 'babel' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
