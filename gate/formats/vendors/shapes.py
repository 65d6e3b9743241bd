"""Tell which service a response came from, and check it against the shape that a reader expects."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from gate.errors import InputError
from gate.formats.raw import RawRecord
from gate.model.problems import describe_problems


class Kind(NamedTuple):
    name: str
    format: str | None = None
    """The reader that takes it."""
    remedy: str = ""

    def refusal(self) -> str:
        if self.format:
            return f"is {self.name}. Read it with --format {self.format}, or from_{self.format} in Python."
        return f"is {self.name}, which is not supported. {self.remedy}"


STREAM = Kind("part of a streamed answer", remedy="Save the final message that the SDK assembles.")


class Shape(BaseModel):
    """The part of a vendor's type that is read. SDKs write null where REST leaves a key out."""

    model_config = ConfigDict(validate_by_name=True, defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        if type(data) is dict and None in data.values():
            return {key: value for key, value in data.items() if value is not None}
        return data

    @classmethod
    def read(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(f"is not as the service writes it: {describe_problems(error)}") from error


def response_data(response: object, format: str) -> dict[str, Any]:
    """A response as plain data, from a dict, JSON text or an SDK's object. Another shape is refused."""
    data = _as_data(response)
    kind = kind_of(data)
    if kind and kind.format != format:
        raise InputError(kind.refusal())
    if not kind and not data.get("error"):
        keys = ", ".join(f"{key!s:.40}" for key in list(data)[:6]) or "none"
        raise InputError(f"is not a response of {format}. Its keys: {keys}. Give the whole response.")
    return data


def _as_data(response: Any) -> dict[str, Any]:
    if isinstance(response, str | bytes):
        content = response.encode(errors="replace") if isinstance(response, str) else response
        if is_stream(content):
            raise InputError(STREAM.refusal())
        return RawRecord("", 1, content).decode()
    if isinstance(response, BaseModel):
        return response.model_dump(warnings=False)
    # Looked up on the class, as Google's messages have it only there.
    for method in ("as_dict", "to_dict"):
        if convert := getattr(type(response), method, None):
            return dict(convert(response))
    if isinstance(response, Mapping):
        return dict(response)
    raise InputError(f"is a {type(response).__name__}. Give a dict, JSON text or the SDK's response object.")


def is_stream(content: bytes) -> bool:
    return content.startswith((b"data:", b"event:"))


def error_message(error: object) -> str:
    message = error.get("message") or error.get("error") or error if isinstance(error, dict) else error
    return error_message(message) if message is not error else f"{message!s:.300}".rstrip(".")


def advice(record: Mapping[str, Any]) -> str | None:
    """What to say of a vendor's response that was given as an extraction."""
    kind = kind_of(record)
    return kind.refusal() if kind else None


def kind_of(data: Mapping[str, Any]) -> Kind | None:
    return _aws(data) or _azure(data) or _language_model(data) or _google(data)


def _aws(data: Mapping[str, Any]) -> Kind | None:
    if "ExpenseDocuments" in data or ("JobStatus" in data and "Blocks" not in data):
        return Kind("a Textract AnalyzeExpense response", "textract")
    remedy = "Call AnalyzeExpense for invoices and receipts."
    if "IdentityDocuments" in data:
        return Kind("a Textract AnalyzeID response", remedy=remedy)
    if "Blocks" in data:
        call = "DetectDocumentText" if "DetectDocumentTextModelVersion" in data else "AnalyzeDocument"
        return Kind(f"a Textract {call} response", remedy=remedy)
    return None


def _azure(data: Mapping[str, Any]) -> Kind | None:
    result = data.get("analyzeResult") or data
    if not isinstance(result, Mapping):
        return None
    if result.keys() & {"documentResults", "readResults"}:
        return Kind("an Azure Form Recognizer v2 response", remedy="Call API version 3 or 4.")
    model = result.get("modelId") or result.get("model_id")
    if model in ("prebuilt-read", "prebuilt-layout", "prebuilt-document"):
        return Kind(f"an Azure {model} response, with no fields", remedy="Call an invoice or receipt model.")
    waiting = "status" in data and (data.keys() <= {"status", "error"} or "createdDateTime" in data)
    if model or waiting or "analyzeResult" in data or data.keys() >= {"documents", "content"}:
        return Kind("an Azure Document Intelligence response", "azure")
    return None


def _language_model(data: Mapping[str, Any]) -> Kind | None:
    if data.get("object") == "chat.completion.chunk" or str(data.get("type")).startswith(
        ("response.", "message_", "content_block_")
    ):
        return STREAM
    if "choices" in data or "output" in data or data.get("object") == "response":
        return Kind("an OpenAI response", "openai")
    if "stop_reason" in data or data.get("type") == "message":
        return Kind("an Anthropic message", "anthropic")
    return None


def _google(data: Mapping[str, Any]) -> Kind | None:
    if "extractions" in data:
        return Kind("LangExtract output", remedy='Write it as {"id": ..., "type": ..., "fields": {...}}.')
    document = data.get("document") or data
    if isinstance(document, Mapping) and (
        document.keys() & {"entities", "shardInfo", "shard_info"} or document.keys() >= {"text", "pages"}
    ):
        return Kind("a Google Document AI response", "documentai")
    return None
