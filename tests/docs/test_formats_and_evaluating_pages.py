import runpy
from pathlib import Path

import pytest

from tests.docs.pages import example, gate_commands

POLICY = """
[types.invoice.fields]
vendor = "text"
stated_total = "currency"
po_number = "text"
party = { type = "text", many = true }
"""


@pytest.fixture(autouse=True)
def files(gate):
    Path("policy.toml").write_text(POLICY)
    Path("extractions.jsonl").write_text(example("formats.md", "json"))
    Path("labels.csv").write_text(example("formats.md", "csv"))


def test_the_commands_run_on_the_example_files(gate):
    for arguments in gate_commands("evaluating.md"):
        assert gate(*arguments).code == 0
    assert "Dock Works" in Path("report.html").read_text(encoding="utf-8")


def test_the_python_examples_run():
    Path("example.py").write_text(example("formats.md", "python") + example("evaluating.md", "python"))
    names = runpy.run_path("example.py")
    assert names["refusals"] == []
    assert names["run"].documents[0].verdicts["po_number"] == "correct_empty"
