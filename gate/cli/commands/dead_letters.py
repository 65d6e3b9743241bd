"""`gate dead-letters`."""

import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gate.atomic import atomic_write
from gate.cli.common import DEFAULT_DB, AsJson, Database, say, say_json
from gate.cli.routing import counted
from gate.errors import InputError

if TYPE_CHECKING:
    from gate.store.database import Store

app = typer.Typer()
letters = typer.Typer(no_args_is_help=True, help="List, show, requeue or drop refused records.")
app.add_typer(letters, name="dead-letters")

_LARGEST_NUMBER = 2**63 - 1
Numbers = Annotated[
    list[int] | None,
    typer.Argument(metavar="NUMBER", min=1, max=_LARGEST_NUMBER, help="As `list` shows them."),
]
Every = Annotated[bool, typer.Option("--all", help="Every dead letter.")]


@letters.command("list")
def list_letters(
    limit: Annotated[
        int, typer.Option(min=1, max=_LARGEST_NUMBER, metavar="N", help="How many to show.")
    ] = 100,
    db: Database = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """List refused records with their causes, oldest first."""
    from gate.service.story import moment
    from gate.store.database import Store
    from gate.store.dead_letters import count_dead_letters, list_dead_letters

    with Store(db, create=False) as store:
        found = list_dead_letters(store, limit)
        with store.read() as connection:
            total = count_dead_letters(connection)
    if as_json:
        say_json({"total": total, "dead_letters": [letter._asdict() for letter in found]})
    elif found:
        say(counted(total, "dead letter") + (f", the first {limit:,}:" if total > limit else ":"))
        for letter in found:
            say(
                f"{letter.number}  {moment(letter.received_at)}  "
                + " ".join(f"{letter.origin}: {letter.cause}".split())
            )
    else:
        say("There are no dead letters.")


@letters.command()
def show(
    number: Annotated[int, typer.Argument(min=1, max=_LARGEST_NUMBER)], db: Database = DEFAULT_DB
) -> None:
    """Print a refused record's bytes, to mend them."""
    from gate.store.database import Store
    from gate.store.dead_letters import raw_of

    with Store(db, create=False) as store, store.read() as connection:
        raw = raw_of(connection, number)
    if sys.stdout.isatty():
        say(raw.decode(errors="backslashreplace"))
    else:
        sys.stdout.buffer.write(raw)


@letters.command()
def requeue(
    numbers: Numbers = None,
    every: Every = False,
    inbox: Annotated[Path | None, typer.Option(metavar="FOLDER", help="A folder worker's inbox.")] = None,
    broker: Annotated[
        str | None, typer.Option(metavar="URL", envvar="GATE_BROKER", help="A fleet's broker.")
    ] = None,
    mended: Annotated[
        Path | None, typer.Option("--with", metavar="FILE", help="Send this in place of the record's bytes.")
    ] = None,
    db: Database = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Send refused records to a worker again. One that is still faulty comes back under a new number."""
    from gate.store.database import Store
    from gate.store.dead_letters import take_dead_letters

    if mended and len(numbers or ()) != 1:
        raise InputError("--with replaces one record. Give one number.")
    replacement = mended.read_bytes() if mended else None
    send = _to_inbox(inbox) if inbox else _to_broker(broker)
    with Store(db, create=False) as store:
        chosen = _chosen(store, numbers, every)
        take_dead_letters(store, chosen, lambda number, raw: send(number, replacement or raw))
    _say_count("requeued", len(chosen), as_json)


@letters.command()
def drop(
    numbers: Numbers = None, every: Every = False, db: Database = DEFAULT_DB, as_json: AsJson = False
) -> None:
    """Delete refused records for good."""
    from gate.store.database import Store
    from gate.store.dead_letters import take_dead_letters

    with Store(db, create=False) as store:
        chosen = _chosen(store, numbers, every)
        take_dead_letters(store, chosen, lambda number, raw: None)
    _say_count("dropped", len(chosen), as_json)


def _chosen(store: "Store", numbers: list[int] | None, every: bool) -> list[int]:
    from gate.store.dead_letters import list_dead_letters

    if every == bool(numbers):
        raise InputError("Give either the numbers of dead letters or --all.")
    return sorted(set(numbers)) if numbers else [letter.number for letter in list_dead_letters(store)]


def _to_inbox(inbox: Path) -> Callable[[int, bytes], None]:
    if not inbox.is_dir():
        raise InputError(f"{inbox} is not a folder. Name the folder that the worker watches.")

    def send(number: int, raw: bytes) -> None:
        with atomic_write(inbox / f"requeued-{number}-{secrets.token_hex(4)}.json") as file:
            file.write(raw + b"\n")

    return send


def _to_broker(broker: str | None) -> Callable[[int, bytes], None]:
    if not broker:
        raise InputError("Say where to send them: --inbox FOLDER, or --broker URL.")
    try:
        from kombu.exceptions import KombuError

        from gate.worker.broker import celery_app
        from gate.worker.task import submit
    except ImportError as error:
        raise InputError("A broker needs Celery: pip install 'extraction-gate[celery]'.") from error
    sender = celery_app(broker)

    def send(number: int, raw: bytes) -> None:
        try:
            submit(sender, raw)
        except (KombuError, KeyError) as error:
            raise InputError(
                f"The broker did not take dead letter {number}, so it is kept: {error}"
            ) from error

    return send


def _say_count(done: str, count: int, as_json: bool) -> None:
    if as_json:
        say_json({done: count})
    else:
        say(f"{done.capitalize()} {counted(count, 'dead letter')}.")
