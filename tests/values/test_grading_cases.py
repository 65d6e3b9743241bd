import json
from pathlib import Path

import pytest

from gate.values.compare import verdict_of
from gate.values.readers import read
from gate.values.spec import FieldSpec

LINES = (Path(__file__).parents[1] / "cases" / "grading.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("case", [json.loads(line) for line in LINES], ids=lambda case: case["kind"])
def test_each_grading_case_gives_its_stated_verdict(case):
    spec = FieldSpec.model_validate(case["field"])
    assert verdict_of(read(spec, case["expected"]), read(spec, case["extracted"])) == case["verdict"]
