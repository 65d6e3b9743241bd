"""Read files of vendors' responses as files of extractions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from gate.errors import InputError
from gate.formats.raw import FilePath, OnError, RawRecord, Refusal
from gate.formats.records import split_file
from gate.formats.vendors.anthropic import from_anthropic
from gate.formats.vendors.azure import from_azure
from gate.formats.vendors.documentai import from_documentai
from gate.formats.vendors.heading import Options
from gate.formats.vendors.openai import from_openai
from gate.formats.vendors.shapes import STREAM, is_stream
from gate.formats.vendors.textract import from_textract
from gate.model.digest import digest_bytes
from gate.model.extraction import Extraction
from gate.model.policy import Policy
from gate.values.record import suggestion

_READERS: dict[str, Callable[..., Extraction | list[Extraction]]] = {
    "textract": from_textract,
    "azure": from_azure,
    "documentai": from_documentai,
    "openai": from_openai,
    "anthropic": from_anthropic,
}


@dataclass(slots=True)
class _Entry:
    raw: RawRecord
    response: Any
    envelope: dict[str, Any]


def split_responses(
    path: FilePath,
    format: str,
    *,
    type: str | None,
    extractor: str | None,
    policy: Policy | None,
    known: Callable[[str], dict[str, Any] | None] | None,
    on_error: OnError,
) -> Iterator[RawRecord]:
    """Yield each response's documents as extraction records. `known` looks an id up in the sources."""
    if format not in _READERS:
        raise InputError(f"There is no format '{format}'. {suggestion(format, _READERS)}")

    def refuse(refusal: Refusal) -> None:
        if is_stream(refusal.raw):
            raise InputError(f"{refusal.file} {STREAM.refusal()}")
        on_error(refusal)

    is_one_a_file = Path(path).suffix.lower() not in (".jsonl", ".ndjson") and str(path) != "-"
    entries = _entries(split_file(path, "extractions", None, refuse), refuse)
    first_two = list(islice(entries, 2)) if is_one_a_file else []
    for entry in chain(first_two, entries):
        try:
            document_id = _id_of(entry, Path(path).stem if len(first_two) == 1 else None)
            said = ((known(document_id) if known else None) or {}) | entry.envelope
            options = Options(
                id=document_id,
                type=said.get("type") or type,
                extractor=said.get("extractor") or extractor,
                policy=policy,
                tags=said.get("tags"),
                source=said.get("source"),
            )
            read = _READERS[format](entry.response, **options)
            rest = {key: value for key, value in entry.envelope.items() if key not in options}
            for extraction in read if isinstance(read, list) else [read]:
                yield entry.raw._replace(content=_with(extraction, rest).to_json())
        except InputError as error:
            on_error(entry.raw.refused(error))


def _with(extraction: Extraction, rest: dict[str, Any]) -> Extraction:
    """Add the envelope's other keys, such as its attempt and cost. None overrules the response."""
    return Extraction.parse(rest | extraction.model_dump(exclude_defaults=True)) if rest else extraction


def _entries(records: Iterable[RawRecord], on_error: OnError) -> Iterator[_Entry]:
    """A Textract job's result pages follow each other, and make one response."""
    job: _Entry | None = None
    for raw in records:
        try:
            entry = _unwrapped(raw, raw.decode())
        except InputError as error:
            on_error(raw.refused(error))
            if job:
                yield job
                job = None
            continue
        has_more = isinstance(entry.response, dict) and entry.response.get("NextToken")
        if job and job.envelope.get("id") != entry.envelope.get("id"):
            yield job
            job = None
        if job:
            job.response.append(entry.response)
            entry = job
        elif has_more:
            entry.response = [entry.response]
        job = entry if has_more else None
        if job is None:
            yield entry
    if job:
        yield job


def _unwrapped(raw: RawRecord, record: dict[str, Any]) -> _Entry:
    """Open the user's own envelope, or that of OpenAI's or Anthropic's batch results."""
    if "custom_id" not in record:
        if "response" not in record:
            return _Entry(raw, record, {})
        return _Entry(raw, record.pop("response"), record)
    outcome = record.get("response") or record.get("result")
    outcome = outcome if isinstance(outcome, dict) else {}
    error = (
        record.get("error") or outcome.get("error") or f"the request is {outcome.get('type', 'unanswered')}"
    )
    response = outcome.get("body") or outcome.get("message") or {"error": error}
    return _Entry(raw, response, {"id": record["custom_id"]})


def _id_of(entry: _Entry, file_name: str | None) -> str:
    """Never a line number, which would give another document the same id in the next file."""
    own = entry.response.get("id") if isinstance(entry.response, dict) else None
    for candidate in (entry.envelope.get("id"), file_name, own):
        if type(candidate) in (str, int):
            return str(candidate)
    return digest_bytes(entry.raw.content)
