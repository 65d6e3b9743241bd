import subprocess
import sys
from datetime import date
from decimal import Decimal

import pytest

import gate
from gate import Extraction
from gate.atomic import atomic_write
from gate.errors import InputError


def parse(**changes):
    return Extraction.parse({"id": "a", "type": "bill", "fields": {}} | changes)


@pytest.mark.parametrize("confidence", [float("nan"), float("inf"), -0.1, 1.5, True, "high"])
def test_a_confidence_that_is_no_probability_is_refused(confidence):
    claim = {"value": 1, "confidence": confidence}
    with pytest.raises(InputError, match=r"total\.confidence"):
        parse(fields={"total": claim})
    with pytest.raises(InputError, match="row 2, amount: confidence"):
        parse(fields={"rows": [{"amount": 1}, {"amount": claim}]})


def test_a_percentage_for_a_confidence_gets_a_hint():
    with pytest.raises(InputError, match=r"write 0\.93"):
        parse(fields={"total": {"value": 1, "confidence": 93}})


def test_a_missing_confidence_stays_missing():
    assert parse(fields={"total": 1}).fields["total"].confidence is None


def test_a_misspelt_key_is_refused_and_a_users_own_key_is_kept():
    with pytest.raises(InputError, match="Did you mean 'review_requested'"):
        parse(review_requsted=True)
    assert b'"batch":7' in parse(batch=7).to_json()


@pytest.mark.parametrize(
    ("answer", "asked"), [(True, True), ({"value": "yes"}, True), (False, False), (None, False)]
)
def test_a_request_for_review_inside_the_fields_is_heard(answer, asked):
    extraction = parse(fields={"review_requested": answer})
    assert (extraction.review_requested, extraction.fields) == (asked, {})


def test_python_values_and_broken_text_survive_storage_unchanged():
    fields = {"a": Decimal("1.250"), "b": date(2026, 6, 12), "c": "x\ud800y", "d": float("nan"), "e": 10**30}
    extraction = parse(fields=fields, source={"pages": ["\udfff\x00"]})
    assert Extraction.model_validate_json(extraction.to_json()) == extraction
    assert [claim.value for claim in extraction.fields.values()] == [
        1.25,
        "2026-06-12",
        "x\ufffdy",
        "nan",
        str(10**30),
    ]


def test_the_digest_follows_content_and_not_key_order():
    digest = parse(fields={"a": 1, "b": 2}).content_digest()
    assert parse(fields={"b": {"value": 2}, "a": 1}).content_digest() == digest
    assert parse(fields={"a": 1, "b": 3}).content_digest() != digest


def test_nesting_past_the_limit_is_refused():
    nested = []
    for _ in range(5000):
        nested = [nested]
    with pytest.raises(InputError, match="nested deeper"):
        parse(fields={"a": nested})


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(RuntimeError), atomic_write(tmp_path / "out") as file:
        file.write(b"half")
        raise RuntimeError
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def test_every_public_name_can_be_imported():
    assert all(getattr(gate, name).__name__ == name for name in gate.__all__)


def test_routing_and_help_load_no_heavy_library():
    program = (
        "import sys, gate.cli.app; from gate import Calibration, Gate, Policy;"
        "print(*{'sklearn', 'scipy', 'numpy', 'sqlalchemy', 'fastapi'} & sys.modules.keys())"
    )
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
        == "\n"
    )


def test_source_text_outside_pages_is_refused_and_not_left_unread():
    with pytest.raises(InputError, match="pages"):
        Extraction.parse({"id": "a", "type": "doc", "fields": {}, "source": {"text": "Total 5.00"}})
