"""`gate calibrate`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gate.cli.common import (
    AsJson,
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
from gate.cli.inputs import ExtractorName, FormatName, Refusals, TypeName
from gate.errors import CalibrationError

if TYPE_CHECKING:
    from gate.model.calibration import Calibration

app = typer.Typer()


class CurveMethod(StrEnum):
    auto = "auto"
    isotonic = "isotonic"
    platt = "platt"


@app.command()
def calibrate(
    extractions: ExtractionFiles,
    labels: LabelsFile,
    policy: PolicyFile,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the calibration.")],
    sources: SourcesPath = None,
    seed: Annotated[int, typer.Option(help="Fix it beforehand: trying seeds voids the promise.")] = 0,
    method: Annotated[
        CurveMethod, typer.Option(help="The curve from score to probability.")
    ] = CurveMethod.auto,
    holdout: Annotated[
        bool, typer.Option("--holdout", help="Fit and certify on separate labels: exact, but takes more.")
    ] = False,
    format: FormatName = None,
    type: TypeName = None,
    extractor: ExtractorName = None,
    as_json: AsJson = False,
) -> None:
    """Fit a scorer to labelled extractions, and certify a threshold for each stratum and field."""
    from gate.evaluation.fitting.fit import calibrate_pairs
    from gate.evaluation.pairing import pair
    from gate.formats.reading import read_extractions, read_labels
    from gate.model.policy import Policy

    rules = Policy.load(policy)
    refusals = Refusals()
    records = read_extractions(
        extractions, sources=sources, format=format, type=type, extractor=extractor, on_error=refusals
    )
    pairing = pair(rules, records, read_labels(labels, on_error=refusals))
    refusals.report(pairing.notices)
    if not pairing.pairs:
        raise CalibrationError(f"No label in {labels} matches an extraction, so there is nothing to fit.")
    calibration = calibrate_pairs(rules, pairing, seed=seed, method=method.value, holdout=holdout)
    for note in calibration.notes[len(pairing.notices) :]:
        warn(f"note: {note}")
    with output(out) as file:
        file.write(calibration.to_json() + b"\n")
    if str(out) != "-":
        _show(calibration, out, as_json)
    refusals.finish()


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
