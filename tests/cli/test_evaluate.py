import csv
import json
from pathlib import Path

import pytest
from openpyxl import load_workbook

from gate import read_labels
from tests.browser import browser as browser

POLICY = """
[types.invoice]
locale = "en_US"
[types.invoice.fields]
vendor = "text"
total = "currency"
"""
MARKUP = "=<img src=x onerror=alert(1)>\x1b[2J"
EVALUATE = ("evaluate", "in.jsonl", "--labels", "labels.jsonl", "--policy", "policy.toml")
SAMPLE = ("sample", "in.jsonl", "--policy", "policy.toml")


def write(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture(autouse=True)
def files(gate):
    Path("policy.toml").write_text(POLICY)
    write("labels.jsonl", [{"id": f"{n:03}", "fields": {"vendor": "Acme", "total": 5}} for n in range(10)])
    write(
        "in.jsonl",
        [
            {
                "id": f"{n:03}",
                "type": "invoice",
                "extractor": "[red]model\x1b[0m",
                "fields": {"vendor": "Acme" if n else MARKUP, "total": 5 if n > 3 else 20},
                "source": {"pages": ["Acme\nTotal 5.00\nCash 20.00"]},
            }
            for n in range(10)
        ],
    )


def test_the_summary_leads_with_the_weakest_cell_and_obeys_no_escape_code(gate):
    outcome = gate(*EVALUATE)
    assert outcome.code == 0
    assert "The weakest is total in invoice from [red]model" in outcome.out.splitlines()[0]
    assert "\x1b" not in outcome.out


def test_fail_under_holds_each_cell_and_not_the_aggregate(gate):
    failed = gate(*EVALUATE, "--fail-under", 0.7)
    assert (failed.code, failed.err.count("failed:"), "failed: total" in failed.err) == (1, 1, True)
    assert gate(*EVALUATE, "--fail-under", 0.6).code == 0
    assert gate(*EVALUATE, "--fail-under", 95).code == 2


def test_a_past_run_is_shown_as_it_was_after_the_policy_has_changed(gate):
    first = json.loads(gate(*EVALUATE, "--out", "run.json", "--json").out)
    Path("policy.toml").write_text(POLICY.replace("currency", "date"))
    assert [each["run"] for each in json.loads(gate("runs", "--json").out)] == [first["run"]]
    assert json.loads(gate("runs", first["run"], "--json").out) == first
    assert json.loads(gate("runs", "run.json", "--json").out) == first


def test_a_bad_line_exits_1_and_the_rest_is_graded(gate):
    Path("labels.jsonl").write_text(Path("labels.jsonl").read_text() + "{oops\n")
    outcome = gate(*EVALUATE, "--json", "--no-store")
    assert (outcome.code, "labels.jsonl, line 11" in outcome.err) == (1, True)
    assert json.loads(outcome.out)["cells"][0]["labels"] == 10
    assert not Path("gate.db").exists()


def test_an_output_never_replaces_an_input(gate):
    assert gate(*EVALUATE, "--errors", "./labels.jsonl").code == 2
    assert len(list(read_labels("labels.jsonl"))) == 10


def test_the_errors_file_leads_from_the_weakest_cell_to_both_quotes(gate):
    gate(*EVALUATE, "--errors", "errors.csv")
    rows = list(csv.DictReader(Path("errors.csv").read_text("utf-8-sig").splitlines(keepends=True)))
    assert [row["field"] for row in rows] == ["total"] * 4 + ["vendor"]
    assert "Total 5.00" in rows[0]["expected_quote"]
    assert "Cash 20.00" in rows[0]["extracted_quote"]
    assert rows[-1]["extracted"] == "'" + MARKUP.replace("\x1b", "\\x1b")
    assert json.loads(gate(*EVALUATE, "--errors", "-").out.splitlines()[-1])["extracted"] == MARKUP


def test_a_cell_of_the_heat_map_opens_onto_its_errors_as_text(gate, browser):
    gate(*EVALUATE, "--report", "report.html")
    page = browser.new_page()
    page.goto(Path("report.html").resolve().as_uri())
    assert not page.get_by_text("onerror").is_visible()
    page.get_by_role("link", name="90.0%").click()
    assert page.get_by_text("onerror").is_visible()
    assert page.locator("img, script, link").count() == 0


def test_a_filled_in_sample_sheet_is_read_back_with_its_weights(gate):
    assert "too few to certify" in gate(*SAMPLE, "--size", 5).out
    book = load_workbook("sample.xlsx")
    rows = list(book.active.iter_rows())
    assert "(absent)" in rows[0][0].value
    assert "Acme" not in [cell.value for row in rows for cell in row]
    for row in rows[-5:-1]:
        row[3].value, row[4].value = "Acme", "(absent)"
    book.save("sample.xlsx")
    assert [each.weight for each in read_labels("sample.xlsx")] == [2] * 5
    outcome = gate(*EVALUATE, "--labels", "sample.xlsx", "--json")
    assert json.loads(outcome.out)["cells"][0]["verdicts"]["hallucinated"] == 4
    assert "not labelled yet: 1" in outcome.err


def test_a_sample_never_replaces_a_sheet_that_may_hold_labels(gate):
    assert [gate(*SAMPLE, "--out", "sheet.csv").code for _ in range(2)] == [0, 2]


def findings(gate, *arguments):
    outcome = gate("check", "policy.toml", *arguments, "--json")
    return outcome.code, [each["code"] for each in json.loads(outcome.out)["findings"]]


def test_check_passes_a_sound_policy(gate):
    assert findings(gate, "--labels", "labels.jsonl") == (0, [])


def test_check_fails_when_a_required_field_is_absent_in_any_label(gate):
    Path("policy.toml").write_text(POLICY + 'order = { type = "text", required = true }')
    write(
        "labels.jsonl",
        [{"id": n, "fields": {"vendor": "A", "total": 1, "order": n or None}} for n in range(9)],
    )
    assert findings(gate, "--labels", "labels.jsonl") == (1, ["required_absent"])


def test_check_warns_of_closed_enums_idle_rules_and_ambiguous_values(gate):
    Path("policy.toml").write_text(
        '[types.invoice.fields]\nday = "date"\nterms = { type = "enum", values = ["net"] }\n'
        'code = { type = "text", gated = false, required = true }'
    )
    assert findings(gate) == (0, ["enum_without_other", "no_locale", "rule_on_ungated_field"])
    write(
        "labels.jsonl",
        [{"id": day, "fields": {"day": day, "terms": "net"}} for day in ("3/4/2026", "25/4/2026")],
    )
    assert 'point to date_order = "DMY"' in gate("check", "policy.toml", "--labels", "labels.jsonl").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("evaluate", "-", "--labels", "-", "--policy", "policy.toml"), "only once"),
        (("check", "-"), "cannot come from a pipe"),
        (("schema", "-"), "cannot come from a pipe"),
        (("check", "policy.toml", "--labels", "labels.jsonl", "--type", "invoce"), "Did you mean 'invoice'?"),
        ((*SAMPLE, "--json", "--seed", 10**30), "--seed"),
    ],
)
def test_an_argument_that_cannot_work_is_named(gate, arguments, cause):
    outcome = gate(*arguments)
    assert (outcome.code, cause in outcome.err) == (2, True)
