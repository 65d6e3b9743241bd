"""Route every file that appears in a folder: commit its records, and only then move it."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from gate.errors import InputError
from gate.formats.raw import FilePath, RawRecord, Refusal
from gate.service.events import event
from gate.service.pipeline import Batch, Pipeline
from gate.service.recorder import Recorder
from gate.store.errors import StoreError
from gate.store.settings import read_counter, set_counter
from gate.worker.delivery import deliver
from gate.worker.inbox import DONE, FAILED, Claim, Inbox
from gate.worker.patience import Patience, pause

POLL_SECONDS = 0.2
_GROUP_FILES = 200
_GROUP_BYTES_A_JOB = 2**22
"""The cores are idle during a group's last commit, so a group grows with their number."""
_LARGE_BYTES = 2**21
_BYTES_KEPT_OF_A_FILE = 2**16


@dataclass
class Totals:
    files: int = 0
    decided: int = 0
    already_stored: int = 0
    dead_letters: int = 0


class FolderWorker:
    """Any number of these may share a folder and a store."""

    def __init__(self, inbox: Inbox, recorder: Recorder, pipeline: Pipeline, patience: Patience) -> None:
        self.totals = Totals()
        self._inbox = inbox
        self._recorder = recorder
        self._pipeline = pipeline
        self._patience = patience
        self._stopping = patience.stopping
        self._sources_changed_at = self._open_sources()

    def run(self, *, once: bool = False) -> None:
        """With `once`, return when no file is ready or about to be."""
        while not self._stopping():
            if not self._sweep():
                if once and not self._inbox.settling:
                    break
                pause(POLL_SECONDS, self._stopping)
        for name in self._inbox.being_written:
            event("file_left", logging.WARNING, file=name, cause="it is still being written")

    def _sweep(self) -> bool:
        """Small files share a commit. A large one goes alone, and is bookmarked as it goes."""
        group: list[Claim] = []
        worked, room = False, 0
        for claim in self._inbox.claims():
            worked = True
            large = claim.size >= _LARGE_BYTES
            if large or len(group) >= _GROUP_FILES or room <= 0:
                self._route(group)
                group, room = [], _GROUP_BYTES_A_JOB * self._pipeline.jobs
            if large:
                self._route([claim], bookmarked=True)
            else:
                group.append(claim)
                room -= claim.size
            if self._stopping():
                break
        self._route(group)
        return worked

    def _route(self, group: list[Claim], *, bookmarked: bool = False) -> None:
        try:
            if group and not self._stopping():
                self._route_claimed(group, self._bookmark(group[0]) if bookmarked else None)
        finally:
            for claim in group:
                claim.release()

    def _route_claimed(self, group: list[Claim], bookmark: str | None) -> None:
        if self._sources_changed_at != _changed_at(self._pipeline.reader.sources):
            self._pipeline.reader = replace(self._pipeline.reader)
            self._sources_changed_at = self._open_sources()
        refusals: list[Refusal] = []
        unreadable: set[str] = set()
        done = self._patience.call(partial(self._read_bookmark, bookmark)) if bookmark else 0
        records = (record for claim in group for record in self._records(claim, refusals, unreadable))
        for batch in self._pipeline.batches(islice(records, done, None)):
            done += len(batch.drafts) + len(batch.refusals)
            self._deliver(batch)
            if bookmark:
                self._patience.call(partial(self._set_bookmark, bookmark, done))
                if self._stopping():
                    return
        self._deliver(Batch([], refusals))
        for claim in group:
            # One that has grown meanwhile stays, and is read again.
            with suppress(FileNotFoundError):
                if claim.is_unchanged():
                    moved = claim.move_to(FAILED if claim.path.name in unreadable else DONE)
                    self.totals.files += 1
                    event("file_moved", file=claim.path.name, to=str(moved))
        if bookmark:
            self._patience.call(partial(self._set_bookmark, bookmark, 0))

    def _open_sources(self) -> int | None:
        """A fault in the sources or the format's name stops the worker here, and no file is blamed."""
        reader = self._pipeline.reader
        changed_at = _changed_at(reader.sources)
        list(reader.split(os.devnull, lambda bad: event("source_refused", logging.WARNING, line=bad.line)))
        return changed_at

    def _records(self, claim: Claim, refusals: list[Refusal], unreadable: set[str]) -> Iterator[RawRecord]:
        """A file that cannot be cut into records in full has failed: no dead letter holds the rest."""

        def refuse(refusal: Refusal) -> None:
            unreadable.add(claim.path.name)
            refusals.append(refusal)
            if len(refusals) >= _GROUP_FILES:
                self._deliver(Batch([], refusals))
                refusals.clear()

        try:
            yield from self._pipeline.reader.split(claim.path, refuse)
        except (OSError, StoreError):
            raise
        except Exception as error:
            # One file must never stop the rest, or come back for ever.
            cause = error if isinstance(error, InputError) else f"could not be read: {error!r}"
            if claim.path.exists():
                refuse(Refusal(str(claim.path), 0, str(cause), claim.start(_BYTES_KEPT_OF_A_FILE)))

    def _deliver(self, batch: Batch) -> None:
        recorded = self._patience.call(partial(deliver, self._recorder, batch))
        new = sum(result.new for result in recorded)
        self.totals.decided += new
        self.totals.already_stored += len(recorded) - new
        self.totals.dead_letters += len(batch.refusals)

    def _bookmark(self, claim: Claim) -> str | None:
        """Names this content as this reader reads it, so that a bookmark can never skip other records."""
        reader = self._pipeline.reader
        settings = repr((reader.format, reader.type, reader.extractor, reader.sources)).encode()
        with suppress(FileNotFoundError), claim.path.open("rb") as file:
            return "bookmark/" + hashlib.file_digest(file, lambda: hashlib.sha256(settings)).hexdigest()
        return None

    def _read_bookmark(self, name: str) -> int:
        with self._recorder.store.read() as connection:
            return read_counter(connection, name)

    def _set_bookmark(self, name: str, records: int) -> None:
        with self._recorder.store.write() as connection:
            set_counter(connection, name, records)


def _changed_at(path: FilePath | None) -> int | None:
    return Path(path).stat().st_mtime_ns if path else None
