"""`gate activate`."""

from pathlib import Path
from typing import Annotated

import typer

from gate.cli.common import DEFAULT_DB, AsJson, Database, say, say_json, warn
from gate.errors import InputError

app = typer.Typer()


@app.command()
def activate(
    calibration: Annotated[
        Path | None, typer.Argument(metavar="CALIBRATION", help="Written by `gate calibrate`.")
    ] = None,
    back: Annotated[bool, typer.Option("--back", help="Return to the calibration before this one.")] = False,
    policy: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The workers' policy. By default, the one they last started with."),
    ] = None,
    db: Database = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Switch running workers to another calibration, or back, without a restart."""
    from gate.model.calibration import Calibration
    from gate.model.policy import Policy
    from gate.service import activation
    from gate.store.database import Store

    if back == bool(calibration):
        raise InputError("Give either a calibration file or --back. `gate status` shows the one in use.")
    new = Calibration.load(calibration) if calibration else None
    given_policy = Policy.load(policy) if policy else None
    with Store(db, create=False) as store:
        done = (
            activation.activate(store, new, given_policy) if new else activation.go_back(store, given_policy)
        )
    if as_json:
        say_json(done._asdict())
    else:
        say(
            f"Workers of the policy '{done.policy_name}' now decide with {_named(done.calibration)}. "
            f"Before, it was {'the same' if done.replaces == done.calibration else _named(done.replaces)}."
        )
    if not done.has_workers:
        warn(
            "note: no worker has used this policy and store yet. `gate route` and a plain `Recorder` "
            "keep to the calibration that they are given."
        )


def _named(digest: str | None) -> str:
    return f"calibration {digest}" if digest else "no calibration"
