import re
import runpy
import tomllib
from pathlib import Path

import pytest

from gate import FieldSpec, Policy
from gate.model.policy import TypeSpec
from gate.model.totals import TotalsSpec

DOCS = Path(__file__).parents[2] / "docs"


def example(page, language):
    (code,) = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    return code


@pytest.mark.parametrize("page", ["policy.md", "retry.md"])
def test_the_python_example_runs_as_a_script(page, tmp_path):
    (tmp_path / "example.py").write_text(example(page, "python"))
    assert "policy" in runpy.run_path(str(tmp_path / "example.py"), run_name="__main__")


def test_the_example_policy_loads():
    assert Policy.model_validate(tomllib.loads(example("policy.md", "toml"))).types["invoice"].totals


def test_the_policy_page_names_every_key():
    page = (DOCS / "policy.md").read_text(encoding="utf-8")
    keys = [key for level in (Policy, TypeSpec, FieldSpec, TotalsSpec) for key in level.model_fields]
    assert [key for key in keys if f"`{key}`" not in page] == []
