"""One source, scanned once for all the fields of a decision."""

from bisect import bisect_left
from collections.abc import Sequence

from gate.checks.provenance import quotes
from gate.checks.provenance.date_scan import DateScanner, date_scanner
from gate.checks.provenance.number_scan import NumberScanner, number_scanner, percentage_ends
from gate.checks.provenance.places import Candidate, QuoteStatus, Sighting, Span
from gate.checks.provenance.skeleton import Skeleton
from gate.checks.provenance.text_search import find_text
from gate.model.decision import Provenance
from gate.model.extraction import Source
from gate.values.dates import DateStyle
from gate.values.numerals import NumberStyle
from gate.values.readers import read
from gate.values.reading import Reading
from gate.values.spec import FieldSpec
from gate.values.words import TextStyle

_MOST_OCCURRENCES = 50
_FEW = 12
_Scanner = NumberScanner | DateScanner


def locate(
    spec: FieldSpec, value: object, source: Source, quote: str | None = None, page: int | None = None
) -> Provenance | None:
    """Return where a value stands in the source, in any format, or None when it is not there.

    `quote` and `page` only choose among its occurrences.
    """
    index = SourceIndex(source)
    span = index.find(spec, read(spec, value), quote, page).span
    return index.provenance(span) if span else None


def _scanner_of(spec: FieldSpec) -> _Scanner | None:
    if spec.type in ("number", "currency"):
        # Numbers and amounts are printed alike, so they share one scan.
        return number_scanner(NumberStyle.of(spec)._replace(is_money=True))
    return date_scanner(DateStyle.of(spec)) if spec.type == "date" else None


class _Scan:
    """The candidates of one scanner, in order and by value."""

    __slots__ = ("amounts", "by_value", "candidates", "percentages")

    def __init__(self, scanner: _Scanner, pages: Sequence[str]) -> None:
        self.candidates: list[Candidate] = []
        self.amounts: list[Candidate] = []
        self.percentages: set[tuple[int, int]] = set()
        for number, page in enumerate(pages, 1):
            found = scanner.scan(page, number)
            self.candidates += found
            if found and isinstance(scanner, NumberScanner) and (ends := percentage_ends(page)):
                self.percentages.update([(number, end) for end in ends])
                found = [candidate for candidate in found if candidate[2] not in ends]
            self.amounts += found
        self.by_value: dict[object, list[Candidate]] = {}
        for candidate in self.candidates:
            self.by_value.setdefault(candidate[3], []).append(candidate)

    def spans_of(self, reading: Reading, is_money: bool) -> list[Span]:
        """A plain number may be printed as a percentage; an amount may not."""
        spans = [Span(page, start, end) for page, start, end, _ in self.by_value.get(reading.value, ())]
        if reading.marker == "%":
            return [span for span in spans if (span.page, span.end) in self.percentages]
        if is_money and self.percentages:
            return [span for span in spans if (span.page, span.end) not in self.percentages]
        return spans


class SourceIndex:
    """Finds values in one source. Each scan runs when first needed; use one index in one thread."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._pages = source.pages
        self._scans: dict[_Scanner, _Scan] = {}
        self._occurrences: dict[tuple[object, ...], list[Span]] = {}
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
        return Sighting(span, occurrences[:_MOST_OCCURRENCES], status)

    def candidates(self, spec: FieldSpec) -> Sequence[Candidate]:
        """Return every value of the field's type in the source, in order. A percentage is not an amount."""
        scanner = spec.derived(_scanner_of)
        if scanner is None:
            return ()
        scan = self._scan(scanner)
        return scan.amounts if spec.type == "currency" else scan.candidates

    def closest(self, spec: FieldSpec, reading: Reading) -> tuple[Span, float] | None:
        """Return the passage most like a text value, and its similarity: evidence, never provenance."""
        from gate.checks.provenance.fuzzy import nearest_passage

        return nearest_passage(self._skeleton(), reading.text) if spec.type == "text" else None

    def provenance(self, span: Span) -> Provenance:
        """Describe a place, with the quote around it taken from the source."""
        number, start, end = span
        page = self._pages[number - 1]
        return Provenance(
            document=self._source.name,
            date=self._source.date,
            page=number,
            start=start,
            end=end,
            text=page[start:end],
            quote=quotes.quote_around(page, start, end),
        )

    def _scan(self, scanner: _Scanner) -> _Scan:
        if scanner not in self._scans:
            self._scans[scanner] = _Scan(scanner, self._pages)
        return self._scans[scanner]

    def _skeleton(self) -> Skeleton:
        if self._built_skeleton is None:
            self._built_skeleton = Skeleton(self._pages)
        return self._built_skeleton

    def _occurrences_of(self, spec: FieldSpec, reading: Reading) -> list[Span]:
        scanner = spec.derived(_scanner_of) if reading.status == "ok" else None
        if scanner is None:
            style = spec.derived(TextStyle.of)
            key: tuple[object, ...] = (style, reading.text)
            if key not in self._occurrences:
                self._occurrences[key] = (
                    find_text(self._pages, self._skeleton(), reading.text, style) if reading.text else []
                )
            return self._occurrences[key]
        key = (scanner, spec.type, reading.key)
        if key not in self._occurrences:
            self._occurrences[key] = self._scan(scanner).spans_of(reading, spec.type == "currency")
        return self._occurrences[key]

    def _check_quote(
        self, quote: str, occurrences: list[Span], page: int | None
    ) -> tuple[Span | None, QuoteStatus]:
        pages = self._pages
        if len(occurrences) <= _FEW and (
            span := quotes.best_quoted(pages, quotes.quoted_verbatim(pages, quote, occurrences), page)
        ):
            return span, "holds_value"
        if passages := quotes.find_quote(self._skeleton(), quote):
            span = quotes.best_quoted(pages, quotes.quoted_in(pages, passages, occurrences), page)
            return span, "holds_value" if span else "lacks_value"
        from gate.checks.provenance.fuzzy import nearest_passage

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
