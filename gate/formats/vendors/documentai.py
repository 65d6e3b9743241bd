"""Google Document AI: the invoice and expense parsers, and custom extractors."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Unpack

from pydantic import AliasChoices, ConfigDict, Field
from pydantic.alias_generators import to_camel

from gate.formats.vendors.findings import Findings, Found, Row, box_around, extractions_of
from gate.formats.vendors.heading import Heading, Options
from gate.formats.vendors.names import LINE_ITEMS
from gate.formats.vendors.shapes import Shape, response_data
from gate.model.extraction import Extraction

DEFAULT_NAMES = {
    "supplier_name": "vendor",
    "supplier_address": "vendor_address",
    "supplier_tax_id": "vendor_tax_id",
    "supplier_iban": "iban",
    "receiver_name": "customer",
    "invoice_id": "invoice_number",
    "invoice_date": "issue_date",
    "receipt_date": "issue_date",
    "purchase_order": "po_number",
    "net_amount": "subtotal",
    "freight_amount": "shipping",
    "tip_amount": "tip",
    "total_tax_amount": "tax",
    "total_amount": "stated_total",
    "line_item": LINE_ITEMS,
}


class _Shape(Shape):
    """Every zero may be left out, and 64-bit integers come as text."""

    model_config = ConfigDict(alias_generator=to_camel)


class TextSegment(_Shape):
    start_index: int = 0
    end_index: int = 0


class TextAnchor(_Shape):
    text_segments: Sequence[TextSegment] = ()
    content: str = ""


class NormalizedVertex(_Shape):
    x: float = 0
    y: float = 0


class BoundingPoly(_Shape):
    normalized_vertices: Sequence[NormalizedVertex] = ()


class PageRef(_Shape):
    page: int = 0
    bounding_poly: BoundingPoly | None = None


class PageAnchor(_Shape):
    page_refs: Sequence[PageRef] = ()


class Money(_Shape):
    units: int = 0
    nanos: int = 0


class NormalizedValue(_Shape):
    text: str = ""
    money_value: Money | None = None
    boolean_value: bool | None = None

    def parsed(self) -> object:
        if money := self.money_value:
            return Decimal(money.units) + Decimal(money.nanos) / 10**9
        return self.text if self.boolean_value is None else self.boolean_value


class Entity(_Shape):
    type: str = Field(validation_alias=AliasChoices("type", "type_"))
    mention_text: str = ""
    confidence: float = 0
    text_anchor: TextAnchor | None = None
    page_anchor: PageAnchor | None = None
    normalized_value: NormalizedValue | None = None
    properties: Sequence["Entity"] = ()


class Layout(_Shape):
    text_anchor: TextAnchor | None = None


class Page(_Shape):
    page_number: int = 0
    layout: Layout | None = None


class ShardInfo(_Shape):
    shard_index: int = 0
    shard_count: int = 0


class Status(_Shape):
    code: int = 0
    message: str = ""


class Document(_Shape):
    text: str = ""
    pages: Sequence[Page] = ()
    entities: Sequence[Entity] = ()
    shard_info: ShardInfo | None = None
    error: Status | None = None

    def text_at(self, anchor: TextAnchor | None) -> str:
        """Offsets count characters, though the SDK speaks of UTF-8. Those of a later shard are not ours."""
        if anchor is None or (self.shard_info and self.shard_info.shard_index):
            return ""
        return "".join(self.text[part.start_index : part.end_index] for part in anchor.text_segments)

    def number_of(self, index: int) -> int:
        return (self.pages[index].page_number if 0 <= index < len(self.pages) else 0) or index + 1


def from_documentai(response: object, **options: Unpack[Options]) -> list[Extraction]:
    """Read a `Document`, or the response that holds one. The list has one extraction."""
    data = response_data(response, "documentai")
    document = Document.read(data.get("document") or data)
    heading = Heading.of(options, "documentai", DEFAULT_NAMES)
    findings = Findings(pages=_page_texts(document))
    for entity in document.entities:
        if entity.properties or entity.type == "line_item":
            # A row's own confidence is always 1, so only its cells' count.
            findings.tables.setdefault(entity.type, []).append(Row(list(_cells(entity, document))))
        else:
            findings.values.append(_found(entity.type, entity, document))
    return extractions_of(
        [(heading, findings)], _failure(document), total="total_amount", number="invoice_id"
    )


def _failure(document: Document) -> str | None:
    if (error := document.error) and (error.code or error.message):
        return f"Document AI reports error {error.code}: {error.message:.300}".rstrip(": .")
    if (shard := document.shard_info) and shard.shard_count > 1:
        return f"it is shard {shard.shard_index + 1} of {shard.shard_count}. Merge the shards first"
    return None if document.entities else "Document AI found no fields"


def _page_texts(document: Document) -> dict[int, str]:
    pages = {
        document.number_of(index): document.text_at(page.layout.text_anchor if page.layout else None)
        for index, page in enumerate(document.pages)
    }
    return pages if any(pages.values()) else {document.number_of(0): document.text}


def _cells(row: Entity, document: Document) -> Iterator[Found]:
    for cell in row.properties:
        if cell.properties:
            yield from _cells(cell, document)
        else:
            yield _found(cell.type.rpartition("/")[2], cell, document)


def _found(name: str, entity: Entity, document: Document) -> Found:
    anchor = entity.text_anchor
    printed = entity.mention_text or (anchor.content if anchor else "") or document.text_at(anchor)
    parsed = entity.normalized_value.parsed() if entity.normalized_value else None
    found = Found(name, printed.strip(), parsed, entity.confidence)
    if entity.page_anchor and entity.page_anchor.page_refs:
        place = entity.page_anchor.page_refs[0]
        corners = place.bounding_poly.normalized_vertices if place.bounding_poly else ()
        found.page = document.number_of(place.page)
        found.box = box_around([corner.x for corner in corners], [corner.y for corner in corners])
    return found
