from datetime import date
from decimal import Decimal

import pytest

from gate.checks.provenance import SourceIndex, Span, locate
from gate.model.extraction import Source
from gate.values.readers import read
from gate.values.spec import FieldSpec

TEXT, AMOUNT = FieldSpec(type="text"), FieldSpec(type="currency")


def found(kind, value, page, **settings):
    place = locate(FieldSpec(type=kind, **settings), value, Source(pages=[page]))
    return place and place.text


def sight(spec, value, pages, quote=None, page=None):
    return SourceIndex(Source(pages=pages)).find(spec, read(spec, value), quote, page)


@pytest.mark.parametrize(
    ("page", "value", "text"),
    [
        ("94,15-€", -94.15, "94,15-"), ("94,15 €-", -94.15, "94,15 €-"), ("5 €-9 €", 5, "5"),
        ("重2千克", 2, "2"), ("제3조", 3, "3"),
        ("Total $108.00.", 108, "108.00"), ("RM9.00SR", 9, "9.00"), ("Rs.500/-", 500, "500"),
        ("Total.....60.31", 60.31, "60.31"), ("Fee $.50", 0.5, ".50"), ("Total60.31", 60.31, "60.31"),
        ("2x19.00", 19, "19.00"), ("10.00-15.00", 15, "15.00"), ("$5-$9", 9, "9"), ("Preis 12,- €", 12, "12"),
        ("-----5.00-----", 5, "5.00"), ("Total - 5.00", 5, "5.00"), ("Discount - 5.00", -5, "- 5.00"),
        ("ADJ -RM 0.02", -0.02, "-RM 0.02"), ("($318.40)", -318.4, "($318.40)"), ("$(7.00)", -7, "(7.00)"),
        ("Saldo 94,15-", -94.15, "94,15-"), ("値引 ▲500円", -500, "▲500"),
        ("ten dollars ($10.00)", 10, "10.00"), ("1 193.00", 193, "193.00"), ("1 193.00", 1193, "1 193.00"),
        ("2 150,00 300,00", 150, "150,00"), ("2 1 250,00 2 500,00", 1250, "1 250,00"),
        ("Total 1,250", 1250, "1,250"), ("₹3,00,000", 300000, "3,00,000"),
        ("of $1.2 million in", 1200000, "1.2 million"), ("a £5m fee", 5000000, "5m"),
        ("$3.4B", 3400000000, "3.4B"), ("12 Mill Lane", 12, "12"), ("計1億2000万円", 120000000, "1億2000万"),
        ("￥３４，８００．５", 34800.5, "３４，８００．５"), ("المجموع ٣٬٩١٤٫٢٥", 3914.25, "٣٬٩١٤٫٢٥"),
        ("5.00 B", 5, "5.00"), ("a 5,b 6", 5, "5"), ("Total 1.250 EUR", "1.250", "1.250"),
        ("Freight: included", "Included", "included"), ("2\xa019.00\xa0380.00", 19, "19.00"),
        ("100.00,200.00", 200, "200.00"), ("Total\t7.50\r\n", 7.5, "7.50"),
    ],
)  # fmt: skip
def test_an_amount_is_found_however_it_is_printed(page, value, text):
    assert found("currency", value, page) == text


@pytest.mark.parametrize(
    ("page", "value"),
    [
        ("125.00", 25), ("25.001", 25), ("Fee .50", 50), ("Rs.500", 0.5), ("INV-2041", 2041),
        ("INV-2041", -2041), ("TD0116", 116), ("1O5.00", 5), ("1O5.00", 1), ("2½", 2), ("2026-04-14", 14),
        ("10:45", 45), ("3/4", 3), ("12/06/2026", 2026), ("192.168.1.1", 192.168), ("-$86.20", 86.2),
        ("(318.40)", 318.4), ("$5-$9", -9), ("$1.2 million", 1.2), ("35万円", 35), ("GST 6%", 6),
        ("19 %", 19), ("Total 5 214,90 €", 214.9), ("1 000 000", 1), ("8’420.65", 420.65),
        ("Total 11.250", "1.250"), ("Total 1.250,00", "1.250"), ("48MM", 48000000), ("anything", None),
        ("Total 1 234 567.00", 234),
    ],
)  # fmt: skip
def test_part_of_a_number_or_the_other_sign_is_not_the_amount(page, value):
    assert found("currency", value, page) is None


