import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from gate import Gate, Policy
from gate.checks.custom import Objection
from gate.errors import PolicyError

RECORD = {"id": "1", "type": "doc", "fields": {"vendor": "Alder", "total": "$5.00"}}


def policy(*checks):
    fields = {"vendor": "text", "total": "currency"}
    return Policy.model_validate({"checks": checks, "types": {"doc": {"fields": fields}}})


def objections(check):
    decision = Gate(policy(check)).decide(RECORD)
    assert decision.route == "review"
    return [reason for reason in decision.reasons if reason.code != "not_certified"]


def passes(document):
    return None if document.values == {"vendor": "Alder", "total": Decimal(5)} else "unexpected values"


def objects_thrice(document):
    yield Objection("the vendor is unknown", fields=("vendor",))
    yield Objection("a misspelt field", fields=("vendr",))
    yield "the whole document is odd"


def raises(document):
    raise KeyError("ledger")


def exits(document):
    sys.exit(3)


def returns_false(document):
    return False


async def is_async(document):
    return None


def test_a_check_sees_the_values_as_read():
    assert objections(passes) == []


def test_an_objection_holds_its_fields_or_else_the_whole_document():
    assert [reason.named_fields for reason in objections(objects_thrice)] == [("vendor",), (), ()]


@pytest.mark.parametrize(
    ("check", "told"), [(raises, "ledger"), (exits, "SystemExit"), (returns_false, "False")]
)
def test_a_check_that_cannot_run_holds_the_document(check, told):
    (reason,) = objections(check)
    assert (reason.code, reason.named_fields) == ("gate_error", ())
    assert told in reason.describe()
    assert check.__name__ in reason.describe()


def test_a_function_is_kept_as_its_import_path():
    assert policy(passes) == policy(f"{__name__}:passes")
    with pytest.raises(ValueError, match="top of a module"):
        policy(lambda document: None)


@pytest.mark.parametrize("path", ["no_such_module:check", "json:no_such", "math:pi", f"{__name__}:is_async"])
def test_a_bad_check_is_refused_by_the_gate_and_not_by_the_policy(path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    loaded = policy(path)
    with pytest.raises(PolicyError, match=path):
        Gate(loaded)


def test_the_command_finds_a_check_in_the_current_folder(tmp_path):
    (tmp_path / "my_checks.py").write_text("def known(document):\n    return 'not a known vendor'\n")
    (tmp_path / "p.toml").write_text('checks = ["my_checks:known"]\n[types.doc.fields]\nvendor = "text"\n')
    command = [Path(sys.executable).with_name("gate"), "route", "-", "--policy", "p.toml", "--db", "x.db"]
    done = subprocess.run(command, cwd=tmp_path, input=json.dumps(RECORD), capture_output=True, text=True)
    assert json.loads(done.stdout)["reasons"][0]["message"] == "not a known vendor"
