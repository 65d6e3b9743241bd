"""Cut JSON Lines, a JSON array or indented JSON objects into records, in bounded memory."""

import re
from collections.abc import Iterator
from io import BufferedReader

from gate.formats.raw import NOT_AN_OBJECT, OnError, RawRecord, Refusal
from gate.model.limits import MAX_RECORD_BYTES

_TOO_LONG = f"is longer than the limit of {MAX_RECORD_BYTES // 2**20} MiB for one record."
_BYTES_KEPT_OF_A_LONG_RECORD = 2**16
_CHUNK = 2**20
_BOM = b"\xef\xbb\xbf"

# An array of objects, or an object whose first line leaves a bracket or a member open.
_SPANS_LINES = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*(?:[{\]]|\Z)|\{(?:.*[,{\[])?[ \t\r]*\n\s*")')
_BETWEEN_RECORDS = re.compile(rb"(?:[\s,]|\xef\xbb\xbf)*")
_SCALAR = re.compile(rb'(?:"(?:[^"\\\n]++|\\.)*+"|[\w.+-]++)(?=\s*+[,\]])')
_UP_TO_A_BRACE = re.compile(rb'(?:[^"{}]++|"(?:[^"\\]++|\\.)*+")*+', re.DOTALL)


def split_json(file: str, stream: BufferedReader, on_error: OnError) -> Iterator[RawRecord]:
    split = _split_objects if _SPANS_LINES.match(stream.peek()) else _split_lines
    return split(file, stream, on_error)


def _split_lines(file: str, stream: BufferedReader, on_error: OnError) -> Iterator[RawRecord]:
    number = 0
    while line := stream.readline(MAX_RECORD_BYTES + len(b"\r\n")):
        number += 1
        content = line.removeprefix(_BOM).rstrip()
        if len(content) > MAX_RECORD_BYTES or (len(line) > MAX_RECORD_BYTES and line[-1:] != b"\n"):
            on_error(Refusal(file, number, _TOO_LONG, line[:_BYTES_KEPT_OF_A_LONG_RECORD]))
            while line and not line.endswith(b"\n"):
                line = stream.readline(_CHUNK)
        elif content:
            yield RawRecord(file, number, content)


def _split_objects(file: str, stream: BufferedReader, on_error: OnError) -> Iterator[RawRecord]:
    """Find each top-level object by its braces. Once they are lost, no later record can be trusted."""
    buffer, start, line, open_arrays = b"", 0, 1, 0
    while True:
        gap = _end_of(_BETWEEN_RECORDS, buffer, start)
        line += buffer.count(b"\n", start, gap)
        start = gap
        first = buffer[start : start + 1]
        if first in (b"[", b"]"):
            open_arrays += 1 if first == b"[" else -1
            start += 1
        elif first == b"{" and (end := _end_of_object(buffer, start)):
            record = RawRecord(file, line, buffer[start:end])
            if end - start > MAX_RECORD_BYTES:
                on_error(Refusal(file, line, _TOO_LONG, record.content[:_BYTES_KEPT_OF_A_LONG_RECORD]))
            else:
                yield record
            line += record.content.count(b"\n")
            start = end
        elif scalar := _SCALAR.match(buffer, start):
            on_error(Refusal(file, line, NOT_AN_OBJECT, scalar[0]))
            start = scalar.end()
        elif len(buffer) - start > MAX_RECORD_BYTES:
            cause = _TOO_LONG
            break
        elif more := stream.read(max(_CHUNK, len(buffer) - start)):
            buffer, start = buffer[start:] + more, 0
        elif first not in (b"", b"{"):
            cause = "should begin a JSON object."
            break
        elif first or open_arrays:
            cause = "opens a bracket or a quote that is never closed. Is the file cut off?"
            break
        else:
            return
    rest = buffer[start : start + _BYTES_KEPT_OF_A_LONG_RECORD]
    on_error(Refusal(file, line, f"{cause} Nothing after it was read.", rest))


def _end_of_object(buffer: bytes, position: int) -> int | None:
    depth = 0
    while (brace := buffer[position : position + 1]) in (b"{", b"}"):
        depth += 1 if brace == b"{" else -1
        if depth == 0:
            return position + 1
        position = _end_of(_UP_TO_A_BRACE, buffer, position + 1)
    return None


def _end_of(pattern: re.Pattern[bytes], buffer: bytes, position: int) -> int:
    match = pattern.match(buffer, position)
    return match.end() if match else position
