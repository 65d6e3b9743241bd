"""What a person hands in, read and checked before anything is saved."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import ConfigDict, Field

from gate.checks.totals.check import check_totals
from gate.errors import InputError
from gate.evaluation.grading import read_label
from gate.model.limits import MAX_FIELDS
from gate.model.plain import Name, Plain
from gate.model.policy import CALCULATED_TOTAL
from gate.model.totals import Totals
from gate.service.review.answers import Answer, confirmed_answer, describe_reading, typed_answer
from gate.service.review.case import Case
from gate.service.review.errors import AnswerError, Problem
from gate.values.record import Record, suggestion


class Message(Record):
    """Built at once: FastAPI misreads a request's model whose building is put off."""

    model_config = ConfigDict(defer_build=False)


class Submission(Message):
    confirmed: list[Name] = Field(
        default_factory=list, max_length=MAX_FIELDS, description="Fields whose extracted value is right."
    )
    values: dict[Name, Plain] = Field(
        default_factory=dict,
        max_length=MAX_FIELDS,
        description="Corrections, or an audit's blind answers. Null means absent.",
    )
    reject: bool = Field(default=False, strict=True, description="Hand on no values for this document.")
    accept_mismatch: bool = Field(
        default=False, strict=True, description="Save although the amounts do not add up."
    )


@dataclass
class Checked:
    answers: dict[str, Answer] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    readings: dict[str, str] = field(default_factory=dict)
    """How each single value that was typed is understood, in words."""
    totals: Totals | None = None
    mismatch: bool = False
    """Saving takes `accept_mismatch`."""

    def require_complete(self, case: Case, submission: Submission) -> None:
        problems = list(self.problems)
        # Rejecting must not be a way round an audit's disagreements, or errors would drop out of the sample.
        needed = case.disputes if submission.reject else case.to_check
        open_fields = set(needed) - self.answers.keys() - {problem.field for problem in problems}
        message = "Give its value, or null." if case.stage == "blind" else "Confirm or correct it."
        problems += [Problem(field=name, message=message) for name in needed if name in open_fields]
        if (
            self.totals
            and self.mismatch
            and not (problems or submission.accept_mismatch or submission.reject)
        ):
            remedy = "Correct it, or accept the mismatch if the document itself has it."
            problems.append(Problem(message=f"{self.totals.describe()} {remedy}"))
        if problems:
            raise AnswerError(problems)


def check_submission(case: Case, submission: Submission) -> Checked:
    """In a blind audit, nothing in the result depends on what the extractor gave."""
    checked = Checked()
    blind = case.stage == "blind"
    known = case.gated if blind else case.names
    for name in [*submission.confirmed, *submission.values]:
        try:
            if name not in known:
                raise InputError(f"There is no such field to check. {suggestion(name, known)}")
            if name in submission.confirmed and (blind or name in submission.values):
                raise InputError("A blind audit takes values only." if blind else "It is also confirmed.")
            checked.answers[name] = _answer(case, name, submission, checked)
        except AnswerError as error:
            checked.problems += error.problems
        except InputError as error:
            checked.problems.append(Problem(field=name, message=str(error)))
    if not blind:
        _recheck_totals(case, checked)
    return checked


def _answer(case: Case, name: str, submission: Submission, checked: Checked) -> Answer:
    spec = case.specs.get(name)
    if spec is None:
        given = submission.values.get(name, case.extraction.fields[name].value)
        return Answer(given, given, [])
    if name not in submission.values:
        return confirmed_answer(name, case.extracted[name])
    rows = case.extracted[name].raw if case.extracted[name].rows and case.stage != "blind" else ()
    answer = typed_answer(name, spec, submission.values[name], {key for row in rows for key in row})
    if not (spec.columns or spec.many):
        checked.readings[name] = describe_reading(read_label(spec, answer.label).reading)
    return answer


def _recheck_totals(case: Case, checked: Checked) -> None:
    spec = case.document_type.totals if case.document_type else None
    if spec is None:
        return
    labels: dict[str, Any] = {
        name: each.label for name, each in checked.answers.items() if name in case.specs
    }
    fields = case.extracted | {name: read_label(case.specs[name], label) for name, label in labels.items()}
    claims = dict(case.extraction.fields)
    if fields[spec.table].rows:
        # The extractor's own sum says nothing about rows that a person has checked.
        claims.pop(CALCULATED_TOTAL, None)
    checked.totals = check_totals(spec, fields, case.extraction.model_copy(update={"fields": claims}), None)
    added_up_before = case.decision.totals is not None and case.decision.totals.status == "match"
    checked.mismatch = checked.totals.status == "mismatch" and (
        spec.on_mismatch == "review" or added_up_before
    )
