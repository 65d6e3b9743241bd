"""The `gate` command."""

import gc
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated

import typer

from gate.cli.common import NOTHING_DONE, warn
from gate.errors import GateError
from gate.version import __version__

_OBJECTS_BETWEEN_COLLECTIONS = 10_000
# Help lists the commands in this order, which is the order that a team needs them in.
_COMMAND_MODULES = (
    *("demo", "init", "check", "schema", "extract"),
    *("sample", "evaluate", "calibrate"),
    *("route", "worker", "dead_letters", "serve"),
    *("explain", "status", "export", "replay", "activate", "purge"),
)

# Plain help starts in half the time of rich's.
app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for _module in _COMMAND_MODULES:
    _commands: typer.Typer = import_module(f"gate.cli.commands.{_module}").app
    for _command in _commands.registered_commands:
        # Left to itself, the list of commands cuts each summary short at the end of its line.
        _command.short_help = (_command.callback.__doc__ or "").partition("\n")[0]
    app.add_typer(_commands)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Decide which extracted values a person must check, with a certified error rate among the rest.

    New here? Run `gate demo`.
    """


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and exit with 0 (done), 1 (records refused or a check failed) or 2 (nothing done)."""
    if isinstance(sys.stdout, TextIOWrapper):
        # A narrow terminal encoding must not turn a vendor's name into a crash.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Records are freed by their reference counts, and walking them as they pile up only costs time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        app(arguments, prog_name="gate")
    except GateError as error:
        warn(f"error: {error}")
        sys.exit(NOTHING_DONE)
    except OSError as error:
        warn(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(NOTHING_DONE)
