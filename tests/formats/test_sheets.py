import csv
import random
from datetime import date

import pytest
from openpyxl import Workbook, load_workbook

from gate import read_extractions, read_labels
from gate.errors import InputError
from gate.formats.sheets.writing import write_sheet
from tests.evaluation.scenes import policy_of

FIELDS = {"vendor": "text", "stated_total": "currency", "issueDate": "date"}
POLICY = policy_of(FIELDS, locale="en_GB", stratify_by=["channel"])


@pytest.fixture
def read(tmp_path):
    def fields_and_refusals(content, name="in.csv", policy=POLICY):
        if isinstance(content, Workbook):
            content.save(tmp_path / name)
        else:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        refusals = []
        labels = read_labels(tmp_path / name, policy=policy, on_error=refusals.append)
        return {each.id: each.fields for each in labels}, refusals

    return fields_and_refusals


def workbook(*rows, **formats):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for place, number_format in formats.items():
        book.active[place].number_format = number_format
    return book


@pytest.mark.parametrize(
    "content",
    [
        'id,vendor,stated_total\n007,"Müller, Co",5\n',
        '\ufeffID , Vendor,Stated Total\r\n007, "Müller, Co",5 \r\n\r\n,,\r\n',
        "sep=;\nid;vendor;stated_total;\n007;Müller, Co;5;\n",
        'Labels, June\nBatch,ID\n\nid,vendor,stated_total\n007,"Müller, Co",5\nid,vendor,stated_total\n',
        "vendor\tid\tSTATED-TOTAL\t# notes\rMüller, Co\t007\t5\tchecked\r",
        ',id,vendor,stated_total\n0,007,"Müller, Co",5',
    ],
)
@pytest.mark.parametrize("name", ["in.csv", "in.txt"])
def test_a_sheet_as_people_save_it_reads_like_a_clean_one(read, content, name):
    assert read(content, name) == ({"007": {"vendor": "Müller, Co", "stated_total": "5"}}, [])


def test_absent_is_a_label_and_an_empty_cell_is_not(read):
    labels, _ = read("id,vendor,vendor.confidence,Issue Date\na,,0.9,(Absent)\nb,absent,,\n")
    assert labels == {"a": {"issueDate": None}, "b": {"vendor": None}}


def test_lists_and_tables_are_lines_or_json(read):
    content = 'id,party[],lines[item|amount]\na,"Acme, Inc\nBolt","rope | 5\nnail |"\nb,"[""x""]",[]\n'
    assert read(content, policy=None)[0] == {
        "a": {
            "party": ["Acme, Inc", "Bolt"],
            "lines": [{"item": "rope", "amount": "5"}, {"item": "nail", "amount": None}],
        },
        "b": {"party": ["x"], "lines": []},
    }


def test_a_flat_extraction_has_its_confidences_tags_and_cost(tmp_path):
    (tmp_path / "in.csv").write_text(
        "id;Type;Channel;Vendor;Vendor Confidence;stated_total;stated_total.confidence;cost_usd\n"
        "1;Invoice;mail;Acme;0,935;;80%;0,004\n"
    )
    (read,) = read_extractions(tmp_path / "in.csv", policy=POLICY)
    assert (read.type, read.tags, read.cost_usd) == ("invoice", {"channel": "mail"}, 0.004)
    assert [(claim.value, claim.confidence) for claim in read.fields.values()] == [
        ("Acme", 0.935),
        (None, 0.8),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"x,Acme,1,250.00", "has no header"),
        (b'x,"Acme" Ltd,5', "quote"),
        (b"x,caf\xe9,5", "UTF-8"),
        (b",Acme,5", "has no id"),
        (b"x,Acme,#REF!", "spreadsheet error"),
        (b"1.23457E+15,Acme,5", "dropped digits"),
        (b"Total,,10", "row of totals"),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_the_others_are_read(read, row, cause):
    labels, (refusal,) = read(b'id,vendor,stated_total\na,"two\nlines",5\n' + row + b"\nb,Bolt,5\n")
    assert (list(labels), refusal.line, cause in refusal.cause) == (["a", "b"], 4, True)


