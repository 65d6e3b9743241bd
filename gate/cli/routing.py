"""What the commands that route have in common."""

import os
import select
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import orjson
import typer

from gate.cli.common import say, say_json, warn

if TYPE_CHECKING:
    from gate.routing.router import Gate

T = TypeVar("T")
_COUNT_BETWEEN_LINES = 10_000

Jobs = Annotated[
    int, typer.Option("--jobs", "-j", min=1, max=256, metavar="N", help="How many cores to decide on.")
]


def load_gate(policy: Path, calibration: Path | None) -> "Gate":
    from gate.model.calibration import Calibration
    from gate.model.policy import Policy
    from gate.routing.router import Gate

    return Gate(Policy.load(policy), Calibration.load(calibration) if calibration else None)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@contextmanager
def progress(doing: str) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the count so far. A terminal gets a live line."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

        columns = (SpinnerColumn(), doing + ": {task.completed:,.0f} documents", TimeElapsedColumn())
        with Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        ) as display:
            task = display.add_task(doing, total=None)
            yield lambda count: display.update(task, completed=count)
        return
    shown = 0

    def show(count: int) -> None:
        nonlocal shown
        if count >= shown + _COUNT_BETWEEN_LINES:
            shown = count
            warn(f"{doing}: {count:,} documents")

    yield show


def pausing_with_input(records: Iterable[T]) -> Iterator[T | None]:
    """Add None wherever standard input runs dry, so that a slow sender is answered without delay."""
    try:
        watched = [sys.stdin.fileno()] if os.name == "posix" else []
    except OSError:
        watched = []
    for record in records:
        yield record
        if watched and not select.select(watched, [], [], 0)[0]:
            yield None


@contextmanager
def until_signalled() -> Iterator[Callable[[], bool]]:
    """Yield a function that says whether SIGTERM or Ctrl-C has asked for a stop."""
    asked: list[int] = []

    def ask(number: int, _: object) -> None:
        asked.append(number)
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    before = {number: signal.signal(number, ask) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield lambda: bool(asked)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def say_beside(out: Path, summary: str | dict[str, Any]) -> None:
    """Print words or JSON: to standard error when the records themselves take standard output."""
    if str(out) == "-":
        warn(summary if isinstance(summary, str) else orjson.dumps(summary).decode())
    elif isinstance(summary, str):
        say(summary)
    else:
        say_json(summary)
