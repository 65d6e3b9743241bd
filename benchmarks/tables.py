"""Print results as Markdown, ready for docs/benchmarks.md."""

from collections.abc import Iterable, Sequence


def print_row(cells: Iterable[object]) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_table(headers: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Each row is printed as soon as it is ready."""
    print_row(headers)
    print_row(["---"] * len(headers))
    for row in rows:
        print_row(row)
    print()
