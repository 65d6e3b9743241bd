"""The `gate` command."""

import pkgutil
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated

import typer

from gate.cli import commands
from gate.cli.common import NOTHING_DONE, warn
from gate.errors import GateError
from gate.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(import_module(f"{commands.__name__}.{module.name}").app)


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
    try:
        app(arguments, prog_name="gate")
    except GateError as error:
        warn(f"error: {error}")
        sys.exit(NOTHING_DONE)
    except OSError as error:
        warn(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        sys.exit(NOTHING_DONE)
