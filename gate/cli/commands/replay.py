"""`gate replay`."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gate.cli.common import DEFAULT_DB, SOME_REFUSED, AsJson, Database, say, say_json, say_table
from gate.cli.periods import WHEN, read_moment
from gate.cli.routing import counted, progress

if TYPE_CHECKING:
    from gate.service.replay import Forecast, Replay
    from gate.store.history import Stored

app = typer.Typer()


@app.command()
def replay(
    calibration: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Show what this calibration would change.")
    ] = None,
    policy: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Show what this policy would change.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help=f"Only decisions since then. {WHEN}")
    ] = None,
    db: Database = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Work out every stored decision again, and exit 1 if any differs. Nothing is stored."""
    from gate.model.calibration import Calibration
    from gate.model.policy import Policy
    from gate.service import replay as service
    from gate.store.database import Store
    from gate.store.history import scan
    from gate.store.tables import decisions

    where = [decisions.c.decided_at >= read_moment("--since", since)] if since else []
    new_policy = Policy.load(policy) if policy else None
    new_calibration = Calibration.load(calibration) if calibration else None
    with Store(db, create=False) as store, progress("Replaying") as show:
        stored = _showing(scan(store, *where), show)
        result = (
            service.forecast(store, stored, new_policy, new_calibration)
            if policy or calibration
            else service.replay(store, stored)
        )
    if isinstance(result, service.Forecast):
        _say_forecast(result, as_json)
    else:
        _say_replay(result, as_json)
        if result.differing:
            raise typer.Exit(SOME_REFUSED)


def _showing(decisions: Iterable["Stored"], show: Callable[[int], None]) -> Iterator["Stored"]:
    for count, stored in enumerate(decisions):
        show(count)
        yield stored


def _say_replay(result: "Replay", as_json: bool) -> None:
    if as_json:
        say_json(result)
        return
    total = result.same + result.differing + result.other_version + result.purged
    say(
        f"Replayed {counted(total, 'decision')}: {result.same:,} same, {result.differing:,} differing, "
        f"{result.other_version:,} made by another version, {result.purged:,} purged."
    )
    if result.examples:
        rows = [[item["id"], item["decision_id"], ", ".join(item["differs_in"])] for item in result.examples]
        say()
        say_table("The first that differ", ["id", "decision", "differs in"], rows, text_columns=3)


def _say_forecast(result: "Forecast", as_json: bool) -> None:
    tables = {"routes": result.route_changes(), "fields": result.field_changes(), "examples": result.examples}
    if as_json:
        counts = {"compared": result.compared, "changed": result.changed, "purged": result.purged}
        say_json(counts | {"not_covered": result.not_covered} | tables)
        return
    say(f"{result.changed:,} of {counted(result.compared, 'decision')} would take another route.")
    if result.purged or result.not_covered:
        say(f"Not compared: {result.purged:,} purged, {result.not_covered:,} of other policies or types.")
    layouts = [("Routes that would change", 3), ("Values", 2), ("The first that would change", 4)]
    for (title, text_columns), rows in zip(layouts, tables.values(), strict=True):
        if rows:
            say()
            headers = [key.replace("_", " ") for key in rows[0]]
            say_table(title, headers, [list(row.values()) for row in rows], text_columns=text_columns)
