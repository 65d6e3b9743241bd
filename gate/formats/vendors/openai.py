"""OpenAI: structured output or a tool call, from Chat Completions or the Responses API."""

from collections.abc import Sequence
from typing import Annotated, Any, Unpack

from pydantic import Field

from gate.formats.vendors.answers import Answer, Piece, chosen_call, extraction_of
from gate.formats.vendors.heading import Heading, Options
from gate.formats.vendors.shapes import Shape, error_message, response_data
from gate.model.extraction import Extraction


class TokenLogprob(Shape):
    token: str = ""
    logprob: float = Field(allow_inf_nan=True)
    bytes: Sequence[Annotated[int, Field(ge=0, le=255)]] = ()

    def piece(self) -> Piece:
        # One character may be spread over tokens, whose own text then shows only escapes.
        return Piece(bytes(self.bytes) or self.token.encode(errors="replace"), self.logprob)


class ChoiceLogprobs(Shape):
    content: Sequence[TokenLogprob] = ()


class Function(Shape):
    name: str = ""
    arguments: str = ""


class ToolCall(Shape):
    function: Function | None = None


class Message(Shape):
    content: str = ""
    refusal: str = ""
    tool_calls: Sequence[ToolCall] = ()
    function_call: Function | None = None


class Choice(Shape):
    message: Message
    finish_reason: str = "missing"
    logprobs: ChoiceLogprobs | None = None


class ChatCompletion(Shape):
    choices: Sequence[Choice] = ()


class Content(Shape):
    text: str = ""
    refusal: str = ""
    logprobs: Sequence[TokenLogprob] = ()


class OutputItem(Function):
    type: str
    status: str = "completed"
    content: Sequence[Content] = ()


class IncompleteDetails(Shape):
    reason: str = ""


class Response(Shape):
    status: str = "completed"
    incomplete_details: IncompleteDetails | None = None
    output: Sequence[OutputItem] = ()


def from_openai(response: object, *, tool: str | None = None, **options: Unpack[Options]) -> Extraction:
    """Read a completion or a response. `tool` picks among tool calls. Token logprobs become confidence."""
    data = response_data(response, "openai")
    return extraction_of(_answer(data, tool), Heading.of(options, "openai", {}, model=data.get("model")))


def _answer(data: dict[str, Any], tool: str | None) -> Answer:
    if data.get("error"):
        return Answer(failure=f"OpenAI reports an error: {error_message(data['error'])}")
    if "choices" not in data:
        return _response_answer(Response.read(data), tool)
    choices = ChatCompletion.read(data).choices
    return _chat_answer(choices[0], tool) if choices else Answer(failure="the completion has no choices")


def _chat_answer(choice: Choice, tool: str | None) -> Answer:
    message = choice.message
    if message.refusal:
        return _refused(message.refusal)
    functions = [message.function_call, *(call.function for call in message.tool_calls)]
    calls = [(function.name, function.arguments) for function in functions if function]
    answer = chosen_call(calls, tool) if calls else Answer(message.content)
    if choice.finish_reason not in ("stop", "tool_calls", "function_call"):
        answer.failure = f"the model did not finish (finish_reason: {choice.finish_reason:.40})"
    answer.pieces = [token.piece() for token in choice.logprobs.content] if choice.logprobs else ()
    return answer


def _response_answer(response: Response, tool: str | None) -> Answer:
    messages = [item for item in response.output if item.type == "message"]
    if refusal := "".join(part.refusal for message in messages for part in message.content):
        return _refused(refusal)
    if calls := [(item.name, item.arguments) for item in response.output if item.type == "function_call"]:
        answer = chosen_call(calls, tool)
    else:
        parts = messages[-1].content if messages else ()
        pieces = [token.piece() for part in parts for token in part.logprobs]
        answer = Answer("".join(part.text for part in parts), pieces)
    cause = response.incomplete_details.reason if response.incomplete_details else ""
    for status in (response.status, *(item.status for item in response.output)):
        if status != "completed":
            return Answer(answer.text, failure=f"the model did not finish ({cause or status:.40})")
    return answer


def _refused(refusal: str) -> Answer:
    return Answer(failure=f"the model refused: {refusal:.300}".rstrip("."))
