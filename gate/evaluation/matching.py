"""Pair the rows of two tables, in any order, so that the most cells agree."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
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
        cells = ([row[column] for row in rows] for rows in (expected, extracted))
        _add_agreement(score, heavy if counts_first else light, *cells)
    best = zip(*linear_sum_assignment(score, maximize=True), strict=True)
    return _closed(left, right, [(left.open[row], right.open[other]) for row, other in best])


def _texts(rows: list[Row]) -> list[str]:
    return [" ".join([cell.key for cell in row])[:_CHARACTERS_COMPARED] for row in rows]


def _add_agreement(
    score: "NDArray[Any]", weight: int, expected: list[Reading], extracted: list[Reading]
) -> None:
    """Add the weight where two cells agree, and half of it where they may."""
    import numpy as np

    by_meaning = defaultdict(list)
    for cell, columns in _distinct(extracted):
        for meaning in _meanings(cell):
            by_meaning[meaning].append((cell, columns))
    for cell, rows in _distinct(expected):
        rivals = {
            columns[0]: (other, columns) for m in _meanings(cell) for other, columns in by_meaning.get(m, ())
        }
        for other, columns in rivals.values():
            if (agrees := same(cell, other)) is not False:
                block = (rows[0], columns[0]) if len(rows) == len(columns) == 1 else np.ix_(rows, columns)
                score[block] += weight if agrees else weight / 2


def _distinct(cells: list[Reading]) -> Iterable[tuple[Reading, list[int]]]:
    """Each distinct cell, with the rows that hold it."""
    distinct: dict[Hashable, tuple[Reading, list[int]]] = {}
    for row, cell in enumerate(cells):
        distinct.setdefault((cell.key, cell.status, cell.currency), (cell, []))[1].append(row)
    return distinct.values()


def _meanings(cell: Reading) -> tuple[Hashable, ...]:
    return cell.options or (cell.key if cell.value is None or isinstance(cell.value, str) else cell.value,)
