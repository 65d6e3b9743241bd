"""One source, scanned once for all the fields of a decision."""

from bisect import bisect_left
from collections.abc import Sequence

from gate.checks.provenance import quotes
from gate.checks.provenance.figures import evened
from gate.checks.provenance.places import Candidate, QuoteStatus, Sighting, Span
from gate.checks.provenance.scan import Scan, Scanner, scanner_of
from gate.checks.provenance.skeleton import Skeleton
from gate.checks.provenance.text_search import find_text
from gate.model.decision import Provenance
from gate.model.extraction import Source
from gate.values.readers import read
from gate.values.reading import Reading
from gate.values.spec import FieldSpec
from gate.values.words import TextStyle

_FEW = 12


def locate(
    spec: FieldSpec, value: object, source: Source, quote: str | None = None, page: int | None = None
) -> Provenance | None:
    """Return where a value stands in the source, in any format, or None when it is not there.

    `quote` and `page` only choose among its occurrences.
    """
    index = SourceIndex(source)
    span = index.find(spec, read(spec, value), quote, page).span
    return index.provenance(span) if span else None


class SourceIndex:
    """Finds values in one source. Each scan runs when first needed; use one index in one thread."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.pages = source.pages
        self._evened: list[str] = []
        self._scans: dict[Scanner, Scan] = {}
        self._occurrences: dict[tuple[object, ...], list[Span]] = {}
        self._passages: dict[str, list[Span]] = {}
        self._quoted: dict[tuple[int, str, int | None], tuple[Span | None, QuoteStatus]] = {}
        self._built_skeleton: Skeleton | None = None

    def find(
        self, spec: FieldSpec, reading: Reading, quote: str | None = None, page: int | None = None
    ) -> Sighting:
        """Look for a value, and check the quote and page that the extractor gave for it."""
        occurrences = self._occurrences_of(spec, reading)
        span: Span | None = None
        status: QuoteStatus = "none"
        if quote and (quote := quote.strip()):
            # The lists of occurrences live as long as the index, so their ids name them.
            key = (id(occurrences), quote, page)
            if key not in self._quoted:
                self._quoted[key] = self._check_quote(quote, occurrences, page)
            span, status = self._quoted[key]
        if span is None and occurrences:
            span = occurrences[_first_on_page(occurrences, page)]
        return Sighting(span, occurrences, status)

    def candidates(self, spec: FieldSpec) -> Sequence[Candidate]:
        """Return every value of the field's type in the source, in order. A percentage is not an amount."""
        scanner = spec.derived(scanner_of)
        if scanner is None:
            return ()
        scan = self._scan(scanner)
        return scan.amounts if spec.type == "currency" else scan.candidates

    def closest(self, spec: FieldSpec, reading: Reading) -> tuple[Span, float] | None:
        """Return the passage most like a text value, and its similarity: evidence, never provenance."""
        from gate.checks.provenance.fuzzy import nearest_passage

        return nearest_passage(self._skeleton(), reading.text) if spec.type == "text" else None

    def provenance(self, span: Span) -> Provenance:
        return Provenance.model_validate(self.describe(span))

    def describe(self, span: Span) -> dict[str, object]:
        """Return the data of a `Provenance`, with the quote around the place taken from the source."""
        number, start, end = span
        page = self.pages[number - 1]
        return {
            "document": self._source.name,
            "date": self._source.date,
            "page": number,
            "start": start,
            "end": end,
            "text": page[start:end],
            "quote": quotes.quote_around(page, start, end),
        }

    def _scan(self, scanner: Scanner) -> Scan:
        if scanner not in self._scans:
            self._evened = self._evened or [evened(page) for page in self.pages]
            self._scans[scanner] = Scan(scanner, self._evened)
        return self._scans[scanner]

    def _skeleton(self) -> Skeleton:
        if self._built_skeleton is None:
            self._built_skeleton = Skeleton(self.pages)
        return self._built_skeleton

    def _occurrences_of(self, spec: FieldSpec, reading: Reading) -> list[Span]:
        scanner = spec.derived(scanner_of) if reading.status == "ok" else None
        if scanner is None:
            style = spec.derived(TextStyle.of)
            key: tuple[object, ...] = (style, reading.text)
            if key not in self._occurrences:
                self._occurrences[key] = (
                    find_text(self.pages, self._skeleton(), reading.text, style) if reading.text else []
                )
            return self._occurrences[key]
        key = (scanner, spec.type, reading.key)
        if key not in self._occurrences:
            self._occurrences[key] = self._scan(scanner).spans_of(reading, spec.type == "currency")
        return self._occurrences[key]

    def _check_quote(
        self, quote: str, occurrences: list[Span], page: int | None
    ) -> tuple[Span | None, QuoteStatus]:
        pages = self.pages
        if len(occurrences) <= _FEW and (
            span := quotes.best_quoted(pages, quotes.quoted_verbatim(pages, quote, occurrences), page)
        ):
            return span, "holds_value"
        if quote not in self._passages:
            self._passages[quote] = quotes.find_quote(self._skeleton(), quote)
        if passages := self._passages[quote]:
            span = quotes.best_quoted(pages, quotes.quoted_in(pages, passages, occurrences), page)
            return span, "holds_value" if span else "lacks_value"
        return self._check_noisy_quote(quote, occurrences, page)

    def _check_noisy_quote(
        self, quote: str, occurrences: list[Span], page: int | None
    ) -> tuple[Span | None, QuoteStatus]:
        from gate.checks.provenance.fuzzy import nearest_passage

        pages = self.pages
        first = _first_on_page(occurrences, page)
        nearby = (occurrences[first : first + _FEW] + occurrences[: min(first, _FEW)])[:_FEW]
        if span := quotes.quoted_with_noise(pages, quote, nearby):
            return span, "holds_value"
        nearest = nearest_passage(self._skeleton(), quote, quotes.LEAST_SIMILARITY)
        if nearest is None:
            return None, "not_found"
        span = quotes.best_quoted(pages, quotes.quoted_in(pages, [nearest[0]], occurrences), page)
        return span, "holds_value" if span else "lacks_value"


def _first_on_page(occurrences: Sequence[Span], page: int | None) -> int:
    """Return the index of the first occurrence on the page, or 0 if it has none."""
    if page is None:
        return 0
    first = bisect_left(occurrences, (page, 0, 0))
    return first if first < len(occurrences) and occurrences[first].page == page else 0
