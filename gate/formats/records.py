"""Open a user's file of any format, and cut it into records."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any

from gate.errors import InputError
from gate.formats.json_records import split_json
from gate.formats.raw import NOT_UTF8, FilePath, OnError, RawRecord
from gate.formats.sheets.columns import Kind
from gate.formats.sheets.delimited import find_header, read_delimited
from gate.formats.sheets.grid import MOST_ROWS_ABOVE_THE_HEADER
from gate.formats.sheets.rows import split_grid
from gate.formats.sheets.writing import SHEET_SUFFIXES
from gate.model.policy import Policy

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
SUFFIXES = JSON_SUFFIXES + SHEET_SUFFIXES
_STANDARD_INPUT = "-"
_BUFFER_BYTES = 2**16
_ZIP = b"PK\x03\x04"
_NOT_READ = {
    b"\xff\xfe": NOT_UTF8,
    b"\xfe\xff": NOT_UTF8,
    b"\xd0\xcf\x11\xe0": "is an old or encrypted Excel file. Save it as xlsx or CSV, with no password.",
    b"\x1f\x8b": "is compressed. Unpack it, or pipe it in as `-`.",
    b"%PDF": "is a PDF. Give the folder of documents with --sources.",
}


def split_file(path: FilePath, kind: Kind, policy: Policy | None, on_error: OnError) -> Iterator[RawRecord]:
    file = "standard input" if str(path) == _STANDARD_INPUT else str(path)
    suffix = Path(path).suffix.lower()
    with _opened(path) as stream:
        start = stream.peek()
        for signature, cause in _NOT_READ.items():
            if start.startswith(signature):
                raise InputError(f"{file} {cause}")
        if start.startswith(_ZIP) or suffix == ".xlsx":
            from gate.formats.sheets.workbook import read_workbook

            grids = read_workbook(file, stream)
        elif suffix in SHEET_SUFFIXES or (suffix not in JSON_SUFFIXES and _has_header(start)):
            grids = read_delimited(file, stream)
        else:
            yield from split_json(file, stream, on_error)
            return
        for grid in grids:
            yield from split_grid(grid, kind, policy, on_error)


def _has_header(start: bytes) -> bool:
    lines = start.decode("utf-8-sig", errors="replace").splitlines()[:MOST_ROWS_ABOVE_THE_HEADER]
    found = find_header(lines)
    return found is not None and not any(line.lstrip()[:1] in ("{", "[") for line in lines[: found[0] + 1])


@contextmanager
def _opened(path: FilePath) -> "Iterator[BufferedReader[Any]]":
    if str(path) == _STANDARD_INPUT:
        stdin = sys.stdin.buffer
        yield stdin if isinstance(stdin, BufferedReader) else BufferedReader(stdin)
        return
    try:
        stream = BufferedReader(Path(path).open("rb", buffering=0), _BUFFER_BYTES)  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    with stream:
        yield stream
