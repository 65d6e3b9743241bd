"""`gate serve`, `gate token` and `gate lift`."""

import getpass
from contextlib import ExitStack
from datetime import timedelta
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from gate.cli.common import (
    DEFAULT_DB,
    SOME_REFUSED,
    AsJson,
    CalibrationFile,
    Database,
    say,
    say_json,
    say_table,
    warn,
)
from gate.cli.routing import load_gate
from gate.errors import InputError

app = typer.Typer()
token_app = typer.Typer(no_args_is_help=True, help="Manage who may use `gate serve`.")
app.add_typer(token_app, name="token")

TokenName = Annotated[str, typer.Argument(metavar="NAME", help="Reviews are stored under this name.")]


class RoleName(StrEnum):
    reviewer = "reviewer"
    admin = "admin"


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    policy: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Lets other systems submit extractions to the API.")
    ] = None,
    calibration: CalibrationFile = None,
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The only folder that page images are read from.")
    ] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A host name that people reach it by. Repeatable."),
    ] = None,
    lease_minutes: Annotated[
        int, typer.Option(min=1, max=1440, metavar="N", help="An idle claim returns to the queue after this.")
    ] = 15,
    db: Database = DEFAULT_DB,
) -> None:
    """Serve the review queue, the dashboard and the JSON API."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError("`gate serve` needs its extra: pip install 'extraction-gate[serve]'.")
    if calibration and not policy:
        raise InputError("--calibration needs the --policy that it was made under.")
    if images and not images.is_dir():
        raise InputError(f"--images is {images}, which is not a folder.")
    from gate.service.events import logging_to_standard_error
    from gate.service.recorder import Recorder
    from gate.store.database import Store
    from gate.web.server import Listener, first_token
    from gate.web.site import Site

    router = load_gate(policy, calibration) if policy else None
    with ExitStack() as stack:
        listener = stack.enter_context(Listener(host, port, allow_host or []))
        store = stack.enter_context(Store(db, create=router is not None))
        stack.enter_context(logging_to_standard_error())
        recorder = Recorder(router, store, follow_activations=True) if router else None
        if not listener.is_loopback:
            warn("warning: this is plain HTTP, open to other machines. Put a proxy with TLS in front of it.")
        print(f"Serving {listener.url} (Ctrl+C stops it).", flush=True)
        if token := first_token(store):
            print(
                f"Log in as admin with this link, which is shown once:\n{listener.url}/login#{token}",
                flush=True,
            )
        listener.serve(Site(store, recorder, images, listener.hosts, timedelta(minutes=lease_minutes)))


@token_app.command("add")
def add_token(
    name: TokenName,
    role: Annotated[
        RoleName, typer.Option(help="An admin may also submit extractions and lift suspensions.")
    ] = RoleName.reviewer,
    db: Database = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Make a token for one person or system, and print it once."""
    from gate.store import tokens
    from gate.store.database import Store

    with Store(db, create=False) as store, store.write() as connection:
        token = tokens.add_token(connection, name, tokens.Role(role.value))
    if as_json:
        say_json({"name": name, "role": role.value, "token": token})
    else:
        say(token)
        warn(
            "It is not shown again. Paste it on the login page, or send it as `Authorization: Bearer TOKEN`."
        )


@token_app.command("list")
def list_tokens(db: Database = DEFAULT_DB, as_json: AsJson = False) -> None:
    """List the names and roles."""
    from gate.service.story import moment
    from gate.store.database import Store
    from gate.store.tokens import list_users

    with Store(db, create=False) as store, store.read() as connection:
        users = list_users(connection)
    if as_json:
        say_json([user._asdict() for user in users])
    else:
        rows = [[user.name, user.role, moment(user.created_at)] for user in users]
        say_table("Tokens", ["name", "role", "made"], rows, text_columns=3)


@token_app.command("revoke")
def revoke_token(name: TokenName, db: Database = DEFAULT_DB, as_json: AsJson = False) -> None:
    """End a token and its browser sessions at once."""
    from gate.store import tokens
    from gate.store.database import Store

    with Store(db, create=False) as store, store.write() as connection:
        tokens.revoke_token(connection, name)
    if as_json:
        say_json({"revoked": name})
    else:
        say(f"Revoked the token of {name}.")


@app.command()
def lift(db: Database = DEFAULT_DB, as_json: AsJson = False) -> None:
    """End each suspension whose cell `gate calibrate --from-store` has certified again."""
    from gate.model.stratum import Stratum
    from gate.service.oversight.monitoring import lift_suspensions
    from gate.store.database import Store

    with Store(db, create=False) as store:
        lifts = lift_suspensions(store, by=_account())
    if as_json:
        say_json([each.as_data() for each in lifts])
    elif not lifts:
        say("Nothing is suspended.")
    for cell, calibration in () if as_json else lifts:
        subject = f"{cell.field}{' (blank)' * cell.blank} in {Stratum.from_key(cell.stratum)}"
        if calibration:
            say(f"Lifted: {subject}, for calibration {calibration} and later ones.")
        else:
            say(f"Still suspended: {subject}. No later audits have certified it; see `gate status`.")
    if not all(each.calibration for each in lifts):
        raise typer.Exit(SOME_REFUSED)


def _account() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # A container often runs under a number that has no account.
        return "command line"
