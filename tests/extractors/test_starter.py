import re
import tomllib
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

import pytest
from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic.alias_generators import to_camel

from gate import Extraction, Gate, Policy
from gate.errors import PolicyError
from gate.extractors.schema import output_model
from gate.extractors.starter import policy_from_model, starter_from_model
from gate.formats.vendors.openai import from_openai
from tests.vendors.invoices import objections, starter
from tests.vendors.responses import completion


class Camel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)


class Terms(Enum):
    NET = "net_30"
    NOW = "on_receipt"


@dataclass
class Address:
    city: str


class Party(Camel):
    legal_name: str = Field(description='The "seller"\nas registered')
    address: Address | None = None


class Money(Camel):
    value: Decimal
    currency: Literal["EUR", "USD"]


class Cited(Camel):
    value: str
    quote: str | None
    confidence: float


class Line(Camel):
    value: Decimal
    unit_count: Annotated[int, Field(ge=1)] | None
    notes: list[str] = []


class SalesInvoice(Camel):
    seller: Party
    number: Cited
    issued_on: date
    sent_at: datetime | None = None
    key: UUID
    total: Money
    value: bool
    terms: Terms
    terms_detail: str | None = None
    codes: set[str]
    line_items: list[Line]
    extras: dict[str, str] = {}
    replaces: "SalesInvoice | None" = None


INVOICE = SalesInvoice(
    seller=Party(legal_name="Harbour", address=Address("Kiel")),
    number=Cited(value="17", quote="No. 17", confidence=0.9),
    issued_on=date(2026, 6, 12),
    sent_at=datetime(2026, 6, 13, 9, 30, tzinfo=UTC),
    key=UUID(int=1),
    total=Money(value=Decimal("1.25"), currency="EUR"),
    value=False,
    terms=Terms.NET,
    codes={"b", "a"},
    line_items=[Line(value=Decimal("1.25"), unit_count=2)],
)
VALUES = {
    "seller_legal_name": "Harbour",
    "seller_address_city": "Kiel",
    "number": "17",
    "issued_on": date(2026, 6, 12),
    "sent_at": date(2026, 6, 13),
    "key": str(UUID(int=1)),
    "total": Decimal("1.25"),
    "total_currency": "EUR",
    "value": False,
    "terms": "net_30",
    "codes": ["a", "b"],
}


def test_each_member_becomes_a_field_of_its_type():
    fields = policy_from_model(SalesInvoice).types["sales_invoice"].fields
    assert list(fields) == [*VALUES, "line_items"]
    assert [fields[name].type for name in ("issued_on", "total", "value")] == ["date", "currency", "boolean"]
    assert (fields["seller_legal_name"].required, fields["seller_address_city"].required) == (True, False)
    assert (fields["terms"].values, fields["codes"].many) == (("net_30", "on_receipt"), True)
    assert fields["line_items"].columns["unit_count"].minimum == 1
    assert fields["seller_legal_name"].description == 'The "seller"\nas registered'


def test_what_cannot_be_checked_is_named():
    text = starter_from_model(SalesInvoice)
    assert all(words in text for words in ("# extras is kept", "# replaces is kept", "plain value: notes"))


@pytest.mark.parametrize("way", ["instance", "run", "response"])
def test_every_value_of_an_instance_reaches_its_field(way):
    policy, heading = policy_from_model(SalesInvoice), {"id": "a", "type": "sales_invoice"}
    if way == "instance":
        extraction = Extraction(fields=INVOICE, **heading)
    elif way == "run":
        extraction = Gate(policy).run(lambda source, feedback: INVOICE, None, **heading).extraction
    else:
        response = completion(
            INVOICE.model_copy(update={"codes": ["a", "b"]}).model_dump_json(by_alias=True, warnings=False)
        )
        extraction = from_openai(response, policy=policy, **heading)
    decision = Gate(policy).decide(extraction)
    assert {name: decision.fields[name].value for name in VALUES} == VALUES
    assert [cell.value for cell in decision.fields["line_items"].rows[0].values()] == [Decimal("1.25"), 2]
    assert extraction.fields["number"].confidence == 0.9
    assert objections(extraction, policy) == []


def test_a_model_that_dumps_by_alias_is_named_by_alias():
    model = create_model("A", __config__=ConfigDict(serialize_by_alias=True), no=(str, Field(alias="No.")))
    policy = policy_from_model(model)
    assert list(policy.types["a"].fields) == ["No."]
    assert objections(Extraction(id="a", type="a", fields=model(**{"No.": "7"})), policy) == []


def test_the_suggested_totals_are_valid_once_uncommented():
    text = re.sub(r"(?m)^# (\[types|lines =|stated =)", r"\1", starter_from_model(SalesInvoice, "bill"))
    assert Policy.model_validate(tomllib.loads(text)).types["bill"].totals.lines == "line_items.value"


def test_the_gates_own_model_gives_its_fields_back():
    fields = policy_from_model(output_model(starter())).types["invoice"].fields
    assert list(fields) == list(starter().types["invoice"].fields)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (Address, "not a pydantic model"),
        (create_model("Empty", blob=(bytes, ...)), "no gated field"),
        (create_model("Twice", a=(Address, ...), a_city=(str, ...)), "'a_city'"),
        (create_model("Open", a=("Missing", ...)), "not defined"),
    ],
)
def test_a_model_that_gives_no_policy_is_refused_with_the_cause(model, words):
    with pytest.raises(PolicyError, match=words):
        policy_from_model(model)


def test_init_writes_the_policy_of_a_model_in_the_current_folder(gate):
    Path("users_models.py").write_text("import pydantic\nclass Bill(pydantic.BaseModel):\n    total: float\n")
    assert gate("init", "--from-model", "users_models:Bill").code == 0
    assert Policy.load("policy.toml").types["bill"].fields["total"].type == "currency"
