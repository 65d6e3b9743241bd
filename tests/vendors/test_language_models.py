import json
import math
import random
from itertools import pairwise

import pytest
from anthropic.types import Message
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

from gate import Gate
from gate.errors import InputError
from gate.formats.vendors.anthropic import from_anthropic
from gate.formats.vendors.openai import from_openai
from tests.vendors.invoices import objections, starter
from tests.vendors.responses import (
    TEXT,
    answer,
    as_text,
    completion,
    message,
    openai_response,
    output_text,
    said,
    text_block,
    tokens,
    tool_call,
    tool_use,
)

FUNCTION_CALL = {"type": "function_call", "call_id": "1", "name": "invoice", "arguments": as_text(answer())}
REFUSAL = output_text("") | {"content": [{"type": "refusal", "refusal": "No."}]}


def read(reader, response, **options):
    return reader(response, **{"id": "inv-17", "type": "invoice", "source": TEXT} | options)


def confidences(text, logprobs):
    fields = read(from_openai, completion(text, logprobs=logprobs)).fields
    return {name: claim.confidence for name, claim in fields.items()}


@pytest.mark.parametrize(
    ("reader", "sdk_type", "response"),
    [
        (from_openai, ChatCompletion, completion(logprobs=tokens(as_text(answer())))),
        (from_openai, ChatCompletion, completion(None, "tool_calls", tool_calls=[tool_call("a", answer())])),
        (from_openai, ChatCompletion, completion(f"```json\n{as_text(answer())}\n```")),
        (
            from_openai,
            Response,
            openai_response({"type": "reasoning", "id": "1", "summary": []}, FUNCTION_CALL),
        ),
        (from_openai, Response, openai_response()),
        (from_anthropic, Message, message()),
        (
            from_anthropic,
            Message,
            message(text_block("Here."), tool_use("a", answer()), stop_reason="tool_use"),
        ),
    ],
)
def test_a_dict_and_the_sdks_object_give_the_same_sound_extraction(reader, sdk_type, response):
    extraction = read(reader, response)
    assert read(reader, sdk_type.model_validate(response)) == extraction
    assert extraction.extractor.endswith(f"/{response['model']}")
    assert extraction.fields["stated_total"].quote == "Total $108.00"
    assert objections(extraction) == []


@pytest.mark.parametrize(
    ("reader", "response", "cause"),
    [
        (from_openai, completion(finish_reason="length"), "length"),
        (from_openai, completion(finish_reason="content_filter"), "content_filter"),
        (from_openai, completion(finish_reason=None), "missing"),
        (from_openai, completion(refusal="I cannot."), "refused: I cannot"),
        (
            from_openai,
            completion(tool_calls=[tool_call("a", {"x": 1}), tool_call("a", {"x": 2})]),
            "2 different",
        ),
        (from_openai, {"error": {"message": "Rate limit"}}, "Rate limit"),
        (from_openai, openai_response(REFUSAL), "refused"),
        (from_openai, openai_response(status="incomplete", incomplete_details={"reason": "max"}), "max"),
        (from_anthropic, {"type": "error", "error": {"message": "Overloaded"}}, "Overloaded"),
        (from_anthropic, message(stop_reason="refusal"), "refused"),
        *(
            (from_anthropic, message(tool_use("a", answer()), stop_reason=reason), reason)
            for reason in ("max_tokens", "pause_turn", "model_context_window_exceeded", "a_new_reason")
        ),
    ],
)
def test_an_answer_that_is_not_whole_goes_to_review_unretried_even_if_it_parses(reader, response, cause):
    extraction = read(reader, response)
    decision = Gate(starter(max_retries=2)).decide(extraction)
    assert cause in extraction.failure
    assert decision.route == "review"
    assert "extraction_failed" in [reason.code for reason in decision.reasons]


@pytest.mark.parametrize(
    "text", ["The total is 5.", '{"tax": ', '{"tax": 1, "tax": 2}', '{"bill": {"sum": 1}}', '{"a":' * 5000]
)
def test_a_malformed_answer_is_retried_with_its_own_text(text):
    policy = starter(max_retries=1)
    decision = Gate(policy).decide(read(from_openai, completion(text), policy=policy))
    assert decision.route == "retry"
    assert text in decision.feedback