def test_a_percentage_is_found_only_as_one():
    assert found("number", "6%", "6 items") is None
    assert locate(FieldSpec(type="number"), "6%", Source(pages=["6 items (6.0 %)"])).start == 9
    assert found("number", 30, "thirty (30) days") == "30"


@pytest.mark.parametrize(
    "text",
    [
        "17/03/2026", "17.3.26", "2026-03-17", "20260317", "17MAR2026", "17-Mar-26", "Mar. 17, 2026",
        "17.III.2026", "March 17th , 2026", "17th day of\nMarch, 2026", "March\n17, 2026", "17. März 2026",
        "17 de marzo de 2026", "17 марта 2026", "2026. március 17", "2026년 3월 17일", "令和8年3月17日",
        "二〇二六年三月十七日", "R8.3.17", "１７／０３／２０２６", "17 มีนาคม 2569", "17\xa0mars\xa02026",
    ],
)  # fmt: skip
@pytest.mark.parametrize(
    "page", ["{}", "Qty 3 {} 10:45", "Date:{}, 2 items", "1 PC 12\n{}.\n18 boxes", "({})"]
)
def test_a_date_is_found_however_it_is_printed(page, text):
    assert found("date", "2026-03-17", page.format(text), date_order="DMY") == text


@pytest.mark.parametrize(
    "page",
    ["11/03/2026", "1/03/20261", "5.1.03.2026", "1.03.26.7", "21 March 2026", "March 2026", "March 11, 2026",
     "1 March 26.50", "INV20260301", "120260301", "Total 5.01 March 2026"],
)  # fmt: skip
def test_part_of_something_else_is_not_the_date(page):
    assert found("date", "2026-03-01", page, date_order="DMY") is None


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("01/03/2026-31/03/2026", "31/03/2026"),
        ("2026-03-31T10:00:00Z", "2026-03-31"),
        ("31/03/202610:45", "31/03/2026"),
        ("1 March 2026 - 31 March 2026", "31 March 2026"),
    ],
)
def test_a_date_is_found_in_a_range_or_a_time_stamp(page, text):
    assert found("date", "2026-03-31", page) == text


@pytest.mark.parametrize(
    ("page", "value", "text"),
    [
        ("by O’Neil & Sons Ltd., who", "O'Neil & Sons Ltd.", "O’Neil & Sons Ltd."),
        ("ABC (M) SDN", "(m)", "(M)"), ("Grade A+ eggs", "grade a+", "Grade A+"),
        ("in der STRASSE", "Straße", "STRASSE"),
        ("inter-\n  national law", "international", "inter-\n  national"),
        ("青禾贸易\n有限公司", "青禾贸易有限公司", "青禾贸易\n有限公司"), ("由ABC公司", "abc", "ABC"),
        ("삼성전자는", "삼성전자", "삼성전자"), ("Ref ＡＢ－２０４", "AB-204", "ＡＢ－２０４"),
        ("PO-\u200b77120", "PO-77120", "PO-\u200b77120"), ("Acme's offer", "Acme", "Acme"),
        ("Paid ☑", "☑", "☑"), ("ООО «Ромашка»", "ромашка", "Ромашка"), ("नई दिल्ली में", "दिल्ली", "दिल्ली"),
        ("ｶﾞｽ代", "ガス", "ｶﾞｽ"), ("non-refundable", "refundable", None),
        ("non-\nrefundable", "refundable", None), ("Cafe\u0301", "Cafe", None),
        ("INV-2041-B", "INV-2041", None), ("Liefer\xadschein", "schein", None),
        ("Grade A-", "Grade A+", None), ("Unit 11 2", "Unit 1 12", None), ("v1.10", "10", None),
        ("año", "ano", None), ("한", "하", None), ("ﬁ", "f", None),
    ],
)  # fmt: skip
def test_text_is_found_as_whole_words(page, value, text):
    assert found("text", value, page) == text


def test_text_is_found_under_the_fields_own_comparison():
    assert found("text", "xk4", "XK4 xk4 ", case_sensitive=True) == "xk4"
    assert found("text", "sira", "SIRA", locale="tr_TR") is None
    assert (
        found("text", "ABC Sdn Bhd", "at A.B.C. SDN.BHD. today", ignore_punctuation=True) == "A.B.C. SDN.BHD"
    )
    assert found("text", "a bc", "cab c abcd", ignore_punctuation=True) is None


