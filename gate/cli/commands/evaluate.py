"""`gate evaluate`, and `gate runs`, which shows a past run again."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gate.cli.common import (
    DEFAULT_DB,
    SOME_REFUSED,
    AsJson,
    Database,
    ExtractionFiles,
    LabelsFile,
    PolicyFile,
    SourcesPath,
    output,
    say,
    say_json,
    say_table,
    warn,
)
from gate.cli.inputs import ExtractorName, FormatName, Refusals, TypeName, keep_apart
from gate.errors import InputError

if TYPE_CHECKING:
    from gate.evaluation.run import Run

app = typer.Typer()


def _accuracy(given: float | None) -> float | None:
    if given is not None and not 0 <= given <= 1:
        hint = f" For {given:g}%, write {given / 100:g}." if 1 < given <= 100 else ""
        raise typer.BadParameter(f"It is {given:g}, but it must be from 0 to 1.{hint}")
    return given


RunFile = Annotated[Path | None, typer.Option("--out", metavar="FILE", help="Write the run, as JSON.")]
ErrorsFile = Annotated[
    Path | None,
    typer.Option("--errors", metavar="FILE", help="List each error with its quotes: .csv, .xlsx or .jsonl."),
]
ReportFile = Annotated[Path | None, typer.Option("--report", metavar="FILE", help="Write an HTML report.")]
FailUnder = Annotated[
    float | None,
    typer.Option(metavar="ACCURACY", callback=_accuracy, help="Exit 1 if any gated cell is less accurate."),
]


@app.command()
def evaluate(
    extractions: ExtractionFiles,
    labels: LabelsFile,
    policy: PolicyFile,
    sources: SourcesPath = None,
    out: RunFile = None,
    errors: ErrorsFile = None,
    report: ReportFile = None,
    fail_under: FailUnder = None,
    answered_only: Annotated[
        bool,
        typer.Option("--answered-only", help="Extractors share out the documents: none counts as skipped."),
    ] = False,
    format: FormatName = None,
    type: TypeName = None,
    extractor: ExtractorName = None,
    db: Database = DEFAULT_DB,
    no_store: Annotated[bool, typer.Option("--no-store", help="Do not keep the run in the store.")] = False,
    as_json: AsJson = False,
) -> None:
    """Grade extractions against labels, by stratum and field."""
    from gate.evaluation import engine
    from gate.formats.reading import read_extractions, read_labels
    from gate.model.policy import Policy

    keep_apart(inputs=[*extractions, labels, policy, sources], outputs=[out, errors, report], db=db)
    rules, refusals = Policy.load(policy), Refusals()
    run = engine.evaluate(
        rules,
        read_extractions(
            extractions,
            sources=sources,
            format=format,
            type=type,
            extractor=extractor,
            policy=rules,
            on_error=refusals,
        ),
        read_labels(labels, policy=rules, on_error=refusals),
        provenance=True,
        answered_only=answered_only,
    )
    _show(run, refusals, out, errors, report, as_json)
    if not no_store:
        from gate.store.database import Store
        from gate.store.runs import save_run

        with Store(db) as store:
            save_run(store, run.id, run.to_json())
            warn(f"Kept in {store}. `gate runs {run.id}` shows it again.")
    _judge(run, fail_under, refusals)


@app.command()
def runs(
    run: Annotated[str | None, typer.Argument(metavar="RUN", help="A run's id, or its file.")] = None,
    out: RunFile = None,
    errors: ErrorsFile = None,
    report: ReportFile = None,
    fail_under: FailUnder = None,
    db: Database = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Show a past evaluation again, under the policy that it had. With no RUN, list the stored ones."""
    from gate.evaluation.run import Run
    from gate.store.database import Store
    from gate.store.runs import load_run

    if run is None:
        if out or errors or report or fail_under is not None:
            raise InputError("Name a run. `gate runs` alone lists them.")
        _list(db, as_json)
        return
    keep_apart(inputs=[Path(run)], outputs=[out, errors, report], db=db)
    if Path(run).exists() or not run.isalnum():
        past = Run.load(run)
    else:
        with Store(db, create=False) as store:
            past = Run.from_json(load_run(store, run))
    _show(past, Refusals(), out, errors, report, as_json)
    _judge(past, fail_under, Refusals())


def _list(db: str, as_json: bool) -> None:
    from gate.store.database import Store
    from gate.store.runs import list_runs

    with Store(db, create=False) as store:
        saved = list_runs(store)
    if as_json:
        say_json([{"run": each.run_id, "saved_at": each.saved_at} for each in saved])
    else:
        rows = [(each.run_id, f"{each.saved_at:%Y-%m-%d %H:%M}") for each in saved]
        say_table("Evaluation runs, newest first", ("Run", "Saved (UTC)"), rows, text_columns=2)


def _show(
    run: "Run", refusals: Refusals, out: Path | None, errors: Path | None, report: Path | None, as_json: bool
) -> None:
    from gate.reports import evaluation_summary as summary
    from gate.reports.errors_file import write_errors

    refusals.report(run.notices)
    if (errors or report) and not any(document.searched for document in run.documents):
        warn("warning: No document has source text, so the errors have no quotes. Give --sources.")
    if out:
        with output(out) as file:
            file.write(run.to_json() + b"\n")
    if errors:
        with output(errors) as file:
            write_errors(file, errors, run)
    if report:
        from gate.reports.evaluation_page import evaluation_page

        with output(report) as file:
            file.write(evaluation_page(run).encode())
    if Path("-") in (out, errors, report):
        return
    if as_json:
        say_json(summary.as_data(run))
        return
    say(summary.headline(run.metrics))
    for table in summary.tables(run.metrics):
        say()
        say_table(table.title, table.headers, table.rows, text_columns=table.text_columns)
        if table.remark:
            say(table.remark)
    say(f"\n{summary.basis(run.metrics)}")


def _judge(run: "Run", fail_under: float | None, refusals: Refusals) -> None:
    from gate.reports.evaluation_summary import shortfall

    failures = []
    if fail_under is not None:
        failures = [
            f"{shortfall(cell)}, under {100 * fail_under:g}%." for cell in run.metrics.below(fail_under)
        ]
        if not any(cell.budget for cell in run.metrics.cells):
            failures.append("no gated field is labelled, so there is nothing to hold to --fail-under.")
    for failure in failures:
        warn(f"failed: {failure}")
    refusals.finish()
    if failures:
        raise typer.Exit(SOME_REFUSED)
