"""The output of `gate extract`, which is also its record of what is done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from gate.errors import InputError
from gate.formats.raw import RawRecord
from gate.model.extraction import Extraction


class Journal:
    """One attempt a line, added as it arrives, so that no answer is paid for twice."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._offsets: dict[tuple[str, str], list[int]] = {}

    def saved(self, document_id: str, extractor: str) -> list[Extraction]:
        attempts = []
        for offset in self._offsets.get((document_id, extractor), ()):
            self._file.seek(offset)
            attempts.append(_parse(self._file.readline()))
        return attempts

    def add(self, extraction: Extraction) -> None:
        self._file.write(extraction.to_json() + b"\n")
        self._file.flush()

    def load(self, path: Path) -> Iterator[Extraction]:
        """Index and yield what an earlier run wrote, and drop a last line that it left unfinished."""
        offset = self._file.seek(0)
        for number, line in enumerate(self._file, 1):
            if line.strip():
                try:
                    extraction = _parse(line)
                except InputError as error:
                    if not _is_torn(line):
                        raise InputError(
                            f"{path}, line {number}: {error} It was not written by `gate extract`, "
                            "so name another file with --out."
                        ) from error
                    self._file.truncate(offset)
                    break
                self._offsets.setdefault((extraction.id, extraction.extractor), []).append(offset)
                yield extraction
            offset += len(line)
            if not line.endswith(b"\n"):
                self._file.write(b"\n")
                break
        self._file.seek(0, os.SEEK_END)


def _parse(line: bytes) -> Extraction:
    return Extraction.parse(RawRecord("", 1, line).decode())


def _is_torn(line: bytes) -> bool:
    if line.endswith(b"\n") or not line.startswith(b'{"'[: len(line)]):
        return False
    try:
        RawRecord("", 1, line).decode()
    except InputError:
        return True
    return False


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path.with_name(f".{path.name}.lock")).acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another `gate extract` is writing {path}. Wait for it to end.") from None
    with lock, path.open("a+b") as file:
        yield Journal(file)
