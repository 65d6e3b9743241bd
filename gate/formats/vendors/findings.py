"""Turn what a document service found into extractions, and hold whatever would take a guess."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from gate.errors import InputError
from gate.formats.vendors.heading import Heading
from gate.formats.vendors.names import LINE_ITEMS
from gate.model.extraction import Extraction
from gate.model.limits import MAX_PAGES
from gate.model.reasons import place_of, shortened
from gate.values.currencies import currencies_of
from gate.values.readers import read
from gate.values.spec import FieldSpec

_MONEY, _DATE, _TEXT = FieldSpec(type="currency"), FieldSpec(type="date"), FieldSpec(type="text")
# What the default names hold, for a caller who gives no policy.
_USUAL_SPECS = {
    **dict.fromkeys(("stated_total", "subtotal", "tax", "discount", "shipping", "tip", "amount"), _MONEY),
    **dict.fromkeys(("issue_date", "due_date", "date"), _DATE),
}
_UNNAMED = FieldSpec(type="text", gated=False)
# OCR may read the letter as a small one, but those that stand for a scale or a coin are left.
_TAX_CODE = re.compile(r"(?<=\d[.,]\d\d)(-?) ?(?!CR|DR)([A-Z]{1,2}|\*|(?![bckmp])[a-z])$")
_MOST_NOTES = 3


@dataclass(slots=True)
class Found:
    """One value under the vendor's own name."""

    name: str
    printed: str | None
    parsed: object = None
    """The vendor's reading, which guesses at date order and currency. It serves if nothing is printed."""
    confidence: float | None = None
    page: int | None = None
    box: tuple[float, float, float, float] | None = None
    notes: dict[str, Any] = field(default_factory=dict)

    @property
    def value(self) -> object:
        return self.printed or self.parsed

    def claim(self) -> dict[str, Any]:
        about = {"confidence": self.confidence, "page": self.page, "box": self.box, **self.notes}
        return {"value": self.value} | {key: fact for key, fact in about.items() if fact is not None}


@dataclass(slots=True)
class Row:
    cells: list[Found]
    confidence: float | None = None


@dataclass(slots=True)
class Findings:
    """One document of a response."""

    values: list[Found] = field(default_factory=list)
    tables: dict[str, list[Row]] = field(default_factory=dict)
    lists: dict[str, list[Found]] = field(default_factory=dict)
    pages: Mapping[int, str] = field(default_factory=dict)
    """The text, by page number."""


def box_around(xs: Sequence[float], ys: Sequence[float]) -> tuple[float, float, float, float] | None:
    return (min(xs), min(ys), max(xs), max(ys)) if xs and ys else None


def lowest(confidences: Iterable[float | None]) -> float | None:
    return min((confidence for confidence in confidences if confidence is not None), default=None)


def extractions_of(
    documents: Sequence[tuple[Heading, Findings]], failure: str | None, *, total: str, number: str
) -> list[Extraction]:
    """One extraction for each document. `total` and `number` are patterns for the vendor's names of those."""
    failure = failure or _split([findings for _, findings in documents], total, number)
    extractions = []
    for position, (heading, findings) in enumerate(documents, 1):
        record = _Builder(heading).record(findings) | {"failure": failure}
        if len(documents) > 1:
            record["id"] = f"{heading.id}#{position}"
        extractions.append(heading.extraction(record))
    return extractions


def _split(documents: Sequence[Findings], total: str, number: str) -> str | None:
    """Services cut one invoice at a page break, and each part may add up by itself."""
    if len(documents) < 2:
        return None
    numbers = {read(_TEXT, _first(findings, number)).key for findings in documents} - {""}
    if len(numbers) == len(documents) and all(_first(findings, total) for findings in documents):
        return None
    return (
        f"the response has {len(documents)} documents that may be parts of one, "
        "as they do not each have a total and a number of their own"
    )


def _first(findings: Findings, pattern: str) -> object:
    return next((found.value for found in findings.values if re.fullmatch(pattern, found.name)), None)


