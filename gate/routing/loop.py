"""Ask an extractor, decide, and ask again with feedback until the document is accepted or sent to review."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, Self, TypeVar

from gate.errors import InputError
from gate.model.decision import Decision, Route
from gate.model.extraction import Extraction
from gate.routing.retry_answers import Answer, AnswerReader

Original = TypeVar("Original")


class Decide(Protocol):
    def __call__(self, extraction: Extraction, /, *, previous: Sequence[Decision]) -> Decision: ...


@dataclass(frozen=True, slots=True)
class Attempt:
    extraction: Extraction
    decision: Decision


class Run(Generic[Original]):
    """Every attempt at one document.

    An error that the extractor raises passes through, and leaves the run as it was: drive it again to resume.
    """

    def __init__(
        self,
        decide: Decide,
        source: Original,
        *,
        id: str | None = None,
        type: str | None = None,
        extractor: str | None = None,
        tags: Mapping[str, Any] | None = None,
    ) -> None:
        self.attempts: list[Attempt] = []
        self._decide = decide
        self._source = source
        self._reader = AnswerReader(source, {"id": id, "type": type, "extractor": extractor, "tags": tags})

    @property
    def decision(self) -> Decision:
        return self.attempts[-1].decision

    @property
    def extraction(self) -> Extraction:
        return self.attempts[-1].extraction

    @property
    def done(self) -> bool:
        return bool(self.attempts) and self.decision.route is not Route.RETRY

    @property
    def feedback(self) -> str | None:
        """What to tell the extractor next."""
        return self.decision.feedback if self.attempts else None

    @property
    def cost_usd(self) -> float | None:
        return _total([attempt.extraction.cost_usd for attempt in self.attempts])

    @property
    def latency_s(self) -> float | None:
        return _total([attempt.extraction.latency_s for attempt in self.attempts])

    def take(self, answer: Answer) -> Decision:
        """Decide on the extractor's next answer."""
        extraction = self._reader.read(answer, self.extraction if self.attempts else None)
        decision = self._decide(extraction, previous=[attempt.decision for attempt in self.attempts])
        self.attempts.append(Attempt(extraction, decision))
        return decision

    def drive(self, extract: Callable[[Original, str | None], Answer]) -> Self:
        while not self.done:
            answer = extract(self._source, self.feedback)
            if inspect.iscoroutine(answer):
                answer.close()
                raise InputError("The extractor is async. Call `await gate.arun(...)` in place of `run`.")
            self.take(answer)
        return self

    async def adrive(self, extract: Callable[[Original, str | None], Awaitable[Answer]]) -> Self:
        import asyncio

        while not self.done:
            pending = extract(self._source, self.feedback)
            answer = await pending if inspect.isawaitable(pending) else pending
            # Deciding may write to a database, which must not stall the event loop.
            await asyncio.to_thread(self.take, answer)
        return self


def _total(figures: list[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return sum(known) if known else None


class Decider(ABC):
    """Gives the retry loop to whatever can decide."""

    @abstractmethod
    def decide(self, extraction: Extraction, *, previous: Sequence[Decision] = ()) -> Decision: ...

    def run(
        self,
        extract: Callable[[Original, str | None], Answer],
        source: Original,
        *,
        id: str | None = None,
        type: str | None = None,
        extractor: str | None = None,
        tags: Mapping[str, Any] | None = None,
    ) -> Run[Original]:
        """Call `extract(source, feedback)` until the document is accepted or sent to review.

        `source` is passed on unchanged each time. A `Source`, a dict of one, or a str is also the text that
        values are looked for in. `feedback` is None at first. `extract` returns an `Extraction` or a record,
        or only the fields (a dict, a pydantic model or JSON text), which then need `id` and `type` here.
        """
        return Run(self.decide, source, id=id, type=type, extractor=extractor, tags=tags).drive(extract)

    async def arun(
        self,
        extract: Callable[[Original, str | None], Awaitable[Answer]],
        source: Original,
        *,
        id: str | None = None,
        type: str | None = None,
        extractor: str | None = None,
        tags: Mapping[str, Any] | None = None,
    ) -> Run[Original]:
        """`run`, for an async extractor."""
        return await Run(self.decide, source, id=id, type=type, extractor=extractor, tags=tags).adrive(
            extract
        )
