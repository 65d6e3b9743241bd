"""Anthropic: tool use or structured output."""

import json
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, Unpack

from gate.formats.vendors.answers import Answer, Piece, chosen_call, extraction_of
from gate.formats.vendors.heading import Heading, Options
from gate.formats.vendors.shapes import Shape, error_message, response_data
from gate.model.extraction import Extraction


class Citation(Shape):
    cited_text: str = ""
    document_index: int = 0
    start_page_number: int = 0
    end_page_number: int = 0
    """One past the last page."""


class ContentBlock(Shape):
    type: str
    text: str = ""
    citations: Sequence[Citation] = ()
    name: str = ""
    input: Any = None

    def piece(self) -> Piece:
        content = self.text.encode(errors="replace")
        for cited in self.citations:
            if cited.document_index == 0:
                one_page = cited.end_page_number == cited.start_page_number + 1
                page = cited.start_page_number if one_page else None
                return Piece(content, quote=cited.cited_text.strip(), page=page)
        return Piece(content)


class Message(Shape):
    content: Sequence[ContentBlock] = ()
    stop_reason: str = "missing"


def from_anthropic(response: object, *, tool: str | None = None, **options: Unpack[Options]) -> Extraction:
    """Read a message. `tool` picks among tool calls. Citations become quotes and pages."""
    data = response_data(response, "anthropic")
    return extraction_of(_answer(data, tool), Heading.of(options, "anthropic", {}, model=data.get("model")))


def _answer(data: dict[str, Any], tool: str | None) -> Answer:
    if data.get("error"):
        return Answer(failure=f"Anthropic reports an error: {error_message(data['error'])}")
    message = Message.read(data)
    if uses := [block for block in message.content if block.type == "tool_use"]:
        answer = chosen_call([(use.name, json.dumps(use.input, default=str)) for use in uses], tool)
    else:
        # Text before a server tool or a thinking block is only talk.
        blocks = list(takewhile(lambda block: block.type == "text", reversed(message.content)))[::-1]
        pieces = [block.piece() for block in blocks] if any(block.citations for block in blocks) else ()
        answer = Answer("".join(block.text for block in blocks), pieces)
    if message.stop_reason == "refusal":
        answer.failure = "the model refused"
    elif message.stop_reason not in ("end_turn", "tool_use", "stop_sequence"):
        answer.failure = f"the model did not finish (stop_reason: {message.stop_reason:.40})"
    return answer
