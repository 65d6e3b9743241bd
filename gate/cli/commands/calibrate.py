"""`gate calibrate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from gate.cli.common import (
    DEFAULT_DB,
    AsJson,
    Database,
    PolicyFile,
    SourcesPath,
    output,
    say,
    say_json,
    say_table,
    warn,
)
from gate.cli.inputs import ExtractorName, FormatName, Refusals, TypeName, keep_apart
from gate.errors import CalibrationError

if TYPE_CHECKING:
    from gate.model.calibration import Calibration

app = typer.Typer()


@app.command()
def calibrate(
    policy: PolicyFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the calibration.")],
    extractions: Annotated[
        list[Path] | None,
        typer.Argument(metavar="EXTRACTIONS", help="Files of extractions; - is standard input."),
    ] = None,
    labels: Annotated[Path | None, typer.Option(metavar="FILE", help="The true values.")] = None,
    sources: SourcesPath = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write an HTML report.")] = None,
    seed: Annotated[int, typer.Option(help="Fix it beforehand: trying seeds voids the promise.")] = 0,
    method: Annotated[
        Literal["auto", "isotonic", "platt"], typer.Option(help="The curve from score to probability.")
    ] = "auto",
    holdout: Annotated[
        bool, typer.Option("--holdout", help="Fit and certify on separate labels: exact, but takes more.")
    ] = False,
    from_store: Annotated[
        bool, typer.Option("--from-store", help="Use the store's audits and reviews in place of files.")
    ] = False,
    format_name: FormatName = None,
    type_name: TypeName = None,
    extractor: ExtractorName = None,
    db: Database = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Fit a scorer to labelled extractions, and certify a threshold for each stratum and field."""
    from gate.model.policy import Policy

    rules, refusals = Policy.load(policy), Refusals()
    keep_apart(inputs=[*(extractions or ()), policy, labels, sources], outputs=[out, report], db=db)
    if from_store and not (extractions or labels or sources or seed):
        from gate.service.oversight.recalibration import calibrate_from_store
        from gate.store.database import Store

        with Store(db, create=False) as store:
            calibration = calibrate_from_store(store, rules, method=method, holdout=holdout)
        notes = calibration.notes
    elif extractions and labels and not from_store:
        from gate.evaluation.fitting.fit import calibrate_pairs
        from gate.evaluation.pairing import pair
        from gate.formats.reading import read_extractions, read_labels

        records = read_extractions(
            extractions,
            sources=sources,
            format=format_name,
            type=type_name,
            extractor=extractor,
            policy=rules,
            on_error=refusals,
        )
        pairing = pair(rules, records, read_labels(labels, policy=rules, on_error=refusals))
        refusals.report(pairing.notices)
        if not pairing.pairs:
            raise CalibrationError(f"No label in {labels} matches an extraction, so there is nothing to fit.")
        calibration = calibrate_pairs(rules, pairing, seed=seed, method=method, holdout=holdout)
        notes = calibration.notes[len(pairing.notices) :]
    else:
        raise CalibrationError(
            "Give files of extractions with --labels, or else --from-store with no files and no --seed."
        )

    for note in notes:
        warn(f"note: {note}")
    _write(calibration, out, report)
    if "-" not in (str(out), str(report)):
        _show(calibration, out, as_json)
    if from_store:
        warn(f"Put it to use with `gate activate {out}`. `gate lift` then ends the suspensions it covers.")
    refusals.finish()


def _write(calibration: "Calibration", out: Path, report: Path | None) -> None:
    with output(out) as file:
        file.write(calibration.to_json() + b"\n")
    if report:
        from gate.reports.calibration_report import calibration_report

        with output(report) as file:
            file.write(calibration_report(calibration).encode())


def _show(calibration: "Calibration", out: Path, as_json: bool) -> None:
    from gate.reports import calibration_summary as summary

    if as_json:
        say_json(summary.as_data(calibration))
        return
    say(f"Wrote {out} (calibration {calibration.digest}).\n")
    say_table(
        summary.WHAT_IF_TITLE, summary.WHAT_IF_HEADERS, summary.what_if_rows(calibration), text_columns=2
    )
    for stratum in calibration.strata:
        say()
        say_table(summary.title(calibration, stratum), summary.CELL_HEADERS, summary.cell_rows(stratum))
        for remark in summary.remarks(stratum):
            say(f"  {remark}")
