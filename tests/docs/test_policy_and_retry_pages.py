import runpy
import tomllib

import pytest

from gate import FieldSpec, Policy
from gate.model.policy import TypeSpec
from gate.model.totals import TotalsSpec
from tests.docs.pages import example, text_of


@pytest.mark.parametrize("page", ["policy.md", "retry.md"])
def test_the_python_example_runs_as_a_script(page, tmp_path):
    (tmp_path / "example.py").write_text(example(page, "python"))
    assert "policy" in runpy.run_path(str(tmp_path / "example.py"), run_name="__main__")


def test_the_example_policy_loads():
    assert Policy.model_validate(tomllib.loads(example("policy.md", "toml"))).types["invoice"].totals


def test_the_policy_page_names_every_key():
    page = text_of("policy.md")
    keys = [key for level in (Policy, TypeSpec, FieldSpec, TotalsSpec) for key in level.model_fields]
    assert [key for key in keys if f"`{key}`" not in page] == []
