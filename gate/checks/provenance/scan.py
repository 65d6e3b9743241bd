"""The numbers or dates of a whole source, in order and by value."""

from collections.abc import Sequence

from gate.checks.provenance.date_scan import DateScanner, date_scanner
from gate.checks.provenance.number_scan import NumberScanner, number_scanner, percentage_ends
from gate.checks.provenance.places import Candidate, Span
from gate.values.dates import DateStyle
from gate.values.numerals import NumberStyle
from gate.values.reading import Reading
from gate.values.spec import FieldSpec

Scanner = NumberScanner | DateScanner

_SEARCHES_BEFORE_INDEXING = 12


def scanner_of(spec: FieldSpec) -> Scanner | None:
    if spec.type in ("number", "currency"):
        # Numbers and amounts are printed alike, so they share one scan.
        return number_scanner(NumberStyle.of(spec)._replace(is_money=True))
    return date_scanner(DateStyle.of(spec)) if spec.type == "date" else None


class Scan:
    """What one scanner found. `amounts` are the candidates that are not percentages."""

    __slots__ = ("_by_value", "_percentages", "_searches", "amounts", "candidates")

    def __init__(self, scanner: Scanner, evened_pages: Sequence[str]) -> None:
        self.candidates: list[Candidate] = []
        self.amounts: list[Candidate] = []
        self._percentages: set[tuple[int, int]] = set()
        self._by_value: dict[object, list[Candidate]] = {}
        self._searches = 0
        for number, page in enumerate(evened_pages, 1):
            found = scanner.scan(page, number)
            self.candidates += found
            if "%" in page and isinstance(scanner, NumberScanner):
                ends = percentage_ends(page)
                self._percentages.update([(number, end) for end in ends])
                found = [candidate for candidate in found if candidate[2] not in ends]
            self.amounts += found

    def spans_of(self, reading: Reading, is_money: bool) -> list[Span]:
        """Return where a value is printed. A plain number may stand as a percentage; an amount may not."""
        spans = [tuple.__new__(Span, candidate[:3]) for candidate in self._equal_to(reading.value)]
        if reading.marker == "%":
            return [span for span in spans if (span[0], span[2]) in self._percentages]
        if is_money and self._percentages:
            return [span for span in spans if (span[0], span[2]) not in self._percentages]
        return spans

    def _equal_to(self, value: object) -> Sequence[Candidate]:
        self._searches += 1
        if self._searches <= _SEARCHES_BEFORE_INDEXING:
            return [candidate for candidate in self.candidates if candidate[3] == value]
        if not self._by_value:
            for candidate in self.candidates:
                self._by_value.setdefault(candidate[3], []).append(candidate)
        return self._by_value.get(value, ())
