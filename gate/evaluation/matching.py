"""Pair the rows of two tables, in any order, so that the most cells agree."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from gate.values.compare import same
from gate.values.reading import Reading

if TYPE_CHECKING:
    from numpy.typing import NDArray

Row: TypeAlias = Sequence[Reading]
Match: TypeAlias = tuple[int | None, int | None]

# The best pairing takes cubic time. Past this many pairs of differing rows, the plainest are taken first.
_MOST_PAIRS_WEIGHED = 600**2
_CHARACTERS_COMPARED = 64


def match_rows(expected: Sequence[Row], extracted: Sequence[Row], decisive: Sequence[bool]) -> list[Match]:
    """Give positions in both tables, with None for a row left over. `decisive` columns count first."""
    left, right = _Side(expected), _Side(extracted)
    matches: list[Match] = [*_take_equal(left, right, lambda side, row: side.signatures[row])]
    for columns in _column_sets(left, decisive):
        if len(left.open) * len(right.open) <= _MOST_PAIRS_WEIGHED:
            matches += _take_best(left, right, decisive)
            break
        matches += _take_equal(left, right, _keys_in(columns))
    return [*matches, *((row, None) for row in left.open), *((None, row) for row in right.open)]


class _Side:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.signatures = [
            tuple([(cell.key, cell.status, cell.currency or "") for cell in row]) for row in rows
        ]
        # In order of content, so that ties fall the same way whatever order the rows came in.
        self.open = sorted(range(len(rows)), key=self.signatures.__getitem__)

    def close(self, taken: set[int]) -> None:
        self.open = [row for row in self.open if row not in taken]


def _keys_in(columns: Sequence[int]) -> Callable[[_Side, int], Hashable]:
    return lambda side, row: tuple([side.rows[row][column].key for column in columns])


def _column_sets(side: _Side, decisive: Sequence[bool]) -> Iterator[Sequence[int]]:
    """Ever fewer columns to agree in, ending with none, which pairs whatever is left."""
    columns = range(len(decisive))
    yield columns
    yield [column for column in columns if decisive[column]]
    yield from ([other for other in columns if other != column] for column in columns)
    variety = [len({side.rows[row][column].key for row in side.open}) for column in columns]
    yield from ([column] for column in sorted(columns, key=lambda column: -variety[column]))
    yield ()


def _take_equal(left: _Side, right: _Side, key: Callable[[_Side, int], Hashable]) -> list[tuple[int, int]]:
    waiting = defaultdict(list)
    for row in reversed(right.open):
        waiting[key(right, row)].append(row)
    pairs = [(row, partners.pop()) for row in left.open if (partners := waiting.get(key(left, row)))]
    return _closed(left, right, pairs)


def _closed(left: _Side, right: _Side, pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    left.close({row for row, _ in pairs})
    right.close({row for _, row in pairs})
    return pairs


def _take_best(left: _Side, right: _Side, decisive: Sequence[bool]) -> list[tuple[int, int]]:
    if len(left.open) * len(right.open) <= 1:
        return _closed(left, right, list(zip(left.open, right.open, strict=False)))
    from rapidfuzz.distance import Indel
    from rapidfuzz.process import cdist
    from scipy.optimize import linear_sum_assignment

    expected, extracted = ([side.rows[row] for row in side.open] for side in (left, right))
    # Each weight outdoes all lighter ones together: a decisive cell, any other cell, likeness of text.
    light = 2 * (len(expected) + 1)
    heavy = light * (2 * len(expected) * decisive.count(False) + 1)
    score = cdist(_texts(expected), _texts(extracted), scorer=Indel.normalized_similarity).astype(float)
    for column, counts_first in enumerate(decisive):
        agreement = _agreement([row[column] for row in expected], [row[column] for row in extracted])
        score += agreement * (heavy if counts_first else light)
    best = zip(*linear_sum_assignment(score, maximize=True), strict=True)
    return _closed(left, right, [(left.open[row], right.open[other]) for row, other in best])


def _texts(rows: list[Row]) -> list[str]:
    return [" ".join([cell.key for cell in row])[:_CHARACTERS_COMPARED] for row in rows]


def _agreement(expected: list[Reading], extracted: list[Reading]) -> "NDArray[Any]":
    """1 where two cells agree, and a half where they may. Only cells that share a meaning are compared."""
    import numpy as np

    rows, distinct_expected = _distinct(expected)
    columns, distinct_extracted = _distinct(extracted)
    by_meaning = defaultdict(list)
    for position, cell in enumerate(distinct_extracted):
        for meaning in _meanings(cell):
            by_meaning[meaning].append(position)
    agreement = np.zeros((len(distinct_expected), len(distinct_extracted)))
    for row, cell in enumerate(distinct_expected):
        for meaning in _meanings(cell):
            for column in by_meaning.get(meaning, ()):
                agrees = same(cell, distinct_extracted[column])
                agreement[row, column] = 0.5 if agrees is None else agrees
    return agreement.take(rows, axis=0).take(columns, axis=1)


def _distinct(cells: list[Reading]) -> tuple[list[int], list[Reading]]:
    """Each cell's place among the distinct cells, and those cells."""
    places: dict[Hashable, int] = {}
    positions = [places.setdefault((cell.key, cell.status, cell.currency), len(places)) for cell in cells]
    return positions, list(dict(zip(positions, cells, strict=True)).values())


def _meanings(cell: Reading) -> tuple[Hashable, ...]:
    return cell.options or (cell.key if cell.value is None or isinstance(cell.value, str) else cell.value,)
