import json
import re
from pathlib import Path

import openpyxl
import pytest

from calibration.bounds import labels_needed
from gate import Calibration
from gate.demo.generator import examples
from tests.docs.pages import DOCS, example, gate_commands, text_of

README = "../README.md"
PAGES = [README, *(path.name for path in sorted(DOCS.glob("*.md")))]


def write_lines(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def fill_in_the_totals(path, labels):
    totals = {label["id"]: label["fields"]["stated_total"] for label in labels}
    workbook = openpyxl.load_workbook(path)
    rows = list(workbook.active.iter_rows())
    header = next([cell.value for cell in row] for row in rows if row[0].value == "id")
    for row in rows:
        if row[0].value in totals:
            row[header.index("stated_total")].value = totals[row[0].value]
    workbook.save(path)


def test_the_readme_leads_from_a_policy_to_an_explained_decision(gate):
    extractions, labels = zip(*examples("invoice", 320), strict=True)
    write_lines("extractions.jsonl", extractions)
    write_lines("new.jsonl", [next(examples("invoice", 1, seed=1)).extraction | {"id": "inv-17"}])
    for arguments in gate_commands(README):
        outcome = gate(*arguments)
        assert outcome.code == 0, outcome.err
        if arguments[0] == "sample":
            fill_in_the_totals("sample.xlsx", labels)
    assert "stated_total" in outcome.out.partition("Cleared values")[2]

    names = {}
    exec(example(README, "python"), names)
    assert names["decision"].fields["stated_total"].provenance.text == "108.00"


def test_the_guarantee_page_calibrates_the_demos_files(gate):
    Path("demo").mkdir()
    gate("init", "receipt", "--out", "demo/policy.toml")
    extractions, labels = zip(*examples("receipt", 30), strict=True)
    write_lines("demo/extractions.jsonl", extractions)
    write_lines("demo/labels.jsonl", labels)
    [arguments] = gate_commands("guarantee.md")
    assert gate(*arguments).code == 0
    assert Calibration.load("calibration.json").strata and Path("report.html").exists()


@pytest.mark.parametrize("budget", [0.05, 0.02, 0.01])
def test_the_table_of_labels_needed_is_true(budget):
    counts = " | ".join(f"{labels_needed(budget, errors=errors):,}" for errors in (0, 1, 2, 5))
    assert f"| {budget:.0%} | {counts} |" in text_of("guarantee.md")


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target, heading in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text_of(page)):
        path = (DOCS / page).parent / target if target else DOCS / page
        assert path.is_file(), target
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", text_of(path))
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
