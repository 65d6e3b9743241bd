"""Look up the type and text of a document by its id, without holding them in memory."""

import sqlite3
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gate.errors import InputError
from gate.formats.documents import SourceFolder
from gate.formats.raw import FilePath, OnError, RawRecord
from gate.formats.records import split_file


class SourceFile:
    """Records of `id`, `type`, `tags` and `source`, indexed in a temporary database that has no name."""

    def __init__(self, path: Path, on_error: OnError) -> None:
        if str(path) == "-" or (path.exists() and not path.is_file()):
            raise InputError(f"{path}: sources cannot come from a pipe. Give a file or a folder.")
        self._file = str(path)
        self._index = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._index.close)
        self._index.executescript("PRAGMA page_size = 32768; PRAGMA journal_mode = OFF")
        self._index.execute("CREATE TABLE sources (id BLOB, line INTEGER, content BLOB)")
        self._index.executemany("INSERT INTO sources VALUES (?, ?, ?)", _entries(path, on_error))
        self._index.execute("CREATE INDEX by_id ON sources (id)")

    def get(self, document_id: str) -> dict[str, Any] | None:
        rows = self._index.execute("SELECT line, content FROM sources WHERE id = ?", (_key(document_id),))
        found, first_line = None, 0
        for line, content in rows:
            record = RawRecord(self._file, line, content).decode()
            if found is None:
                found, first_line = record, line
            elif record != found:
                raise InputError(
                    f"id '{document_id}' has different sources on lines {first_line} and {line} "
                    f"of {self._file}. Keep one."
                )
        return found


def open_sources(path: FilePath, on_error: OnError) -> SourceFile | SourceFolder:
    return SourceFolder(Path(path)) if Path(path).is_dir() else SourceFile(Path(path), on_error)


def _entries(path: Path, on_error: OnError) -> Iterator[tuple[bytes, int, bytes]]:
    for raw in split_file(path, "sources", None, on_error):
        try:
            document_id = _id_of(raw.decode())
        except InputError as error:
            on_error(raw.refused(error))
        else:
            yield _key(document_id), raw.line, raw.content


def _id_of(record: dict[str, Any]) -> str:
    if type(record.get("id")) not in (str, int):
        raise InputError("has no id. Add the id of its document, as text.")
    misplaced = "source" not in record and record.keys() & {"text", "pages"}
    if misplaced or not record.keys() & {"type", "source", "tags"}:
        raise InputError('has no source. Write {"id": ..., "type": ..., "source": {"pages": ["..."]}}.')
    return str(record["id"])


def _key(document_id: str) -> bytes:
    return document_id.encode(errors="surrogatepass")


def join(record: dict[str, Any], known: dict[str, Any]) -> None:
    """Fill in what the record lacks. What it says itself stands."""
    for key in ("type", "tags", "source"):
        own, given = record.get(key), known.get(key)
        if own is None and given is not None:
            record[key] = given
        elif type(own) is dict and type(given) is dict:
            record[key] = given | {name: value for name, value in own.items() if value not in (None, [])}
