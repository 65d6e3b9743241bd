from datetime import date

import pytest

from gate.values import locales
from gate.values.compare import same
from gate.values.readers import read
from gate.values.spec import FieldSpec


def day(raw, **settings):
    return read(FieldSpec(type="date", **settings), raw)


@pytest.mark.parametrize(
    "raw",
    [
        "17/03/2026 14.32",
        "2026-03-17", "2026/3/17", "2026. 3. 17.", "20260317", 20260317, "17032026", "2026-W12-2",
        "17 03 2026", "(17/03/2026)", "17. 3. 2026", "3/17/2026", "17.III.2026", "١٧/٠٣/٢٠٢٦",
        date(2026, 3, 17), "17MAR2026", "17-Mar-2026", "Mar. 17, 2026", "March 17th 2026", "Mar 17, 26",
        "17 Mar '26", "2026-Mar-17", "Tuesday, the 17th of March, 2026", "this 17 th day of March , 2026",
        "Tue 17/03/2026", "Dienstag, den 17. März 2026", "17. MAERZ 2026", "17 Mrz 2026",
        "mardi 17 mars 2026", "mar. 17 mars 2026", "martes, 17 de marzo de 2026", "mar 17 mar 2026",
        "terça-feira, 17 de março de 2026", "17 maart 2026", "17 marca 2026 r.", "17 марта 2026 г.",
        "2026. március 17.", "17 Mart 2026", "17 Maret 2026", "17. maaliskuuta 2026", "17 Μαρτίου 2026",
        "17 مارس 2026", "17 मार्च 2026", "17 มีนาคม 2569", "17 มี.ค. พ.ศ. 2569", "ngày 17 tháng 3 năm 2026",
        "2026年3月17日(火)", "2026년 03월 17일 화요일", "令和8年3月17日", "R8.3.17", "民國115年3月17日",
        "二〇二六年三月十七日", "2026年3月17日 14時30分", "2026-03-17T23:59:59.999Z",
        "2026-03-17 00:00:00+00:00", "20260317T101500Z", "2026-03-17+02:00", "17/03/2026 8:13:39 PM",
        "14:32 17/03/2026", "March 17, 2026 at 5 pm", "17 mars 2026 à 14h30", "Tue Mar 17 10:00:00 CET 2026",
        "17.03.2026, 14.32 Uhr", "17 Mar 2026 10:00 GMT+8",
    ],
    ids=str,
)  # fmt: skip
def test_a_date_with_one_meaning_needs_no_setting(raw):
    assert day(raw).value == date(2026, 3, 17)


@pytest.mark.parametrize(
    "raw",
    [
        "March 2026", "2026-03", "03/2026", "17 March", "March 17", "17/03", "2026", "Q1 2026", "tomorrow",
        "Tuesday", "10:45", "10:45:12", "14-16 April", "April 14-16", "14-16 April 2026",
        "March - April 2026", "17 March April 2026", "01/03/2026 - 31/03/2026", "before 17 March 2026",
        "2026-02-29", "2026-17-03", "0000-00-00", "31 April 2026", "17/03/202", "17/03/20266", "2026年3月",
        "1.2.3", 46098, 1773705600, True, "17 March 2026 or later", "5 out of 10", "17/03/2026 25:61",
        "12.50 10",
    ],
    ids=str,
)  # fmt: skip
def test_what_is_not_one_whole_date_is_invalid(raw):
    assert day(raw, date_order="DMY").status == "invalid"


@pytest.mark.parametrize(
    ("raw", "settings", "iso"),
    [
        ("03/04/2026", {"locale": "en_GB"}, "2026-04-03"),
        ("03/04/2026", {"locale": "en_US"}, "2026-03-04"),
        ("03/04/2026", {"locale": "en_US", "date_order": "DMY"}, "2026-04-03"),
        ("26/03/04", {"locale": "ja_JP"}, "2026-03-04"),
        ("12/25/2018", {"date_order": "DMY"}, "2018-12-25"),
        ("01.02.99", {"date_order": "DMY"}, "1999-02-01"),
        ("19-AUG-25", {"date_order": "MDY"}, "2025-08-19"),
        ("5 listopada 2026", {"locale": "pl_PL"}, "2026-11-05"),
        ("5 listopada 2026", {"locale": "hr_HR"}, "2026-10-05"),
        ("17/03/2569", {"locale": "th_TH"}, "2026-03-17"),
        ("平成元年1月8日", {}, "1989-01-08"),
        ("10:00 OCT 9, 2026", {}, "2026-10-09"),
    ],
)
def test_settings_settle_the_order_the_language_and_the_era(raw, settings, iso):
    assert day(raw, **settings).key == iso


@pytest.mark.parametrize(
    ("raw", "setting"),
    [("03/04/2026", "date_order"), ("17.11.24", "date_order"), ("5 listopada 2026", "locale")],
)
def test_an_ambiguous_date_names_the_setting_that_would_settle_it(raw, setting):
    reading = day(raw)
    assert (reading.status, reading.value, reading.setting) == ("ambiguous", None, setting)


@pytest.mark.parametrize(
    ("other", "agree"),
    [("3.4.2026", True), ("04/03/2026", False), ("2026-04-03", None), ("2026-05-03", False)],
)
def test_an_ambiguous_date_is_compared_where_every_order_gives_one_answer(other, agree):
    assert same(day("03/04/2026"), day(other)) is agree


def test_no_common_month_is_turned_away_before_its_language_is_loaded():
    assert all(map(locales.may_be_a_common_month, locales.common_calendar().months))
