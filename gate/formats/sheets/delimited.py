"""Read and write CSV and TSV."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from io import TextIOWrapper
from itertools import chain, islice
from typing import BinaryIO

from gate.errors import InputError
from gate.formats.sheets.grid import (
    MOST_ROWS_ABOVE_THE_HEADER,
    NO_HEADER,
    Cell,
    Grid,
    Row,
    header_width,
)
from gate.model.limits import MAX_RECORD_BYTES

_DELIMITERS = ",;\t|"
_LONGEST_HEADER = 2**20
# A spreadsheet would run such text as a formula. A leading apostrophe keeps it text; reading undoes that.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NEGATIVE_NUMBER = re.compile(r"-[\d.,]+")


def read_delimited(file: str, stream: BinaryIO) -> Iterator[Grid]:
    # Bytes that are not UTF-8 are carried along, so that only their own row is refused.
    text = TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape", newline=None)
    try:
        lines = iter(lambda: text.readline(MAX_RECORD_BYTES + 1), "")
        top = list(_top(lines))
        if not any(line.strip() for line in top):
            return
        if (found := find_header(top)) is None:
            raise InputError(f"{file} {NO_HEADER}")
        skipped, delimiter = found
        rows = _rows(chain(top[skipped:], lines), delimiter, skipped)
        yield Grid(file, next(rows), rows, semicolons=delimiter == ";")
    finally:
        if not stream.closed:
            text.detach()


def _top(lines: Iterator[str]) -> Iterator[str]:
    size = 0
    for line in islice(lines, MOST_ROWS_ABOVE_THE_HEADER):
        yield line
        if (size := size + len(line)) > _LONGEST_HEADER:
            return


def find_header(lines: Sequence[str]) -> tuple[int, str] | None:
    """The number of lines above the header, and the delimiter. A title with an "ID" in it is narrower."""
    best, widest = None, 0
    for position, line in enumerate(lines):
        if len(line) <= _LONGEST_HEADER and "id" in line.casefold():
            for delimiter in _DELIMITERS:
                width = header_width(next(_rows(iter(lines[position:]), delimiter, 0)).cells)
                if width > widest and (best is None or widest <= 2 or best[0] == position):
                    best, widest = (position, delimiter), width
    return best


def _rows(lines: Iterator[str], delimiter: str, skipped: int) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES + 1))
    taken = _Lines(lines)
    reader = csv.reader(taken, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        first, taken.size = skipped + taken.count + 1, 0
        try:
            yield Row(first, [_unescaped(cell) if cell[:1] == "'" else cell for cell in next(reader)])
        except StopIteration:
            return
        except InputError as error:
            yield Row(first, [], str(error))
        except csv.Error:
            last = skipped + taken.count
            lost = f", so lines {first} to {last} were not read" if last > first else ""
            yield Row(
                first, [], f'has a quote that is not closed at the end of its cell{lost}. Write " as "".'
            )


class _Lines:
    """Counts lines, and ends a row that outgrows the limit."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self.count = self.size = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = next(self._lines)
        self.count += 1
        self.size += len(line)
        if self.size > MAX_RECORD_BYTES:
            while line and not line.endswith("\n"):
                line = next(self._lines, "")
            raise InputError(f"is longer than the limit of {MAX_RECORD_BYTES // 2**20} MiB for one row.")
        return line


def _unescaped(cell: str) -> str:
    return cell[1:] if _FORMULA.match(cell) else cell


def write_delimited(stream: BinaryIO, rows: Iterable[Sequence[Cell]], delimiter: str) -> None:
    # Without the byte-order mark, Excel takes UTF-8 for its local code page.
    text = codecs.getwriter("utf-8-sig")(stream)
    csv.writer(text, delimiter=delimiter).writerows([_escaped(cell) for cell in row] for row in rows)


def _escaped(cell: Cell) -> Cell:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
