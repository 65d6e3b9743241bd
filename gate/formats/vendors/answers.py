"""Read a language model's JSON answer, with what its tokens and citations say about each value."""

import json
import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from gate.errors import InputError
from gate.formats.vendors.findings import lowest
from gate.formats.vendors.heading import Heading
from gate.model.extraction import Extraction
from gate.model.nesting import flat_fields
from gate.model.strict_json import parse_json
from gate.routing.retry_feedback import MALFORMED_ANSWER

_FENCED = re.compile(r"```(?:json)?\n(.*)```", re.DOTALL)
_JSON_PIECE = re.compile(rb'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}"]+')
_ABOUT_THE_VALUE = ("quote", "page", "confidence", "box")


class Piece(NamedTuple):
    """A stretch of the answer as the model wrote it: a token, or a cited passage."""

    content: bytes
    logprob: float | None = None
    quote: str | None = None
    page: int | None = None


@dataclass(slots=True)
class Answer:
    text: str = ""
    pieces: Sequence[Piece] = ()
    failure: str | None = None


def chosen_call(calls: Sequence[tuple[str, str]], tool: str | None) -> Answer:
    """The one answer among tool calls, each a name and its JSON. Taking the first could lose half of it."""
    texts = list(dict.fromkeys(text for name, text in calls if tool in (None, name)))
    if len(texts) == 1:
        return Answer(texts[0])
    names = ", ".join(dict.fromkeys(f"{name:.80}" for name, _ in calls))
    if not texts:
        return Answer(failure=f"the model called {names}, and not {tool}")
    return Answer("\n".join(texts), failure=f"the model made {len(texts)} different tool calls ({names})")


def extraction_of(answer: Answer, heading: Heading) -> Extraction:
    """An answer that is cut off or refused goes to review. One that is malformed can be retried."""
    if answer.failure:
        kept = {"partial_answer": answer.text} if answer.text else {}
        return heading.extraction({"fields": {}, "failure": answer.failure, **kept})
    # Raises for the caller's own mistakes, which are not the model's to mend.
    heading.extraction({"fields": {}})
    try:
        return heading.extraction({"fields": _fields(answer, heading)})
    except InputError as error:
        failure = str(error).rstrip(".")
        return heading.extraction({"fields": {}, "failure": failure, MALFORMED_ANSWER: answer.text})


def _fields(answer: Answer, heading: Heading) -> dict[str, Any]:
    text = answer.text.strip()
    content = (fenced[1] if (fenced := _FENCED.fullmatch(text)) else text).encode(errors="replace")
    if not content.lstrip().startswith(b"{"):
        raise InputError("it is not a JSON object with the fields as keys")
    try:
        data = parse_json(content.decode())
        if answer.pieces:
            _annotate(data, content, answer.pieces)
        known = heading.document_type.fields if heading.document_type else {}
        named = [key for key in data if heading.names.field(key) in known]
        fields = _renamed(flat_fields(data, named), heading)
    except InputError as error:
        raise InputError(f"it {error}" if str(error).startswith(("is ", "has ")) else str(error)) from error
    except RecursionError:
        raise InputError("it is nested too deeply") from None
    if known and known.keys().isdisjoint(fields):
        raise InputError(f"it has none of the fields ({', '.join(known)})")
    return fields


def _renamed(fields: dict[str, Any], heading: Heading) -> dict[str, Any]:
    renamed: dict[str, Any] = {}
    for key, given in fields.items():
        if not (name := heading.names.field(key)):
            continue
        if name in renamed:
            raise InputError(f"has two fields for '{name}'")
        claim = renamed[name] = _claim(given)
        if isinstance(claim["value"], list):
            items = claim["value"] = [_item(key, item, heading) for item in claim["value"]]
            cells = [cell for item in items for cell in (item.values() if _is_row(item) else [item])]
            if (confidence := lowest(map(_confidence, cells))) is not None:
                claim["confidence"] = confidence
    return renamed


def _item(table: str, item: Any, heading: Heading) -> Any:
    if not _is_row(item):
        return _claim(item) if isinstance(item, dict) else item
    cells = ((heading.names.column(table, key), cell) for key, cell in item.items())
    return {name: _claim(cell) if isinstance(cell, dict) else cell for name, cell in cells if name}


def _is_row(item: Any) -> bool:
    return isinstance(item, dict) and ("value" not in item or not _is_claim(item))


def _is_claim(member: dict[str, Any]) -> bool:
    return member.keys() <= {"value", *_ABOUT_THE_VALUE} and not isinstance(member.get("value"), dict)


def _confidence(cell: Any) -> float | None:
    confidence = cell.get("confidence") if isinstance(cell, dict) else None
    return confidence if isinstance(confidence, float) else None


def _claim(given: Any) -> dict[str, Any]:
    return given if isinstance(given, dict) and "value" in given else {"value": given}


def _annotate(data: dict[str, Any], content: bytes, pieces: Sequence[Piece]) -> None:
    """Give each value the probability of the tokens that spell it, and the passage cited for it."""
    offset = b"".join(piece.content for piece in pieces).rfind(content)
    if offset < 0:
        return
    ends = list(accumulate(len(piece.content) for piece in pieces))
    for holder, key, start, end in list(_scalars(data, content)):
        is_beside_value = isinstance(holder, dict) and holder is not data and "value" in holder
        if is_beside_value and key in _ABOUT_THE_VALUE:
            continue
        touching = pieces[bisect_right(ends, offset + start) : bisect_left(ends, offset + end) + 1]
        if is_beside_value and key == "value" and _is_claim(holder):
            claim = holder
        else:
            claim = holder[key] = {"value": holder[key]}
        if logprobs := [piece.logprob for piece in touching if piece.logprob is not None]:
            claim["confidence"] = math.exp(min(sum(logprobs), 0))
        if not claim.get("quote") and (cited := next((piece for piece in touching if piece.quote), None)):
            claim.update(quote=cited.quote, page=cited.page)


def _scalars(data: dict[str, Any], content: bytes) -> Iterator[tuple[Any, Any, int, int]]:
    """Each plain value of valid JSON: its dict or list, its key, and its bytes without the quote marks."""
    pieces = _JSON_PIECE.finditer(content)

    def walk(holder: Any) -> Iterator[tuple[Any, Any, int, int]]:
        for position, piece in enumerate(pieces):
            if piece[0] in (b"}", b"]"):
                return
            key, value = (json.loads(piece[0]), next(pieces)) if type(holder) is dict else (position, piece)
            if value[0] in (b"{", b"["):
                yield from walk(holder[key])
            else:
                mark = value[0].startswith(b'"') and len(value[0]) > 2
                yield holder, key, value.start() + mark, value.end() - mark

    next(pieces)
    return walk(data)
