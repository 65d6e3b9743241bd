"""`gate status`."""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from gate.cli.common import DEFAULT_DB, AsJson, Database, say, say_json, say_table
from gate.cli.health import say_alerts, say_automation
from gate.cli.periods import WHEN, age_in_words, read_moment
from gate.cli.routing import counted
from gate.errors import InputError

if TYPE_CHECKING:
    from gate.service.status import Backlog, Status

app = typer.Typer()
_DEFAULT_DAYS = 30
_BLOCKERS_SHOWN = 10


@app.command()
def status(
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help=f"{WHEN} By default, the last {_DEFAULT_DAYS} days.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="The period ends before this.")] = None,
    db: Database = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Show volume, routes, the review queue, alerts, and how near each field is to automation."""
    from gate.service.status import status_of
    from gate.store.database import Store

    end = read_moment("--until", until) if until else None
    midnight = (end or datetime.now(UTC)).astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    start = read_moment("--since", since) if since else midnight - timedelta(days=_DEFAULT_DAYS)
    if end and end <= start:
        raise InputError("--until is not after --since. Swap them.")
    with Store(db, create=False) as store:
        found = status_of(store, start, end)
    if as_json:
        say_json(found.as_data())
    else:
        say_alerts(found.health)
        _say_overview(found)
        _say_tables(found)
        say_automation(found.health)


def _say_overview(found: "Status") -> None:
    from gate.service.story import moment

    period = f"from {moment(found.since)} to {moment(found.until) if found.until else 'now'}"
    shares = ", ".join(f"{route} {_share(count, found.decisions)}" for route, count in found.routes.items())
    say(f"{counted(found.decisions, 'decision')} {period}" + (f": {shares}." if found.decisions else "."))
    say(f"Waiting for review: {_backlog(found.queue)}.")
    if found.retries.documents:
        say(f"Waiting for another attempt: {_backlog(found.retries)}.")
    if found.dead_letters:
        say(f"Dead letters: {found.dead_letters:,}. `gate dead-letters list` shows them.")
    for rollout in found.in_use:
        calibration = f"calibration {rollout.calibration}" if rollout.calibration else "no calibration"
        say(f"Policy '{rollout.policy_name}' has {calibration} since {moment(rollout.at)}.")


def _say_tables(found: "Status") -> None:
    strata = [
        [
            part.stratum,
            f"{part.decisions:,}",
            *(_share(count, part.decisions) for count in part.routes.values()),
            f"{part.audits:,}",
            f"{part.queue.documents:,}",
            age_in_words(part.queue.oldest_age_seconds),
        ]
        for part in found.strata
    ]
    ranked = sorted(
        ((part, blocker) for part in found.strata for blocker in part.blockers),
        key=lambda pair: (-pair[1].decisions, -pair[1].alone),
    )
    blockers = [
        [
            part.stratum,
            blocker.field or "(document)",
            blocker.code,
            f"{blocker.decisions:,}",
            _share(blocker.decisions, part.decisions),
            f"{blocker.alone:,}",
        ]
        for part, blocker in ranked[:_BLOCKERS_SHOWN]
    ]
    fields = [
        [
            part.stratum,
            field.name,
            f"{field.values:,}",
            _share(field.cleared, field.values),
            _share(field.blank, field.values),
        ]
        for part in found.strata
        for field in part.fields
    ]
    _table("Strata", ["stratum", "decisions", *found.routes, "audits", "waiting", "oldest"], strata, 1)
    headers = ["stratum", "field", "reason", "decisions", "share", "only reason"]
    _table("What blocks automation most", headers, blockers, 3)
    _table("Fields", ["stratum", "field", "values", "cleared", "blank"], fields, 2)


def _table(title: str, headers: list[str], rows: list[list[object]], text_columns: int) -> None:
    if rows:
        say()
        say_table(title, headers, rows, text_columns=text_columns)


def _backlog(backlog: "Backlog") -> str:
    if not backlog.documents:
        return "nothing"
    return f"{backlog.documents:,}, the oldest for {age_in_words(backlog.oldest_age_seconds)}"


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "-"
