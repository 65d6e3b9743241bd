"""The amounts that a document prints and the extraction leaves out."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from itertools import accumulate

from gate.checks.provenance import SourceIndex
from gate.checks.totals.amounts import ZERO, Amount, Amounts

# A line with more is a whole page that lost its line breaks.
_MOST_AMOUNTS_IN_A_ROW = 3


class PrintedAmounts:
    """The numbers of a source, line by line and without their signs, set against the extracted amounts."""

    def __init__(self, index: SourceIndex, lines: list[Amount], others: Amounts) -> None:
        self._index = index
        self._pages = index.pages
        self._extracted = [*lines, *others]
        self._stated = others.stated

    def lines_with(self, amount: Decimal) -> int:
        return sum(abs(amount) in line for line in self._lines)

    def has_spare(self, amount: Decimal) -> bool:
        return any(abs(amount) in line for line in self._spare_lines)

    def has_spare_rows(self, total: Decimal) -> bool:
        """Whether one spare amount, or those that end a run of lines (a lost page, say), come to `total`."""
        size, before = abs(total), {ZERO}
        for so_far in accumulate(line[-1] for line in self._spare_lines):
            if so_far - size in before:
                return True
            before.add(so_far)
        return self.has_spare(total)

    @cached_property
    def _lines(self) -> list[list[Decimal]]:
        lines: list[list[Decimal]] = []
        last_page = last_end = 0
        for page, start, end, value in self._index.candidates(self._extracted[0].read.spec):
            if page != last_page or self._pages[page - 1].find("\n", last_end, start) >= 0:
                lines.append([])
            assert isinstance(value, Decimal)
            lines[-1].append(abs(value))
            last_page, last_end = page, end
        return lines

    @cached_property
    def _spare_lines(self) -> list[list[Decimal]]:
        unplaced = Counter(abs(amount.value) for amount in self._extracted)
        has_decimals = self._amounts_have_decimals(unplaced)
        spare = []
        for line in self._lines[: self._end_of_sum()]:
            amounts = [number for number in line if not has_decimals or _has_decimals(number)]
            if amounts and unplaced[amounts[-1]] > 0 and len(amounts) <= _MOST_AMOUNTS_IN_A_ROW:
                # The others on an extracted row's line are its price and quantity.
                unplaced[amounts[-1]] -= 1
            elif left := _not_taken(amounts, unplaced):
                spare.append(left)
        return spare

    def _end_of_sum(self) -> int:
        """What follows the total, such as the change, is no part of it, unless the total heads the rows."""
        first, total = abs(self._extracted[0].value), abs(self._stated.value)
        start = next((at for at, line in enumerate(self._lines) if first in line), 0)
        ends = [at + 1 for at, line in enumerate(self._lines) if at > start and total in line]
        return ends[-1] if ends else len(self._lines)

    def _amounts_have_decimals(self, extracted: Counter[Decimal]) -> bool:
        """Where they do, a whole number is a quantity, a date or a page number."""
        shown = {number for line in self._lines for number in line if _has_decimals(number)}
        return 2 * len(shown & extracted.keys()) > len(extracted)


def _has_decimals(number: Decimal) -> bool:
    return "." in str(number)


def _not_taken(amounts: Iterable[Decimal], unplaced: Counter[Decimal]) -> list[Decimal]:
    left = []
    for amount in amounts:
        if unplaced[amount] > 0:
            unplaced[amount] -= 1
        else:
            left.append(amount)
    return left
