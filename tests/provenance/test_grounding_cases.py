import json
from pathlib import Path

import pytest

from gate.checks.provenance import locate
from gate.model.extraction import Source
from gate.values.spec import FieldSpec

LINES = (Path(__file__).parents[1] / "cases" / "grounding.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("case", [json.loads(line) for line in LINES], ids=lambda case: case["kind"])
def test_each_grounding_case_gives_its_stated_place(case):
    spec = FieldSpec.model_validate(case["field"])
    place = locate(spec, case["value"], Source(pages=case["pages"]), case.get("quote"))
    found = place and (place.page, place.start, place.text)
    assert found == ((case["page"], case["start"], case["text"]) if case["found"] else None)
