"""A document's text cut into plain and marked runs, and its images with their boxes."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gate.model.decision import Decision, ValueRecord
from gate.model.extraction import Box, Source
from gate.web.images import image_file

_LETTERS_IN_A_LINE_OF_PROSE = 50
_LETTERS_IN_A_FULL_LINE = 90


class Run(NamedTuple):
    text: str
    values: str
    """The keys of the values that this text is, between spaces."""
    quotes: str
    """The keys of the values whose quote it is part of."""


class Image(NamedTuple):
    page: int
    boxes: list[tuple[str, Box]]


class SourceView(NamedTuple):
    decision_id: str
    name: str | None
    pages: list[list[Run]]
    images: list[Image]
    images_missing: int
    is_prose: bool
    """Long lines read better in a book's type. A receipt's columns need letters of one width."""


class _Span(NamedTuple):
    start: int
    end: int
    keys: str
    is_quote: bool


def keyed_records(decision: Decision) -> Iterator[tuple[str, ValueRecord]]:
    """Each value, with the keys that tie its marks to its field and to its own text box."""
    for number, field in enumerate(decision.fields.values()):
        yield f"{number}", field
        rows = [list(row.values()) for row in field.rows or ()] or [[item] for item in field.items or ()]
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                yield f"{number} {number}-{row}-{column}", cell


def source_view(
    decision_id: str,
    source: Source | None,
    decision: Decision | None,
    folder: Path | None,
    claimed_quotes: dict[str, str] | None = None,
) -> SourceView:
    """`claimed_quotes`, by key, are what the extractor quoted for values that were not found themselves."""
    source = source or Source()
    spans: defaultdict[int, list[_Span]] = defaultdict(list)
    boxes: defaultdict[int, list[tuple[str, Box]]] = defaultdict(list)
    for keys, record in keyed_records(decision) if decision else ():
        found = record.provenance
        if found:
            spans[found.page].append(_Span(found.start, found.end, keys, False))
            reach = max(found.end - len(found.quote), 0), found.start + len(found.quote)
            if (start := source.pages[found.page - 1].find(found.quote, *reach)) >= 0:
                spans[found.page].append(_Span(start, start + len(found.quote), keys, True))
        if record.box:
            boxes[record.page or (found.page if found else 1)].append((keys, record.box))
    for key, quote in (claimed_quotes or {}).items():
        for number, text in enumerate(source.pages, 1):
            if (start := text.find(quote)) >= 0:
                spans[number].append(_Span(start, start + len(quote), key, True))
                break
    images = [
        Image(number, boxes[number])
        for number, named in enumerate(source.images, 1)
        if image_file(folder, named)
    ]
    lines = [" ".join(line.split()) for text in source.pages for line in text.splitlines() if line.strip()]
    is_prose = sum(map(len, lines)) > _LETTERS_IN_A_LINE_OF_PROSE * len(lines)
    texts = map(_reflowed, source.pages) if is_prose else source.pages
    pages = [list(_runs(text, spans[number])) for number, text in enumerate(texts, 1)]
    missing = len(source.images) - len(images)
    return SourceView(decision_id, source.name, pages if lines else [], images, missing, is_prose)


def _reflowed(text: str) -> str:
    """Join full lines that break inside a sentence, which would wrap twice. Offsets stay as they are."""

    def runs_on(line: str) -> bool:
        has_columns = "  " in line or "\t" in line
        return (
            len(line) >= _LETTERS_IN_A_FULL_LINE
            and (line[-1].isalpha() or line[-1] == ",")
            and not has_columns
        )

    return "".join(line + (" " if runs_on(line) else "\n") for line in text.split("\n"))[:-1]


def _runs(text: str, spans: list[_Span]) -> Iterator[Run]:
    """Spans may overlap, so the text is cut wherever one starts or ends."""
    starting = defaultdict(list)
    for span in spans:
        starting[span.start].append(span)
    position = 0
    covering: list[_Span] = []
    for cut in sorted({len(text), *starting, *(span.end for span in spans)}):
        if cut > position:
            keys = [
                " ".join(span.keys for span in covering if span.is_quote is kind) for kind in (False, True)
            ]
            yield Run(text[position:cut], *keys)
        position = cut
        covering = [span for span in (*covering, *starting.get(cut, ())) if span.end > cut]