class _Builder:
    def __init__(self, heading: Heading) -> None:
        self._names = heading.names
        self._specs = heading.document_type.fields if heading.document_type else None
        self._doubts: list[str] = []

    def record(self, findings: Findings) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        rivals: dict[str, Any] = {}
        listed = [item for items in findings.lists.values() for item in items]
        is_list = {self._names.field(name) for name in findings.lists}
        named = _grouped((self._names.field(found.name), found) for found in (*findings.values, *listed))
        for name, repeats in named.items():
            spec = _spec_of(name, self._specs)
            if spec.many or name in is_list:
                fields[name] = _whole([found.claim() for found in repeats], (f.confidence for f in repeats))
                continue
            fields[name] = repeats[0].claim()
            if rival := self._rival(name, spec, repeats):
                rivals[name] = rival.claim()
        for table, rows in findings.tables.items():
            if name := self._names.field(table):
                fields[name] = self._table(table, name, rows)
        record: dict[str, Any] = {"fields": fields}
        if any(findings.pages.values()):
            record["source"] = {"pages": _numbered(findings.pages)}
        if rivals:
            record["alternatives"] = [{"extractor": "repeated", "fields": rivals}]
        if self._doubts:
            record |= {"review_requested": True, "review_note": "; ".join(self._doubts[:_MOST_NOTES])}
        return record

    def _table(self, table: str, name: str, rows: Sequence[Row]) -> dict[str, Any]:
        columns = None
        if self._specs is not None:
            spec = self._specs.get(name)
            columns = spec.columns if spec and spec.gated else {}
        elif name != LINE_ITEMS:
            columns = {}
        built, confidences = [], []
        for number, row in enumerate(rows, 1):
            cells = {}
            confidences.append(row.confidence)
            named = _grouped((self._names.column(table, cell.name), cell) for cell in row.cells)
            for column, repeats in named.items():
                spec = _spec_of(column, columns)
                cells[column] = self._cell(place_of(name, number, column), spec, repeats)
                if columns is None or spec.gated:
                    confidences.append(cells[column].get("confidence"))
            built.append(cells)
        return _whole(built, confidences)

    def _cell(self, place: str, spec: FieldSpec, repeats: list[Found]) -> dict[str, Any]:
        if spec.type == "text" and len(repeats) > 1:
            # A description that runs over several lines comes in pieces.
            text = " ".join(dict.fromkeys(str(found.value) for found in repeats))
            return Found("", text, None, lowest(f.confidence for f in repeats), repeats[0].page).claim()
        if spec.type == "currency":
            for found in repeats:
                _drop_tax_code(found)
        self._rival(place, spec, repeats)
        return repeats[0].claim()

    def _rival(self, place: str, spec: FieldSpec, repeats: Sequence[Found]) -> Found | None:
        """The first repeat with another value. Names vary as a rule; two amounts or dates need a person."""
        first = repeats[0]
        others = list(repeats[1:])
        if first.printed and isinstance(first.parsed, Decimal) and spec.type in ("currency", "number"):
            others.append(Found(first.name, None, first.parsed))
        rival = next((other for other in others if _differ(spec, first.value, other.value)), None)
        if rival and spec.gated and spec.type != "text":
            both = " and ".join(f"'{shortened(str(found.value))}'" for found in (first, rival))
            self._doubts.append(f"the response gives {place} as both {both}")
        return rival


def _spec_of(name: str, specs: Mapping[str, FieldSpec] | None) -> FieldSpec:
    return _USUAL_SPECS.get(name, _TEXT) if specs is None else specs.get(name, _UNNAMED)


def _grouped(named: Iterable[tuple[str, Found]]) -> dict[str, list[Found]]:
    groups: dict[str, list[Found]] = {}
    for name, found in named:
        if name and found.value not in (None, ""):
            groups.setdefault(name, []).append(found)
    return groups


def _whole(parts: list[Any], confidences: Iterable[float | None]) -> dict[str, Any]:
    return {"value": parts, "confidence": lowest(confidences)}


def _differ(spec: FieldSpec, first: object, second: object) -> bool:
    one, other = read(spec, first), read(spec, second)
    if one.status == "invalid":
        # The gate holds it anyway, with a better reason.
        return False
    meanings = set(other.options or [other.key if spec.type == "text" else other.value])
    if isinstance(second, Decimal):
        # Services drop a printed minus sign.
        meanings.add(-abs(second))
    return meanings.isdisjoint(one.options or [one.key if spec.type == "text" else one.value])


def _drop_tax_code(found: Found) -> None:
    """Tills print a letter for the tax rate after each price."""
    if found.printed and (code := _TAX_CODE.search(found.printed)) and not currencies_of(code[2]):
        found.notes["quote"] = found.printed
        found.printed = found.printed[: code.start()] + code[1]


def _numbered(pages: Mapping[int, str]) -> list[str]:
    """Pages of other documents stay empty, so that page numbers remain those of the file."""
    if min(pages) < 1 or max(pages) > MAX_PAGES:
        raise InputError(f"has a page number outside 1 to {MAX_PAGES:,}.")
    return [pages.get(number, "") for number in range(1, max(pages) + 1)]
