"""Open a user's file, and cut it into records."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path

from gate.errors import InputError
from gate.formats.json_records import split_json
from gate.formats.raw import NOT_UTF8, FilePath, OnError, RawRecord

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx")
_STANDARD_INPUT = "-"
_BUFFER_BYTES = 2**16


def split_file(path: FilePath, on_error: OnError) -> Iterator[RawRecord]:
    file = "standard input" if str(path) == _STANDARD_INPUT else str(path)
    with _opened(path) as stream:
        if stream.peek().startswith((b"\xff\xfe", b"\xfe\xff")):
            raise InputError(f"{file} {NOT_UTF8}")
        yield from split_json(file, stream, on_error)


@contextmanager
def _opened(path: FilePath) -> Iterator[BufferedReader]:
    if str(path) == _STANDARD_INPUT:
        stdin = sys.stdin.buffer
        yield stdin if isinstance(stdin, BufferedReader) else BufferedReader(stdin)  # type: ignore[type-var]
        return
    try:
        stream = BufferedReader(Path(path).open("rb", buffering=0), _BUFFER_BYTES)  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    with stream:
        yield stream
