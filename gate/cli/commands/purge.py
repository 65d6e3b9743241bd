"""`gate purge`."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated

import typer

from gate.cli.common import DEFAULT_DB, SOME_REFUSED, AsJson, Database, say, say_json, warn
from gate.cli.periods import WHEN, read_moment
from gate.cli.routing import counted
from gate.errors import InputError

app = typer.Typer()


@app.command()
def purge(
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="A document's id. May be repeated.")
    ] = None,
    older_than: Annotated[str | None, typer.Option(metavar="WHEN", help=WHEN)] = None,
    including_waiting: Annotated[
        bool, typer.Option("--including-waiting", help="By age, also take what waits for review or audit.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and remove nothing.")] = False,
    compacting: Annotated[
        bool,
        typer.Option(
            "--compact/--no-compact", help="Rewrite the files, so that no copy is left. Writers wait."
        ),
    ] = True,
    db: Database = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Remove source text and values for good, by age or by id. The fact of each decision stays."""
    from gate.store.database import Store
    from gate.store.purging import Purge, compact

    if bool(ids) == bool(older_than):
        raise InputError("Say what to purge: either --older-than 90d, or --id ID.")
    cutoff = read_moment("--older-than", older_than) if older_than else None
    if cutoff and cutoff > datetime.now(UTC):
        raise InputError(f"--older-than {older_than} is in the future. To purge everything, write 0s.")
    with Store(db, create=False) as store:
        remover = Purge(store, dry_run=dry_run)
        purged = (
            remover.older_than(cutoff, including_waiting=including_waiting)
            if cutoff
            else remover.documents(ids or ())
        )
        # Even when nothing was found: an earlier purge may have been cut short.
        if compacting and not dry_run:
            compact(store)

    if as_json:
        say_json(asdict(purged) | {"dry_run": dry_run})
    else:
        say(
            f"{'Would remove' if dry_run else 'Removed'} the text and values of "
            f"{counted(purged.decisions, 'decision')}, {counted(purged.dead_letters, 'dead letter')} and "
            f"{counted(purged.runs, 'evaluation run')}."
        )
        if purged.kept_waiting:
            say(f"Kept in the queue: {purged.kept_waiting:,}. --including-waiting takes them too.")
    for name in purged.unknown_ids:
        warn(f"not found: the store holds nothing with the id '{name}'.")
    if purged.unknown_ids:
        raise typer.Exit(SOME_REFUSED)
