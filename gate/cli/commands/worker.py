"""`gate worker` and `gate metrics`."""

import os
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from gate.cli.common import (
    DEFAULT_DB,
    SOME_REFUSED,
    AsJson,
    CalibrationFile,
    Database,
    PolicyFile,
    SourcesPath,
    say,
    say_json,
)
from gate.cli.inputs import ExtractorName, FormatName, TypeName
from gate.cli.routing import Jobs, counted, load_gate, until_signalled
from gate.errors import InputError

app = typer.Typer()
_PATIENCE_ONCE_SECONDS = 30
_PORT = "Serve /metrics and /health on this port."
_HOST = "The address to serve them on."


@app.command()
def worker(
    inbox: Annotated[Path, typer.Argument(metavar="INBOX", help="The folder to watch.")],
    policy: PolicyFile,
    calibration: CalibrationFile = None,
    once: Annotated[bool, typer.Option("--once", help="Stop when the inbox is empty.")] = False,
    jobs: Jobs = 1,
    settle: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long a file must rest before it is read.")
    ] = 1.0,
    metrics_port: Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help=_PORT)] = None,
    metrics_host: Annotated[str, typer.Option(metavar="ADDRESS", help=_HOST)] = "127.0.0.1",
    quiet: Annotated[bool, typer.Option("--quiet", help="Log only warnings and errors.")] = False,
    sources: SourcesPath = None,
    format_name: FormatName = None,
    type_name: TypeName = None,
    extractor: ExtractorName = None,
    db: Database = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Route each file that appears in a folder, then move it to done/."""
    if os.name != "posix":
        raise InputError("The folder worker needs Linux or macOS. Use `gate route`, or WSL.")
    with until_signalled() as stopping, ExitStack() as stack:
        import logging

        from gate.formats.reading import ExtractionReader
        from gate.service.events import event, logging_to_standard_error
        from gate.service.oversight.alerts import logging_alerts
        from gate.service.pipeline import Pipeline
        from gate.service.recorder import Recorder
        from gate.worker.folder import FolderWorker
        from gate.worker.inbox import Inbox
        from gate.worker.patience import Patience

        router = load_gate(policy, calibration)
        folder = Inbox(inbox, settle)
        stack.enter_context(logging_to_standard_error(logging.WARNING if quiet else logging.INFO))
        reader = ExtractionReader(sources, format_name, type_name, extractor, policy=router.policy)
        patience = Patience(_PATIENCE_ONCE_SECONDS if once else None, stopping)
        recorder = stack.enter_context(patience.call(lambda: Recorder(router, db, follow_activations=True)))
        pipeline = stack.enter_context(Pipeline(recorder, reader, jobs))
        stack.enter_context(logging_alerts(recorder.store))
        if metrics_port is not None:
            from gate.worker.endpoint import serving

            stack.enter_context(
                serving(recorder.store, metrics_host, metrics_port, lambda: bool(patience.problem))
            )
        running = FolderWorker(folder, recorder, pipeline, patience)
        event(
            "started",
            inbox=str(inbox),
            policy=router.policy.digest,
            calibration=recorder.drafter.calibration_digest,
        )
        running.run(once=once)
        totals = running.totals
        event("stopped", **asdict(totals))

    if as_json:
        say_json(totals)
    else:
        say(
            f"Finished {counted(totals.files, 'file')}: {totals.decided:,} decided, "
            f"{totals.already_stored:,} stored before, {counted(totals.dead_letters, 'dead letter')}."
            + (" `gate dead-letters list` shows them." if totals.dead_letters else "")
        )
    if once and totals.dead_letters:
        raise typer.Exit(SOME_REFUSED)


@app.command()
def metrics(
    port: Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help=_PORT)] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help=_HOST)] = "127.0.0.1",
    db: Database = DEFAULT_DB,
) -> None:
    """Print Prometheus metrics for the whole store, or serve them with a health check."""
    from gate.service.events import logging_to_standard_error
    from gate.service.metrics import metrics_text
    from gate.service.oversight.alerts import logging_alerts
    from gate.store.database import Store
    from gate.worker.endpoint import serving
    from gate.worker.patience import pause

    with Store(db, create=False) as store:
        if port is None:
            say(metrics_text(store).decode().rstrip())
            return
        with (
            until_signalled() as stopping,
            logging_to_standard_error(),
            serving(store, host, port),
            logging_alerts(store),
        ):
            pause(float("inf"), stopping)
