import json
from pathlib import Path

import pytest

from gate.demo import folder
from gate.demo.generator import examples


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(folder, "LABELLED_PER_TYPE", 12)
    monkeypatch.setattr(folder, "NEW_PER_TYPE", 4)


def test_the_demo_holds_back_one_weak_field_and_automates_the_rest(gate):
    done = gate("demo", "--json")
    result = json.loads(done.out)
    overall, fields = result["overall"], {f"{row['type']}.{row['field']}": row for row in result["fields"]}
    weak = fields.pop("contract.liability_cap")
    assert 0.96 < 1 - overall["wrong"] / overall["values"] < 0.98
    assert weak["wrong"] / weak["values"] > 0.2
    assert weak["cleared"] == 0
    assert all(row["cleared"] for row in fields.values())
    assert overall["cleared"] / overall["values"] > 0.8
    assert overall["wrong_and_cleared"] / overall["cleared"] < 0.02
    for shown in ("synthetic", "$ gate evaluate", "$ gate calibrate", "$ gate route", "$ gate explain"):
        assert shown in done.err


def test_the_demo_runs_twice_and_leaves_the_users_things_alone(gate, small, monkeypatch):
    monkeypatch.setenv("GATE_DB", "sqlite:///mine.db")
    first = gate("demo")
    Path("demo/notes.txt").write_text("mine")
    second = gate("demo")
    assert (first.code, second.code) == (0, 0)
    assert first.out.splitlines()[-6:] == second.out.splitlines()[-6:]
    assert [path.name for path in Path().iterdir()] == ["demo"]
    assert Path("demo/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("after_a_run", [False, True])
def test_the_demo_never_replaces_a_file_that_a_user_wrote(gate, small, after_a_run):
    if after_a_run:
        assert gate("demo", ".").code == 0
    Path("policy.toml").write_text("mine")
    refused = gate("demo", ".")
    assert (refused.code, Path("policy.toml").read_text()) == (2, "mine")
    assert "another folder" in refused.err


def test_the_generator_is_seeded_and_scales():
    assert (
        list(examples("receipt", 3)) == list(examples("receipt", 3)) != list(examples("receipt", 3, seed=1))
    )
    assert len(next(examples("invoice", 1, size=50)).label["fields"]["line_items"]) == 50
    assert len(next(examples("contract", 1, size=20)).extraction["source"]["pages"]) == 20
