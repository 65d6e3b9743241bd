import json
from pathlib import Path

import anthropic
import jsonschema
import openai
import pytest

from gate import Extraction, Gate, Policy
from gate.errors import PolicyError
from gate.extractors.schema import output_model, output_schema
from gate.starters import starter_policy
from tests.vendors.invoices import objections, starter
from tests.vendors.responses import TEXT, answer, said

# What both vendors list as supported in strict mode.
KEYWORDS = {"$defs", "$ref", "additionalProperties", "anyOf", "description", "enum", "items", "properties"}
KEYWORDS |= {"required", "title", "type"}


def policy_of(fields):
    return Policy.model_validate({"max_retries": 1, "types": {"Lieferschein (März)": {"fields": fields}}})


AWKWARD = policy_of(
    {
        "invoice no.": {"type": "text", "pattern": r"(?=A)\w+"},
        "copy": {"type": "number", "minimum": 0},
        "value": "boolean",
        "_parties": {"type": "text", "many": True},
        "terms": {"type": "enum", "values": ["net_30"]},
        "rows": {"type": "table", "columns": {"value": "currency", "page": "number"}},
    }
)
WIDE = policy_of({f"f{n}": {"type": "date", "description": f"Day {n}"} for n in range(60)})
STARTERS = [starter(name) for name in ("invoice", "receipt", "contract")]


def nodes(schema, follow=None):
    yield schema
    if follow and "$ref" in schema:
        yield from nodes(follow[schema["$ref"].rpartition("/")[2]], follow)
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    inner += [schema["items"]] if "items" in schema else []
    for node in inner + ([] if follow else list(schema.get("$defs", {}).values())):
        yield from nodes(node, follow)


def outline(schema):
    """What a schema allows. Anthropic's SDK moves a keyword that it cannot send into the description."""
    return [
        {key: node.get(key) for key in ("description", "enum", "required", "$ref")} for node in nodes(schema)
    ]


@pytest.mark.parametrize("policy", [*STARTERS, AWKWARD, WIDE])
def test_the_schema_keeps_to_both_strict_modes(policy):
    schema = output_schema(policy)
    jsonschema.Draft202012Validator.check_schema(schema)
    for node in nodes(schema):
        assert node.keys() <= KEYWORDS
        assert "$ref" not in node or len(node) == 1
        assert "anyOf" not in node or "type" not in node
        if node.get("type") == "object":
            assert node["additionalProperties"] is False
            assert node["required"] == list(node["properties"])
    assert sum("anyOf" in node for node in nodes(schema)) <= 16
    assert schema["title"].isascii()
    assert schema["title"].isalnum()


@pytest.mark.parametrize("policy", [*STARTERS, AWKWARD, WIDE])
def test_neither_sdk_has_anything_to_change(policy):
    schema, model = output_schema(policy), output_model(policy)
    assert openai.pydantic_function_tool(model)["function"]["parameters"] == schema
    assert outline(anthropic.transform_schema(model)) == outline(schema)


@pytest.mark.parametrize("policy", STARTERS)
def test_the_starters_are_within_anthropics_limit_even_if_each_reference_counts(policy):
    schema = output_schema(policy)
    assert sum("anyOf" in node for node in nodes(schema, schema["$defs"])) <= 16


def test_a_wide_type_keeps_its_descriptions_and_its_shape():
    schema = output_schema(WIDE)
    assert "f59: Day 59" in schema["description"]
    jsonschema.validate(
        dict.fromkeys(schema["properties"]) | {"f0": said("1"), "review_requested": False}, schema
    )


@pytest.mark.parametrize("as_instance", [False, True])
@pytest.mark.parametrize(
    ("changes", "codes"),
    [
        ({}, []),
        ({"review_requested": True}, ["review_requested"]),
        ({"calculated_total": 118}, ["total_mismatch"]),
        ({"vendor": None}, ["required_absent"]),
        ({"vendor": said("Harbour Supplies") | {"page": 0}}, []),
    ],
)
def test_an_answer_in_the_schemas_shape_is_the_fields_of_an_extraction(changes, codes, as_instance):
    fields = answer(**changes)
    jsonschema.validate(fields, output_schema(starter()))
    fields = output_model(starter()).model_validate(fields) if as_instance else fields
    assert objections(Extraction(id="a", type="invoice", fields=fields, source={"pages": [TEXT]})) == codes


def test_the_model_takes_a_null_quote_and_page():
    fields = output_model(starter()).model_validate(
        answer(tax={"value": "8.00", "quote": None, "page": None})
    )
    assert objections(Extraction(id="a", type="invoice", fields=fields)) == []


@pytest.mark.parametrize("as_instance", [False, True])
def test_awkward_names_survive_and_other_is_a_gap_that_is_not_retried(as_instance):
    fields = {
        "invoice no.": said("A1"),
        "copy": said("2"),
        "value": said(True, "yes"),
        "_parties": [said("North"), said("South")],
        "terms": said("other"),
        "terms_detail": "cash on delivery",
        "rows": [{"value": said("5.00"), "page": said("3")}],
        "review_requested": False,
    }
    jsonschema.validate(fields, output_schema(AWKWARD))
    fields = output_model(AWKWARD).model_validate(fields) if as_instance else fields
    decision = Gate(AWKWARD).decide(Extraction(id="a", type="Lieferschein (März)", fields=fields))
    assert (decision.fields["invoice no."].value, decision.fields["_parties"].value) == (
        "A1",
        ["North", "South"],
    )
    assert decision.fields["rows"].rows[0]["value"].raw == "5.00"
    assert {reason.code for reason in decision.reasons} == {"not_certified", "policy_gap"}
    assert decision.route == "review"
    assert "cash on delivery" in decision.explain()


def test_a_type_past_openais_limits_is_refused():
    with pytest.raises(PolicyError, match="1,001 enum choices"):
        output_schema(policy_of({"code": {"type": "enum", "values": [str(n) for n in range(1000)]}}))


def test_the_command_prints_the_schema_of_the_named_type(gate):
    Path("policy.toml").write_text(starter_policy(["invoice", "receipt"]))
    printed = gate("schema", "policy.toml", "--type", "receipt").out
    assert json.loads(printed) == output_schema(starter("receipt"))
    unnamed = gate("schema", "policy.toml")
    assert (unnamed.code, "invoice, receipt" in unnamed.err) == (2, True)
    assert gate("schema", "policy.toml", "--type", "receipt", "--out", "policy.toml").code == 2
