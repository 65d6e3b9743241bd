"""Run the retry loop over many documents at once."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from gate.errors import GateError, InputError
from gate.extractors.documents import Original
from gate.extractors.journal import Journal
from gate.extractors.model import ModelAccessError, ModelExtractor, UnansweredError
from gate.extractors.schema import choose_type
from gate.model.extraction import Extraction
from gate.model.policy import Policy
from gate.routing.loop import Run
from gate.routing.router import Gate

_UNANSWERED_IN_A_ROW = 5


@dataclass(slots=True)
class Tally:
    """What this run did. Earlier runs count only in `done_before`."""

    extracted: int = 0
    done_before: int = 0
    unfinished: int = 0
    failed: int = 0
    """Documents whose last answer was cut off, refused or malformed."""
    answers: int = 0
    retries: int = 0
    cost_usd: float | None = None
    latency_s: float = 0
    stopped: str | None = None

    def count(self, answer: Extraction) -> None:
        self.answers += 1
        self.retries += answer.attempt > 1
        self.latency_s += answer.latency_s or 0
        if answer.cost_usd is not None:
            self.cost_usd = (self.cost_usd or 0) + answer.cost_usd


@dataclass
class Batch:
    policy: Policy
    model: ModelExtractor
    journal: Journal
    extractor: str
    type: str | None
    on_problem: Callable[[str], object]
    on_progress: Callable[[int], object]

    def __post_init__(self) -> None:
        self.tally = Tally()
        self._gate = Gate(self.policy)
        self._unanswered_in_a_row = 0

    def require_same_prompt(self, earlier: Iterable[Extraction]) -> None:
        """Answers to two prompts under one name would be calibrated as one extractor."""
        for extraction in earlier:
            is_ours = extraction.extractor == self.extractor and extraction.type in self.policy.types
            if is_ours and _noted(extraction, "prompt_digest") != self.model.prompt_digest(extraction.type):
                raise InputError(
                    f"The output has answers of '{self.extractor}' to another model, schema or prompt. "
                    "Give this one a new name with --extractor, or another file with --out."
                )

    async def run(self, originals: Iterator[Original], concurrency: int) -> Tally:
        async def work() -> None:
            while not self.tally.stopped and (original := next(originals, None)):
                await self._finish(original)
                self.on_progress(self.tally.extracted + self.tally.done_before)

        async with self.model.model:
            # Answers that are on their way are paid for, so an error in one worker waits for the others.
            outcomes = await asyncio.gather(*(work() for _ in range(concurrency)), return_exceptions=True)
        for outcome in outcomes:
            if isinstance(outcome, BaseException):
                raise outcome
        return self.tally

    async def _finish(self, original: Original) -> None:
        try:
            await self._drive(original)
        except GateError as error:
            self.tally.unfinished += 1
            self._unanswered_in_a_row += isinstance(error, UnansweredError) and error.may_pass
            if isinstance(error, ModelAccessError):
                self.tally.stopped = str(error)
                return
            self.on_problem(f"{original.id}: {error}")
            if self._unanswered_in_a_row >= _UNANSWERED_IN_A_ROW:
                self.tally.stopped = f"The model did not answer on {_UNANSWERED_IN_A_ROW} documents in a row."

    async def _drive(self, original: Original) -> None:
        type = choose_type(self.policy, original.type or self.type).name
        notes = {"document_digest": original.digest(), "prompt_digest": self.model.prompt_digest(type)}
        heading = {"id": original.id, "type": type, "extractor": self.extractor}
        run = Run(self._gate.decide, original.source, tags=original.tags, **heading)
        for saved in self.journal.saved(original.id, self.extractor):
            if _noted(saved, "document_digest") != notes["document_digest"] or saved.type != type:
                raise InputError("it has changed since it was extracted. Give it a new id, or another --out.")
            run.take(saved)
        if run.done:
            self.tally.done_before += 1
            return
        while not run.done:
            answer = await self.model.extract(original, type, run.feedback)
            self._unanswered_in_a_row = 0
            run.take(answer.model_copy(update=notes))
            self.journal.add(run.extraction)
            self.tally.count(run.extraction)
        self.tally.extracted += 1
        self.tally.failed += run.extraction.failure is not None


def _noted(extraction: Extraction, key: str) -> object:
    return (extraction.model_extra or {}).get(key)
