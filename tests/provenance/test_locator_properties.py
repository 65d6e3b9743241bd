from datetime import date, timedelta
from decimal import Decimal
from random import Random

import pytest
from babel.dates import format_date
from babel.numbers import format_currency

from gate.checks.provenance import SourceIndex, locate
from gate.model.extraction import Source
from gate.values.compare import same
from gate.values.readers import read
from gate.values.spec import FieldSpec
from tests.values.samples import HOSTILE, LOCALES, SPECS, noise


@pytest.mark.parametrize("locale", LOCALES)
def test_amounts_and_dates_are_found_in_the_locales_own_formats(locale):
    random = Random(locale)
    amounts, dates = FieldSpec(type="currency", locale=locale), FieldSpec(type="date", locale=locale)
    for _ in range(15):
        value = Decimal(random.randint(-(10**9), 10**9) // 10 ** random.randint(0, 6)).scaleb(-2)
        source = Source(pages=[f"Total: {format_currency(value, 'EUR', locale=locale)} paid"])
        assert locate(amounts, value, source), source
        assert not locate(amounts, -value, source), source
        day = date(2000, 1, 1) + timedelta(random.randrange(15_000))
        for width in ("short", "medium", "long", "full"):
            source = Source(pages=[f"Issued: {format_date(day, width, locale)}\n"])
            assert locate(dates, day, source), source
            assert not locate(dates, day + timedelta(1), source), source


def test_every_candidate_reads_back_from_its_offsets_and_is_found_there():
    random = Random(1)
    for _ in range(600):
        page = noise(random, 25)
        index = SourceIndex(Source(pages=[page]))
        for spec in SPECS:
            candidates = index.candidates(spec)
            for number, start, end, value in candidates:
                reading = read(
                    spec.model_copy(update={"type": "currency"}) if spec.type == "number" else spec,
                    page[start:end],
                )
                assert value in (reading.value, *reading.options), (page, page[start:end])
                occurrences = index.find(spec, read(spec, value)).occurrences
                assert (number, start, end) in occurrences
                assert list(occurrences) == sorted(occurrences)


def test_found_text_equals_the_value_whatever_stands_before_it():
    random = Random(2)
    for _ in range(1500):
        value = noise(random, random.randint(1, 4)).replace("\n", " ")
        page = f"{noise(random, 8)} | {value} | {noise(random, 8)}".replace("\n", " ")
        for spec in SPECS[:2]:
            place = locate(spec, value, Source(pages=["", page]), quote=noise(random, 3))
            if place:
                assert page[place.start : place.end] == place.text
                assert same(read(spec, place.text), read(spec, value)), (page, value)
            else:
                assert not any(map(str.isalnum, value)) or "\u0301" in value, (page, value)


def test_a_long_table_gives_the_same_places_as_single_searches():
    random = Random(3)
    rows = [
        (f"Bolt {random.choice('AB')}{random.randrange(60)}", f"{random.randrange(90)}.50")
        for _ in range(150)
    ]
    source = Source(pages=["\n".join(map("  ".join, rows[at : at + 50])) for at in (0, 50, 100)])
    index = SourceIndex(source)
    for row in rows:
        for spec, value in zip((SPECS[0], SPECS[3]), row, strict=True):
            sighting = index.find(spec, read(spec, value), " ".join(row))
            assert sighting.quote == "holds_value"
            assert sighting == SourceIndex(source).find(spec, read(spec, value), " ".join(row))


@pytest.mark.parametrize("page", HOSTILE, ids=range(len(HOSTILE)))
def test_a_hostile_page_is_searched_without_blowing_up(page):
    index = SourceIndex(Source(pages=[page]))
    for spec in (SPECS[0], SPECS[2], SPECS[5]):
        for value, quote in ((page[:5], page[:5000] + "z"), (page[:5000], "a 1"), (1, "zz 1")):
            reading = read(spec, value)
            for span in index.find(spec, reading, quote).occurrences:
                assert 0 <= span.start < span.end <= len(page)
            index.closest(spec, reading)
