import asyncio
import json
from pathlib import Path

import pytest
from pydantic import BaseModel

from gate import Extraction, Gate, Policy, Source, calibrate
from gate.errors import InputError
from gate.model.label import Label
from gate.routing.loop import Run

POLICY = Policy.model_validate({"max_retries": 2, "types": {"doc": {"fields": {"issued": "date"}}}})
GATE = Gate(POLICY)
SOURCE = Source(name="a.pdf", pages=["Issued 12 June 2026"])
RIGHT, WRONG = {"issued": "2026-06-12"}, {"issued": "soon"}
NAMES = {"id": "1", "type": "doc"}


class Fields(BaseModel):
    issued: str


class Extractor:
    def __init__(self, *answers):
        self.answers, self.calls = list(answers), []

    def __call__(self, source, feedback):
        self.calls.append((source, feedback))
        if isinstance(answer := self.answers.pop(0), Exception):
            raise answer
        return answer


def routes(run):
    return [attempt.decision.route for attempt in run.attempts]


def test_each_attempt_gets_the_original_document_and_is_kept():
    extract = Extractor({"fields": WRONG, "cost_usd": 1}, {"fields": RIGHT, "cost_usd": 2})
    run = GATE.run(extract, SOURCE, **NAMES)
    assert extract.calls == [(SOURCE, None), (SOURCE, run.attempts[0].decision.feedback)]
    assert [attempt.extraction.fields["issued"].value for attempt in run.attempts] == ["soon", "2026-06-12"]
    assert (routes(run), run.extraction.attempt, run.cost_usd) == (["retry", "review"], 2, 3)


def test_the_async_twin_decides_the_same():
    answers = Extractor(WRONG, RIGHT)

    async def extract(source, feedback):
        return answers(source, feedback)

    run = asyncio.run(GATE.arun(extract, SOURCE, **NAMES))
    assert run.attempts == GATE.run(Extractor(WRONG, RIGHT), SOURCE, **NAMES).attempts
    with pytest.raises(InputError, match="arun"):
        GATE.run(extract, SOURCE, **NAMES)


@pytest.mark.parametrize("source", [SOURCE, SOURCE.pages[0], SOURCE.model_dump()])
@pytest.mark.parametrize(
    "answer",
    [RIGHT, {"fields": RIGHT}, json.dumps(RIGHT), Fields(**RIGHT), Extraction(**NAMES, fields=RIGHT)],
)
def test_answers_and_sources_come_in_many_forms(source, answer):
    run = GATE.run(Extractor(answer), source, **NAMES)
    assert run.decision.fields["issued"].provenance.text == "12 June 2026"


def test_an_answer_brings_its_own_text_only_when_the_caller_has_none():
    answer = {"fields": RIGHT, "source": {"pages": ["2026-06-12"]}}
    assert GATE.run(Extractor(answer), Path("a.pdf"), **NAMES).extraction.source.pages == ["2026-06-12"]
    assert GATE.run(Extractor(answer), SOURCE, **NAMES).extraction.source == SOURCE
    assert GATE.run(Extractor(json.dumps(answer)), Path("a.pdf"), **NAMES).extraction.source is None


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ('{"issued": "2026', '{"issued": "2026'),
        ("[]", "not an object"),
        (None, "not an object"),
        ({"issued": {"value": "2026-06-12", "confidence": 93}}, "0.93"),
    ],
)
def test_a_malformed_answer_is_retried(answer, told):
    run = GATE.run(Extractor(answer, RIGHT), SOURCE, **NAMES)
    assert routes(run) == ["retry", "review"]
    assert told in run.attempts[0].decision.feedback
    repeated = GATE.run(Extractor(answer, answer), SOURCE, **NAMES)
    assert "no_progress" in [reason.code for reason in repeated.decision.reasons]


@pytest.mark.parametrize("form", [dict, json.dumps])
def test_an_answer_that_asks_for_review_is_not_retried(form):
    assert routes(GATE.run(Extractor(form(WRONG | {"review_requested": True})), SOURCE, **NAMES)) == [
        "review"
    ]


def test_an_outage_passes_through_and_the_run_resumes_without_it_in_feedback():
    extract = Extractor(WRONG, ConnectionError("429"), RIGHT)
    run = Run(GATE.decide, SOURCE, **NAMES)
    with pytest.raises(ConnectionError):
        run.drive(extract)
    assert routes(run.drive(extract)) == ["retry", "review"]
    assert extract.calls[2] == extract.calls[1]


def test_the_callers_mistake_is_an_error_and_never_feedback():
    with pytest.raises(InputError, match="id="):
        GATE.run(Extractor(RIGHT), SOURCE)
    with pytest.raises(InputError, match="pages"):
        GATE.run(Extractor(), {"pages": 3}, **NAMES)


@pytest.mark.parametrize(("attempts_labelled", "route"), [((1,), "review"), ((1, 2), "auto_accept")])
def test_a_retried_document_clears_only_on_labelled_retries(attempts_labelled, route):
    extractions = [
        Extraction(id=f"{n}/{attempt}", type="doc", attempt=attempt, fields=RIGHT, source=source)
        for attempt in attempts_labelled
        for n in range(200)
        for source in [Source(pages=[f"Issued 12 June 2026\n\nCopy {attempt}-{n}"])]
    ]
    labels = [Label(id=extraction.id, fields=RIGHT) for extraction in extractions]
    gate = Gate(POLICY, calibrate(POLICY, extractions, labels))
    assert routes(gate.run(Extractor(WRONG, RIGHT), extractions[-1].source, **NAMES)) == ["retry", route]


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"issued": "2026-06-13", "issued": "2026-06-12"}', "'issued' twice"), (b"\xff", "not UTF-8")],
)
def test_json_text_that_has_no_one_reading_is_retried(text, cause):
    first = GATE.run(Extractor(text, RIGHT), SOURCE, **NAMES).attempts[0].decision
    assert (first.route, cause in first.feedback) == ("retry", True)


def test_a_long_number_in_json_text_keeps_its_digits():
    run = GATE.run(Extractor('{"issued": "2026-06-12", "ref": 123456789012345678901234}'), SOURCE, **NAMES)
    assert run.extraction.fields["ref"].value == "123456789012345678901234"
