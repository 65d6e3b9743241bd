"""Turn whatever an extractor returns into the next attempt at a document."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from gate.errors import InputError
from gate.model.extraction import Extraction, Source
from gate.model.nesting import flat_fields
from gate.model.plain import plain, plain_text
from gate.model.strict_json import parse_json
from gate.routing.retry_feedback import MALFORMED_ANSWER

Answer = Extraction | BaseModel | Mapping[str, Any] | str


class AnswerReader:
    def __init__(self, source: object, heading: Mapping[str, Any]) -> None:
        """What the caller says of the document wins over what an answer says."""
        given = {key: value for key, value in heading.items() if value is not None}
        if isinstance(source, str):
            given["source"] = {"pages": [source]}
        elif isinstance(source, Source):
            given["source"] = source.model_dump()
        elif isinstance(source, Mapping) and "pages" in source:
            given["source"] = source
        # The caller's own mistake must show before any model is paid, and never reach its feedback.
        checked = Extraction.parse({"id": "-", "type": "-", "fields": {}} | given)
        self._given = {key: getattr(checked, key) for key in given}

    def read(self, answer: Answer, last: Extraction | None) -> Extraction:
        try:
            record, problem = _record(answer), None
        except InputError as error:
            record, problem = {"fields": answer}, str(error)
        fields = record.pop("fields")
        heading = self._heading(record, last)
        if problem is None:
            try:
                return Extraction.parse(heading | {"fields": fields})
            except InputError as error:
                problem = str(error)
        # Raises again if the fault lies outside the fields, which no retry would mend.
        bare = Extraction.parse(heading | {"fields": {}})
        if bare.failure:
            return bare
        malformed = {"fields": {}, "failure": problem.rstrip("."), MALFORMED_ANSWER: _storable(fields)}
        return Extraction.parse(heading | malformed)

    def _heading(self, record: dict[str, Any], last: Extraction | None) -> dict[str, Any]:
        heading = record | self._given | {"attempt": last.attempt + 1 if last else 1}
        if record.get("source") and "source" in self._given and not self._given["source"].text_digest():
            heading["source"] = record["source"]
        if last:
            kept = {"extractor": last.extractor, "tags": last.tags, "source": last.source}
            return kept | heading | {"id": last.id, "type": last.type}
        if "id" not in heading or "type" not in heading:
            raise InputError("The answer does not name its document. Pass id=... and type=... to `run`.")
        return heading


def _record(answer: object) -> dict[str, Any]:
    if isinstance(answer, Extraction):
        return {key: value for key, value in answer if key in answer.model_fields_set or key == "fields"}
    if isinstance(answer, BaseModel):
        answer = answer.model_dump() if "fields" in type(answer).model_fields else flat_fields(answer)
    elif isinstance(answer, str | bytes):
        try:
            parsed = parse_json(answer if isinstance(answer, str) else answer.decode())
        except UnicodeDecodeError:
            raise InputError("it is not UTF-8 text") from None
        except InputError as error:
            raise InputError(f"it {error}") from error
        if isinstance(parsed, dict) and "fields" in parsed:
            # A model's own text may ask for review, but not supply the source that it is checked against.
            return {key: parsed[key] for key in ("fields", "review_requested") if key in parsed}
        answer = parsed
    if not isinstance(answer, Mapping):
        raise InputError("it is not an object with the fields as keys")
    if "fields" in answer:
        return dict(answer)
    return {"fields": dict(answer)}


def _storable(answer: object) -> Any:
    with suppress(ValueError):
        return plain(answer, depth=1)
    return plain_text(repr(answer))
