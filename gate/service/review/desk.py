"""The review queue as one person sees it. The pages and the API both come through here."""

import logging
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta
from typing import Literal

import sqlalchemy as sa

from gate.model.decision import Route
from gate.service.events import event
from gate.service.oversight.monitoring import record_audit
from gate.service.review import claims
from gate.service.review.answers import Answer, confirmed_answer, typed_answer
from gate.service.review.case import BlindCase, Case
from gate.service.review.errors import AnswerError, NotYoursError
from gate.service.review.submission import Checked, Submission, check_submission
from gate.store import waiting as queue
from gate.store.columns import now
from gate.store.database import Store
from gate.store.reviews import Outcome, add_review
from gate.store.waiting import QueueFilter, Waiting

DEFAULT_LEASE = timedelta(minutes=15)
_EVERYTHING = QueueFilter()


class Desk:
    def __init__(self, store: Store, person: str, lease: timedelta = DEFAULT_LEASE) -> None:
        self._store = store
        self._person = person
        self._lease = lease

    def queue(self, wanted: QueueFilter = _EVERYTHING, *, after: int = 0, limit: int = 50) -> list[Waiting]:
        """Oldest first. A blind audit shows neither its reasons nor whether it was held."""
        with self._store.read() as connection:
            page = queue.select_waiting(connection, *queue.matching(wanted), after=after, limit=limit)
        return [entry._replace(codes="", for_review=False) if entry.blind else entry for entry in page]

    def claim_next(self, wanted: QueueFilter = _EVERYTHING, skip: Collection[str] = ()) -> str | None:
        """Lease the oldest document that is free, in place of any other, and return its decision id."""
        with self._store.write() as connection:
            found = claims.find_next(connection, self._person, wanted, skip)
            if found is None:
                queue.release(connection, self._person)
                return None
            claims.take(connection, found, self._person, now() + self._lease)
        return found.decision_id

    def claim(self, decision_id: str) -> None:
        with self._store.write() as connection:
            found = claims.find_open(connection, self._person, decision_id)
            claims.take(connection, found, self._person, now() + self._lease)

    def release(self) -> None:
        with self._store.write() as connection:
            queue.release(connection, self._person)

    def case(self, decision_id: str) -> Case | BlindCase:
        case = self._load(decision_id)
        if case.waiting.holder != self._person:
            raise NotYoursError("You do not hold this document, or your claim has run out. Take it again.")
        return case.as_shown()

    def check(self, decision_id: str, submission: Submission) -> Checked:
        """Read the answers so far, and save nothing. As a sign of life, it renews the lease."""
        case = self._load(decision_id)
        if (case.waiting.held_until or now()) - now() < self._lease * 0.9:
            with self._store.write() as connection:
                self._require_unchanged(connection, case)
                queue.lease(connection, case.waiting.seq, self._person, now() + self._lease)
        return check_submission(case, submission)

    def submit(self, decision_id: str, submission: Submission) -> Literal["saved", "settle"]:
        """After "settle", the blind answers are fixed, and `case` shows what is left to decide."""
        case = self._load(decision_id)
        blind = case.stage == "blind"
        if blind and submission.reject:
            # Nothing in it is a value of this type, so whatever was extracted counts as wrong.
            submission = Submission(values=dict.fromkeys(case.gated), reject=True)
        elif case.stage == "review" and submission.reject:
            submission = Submission(reject=True)
        checked = check_submission(case, submission)
        checked.require_complete(case, submission)
        outcome: Outcome = "rejected" if submission.reject else "accepted"
        if not blind:
            self._save(case, _blind_answers(case) | checked.answers, outcome)
            return "saved"
        typed = {name: answer.label for name, answer in checked.answers.items()}
        compared = replace(case, typed=typed)
        if submission.reject or not compared.needs_a_second_look:
            self._save(case, _blind_answers(compared), outcome)
            return "saved"
        with self._store.write() as connection:
            self._require_unchanged(connection, case)
            queue.keep_blind_answers(connection, case.waiting.seq, self._person, typed)
            queue.lease(connection, case.waiting.seq, self._person, now() + self._lease)
        return "settle"

    def _load(self, decision_id: str) -> Case:
        with self._store.read() as connection:
            return claims.load_case(connection, claims.find_open(connection, self._person, decision_id))

    def _require_unchanged(self, connection: sa.Connection, case: Case) -> None:
        found = claims.find_open(connection, self._person, case.decision_id)
        if found.blind != (case.stage == "blind"):
            raise NotYoursError("The blind answers for this document are in already. Open it again.")

    def _save(self, case: Case, answers: dict[str, Answer], outcome: Outcome) -> None:
        stored, audit = case.stored, case.waiting.for_audit
        labels = {name: answer.label for name, answer in answers.items()}
        wrong = {name for name in labels if name not in case.specs or not case.agrees(name, labels[name])}
        # What was accepted and is right has been handed on already. A retry has nothing to hand on.
        settles = stored.route == Route.REVIEW or (
            stored.route == Route.AUTO_ACCEPT and (outcome == "rejected" or _changes_values(case, answers))
        )
        with self._store.write() as connection:
            self._require_unchanged(connection, case)
            add_review(
                connection,
                stored.seq,
                self._person,
                outcome,
                {name: answer.value for name, answer in answers.items()},
                labels=labels,
                units={name: answer.units for name, answer in answers.items()},
                audit=audit,
                settles=settles,
            )
            queue.release(connection, self._person, stored.seq)
            suspended = []
            if audit and case.document_type:
                blank = {name: case.extracted[name].blank for name in case.gated}
                suspended = record_audit(connection, stored, case.document_type, blank, wrong)
        facts = {"id": stored.document_id, "decision_id": stored.decision_id, "reviewer": self._person}
        event("audited" if audit else "reviewed", logging.INFO, **facts, outcome=outcome)
        for cell in suspended:
            stratum = case.decision.stratum.model_dump()
            event("suspended", logging.ERROR, stratum=stratum, field=cell.field, blank=cell.blank)


def _blind_answers(case: Case) -> dict[str, Answer]:
    """Where the two agree, the extractor's spelling stays: the auditor was not asked to match it."""
    return {
        name: (name not in case.disputes and _as_extracted(case, name))
        or typed_answer(name, case.specs[name], label)
        for name, label in (case.typed or {}).items()
    }


def _as_extracted(case: Case, name: str) -> Answer | None:
    try:
        return confirmed_answer(name, case.extracted[name])
    except AnswerError:
        return None


def _changes_values(case: Case, answers: dict[str, Answer]) -> bool:
    return any(
        name not in case.specs or answer != _as_extracted(case, name) for name, answer in answers.items()
    )
