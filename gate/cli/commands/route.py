"""`gate route`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gate.cli.common import (
    DEFAULT_DB,
    AsJson,
    CalibrationFile,
    Database,
    ExtractionFiles,
    PolicyFile,
    SourcesPath,
    output,
    warn,
)
from gate.cli.inputs import ExtractorName, FormatName, Refusals, TypeName, keep_apart
from gate.cli.routing import (
    Jobs,
    counted,
    load_gate,
    pausing_with_input,
    progress,
    say_beside,
)

if TYPE_CHECKING:
    from gate.service.summary import RouteSummary

app = typer.Typer()


@app.command()
def route(
    extractions: ExtractionFiles,
    policy: PolicyFile,
    calibration: CalibrationFile = None,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Where decisions go, one a line; - is standard output.")
    ] = Path("-"),
    sources: SourcesPath = None,
    format_name: FormatName = None,
    type_name: TypeName = None,
    extractor: ExtractorName = None,
    jobs: Jobs = 1,
    db: Database = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Send each extraction to auto-accept, retry or review, and store the decision."""
    from gate.formats.reading import ExtractionReader
    from gate.service.pipeline import Pipeline
    from gate.service.recorder import Recorder, purged_message
    from gate.service.summary import RouteSummary

    router = load_gate(policy, calibration)
    for path in extractions:
        if str(path) != "-":
            path.stat()
    keep_apart(inputs=[*extractions, policy, calibration, sources], outputs=[out], db=db)
    reader = ExtractionReader(sources, format_name, type_name, extractor, policy=router.policy)
    refusals = Refusals()
    records = reader.split(extractions, refusals)
    with (
        output(out) as file,
        Recorder(router, db) as recorder,
        Pipeline(recorder, reader, jobs) as pipeline,
        progress("Routing") as show,
    ):
        summary = RouteSummary(router.policy.digest, recorder.drafter.calibration_digest)
        for batch in pipeline.batches(pausing_with_input(records) if Path("-") in extractions else records):
            for refusal in batch.refusals:
                refusals(refusal)
            for recorded in recorder.commit(batch.drafts):
                if recorded.entry.decision_json:
                    file.write(recorded.entry.decision_json.encode() + b"\n")
                    summary.add(recorded)
                else:
                    refusals.count += 1
                    warn(f"refused: {purged_message(recorded.entry)}")
            file.flush()
            show(summary.documents)

    say_beside(out, summary.as_data() | {"refused": refusals.count} if as_json else _in_words(summary, out))
    _warn_of_surprises(summary)
    refusals.finish()


def _in_words(summary: "RouteSummary", out: Path) -> str:
    from gate.model.decision import Route

    if not summary.documents:
        return "No documents were routed."
    lines = [f"Routed {counted(summary.documents, 'document')}" + ("." if str(out) == "-" else f" to {out}.")]
    for name in Route:
        count = summary.routes[name]
        lines.append(f"  {name:<12}{count:>10,}{count / summary.documents:>8.1%}")
    if summary.values:
        share = summary.cleared / summary.values
        lines.append(f"Cleared {summary.cleared:,} of {summary.values:,} values ({share:.1%}).")
    if summary.reasons:
        reasons = ", ".join(f"{code} {count:,}" for code, count in summary.reasons.most_common())
        lines.append(f"Documents by reason: {reasons}.")
    if summary.audits:
        lines.append(f"Drawn for audit: {summary.audits:,}.")
    if summary.already_stored:
        lines.append(f"Stored before, and not decided again: {summary.already_stored:,}.")
    return "\n".join([*lines, "`gate explain ID` says why a document went where it did."])


def _warn_of_surprises(summary: "RouteSummary") -> None:
    if summary.decided_otherwise:
        warn(
            f"warning: {counted(summary.decided_otherwise, 'decision')} came from the store, made under "
            "another policy or calibration than the one given now: each version of a document is decided "
            "once. To see what would change, run "
            "`gate replay --policy FILE --calibration FILE`. To decide afresh, use a new store with --db."
        )
    if summary.calibration is None and summary.documents > summary.already_stored:
        warn("note: without --calibration nothing is cleared. `gate calibrate` makes one.")
