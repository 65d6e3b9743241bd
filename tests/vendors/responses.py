"""Small synthetic responses about one invoice: 60.00 + 40.00 + tax 8.00 = $108.00."""

import json
import re

TEXT = (
    "Harbour Supplies\nInvoice INV-17\nIssued 12 June 2026\nRope 60.00\nChain 40.00\n"
    "Tax 8.00\nTotal $108.00\nAmount due $608.00"
)
LINES = (("Rope", "60.00"), ("Chain", "40.00"))


def expense_field(kind, text, confidence=95.0, page=1, **more):
    geometry = {"BoundingBox": {"Left": 0.5, "Top": 0.25, "Width": 0.25, "Height": 0.125}}
    value = {"Text": text, "Confidence": confidence, "Geometry": geometry}
    return {"Type": {"Text": kind, "Confidence": 70.0}, "ValueDetection": value, "PageNumber": page, **more}


def expense_document(*more, index=1, number="INV-17", total="$108.00", lines=LINES):
    summary = {
        "VENDOR_NAME": "Harbour Supplies",
        "INVOICE_RECEIPT_ID": number,
        "INVOICE_RECEIPT_DATE": "12 June 2026",
        "AMOUNT_DUE": "$608.00",
        "TAX": "8.00",
        "TOTAL": total,
    }
    items = [
        {"LineItemExpenseFields": [expense_field("ITEM", item), expense_field("PRICE", price, 90.0)]}
        for item, price in lines
    ]
    return {
        "ExpenseIndex": index,
        "SummaryFields": [expense_field(k, text, page=index) for k, text in summary.items() if text]
        + [*more],
        "LineItemGroups": [{"LineItemGroupIndex": 1, "LineItems": items}],
        "Blocks": [{"BlockType": "LINE", "Text": line, "Page": index} for line in TEXT.split("\n")]
        + [{"BlockType": "WORD", "Text": "Harbour", "Page": index}],
    }


def textract(*documents, **more):
    return {
        "DocumentMetadata": {"Pages": 1},
        "ExpenseDocuments": [*documents] or [expense_document()],
        **more,
    }


def azure_field(content, confidence=0.95, **typed):
    region = {"pageNumber": 1, "polygon": [4, 2.5, 6, 2.5, 6, 3.75, 4, 3.75]}
    kind = next(iter(typed), "valueString").removeprefix("value").lower()
    return {"type": kind, "content": content, "confidence": confidence, "boundingRegions": [region], **typed}


def azure_money(content, amount):
    return azure_field(content, valueCurrency={"amount": amount, "currencyCode": "CAD"})


def azure(**fields):
    rows = [
        {
            "type": "object",
            "confidence": 0.4,
            "valueObject": {"Description": azure_field(item), "Amount": azure_money(price, float(price))},
        }
        for item, price in LINES
    ]
    usual = {
        "VendorName": azure_field("Harbour Supplies"),
        "InvoiceId": azure_field("INV-17"),
        "InvoiceDate": azure_field("12 June 2026", valueDate="2026-06-12"),
        "AmountDue": azure_money("$608.00", 608),
        "TotalTax": azure_money("8.00", 8),
        "InvoiceTotal": azure_money("$108.00", 108),
        "Items": {"type": "array", "valueArray": rows},
    }
    spans = [{"offset": 0, "length": len(TEXT)}]
    result = {
        "apiVersion": "2024-11-30",
        "modelId": "prebuilt-invoice",
        "stringIndexType": "textElements",
        "content": TEXT,
        "pages": [{"pageNumber": 1, "width": 8, "height": 10, "unit": "inch", "spans": spans}],
        "documents": [{"docType": "invoice", "fields": usual | fields, "spans": spans, "confidence": 1}],
    }
    return {"status": "succeeded", "createdDateTime": "2026-06-12T10:00:00Z", "analyzeResult": result}


def entity(kind, text, confidence=0.95, **more):
    corners = [{"x": 0.5, "y": 0.25}, {"x": 0.75, "y": 0.375}]
    anchor = {"pageRefs": [{"boundingPoly": {"normalizedVertices": corners}}]}
    return {"type": kind, "mentionText": text, "confidence": confidence, "pageAnchor": anchor, **more}


def line_entity(*cells):
    return entity("line_item", "", 1, properties=[entity(f"line_item/{k}", text, 0.9) for k, text in cells])


def documentai(*more):
    entities = [
        entity("supplier_name", "Harbour Supplies"),
        entity("invoice_id", "INV-17"),
        entity("invoice_date", "12 June 2026\n", normalizedValue={"text": "2026-06-12"}),
        entity("total_tax_amount", "8.00"),
        entity("total_amount", "$108.00", normalizedValue={"moneyValue": {"units": "108"}}),
        *(line_entity(("description", item), ("amount", price)) for item, price in LINES),
        *more,
    ]
    page = {"pageNumber": 1, "layout": {"textAnchor": {"textSegments": [{"endIndex": str(len(TEXT))}]}}}
    return {"text": TEXT, "pages": [page], "entities": entities}


def said(value, quote=None):
    return {"value": value, "quote": quote or value, "page": 1}


def answer(**changes):
    """An answer in the shape of the starter invoice's schema."""
    return {
        "vendor": said("Harbour Supplies"),
        "invoice_number": said("INV-17"),
        "issue_date": said("12 June 2026"),
        **dict.fromkeys(["due_date", "subtotal", "discount", "shipping"]),
        "tax": said("8.00", "Tax 8.00"),
        "stated_total": said("$108.00", "Total $108.00"),
        "line_items": [{"description": said(item), "amount": said(price)} for item, price in LINES],
        "calculated_total": 108,
        "review_requested": False,
    } | changes


def tokens(text, doubts=()):
    """Cut text at each run of punctuation. `doubts` gives the logprob of some tokens."""
    return [
        {
            "token": part,
            "bytes": list(part.encode()),
            "logprob": dict(doubts).get(part, 0),
            "top_logprobs": [],
        }
        for part in re.findall(r"\w+|\W+", text)
    ]


def as_text(content):
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def completion(content=None, finish_reason="stop", logprobs=None, **message):
    text = None if message else as_text(answer() if content is None else content)
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": text, **message},
        "logprobs": logprobs and {"content": logprobs},
    }
    usage = {"prompt_tokens": 1000, "completion_tokens": 200, "total_tokens": 1200}
    heading = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "gpt-4o"}
    return heading | {"choices": [choice], "usage": usage}


def tool_call(name, arguments):
    return {"id": "call_1", "type": "function", "function": {"name": name, "arguments": as_text(arguments)}}


def output_text(content, logprobs=()):
    part = {"type": "output_text", "text": as_text(content), "annotations": [], "logprobs": [*logprobs]}
    return {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}


def openai_response(*output, **more):
    heading = {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": "gpt-4o",
        "status": "completed",
    }
    tools = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    return heading | tools | {"output": [*output] or [output_text(answer())]} | more


def tool_use(name, given):
    return {"type": "tool_use", "id": "toolu_1", "name": name, "input": given}


def text_block(content, **more):
    return {"type": "text", "text": as_text(content), **more}


def message(*blocks, stop_reason="end_turn"):
    heading = {"id": "msg_1", "type": "message", "role": "assistant", "model": "claude-haiku-4-5"}
    usage = {"input_tokens": 1000, "output_tokens": 200}
    return heading | {
        "content": [*blocks] or [text_block(answer())],
        "stop_reason": stop_reason,
        "usage": usage,
    }
