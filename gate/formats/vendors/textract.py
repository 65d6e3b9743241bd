"""AWS Textract: AnalyzeExpense and GetExpenseAnalysis."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Unpack

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_pascal

from gate.errors import InputError
from gate.formats.vendors.findings import Findings, Found, Row, box_around, extractions_of
from gate.formats.vendors.heading import Heading, Options
from gate.formats.vendors.names import LINE_ITEMS
from gate.formats.vendors.shapes import Shape, response_data
from gate.model.extraction import Extraction

DEFAULT_NAMES = {
    "VENDOR_NAME": "vendor",
    "VENDOR_ADDRESS": "vendor_address",
    "VENDOR_VAT_NUMBER": "vendor_tax_id",
    "RECEIVER_NAME": "customer",
    "INVOICE_RECEIPT_ID": "invoice_number",
    "INVOICE_RECEIPT_DATE": "issue_date",
    "DUE_DATE": "due_date",
    "PO_NUMBER": "po_number",
    "PAYMENT_TERMS": "payment_terms",
    "SUBTOTAL": "subtotal",
    "DISCOUNT": "discount",
    "SHIPPING_HANDLING_CHARGE": "shipping",
    "GRATUITY": "tip",
    "TAX": "tax",
    "TOTAL": "stated_total",
    "AMOUNT_DUE": "amount_due",
    "line_items.ITEM": "description",
    "line_items.QUANTITY": "quantity",
    "line_items.UNIT_PRICE": "unit_price",
    "line_items.PRICE": "amount",
    "line_items.PRODUCT_CODE": "product_code",
    # Early versions of the service used these two.
    "line_items.DESCRIPTION": "description",
    "line_items.TOTAL": "amount",
}


class _Shape(Shape):
    model_config = ConfigDict(alias_generator=to_pascal)


class Point(_Shape):
    x: float = 0
    y: float = 0


class BoundingBox(_Shape):
    left: float = 0
    top: float = 0
    width: float = 0
    height: float = 0


class Geometry(_Shape):
    bounding_box: BoundingBox | None = None
    polygon: Sequence[Point] = ()

    def box(self) -> tuple[float, float, float, float] | None:
        if box := self.bounding_box:
            return box.left, box.top, box.left + box.width, box.top + box.height
        return box_around([point.x for point in self.polygon], [point.y for point in self.polygon])


class ExpenseType(_Shape):
    text: str = ""
    confidence: float | None = Field(default=None, ge=0, le=100)

    @property
    def share(self) -> float | None:
        return None if self.confidence is None else self.confidence / 100


class ExpenseDetection(ExpenseType):
    geometry: Geometry | None = None


class ExpenseGroupProperty(_Shape):
    types: Sequence[str] = ()


class ExpenseField(_Shape):
    type: ExpenseType | None = None
    label_detection: ExpenseDetection | None = None
    value_detection: ExpenseDetection | None = None
    page_number: int | None = None
    group_properties: Sequence[ExpenseGroupProperty] = ()

    def name(self) -> str:
        """Types such as OTHER and CITY say nothing without their label or their party."""
        kind = self.type.text if self.type else "OTHER"
        if kind == "OTHER":
            label = self.label_detection.text if self.label_detection else ""
            return f"OTHER:{' '.join(label.split()).rstrip(' :'):.100}" if label else ""
        parties = [party for group in self.group_properties for party in group.types]
        return f"{parties[0]}:{kind}" if parties and not kind.startswith(("VENDOR_", "RECEIVER_")) else kind


class LineItemFields(_Shape):
    line_item_expense_fields: Sequence[ExpenseField] = ()


class LineItemGroup(_Shape):
    line_items: Sequence[LineItemFields] = ()


class Block(_Shape):
    block_type: str = ""
    text: str = ""
    page: int | None = None


class ExpenseDocument(_Shape):
    expense_index: int | None = None
    summary_fields: Sequence[ExpenseField] = ()
    line_item_groups: Sequence[LineItemGroup] = ()
    blocks: Sequence[Block] = ()


class PageWarning(_Shape):
    error_code: str = ""
    pages: Sequence[int] = ()


class GetExpenseAnalysisResponse(_Shape):
    expense_documents: Sequence[ExpenseDocument] = ()
    job_status: str = "SUCCEEDED"
    status_message: str = ""
    next_token: str = ""
    warnings: Sequence[PageWarning] = ()


def from_textract(response: object, **options: Unpack[Options]) -> list[Extraction]:
    """Read a response, or the list of one job's result pages, as one extraction for each document in it."""
    given = response if isinstance(response, list | tuple) else [response]
    results = [GetExpenseAnalysisResponse.read(response_data(part, "textract")) for part in given]
    if not results or not all(result.next_token for result in results[:-1]):
        raise InputError("is not the result pages of one job: each but the last has a NextToken.")
    heading = Heading.of(options, "textract", DEFAULT_NAMES)
    parts: dict[int, list[ExpenseDocument]] = {}
    for result in results:
        for document in result.expense_documents:
            parts.setdefault(document.expense_index or len(parts) + 1, []).append(document)
    documents = [(heading, _findings(same)) for same in parts.values()] or [(heading, Findings())]
    return extractions_of(documents, _failure(results, parts), total="TOTAL", number="INVOICE_RECEIPT_ID")


def _failure(results: Sequence[GetExpenseAnalysisResponse], parts: Mapping[int, object]) -> str | None:
    for result in results:
        if result.job_status != "SUCCEEDED":
            said = f" ({result.status_message:.200})" if result.status_message else ""
            return f"the Textract job is {result.job_status:.40}{said}"
        for warning in result.warnings:
            return f"Textract reports {warning.error_code:.80} on pages {list(warning.pages[:20])}"
    if results[-1].next_token:
        return "more results follow (NextToken). Give all of the job's result pages, as a list"
    if not parts:
        return "Textract found no invoice or receipt"
    if min(parts) > 1:
        return "earlier results are missing. Give all of the job's result pages, as a list"
    return None


def _findings(parts: Sequence[ExpenseDocument]) -> Findings:
    values = [found for part in parts for found in _found(part.summary_fields)]
    rows = [
        Row(list(_found(item.line_item_expense_fields)))
        for part in parts
        for group in part.line_item_groups
        for item in group.line_items
    ]
    # The blocks of a call that is not a job have no page.
    page = next((found.page for found in values if found.page), 1)
    lines: dict[int, list[str]] = {}
    for part in parts:
        for block in part.blocks:
            if block.block_type == "LINE":
                lines.setdefault(block.page or page, []).append(block.text)
    pages = {number: "\n".join(text) for number, text in lines.items()}
    return Findings(values, {LINE_ITEMS: rows}, pages=pages)


def _found(fields: Iterable[ExpenseField]) -> Iterator[Found]:
    for field in fields:
        if (value := field.value_detection) and (name := field.name()):
            box = value.geometry.box() if value.geometry else None
            notes = {"type_confidence": field.type.share if field.type else None}
            yield Found(name, value.text.strip(), None, value.share, field.page_number, box, notes)