def test_the_callers_own_mistake_is_raised_and_not_blamed_on_the_model():
    with pytest.raises(InputError, match="id"):
        read(from_openai, completion(), id="")


def test_a_tool_is_picked_by_name():
    response = message(tool_use("lookup", {"q": 1}), tool_use("invoice", answer()), stop_reason="tool_use")
    assert objections(read(from_anthropic, response, tool="invoice")) == []
    assert "not receipt" in read(from_anthropic, response, tool="receipt").failure


def test_page_0_is_only_a_bad_hint():
    assert objections(read(from_openai, completion(answer(tax=said("8.00") | {"page": 0})))) == []


def test_the_model_can_ask_for_review():
    text = as_text(answer(review_requested=True))
    assert objections(read(from_openai, completion(text, logprobs=tokens(text)))) == ["review_requested"]


@pytest.mark.parametrize(
    "respond", [lambda t, p: completion(t, logprobs=p), lambda t, p: openai_response(output_text(t, p))]
)
def test_confidence_is_the_probability_of_the_values_own_tokens(respond):
    text = as_text(answer(stated_total=said("$108.00", "Total")))
    doubts = {"108": -0.5, "Total": -9, "vendor": -9, "40": -2, "null": -0.1}
    fields = read(from_openai, respond(text, tokens(text, doubts))).fields
    assert fields["stated_total"].confidence == pytest.approx(math.exp(-0.5))
    assert fields["vendor"].confidence == 1
    assert fields["due_date"].confidence == pytest.approx(math.exp(-0.1))
    assert fields["line_items"].confidence == pytest.approx(math.exp(-2))
    assert [row["amount"]["confidence"] for row in fields["line_items"].value] == [1, math.exp(-2)]


def test_confidence_follows_the_bytes_wherever_tokens_are_cut():
    rng = random.Random(0)
    for _ in range(100):
        values = {f"k{n}": rng.choice(['é"}😀', "a,b: [", 12.5, None, True, "\\"]) for n in range(4)}
        text = json.dumps(values | {"k2": "Zoë"}, ensure_ascii=False, indent=rng.choice([None, 1]))
        content = text.encode()
        cuts = sorted({0, len(content), *rng.sample(range(len(content)), 25)})
        doubted = content.index("ë".encode()) + 1
        logprobs = [
            {"token": "?", "bytes": list(content[a:b]), "logprob": -9999.0 if a <= doubted < b else 0}
            for a, b in pairwise(cuts)
        ]
        found = confidences(text, logprobs)
        assert (found["k0"], found["k2"]) == (1, 0)


def test_tokens_that_do_not_spell_the_answer_give_no_confidence():
    assert confidences('{"tax": 8}', tokens('{"tax": 9}')) == {"tax": None}


def test_fields_and_columns_called_value_keep_their_own_confidence():
    text = as_text(
        {
            "value": 1,
            "page": 2,
            "rows": [{"value": 3, "name": "x"}],
            "sum": {"value": 4, "page": 2, "unit": "kg"},
        }
    )
    found = confidences(text, tokens(text, {"1": -1, "3": -3, "4": -4}))
    assert found == {
        "value": math.exp(-1),
        "page": 1,
        "rows": math.exp(-3),
        "sum": math.exp(-4),
        "sum_unit": 1,
    }


def test_a_citation_gives_the_quote_and_its_page():
    cited = {"type": "page_location", "cited_text": "Total $108.00 \r\n", "document_index": 0}
    citations = [cited | {"start_page_number": 2, "end_page_number": 3}]
    blocks = text_block('{"tax": 8, "total": "'), text_block("$108.00", citations=citations), text_block('"}')
    fields = read(from_anthropic, message(*blocks)).fields
    assert (fields["total"].quote, fields["total"].page, fields["tax"].quote) == ("Total $108.00", 2, None)


def test_names_are_mapped_in_fields_and_columns():
    response = completion({"sum": "5", "items": [{"price": "5"}]})
    names = {"sum": "stated_total", "items": "line_items", "items.price": "amount"}
    fields = read(from_openai, response, names=names).fields
    assert (fields["stated_total"].value, fields["line_items"].value) == ("5", [{"amount": "5"}])
