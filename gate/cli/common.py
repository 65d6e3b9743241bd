"""Options and printing that commands share."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

import orjson
import typer

from gate.atomic import atomic_write

SOME_REFUSED = 1
NOTHING_DONE = 2
DEFAULT_DB = "sqlite:///gate.db"

ExtractionFiles = Annotated[
    list[Path], typer.Argument(metavar="EXTRACTIONS", help="Files of extractions; - is standard input.")
]
PolicyFile = Annotated[Path, typer.Option("--policy", metavar="FILE", help="The policy, in TOML.")]
LabelsFile = Annotated[Path, typer.Option("--labels", metavar="FILE", help="The true values.")]
SourcesPath = Annotated[
    Path | None,
    typer.Option("--sources", metavar="PATH", help="Types and text to join by id: a file, or a folder."),
]
CalibrationFile = Annotated[
    Path | None, typer.Option("--calibration", metavar="FILE", help="Written by `gate calibrate`.")
]
Database = Annotated[str, typer.Option("--db", envvar="GATE_DB", metavar="URL", help="The store.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

# Control codes and the marks that reorder text: a terminal would obey them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(text: object = "") -> None:
    """Print a result."""
    print(printable(text))


def warn(text: object) -> None:
    """Print to standard error."""
    print(printable(text), file=sys.stderr)


def say_json(data: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(orjson.dumps(data, default=str, option=orjson.OPT_INDENT_2) + b"\n")


def say_table(
    title: str, headers: Sequence[str], rows: Iterable[Sequence[object]], *, text_columns: int = 1
) -> None:
    """Print rows as plain text, never as markup. Columns after the first `text_columns` are right-aligned."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, header in enumerate(headers):
        justify = "left" if position < text_columns else "right"
        table.add_column(Text(printable(header)), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 200)
    console.print(Text(printable(title), style="bold"))
    console.print(table)


@contextmanager
def output(path: Path) -> Iterator[BinaryIO]:
    """Open an output file, which appears only once it is whole. `-` is standard output."""
    if str(path) == "-":
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with atomic_write(path) as file:
            yield file