def test_booleans_and_enums_are_found_as_they_were_written():
    assert found("boolean", "Yes", "Insured: yes") == "yes"
    assert found("boolean", True, "Insured: yes") is None
    assert found("enum", "Net 30", "Terms NET 30", values=["net_30"]) == "NET 30"


PAGES = ["Sub Total 90.00\nTotal 90.00\nCash tendered 100.00", "Amount payable today 90.00"]


@pytest.mark.parametrize(
    ("quote", "page", "span", "status"),
    [
        (None, None, (1, 10, 15), "none"),
        (" ", 2, (2, 21, 26), "none"),
        (None, 9, (1, 10, 15), "none"),
        ("Total 90.00", None, (1, 22, 27), "holds_value"),
        ("TOTAL:\n 90.00", 2, (1, 22, 27), "holds_value"),
        ("90.00", 2, (2, 21, 26), "holds_value"),
        ("Arnount payab1e today 90.00", None, (2, 21, 26), "holds_value"),
        ("Cash tendered 100.00", None, (1, 10, 15), "lacks_value"),
        ("Cash tendcred 100.00", None, (1, 10, 15), "lacks_value"),
        ("Balance brought forward 90.00", None, (1, 10, 15), "not_found"),
    ],
)
def test_the_quote_and_then_the_page_choose_the_occurrence(quote, page, span, status):
    sighting = sight(AMOUNT, 90, PAGES, quote, page)
    assert (sighting.span, sighting.quote, len(sighting.occurrences)) == (span, status, 3)


def test_a_quote_with_another_number_never_holds_the_value():
    pages = ["The total amount payable is 4,310.00 including tax.\n\nDeposit 4,810.00"]
    sighting = sight(AMOUNT, 4810, pages, "The total amount payable is 4,810.00 including tax.")
    assert sighting.quote == "lacks_value"


def test_a_quote_chooses_among_hundreds_of_occurrences():
    rows = [f"Item {name} 5.00" for name in range(1000, 1200)]
    sighting = sight(AMOUNT, 5, ["\n".join(rows)], "Item 1150 5.00")
    assert (sighting.span.start, len(sighting.occurrences)) == (150 * 15 + 10, 200)


def test_candidates_are_the_values_of_the_fields_type_in_order():
    index = SourceIndex(Source(pages=["12/06/2026 GST 6% 1.20", "Tel 07-3507405 Due -21.20"]))
    assert index.candidates(AMOUNT) == [(1, 18, 22, Decimal("1.20")), (2, 19, 25, Decimal("-21.20"))]
    assert index.candidates(FieldSpec(type="number"))[0].value == 6
    assert [c.value for c in index.candidates(FieldSpec(type="date"))] == [
        date(2026, 6, 12),
        date(2026, 12, 6),
    ]
    assert not index.candidates(TEXT)


@pytest.mark.parametrize("filler", [0, 2000])
def test_the_closest_passage_is_offered_for_text_that_ocr_damaged(filler):
    index = SourceIndex(Source(pages=["other words " * filler, "Sold by N0rthgate Tools Limited today"]))
    reading = read(TEXT, "Northgate Tools Limited")
    span, similarity = index.closest(TEXT, reading)
    assert index.find(TEXT, reading).span is None
    assert span == (2, 8, 31)
    assert 0.9 < similarity < 1


def test_provenance_names_the_document_and_quotes_the_line():
    source = Source(
        name="a.pdf", date="2026-06-12", pages=["Head\n  Total $108.00 due\r\nFoot", "word " * 200]
    )
    place = locate(AMOUNT, 108, source)
    assert (place.document, place.date, place.quote) == ("a.pdf", "2026-06-12", "Total $108.00 due")
    clipped = SourceIndex(source).provenance(Span(2, 500, 504)).quote
    assert set(clipped.split()) == {"word"}
    assert 100 < len(clipped) < 200


@pytest.mark.parametrize("sign", ["\uffe5", "\uff04", "\uffe1", "₴", "GH₵", "zł ", "Mex$", "S/ ", "FCFA "])
@pytest.mark.parametrize("form", ["-{}5.25", "({}5.25)"])
def test_a_minus_or_bracket_reaches_across_a_currency_sign(sign, form):
    money, printed = FieldSpec(type="currency"), form.format(sign)
    source = Source(pages=[f"Refund: {printed}"])
    assert locate(money, "-5.25", source).text == printed
    assert locate(money, "5.25", source) is None
