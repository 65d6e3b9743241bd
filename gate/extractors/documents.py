"""Find the documents to send to a model: text, images, PDFs, or a file of sources."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from gate.errors import InputError
from gate.formats.documents import read_pages
from gate.formats.raw import OnError, RawRecord, Refusal
from gate.formats.records import JSON_SUFFIXES, split_file
from gate.model.extraction import Extraction, Source
from gate.model.limits import MAX_RECORD_BYTES

_TEXT_SUFFIXES = (".txt", ".md")
_MEDIA_TYPES = {
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
_KNOWN_SUFFIXES = (*_TEXT_SUFFIXES, *_MEDIA_TYPES)


class Attachment(NamedTuple):
    media_type: str
    content: bytes


@dataclass(frozen=True, slots=True)
class Original:
    """One document, as it is sent on every attempt."""

    id: str
    source: Source
    pages: Sequence[str] = ()
    """The text to send. A PDF's own text is only checked against."""
    attachments: Sequence[Attachment] = ()
    type: str | None = None
    tags: dict[str, Any] = field(default_factory=dict)

    def digest(self) -> str:
        parts = [*(page.encode() for page in self.pages), *(item.content for item in self.attachments)]
        return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:32]


def find_originals(
    paths: Sequence[Path], on_error: OnError, *, text_only: bool = False
) -> Iterator[Original]:
    """A file's id is its name without the ending. Files that share one are a scan and its text."""
    seen: set[str] = set()
    for raw, files in _places(paths, on_error):
        try:
            original = _from_files(files, text_only) if files else _from_record(raw, text_only)
            if not original.attachments and not any(page.strip() for page in original.pages):
                raise InputError("has no text and no image to send.")
            if original.id in seen:
                raise InputError(f"has the id '{original.id}' of an earlier document. Rename one.")
        except InputError as error:
            on_error(raw.refused(error))
        else:
            seen.add(original.id)
            yield original


def _places(paths: Iterable[Path], on_error: OnError) -> Iterator[tuple[RawRecord, list[Path]]]:
    groups: dict[Path, list[Path]] = {}
    for path in paths:
        if str(path) == "-" or path.suffix.lower() in JSON_SUFFIXES:
            yield from ((raw, []) for raw in split_file(path, "sources", None, on_error))
            continue
        inside = [file for file in sorted(path.iterdir()) if file.name[0] != "."] if path.is_dir() else None
        for file in [path] if inside is None else inside:
            if file.suffix.lower() in _KNOWN_SUFFIXES:
                groups.setdefault(file.with_suffix(""), []).append(file)
            elif inside is None or file.suffix.lower() not in (*JSON_SUFFIXES, ".toml", ".lock"):
                kinds = ", ".join(_KNOWN_SUFFIXES)
                on_error(Refusal(str(file), 1, f"is not a file of a kind that is sent: {kinds}.", b""))
    yield from ((RawRecord(str(files[0]), 1, b""), files) for files in groups.values())


def _from_files(files: Sequence[Path], text_only: bool) -> Original:
    texts = [file for file in dict.fromkeys(files) if file.suffix.lower() in _TEXT_SUFFIXES]
    scans = [file for file in dict.fromkeys(files) if file not in texts]
    if len(texts) > 1 or len(scans) > 1:
        raise InputError(f"shares its id with {(texts if len(texts) > 1 else scans)[1].name}. Rename one.")
    attachments = [] if text_only else [_attachment(scan) for scan in scans]
    pdfs = [scan for scan in scans if scan.suffix.lower() == ".pdf"]
    pages = read_pages((texts + pdfs)[0]) if texts or pdfs else []
    images = [str(scan.resolve()) for scan in scans if scan not in pdfs]
    source = Source(name=(scans + texts)[0].name, pages=pages, images=images)
    return Original(files[0].stem, source, source.pages if texts or text_only else (), attachments)


def _from_record(raw: RawRecord, text_only: bool) -> Original:
    record = raw.decode()
    given = {key: record[key] for key in ("id", "type", "tags", "source") if record.get(key) is not None}
    checked = Extraction.parse({"type": "-", "fields": {}} | given)
    source = checked.source or Source()
    images = [] if text_only else [Path(raw.file).parent / image for image in source.images]
    type = checked.type if "type" in given else None
    return Original(checked.id, source, source.pages, list(map(_attachment, images)), type, checked.tags)


def _attachment(path: Path) -> Attachment:
    if (media_type := _MEDIA_TYPES.get(path.suffix.lower())) is None:
        raise InputError(f"{path} is not of a kind that is sent: {', '.join(_MEDIA_TYPES)}.")
    try:
        if not 0 < path.stat().st_size <= MAX_RECORD_BYTES:
            raise InputError(f"{path} is empty, or over the limit of {MAX_RECORD_BYTES // 2**20} MiB.")
        return Attachment(media_type, path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
