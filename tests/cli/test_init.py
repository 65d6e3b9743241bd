import re
import sys
import tomllib
from pathlib import Path

import pytest

from gate import Policy
from gate.starters import STARTER_TYPES, starter_policy


def test_init_needs_no_arguments(gate):
    assert gate("init").code == 0
    assert Policy.load("policy.toml").document_types["invoice"].hold_duplicates


def test_init_replaces_a_file_only_when_forced(gate):
    Path("policy.toml").write_text("mine")
    refused = gate("init")
    assert (refused.code, Path("policy.toml").read_text()) == (2, "mine")
    assert "--force" in refused.err
    assert gate("init", "receipt", "--force").code == 0
    assert list(Policy.load("policy.toml").types) == ["receipt"]


def test_starters_mean_the_same_together_as_alone(gate):
    together = Policy.model_validate(tomllib.loads(gate("init", *STARTER_TYPES, "--out", "-").out))
    for name in STARTER_TYPES:
        alone = Policy.model_validate(tomllib.loads(starter_policy([name])))
        assert together.document_types[name] == alone.document_types[name]


def test_a_model_in_the_current_folder_gives_a_policy(gate, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("my_bills.py").write_text("import pydantic\nclass Bill(pydantic.BaseModel):\n    payee: str\n")
    assert "cannot be imported" in gate("init", "--from-model", "my_bills:Bil").err
    assert gate("init", "utility", "--from-model", "my_bills:Bill").code == 0
    assert list(Policy.load("policy.toml").types["utility"].fields) == ["payee"]


def test_an_unknown_starter_suggests_the_nearest(gate):
    assert "Did you mean 'invoice'?" in gate("init", "invoices").err
    assert not Path("policy.toml").exists()


@pytest.mark.parametrize("name", STARTER_TYPES)
def test_every_commented_setting_works_when_uncommented(name):
    text, count = re.subn(r"(?m)^# (?=\w+ = [\[{\"\dt])", "", starter_policy([name]))
    assert count >= 3
    assert name in Policy.model_validate(tomllib.loads(text)).types
