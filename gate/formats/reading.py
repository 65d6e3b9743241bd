"""Read extractions and labels from users' files, one record at a time."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import ValidationError

from gate.errors import InputError
from gate.formats.documents import SourceFolder
from gate.formats.raw import FilePath, OnError, RawRecord, stop
from gate.formats.raw import Refusal as Refusal
from gate.formats.records import split_file
from gate.formats.sources import SourceFile, join, open_sources
from gate.model.extraction import Claim, Extraction
from gate.model.label import Label
from gate.model.policy import Policy
from gate.model.problems import describe_problems

Parsed = TypeVar("Parsed")


def read_extractions(
    paths: FilePath | Iterable[FilePath],
    *,
    sources: FilePath | None = None,
    format: str | None = None,
    type: str | None = None,
    extractor: str | None = None,
    policy: Policy | None = None,
    on_error: OnError | None = None,
) -> Iterator[Extraction]:
    """Stream the extractions in one or more files. `-` is standard input.

    `sources` joins types and text by id. `type` and `extractor` serve for records that name none.
    `format` names the vendor whose responses the files hold. With `policy`, the headers of a sheet are
    matched to its fields. A bad record raises `InputError`, unless `on_error` takes its `Refusal`:
    then reading goes on.
    """
    reader = ExtractionReader(sources, format, type, extractor, policy)
    return _parsed(reader.split(paths, on_error), reader.parse, on_error or stop)


def read_labels(
    path: FilePath, *, policy: Policy | None = None, on_error: OnError | None = None
) -> Iterator[Label]:
    """Stream the labels in a file. `policy` and `on_error` are as in `read_extractions`."""
    records = split_file(path, "labels", policy, on_error or stop)
    return _parsed(records, lambda raw: _parse_label(raw, policy), on_error or stop)


@dataclass
class ExtractionReader:
    """`read_extractions` in two steps, so that other processes can parse what one has split."""

    sources: FilePath | None = None
    format: str | None = None
    type: str | None = None
    extractor: str | None = None
    policy: Policy | None = None
    _sources_by_process: dict[int, SourceFile | SourceFolder] = field(
        default_factory=dict, init=False, repr=False
    )

    def __reduce__(self) -> tuple[Any, ...]:
        return ExtractionReader, (self.sources, self.format, self.type, self.extractor, self.policy)

    def split(
        self, paths: FilePath | Iterable[FilePath], on_error: OnError | None = None
    ) -> Iterator[RawRecord]:
        on_error = on_error or stop
        sources = self._open_sources(on_error)
        for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
            if self.format is None:
                yield from split_file(path, "extractions", self.policy, on_error)
                continue
            from gate.formats.vendors.files import split_responses

            yield from split_responses(
                path,
                self.format,
                type=self.type,
                extractor=self.extractor,
                policy=self.policy,
                known=sources.get if sources else None,
                on_error=on_error,
            )

    def parse(self, raw: RawRecord) -> Extraction:
        """Raise an `InputError` that gives the cause alone; `raw.refused` adds the place."""
        record = _nested(raw.decode(), Extraction, self.policy)
        # Bad sources are reported by `split`, not again by every process.
        sources = self._open_sources(lambda refusal: None)
        if sources and (known := sources.get(str(record.get("id")))):
            join(record, known)
        for key, default in (("type", self.type), ("extractor", self.extractor)):
            if default and record.get(key) is None:
                record[key] = default
        if "type" not in record and "id" in record and "fields" in record:
            lacking = f", and {self.sources} gives none for id '{record['id']!s:.80}'" if sources else ""
            raise InputError(f"type is missing{lacking}. Add it, or give --type or --sources.")
        return Extraction.parse(record)

    def _open_sources(self, on_error: OnError) -> SourceFile | SourceFolder | None:
        if self.sources is None:
            return None
        process = os.getpid()
        if process not in self._sources_by_process:
            self._sources_by_process[process] = open_sources(self.sources, on_error)
        return self._sources_by_process[process]


def _nested(record: dict[str, Any], model: type[Extraction | Label], policy: Policy | None) -> dict[str, Any]:
    """Gather the fields of a flat record, where the policy shows that they are fields."""
    if "fields" in record:
        return record
    names = {name for each in policy.types.values() for name in each.fields} if policy else set()
    if not names.isdisjoint(record) and names.isdisjoint(record.keys() & model.model_fields.keys()):
        own = {key: value for key, value in record.items() if key in model.model_fields}
        fields = {key: value for key, value in record.items() if key not in own}
        # What is not the policy's stays beside the fields too, so that a misspelt key is still caught.
        return own | {key: fields[key] for key in fields.keys() - names} | {"fields": fields}
    from gate.formats.vendors.shapes import advice

    if cause := advice(record):
        raise InputError(cause)
    return record


def _parse_label(raw: RawRecord, policy: Policy | None) -> Label:
    try:
        label = Label.model_validate(_nested(raw.decode(), Label, policy))
        for value in label.fields.values():
            if isinstance(value, list):
                Claim.of(value)
        return label
    except ValidationError as error:
        raise InputError(describe_problems(error)) from error


def _parsed(
    records: Iterable[RawRecord], parse: Callable[[RawRecord], Parsed], on_error: OnError
) -> Iterator[Parsed]:
    for raw in records:
        try:
            parsed = parse(raw)
        except InputError as error:
            on_error(raw.refused(error))
        else:
            yield parsed