def test_an_unclosed_quote_names_every_line_that_it_swallows(read):
    _, (refusal,) = read('id,vendor\na,"Acme\nb,Bolt\nc,Cord\n')
    assert "lines 2 to 4 were not read" in refusal.cause


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("name,vendor", "'id' column"),
        ("id,Vendor,vendor", "are the same"),
        ("id,stated_totl", "Did you mean 'stated_total'"),
    ],
)
def test_a_header_that_would_lose_values_stops_the_file(read, header, message):
    with pytest.raises(InputError, match=message):
        read(f"{header}\na,b\n")


def test_a_field_named_like_a_records_own_key_must_be_told_apart(read):
    policy = policy_of({"type": "text", "weight": "number"})
    with pytest.raises(InputError, match=r"fields\.type"):
        read("id,type\na,b\n", policy=policy)
    labels, _ = read("id,type,fields.type,weight\na,invoice,b,3\n", policy=policy)
    assert labels == {"a": {"type": "b", "weight": "3"}}


@pytest.mark.parametrize(
    "content",
    [
        "id;stated_total\nunclear;1,250\nclear;7\n",
        'id,stated_total\nunclear,1.250\nclear,"12,50"\n',
        "id,issueDate\nunclear,6/12/2026\nclear,12/25/2026\n",
    ],
)
def test_a_value_is_not_guessed_at_where_the_sheet_contradicts_the_locale(read, content):
    labels, (refusal,) = read(content)
    assert (list(labels), "could be" in refusal.cause) == (["clear"], True)


def test_semicolons_alone_refuse_nothing_where_the_column_shows_decimal_points(read):
    assert read("id;stated_total\na;1,250\nb;12.50\n")[1] == []


def test_excels_typed_cells_reach_the_readers_unambiguously(read):
    header = ["id", "vendor", "stated_total", "issueDate", "rate"]
    book = workbook(
        ["June"], [], header, [17, 123, 1.255, date(2026, 3, 4), 0.07], A4="0000", B4="00000", E4="0%"
    )
    assert read(book, "in.xlsx")[0] == {
        "0017": {"vendor": "00123", "stated_total": 1.255, "issueDate": "2026-03-04", "rate": "7%"}
    }


def test_a_formula_with_no_result_is_not_taken_for_a_blank(read):
    labels, (refusal,) = read(workbook(["id", "stated_total"], ["a", "=1+1"], ["b", 2]), "in.xlsx")
    assert (list(labels), refusal.line, "formula" in refusal.cause) == (["b"], 2, True)


def test_every_visible_worksheet_with_a_header_is_read(read):
    book = workbook(["Read me first"])
    for name in ("june", "july", "old"):
        book.create_sheet(name).append(["id", "vendor"])
        book[name].append([name, "Acme"])
    book["old"].sheet_state = "hidden"
    assert list(read(book, "in.xlsx")[0]) == ["june", "july"]


def test_a_damaged_workbook_gets_a_message(read):
    with pytest.raises(InputError, match="not a readable xlsx"):
        read(b"PK\x03\x04 cut off", "in.xlsx")


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_written_text_is_never_a_formula_and_reads_back(tmp_path, name):
    chance, path = random.Random(0), tmp_path / name
    texts = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "'=x", "'quoted", "-5.00"]
    texts += ["".join(chance.choices("='+@\",;|é", k=5)) for _ in range(100)]
    with path.open("wb") as file:
        write_sheet(file, path, ["id", "vendor"], [[str(n), text] for n, text in enumerate(texts)], "A note.")
    assert [each.fields["vendor"] for each in read_labels(path)] == texts
    if name == "out.xlsx":
        assert all(cell.data_type != "f" for row in load_workbook(path).active for cell in row)
    else:
        rows = csv.reader(
            path.read_text("utf-8-sig").splitlines(), delimiter="," if name == "out.csv" else "\t"
        )
        assert [row[1] for row in rows if row[1][0] in "=+-@"] == ["-5.00"]


@pytest.mark.parametrize(
    ("number", "number_format", "expected"),
    [
        (21340001, r"00000\-0000", "02134-0001"),
        (42, '"INV-"0000', "INV-0042"),
        (123456, "00-00", "1234-56"),
        (1500, "#,##0.00", 1500),
        (1500, '0" of 100"', 1500),
    ],
)
def test_a_number_formatted_as_a_code_is_read_as_it_is_shown(read, number, number_format, expected):
    book = workbook(["id", "vendor"], ["a", number], B2=number_format)
    assert read(book, "in.xlsx")[0] == {"a": {"vendor": expected}}
