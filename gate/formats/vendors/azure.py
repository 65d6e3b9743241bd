"""Azure Document Intelligence, versions 3 and 4: REST, and both Python SDKs."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, Unpack

from pydantic import ConfigDict, Field, field_validator, model_validator
from pydantic.alias_generators import to_camel

from gate.formats.vendors.findings import Findings, Found, Row, box_around, extractions_of
from gate.formats.vendors.heading import Heading, Options
from gate.formats.vendors.names import LINE_ITEMS
from gate.formats.vendors.shapes import Shape, error_message, response_data
from gate.model.extraction import Extraction

DEFAULT_NAMES = {
    "VendorName": "vendor",
    "MerchantName": "vendor",
    "VendorAddress": "vendor_address",
    "MerchantAddress": "vendor_address",
    "VendorTaxId": "vendor_tax_id",
    "CustomerName": "customer",
    "InvoiceId": "invoice_number",
    "InvoiceDate": "issue_date",
    "TransactionDate": "issue_date",
    "DueDate": "due_date",
    "PurchaseOrder": "po_number",
    "PaymentTerm": "payment_terms",
    "SubTotal": "subtotal",
    "Subtotal": "subtotal",
    "TotalDiscount": "discount",
    "Tip": "tip",
    "TotalTax": "tax",
    "InvoiceTotal": "stated_total",
    "Total": "stated_total",
    "AmountDue": "amount_due",
    "Items": LINE_ITEMS,
    "Items.Description": "description",
    "Items.Quantity": "quantity",
    "Items.UnitPrice": "unit_price",
    "Items.Price": "unit_price",
    "Items.Amount": "amount",
    "Items.TotalPrice": "amount",
    "Items.ProductCode": "product_code",
}
_OLDER_SDK_KEYS = {
    "list": "valueArray",
    "dictionary": "valueObject",
    "currency": "valueCurrency",
    "float": "valueNumber",
    "integer": "valueNumber",
    "boolean": "valueBoolean",
    "string": "valueString",
    "selectionMark": "valueSelectionMark",
}


class _Shape(Shape):
    model_config = ConfigDict(alias_generator=to_camel)


class DocumentSpan(_Shape):
    offset: int = Field(ge=0)
    length: int = Field(ge=0)


class BoundingRegion(_Shape):
    page_number: int
    polygon: Sequence[float] = ()

    @field_validator("polygon", mode="before")
    @classmethod
    def _points_as_numbers(cls, polygon: Any) -> Any:
        if isinstance(polygon, list) and all(isinstance(point, dict) for point in polygon):
            return [point.get(axis) for point in polygon for axis in "xy"]
        return polygon


class CurrencyValue(_Shape):
    amount: Decimal | None = None


class DocumentField(_Shape):
    content: str = ""
    confidence: float | None = None
    bounding_regions: Sequence[BoundingRegion] = ()
    value_array: Sequence["DocumentField"] | None = None
    value_object: Mapping[str, "DocumentField | None"] | None = None
    value_currency: CurrencyValue | None = None
    value_number: Decimal | None = None
    value_integer: int | None = None
    value_boolean: bool | None = None
    value_string: str | None = None
    value_date: str | None = None
    value_selection_mark: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_the_older_sdk(cls, data: Any) -> Any:
        if type(data) is not dict or data.get("value") is None:
            return data
        if data.get("value_type") == "date":
            return data | {"valueDate": str(data["value"])}
        key = _OLDER_SDK_KEYS.get(str(data.get("value_type")))
        return data | {key: data["value"]} if key else data

    def parsed(self) -> object:
        amount = self.value_currency.amount if self.value_currency else self.value_number
        readings = (amount, self.value_integer, self.value_boolean, self.value_date, self.value_string)
        return next((reading for reading in readings if reading is not None), None)


class AnalyzedDocument(_Shape):
    doc_type: str = ""
    fields: Mapping[str, DocumentField | None] = {}
    bounding_regions: Sequence[BoundingRegion] = ()


class DocumentPage(_Shape):
    page_number: int
    width: float = 0
    height: float = 0
    spans: Sequence[DocumentSpan] = ()


class AnalyzeResult(_Shape):
    content: str = ""
    # Only the older SDK leaves the unit out, and it always asks for code points.
    string_index_type: Literal["textElements", "unicodeCodePoint", "utf16CodeUnit"] = "unicodeCodePoint"
    pages: Sequence[DocumentPage] = ()
    documents: Sequence[AnalyzedDocument] = ()


def from_azure(response: object, **options: Unpack[Options]) -> list[Extraction]:
    """Read an analysis, with or without its envelope, as one extraction for each document in it."""
    data = response_data(response, "azure")
    result = AnalyzeResult.read(data.get("analyzeResult") or data)
    pages, text = {page.page_number: page for page in result.pages}, _page_texts(result)
    documents = []
    for document in result.documents or [AnalyzedDocument()]:
        kind = document.doc_type.removeprefix("prebuilt:").partition(".")[0]
        heading = Heading.of(
            options, "azure", DEFAULT_NAMES, type=kind if kind in ("invoice", "receipt") else None
        )
        own = {region.page_number for region in document.bounding_regions} & text.keys()
        findings = Findings(pages={n: text[n] for n in own} if own and len(result.documents) > 1 else text)
        _gather(findings, document, pages)
        documents.append((heading, findings))
    return extractions_of(documents, _failure(data, result), total="(Invoice)?Total", number="InvoiceId")


def _failure(data: Mapping[str, Any], result: AnalyzeResult) -> str | None:
    if data.get("error"):
        return f"Azure reports an error: {error_message(data['error'])}"
    if (status := data.get("status", "succeeded")) != "succeeded":
        return f"the Azure analysis is {status!s:.40}"
    return None if result.documents else "Azure found no document"


def _page_texts(result: AnalyzeResult) -> dict[int, str]:
    if len(result.pages) < 2 or not any(page.spans for page in result.pages):
        return {result.pages[0].page_number if result.pages else 1: result.content}
    units = _units(result.content, result.string_index_type)
    return {
        page.page_number: "\n".join("".join(units[s.offset : s.offset + s.length]) for s in page.spans)
        for page in result.pages
    }


def _units(content: str, unit: str) -> Sequence[str]:
    """The text, cut into what its offsets count."""
    if unit == "textElements":
        import regex

        return regex.findall(r"\X", content)
    if unit == "utf16CodeUnit":
        return [part for char in content for part in ((char, "") if char > "\uffff" else (char,))]
    return content


def _gather(findings: Findings, document: AnalyzedDocument, pages: Mapping[int, DocumentPage]) -> None:
    for name, field in _members(document.fields):
        items = field.value_array
        if items is None:
            findings.values.append(_found(name, field, pages))
        elif name == "Items" or any(item.value_object is not None for item in items):
            findings.tables[name] = [
                Row([_found(*cell, pages) for cell in _members(item.value_object or {})], item.confidence)
                for item in items
            ]
        else:
            findings.lists[name] = [_found(name, item, pages) for item in items]


def _members(fields: Mapping[str, DocumentField | None]) -> Iterator[tuple[str, DocumentField]]:
    for name, field in fields.items():
        if field and field.value_object is not None:
            yield from ((f"{name}:{key}", inner) for key, inner in _members(field.value_object))
        elif field:
            yield name, field


def _found(name: str, field: DocumentField, pages: Mapping[int, DocumentPage]) -> Found:
    printed = field.value_selection_mark or field.content.strip()
    found = Found(name, printed, field.parsed(), field.confidence)
    if field.bounding_regions:
        region = field.bounding_regions[0]
        found.page = region.page_number
        if (page := pages.get(region.page_number)) and page.width and page.height:
            xs, ys = region.polygon[::2], region.polygon[1::2]
            found.box = box_around([x / page.width for x in xs], [y / page.height for y in ys])
    return found
