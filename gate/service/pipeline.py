"""Route a stream of raw records in batches, in order, in flat memory, on one core or several."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple, Self, TypeAlias, TypeVar

from gate.errors import InputError
from gate.formats.raw import RawRecord, Refusal
from gate.formats.reading import ExtractionReader
from gate.model.extraction import Extraction
from gate.service.drafting import Drafter
from gate.service.processes import Crew
from gate.service.recorder import Recorder
from gate.store.entries import Entry

BATCH_RECORDS = 1000
BATCH_BYTES = 8 * 2**20
BATCH_SECONDS = 1.0
_RUN_RECORDS = 25
_CHUNK_RECORDS = 100
_CHUNK_BYTES = 2**19
_CHUNKS_A_BATCH = BATCH_RECORDS // _CHUNK_RECORDS

Given = TypeVar("Given")
Made = TypeVar("Made")
Drafted = Entry | Refusal
Pause: TypeAlias = None
"""In a stream of records: nothing more is ready, so what is in hand should be stored now."""


class Batch(NamedTuple):
    drafts: list[Entry]
    refusals: list[Refusal]


class Pipeline:
    """Parses and decides. The caller commits each batch, so that all writing stays in one process."""

    def __init__(self, recorder: Recorder, reader: ExtractionReader, jobs: int = 1) -> None:
        self._recorder = recorder
        self.reader = reader
        self.jobs = jobs
        self._crew: Crew[list[RawRecord], list[Drafted]] | None = None
        self._crew_has: tuple[Drafter, ExtractionReader] | None = None
        if jobs > 1:
            self._current_crew()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._crew:
            self._crew.close()

    def batches(self, records: Iterable[RawRecord | Pause]) -> Iterator[Batch]:
        drafted = (
            _draft(lambda: self._recorder.drafter, self.reader, records)
            if self.jobs == 1
            else self._draft_in_crew(records)
        )
        batch, size, due = Batch([], []), 0, time.monotonic() + BATCH_SECONDS
        for item in drafted:
            if isinstance(item, Entry):
                batch.drafts.append(item)
            elif item:
                batch.refusals.append(item)
            size += _size(item) if item else 0
            count = len(batch.drafts) + len(batch.refusals)
            if count and (
                not item or count >= BATCH_RECORDS or size >= BATCH_BYTES or time.monotonic() > due
            ):
                yield batch
                batch, size, due = Batch([], []), 0, time.monotonic() + BATCH_SECONDS

    def _draft_in_crew(self, records: Iterable[RawRecord | Pause]) -> Iterator[Drafted | Pause]:
        waiting: deque[Future[list[Drafted]]] = deque()
        chunk: list[RawRecord] = []
        # Joined sources can make a short record huge, so chunks follow the size of what came back.
        chunk_records, chunk_bytes = 2, 0
        for record in _ending_in_a_pause(records):
            if record:
                chunk.append(record)
                chunk_bytes += len(record.content)
                if len(chunk) < chunk_records and chunk_bytes < _CHUNK_BYTES:
                    continue
            # Enough work is kept waiting for the crew to stay busy during a commit.
            kept = _CHUNKS_A_BATCH + 2 * self.jobs if record and self._crew_is_current() else 0
            while len(waiting) > kept:
                drafted = waiting.popleft().result()
                fitting = _CHUNK_BYTES * len(drafted) // (1 + sum(map(_size, drafted)))
                chunk_records = max(1, min(_CHUNK_RECORDS, fitting))
                yield from drafted
                kept = kept if self._crew_is_current() else 0
            if chunk:
                waiting.append(self._current_crew().submit(chunk))
                chunk, chunk_bytes = [], 0
            if not record:
                yield from waiting.pop().result() if waiting else ()
                yield None

    def _current_crew(self) -> Crew[list[RawRecord], list[Drafted]]:
        if self._crew is None or not self._crew_is_current():
            if self._crew:
                self._crew.close()
            self._crew_has = (self._recorder.drafter, self.reader)
            self._crew = Crew(partial(_draft_chunk, *self._crew_has), self.jobs)
        return self._crew

    def _crew_is_current(self) -> bool:
        """A suspension, an activation or a new reader calls for a new crew."""
        drafter, reader = self._crew_has or (None, None)
        return drafter is self._recorder.drafter and reader is self.reader


def _ending_in_a_pause(records: Iterable[RawRecord | Pause]) -> Iterator[RawRecord | Pause]:
    yield from records
    yield None


def _draft_chunk(drafter: Drafter, reader: ExtractionReader, chunk: list[RawRecord]) -> list[Drafted]:
    return [item for item in _draft(lambda: drafter, reader, chunk) if item]


def _draft(
    drafter: Callable[[], Drafter], reader: ExtractionReader, records: Iterable[RawRecord | Pause]
) -> Iterator[Drafted | Pause]:
    """Each step is taken for a run of records before the next, so that its code stays in the CPU's cache."""
    run: list[RawRecord] = []
    parsed: list[Extraction | Refusal] = []
    size = 0
    for record in _ending_in_a_pause(records):
        if record:
            run.append(record)
            parsed.append(extraction := _step(reader.parse, record, record))
            source = None if isinstance(extraction, Refusal) else extraction.source
            # The text may have been joined from elsewhere.
            size += max(len(record.content), sum(map(len, source.pages)) if source else 0)
            if len(run) < _RUN_RECORDS and size < _CHUNK_BYTES:
                continue
        decide = drafter().decide
        decided = [_step(decide, *pair) for pair in zip(parsed, run, strict=True)]
        yield from [_step(Entry.of, *pair) for pair in zip(decided, run, strict=True)]
        run, parsed, size = [], [], 0
        if not record:
            yield None


def _step(work: Callable[[Given], Made], given: Given | Refusal, record: RawRecord) -> Made | Refusal:
    if isinstance(given, Refusal):
        return given
    try:
        return work(given)
    except InputError as error:
        return record.refused(error)
    except OSError:
        raise
    except Exception as error:
        # One record must never stop the rest, or come back for ever.
        return record.refused(f"could not be decided: {type(error).__name__}: {error}")


def _size(item: Drafted) -> int:
    return len(item.input_json) + len(item.decision_json) if isinstance(item, Entry) else len(item.raw)
