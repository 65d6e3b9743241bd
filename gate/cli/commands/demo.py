"""`gate demo`."""

import shlex
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gate.cli.common import AsJson, say, say_json, say_table

if TYPE_CHECKING:
    from gate.demo.folder import DemoFolder
    from gate.demo.outcome import Outcome

app = typer.Typer()


@app.command()
def demo(
    context: typer.Context,
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="Where its files go.")] = Path("demo"),
    as_json: AsJson = False,
) -> None:
    """Write synthetic example files, then evaluate, calibrate, route and explain them."""
    from gate.demo.folder import DemoFolder

    folder = DemoFolder(directory)
    with folder.claimed(), redirect_stdout(sys.stderr if as_json else sys.stdout):
        outcome = _walk_through(context, folder)
    if as_json:
        fields = [{"type": t, "field": name, **asdict(tally)} for (t, name), tally in outcome.fields.items()]
        say_json({"synthetic": True, "overall": asdict(outcome.overall), "fields": fields})
    else:
        _conclude(outcome, folder)


def _walk_through(context: typer.Context, folder: "DemoFolder") -> "Outcome":
    from gate.demo.folder import LABELLED_PER_TYPE, NEW_PER_TYPE
    from gate.demo.outcome import grade_outcome

    def run(purpose: str, *parts: object) -> None:
        arguments = [str(part) for part in parts]
        say(f"\n# {purpose}\n$ gate {shlex.join(arguments)}\n")
        sys.stdout.flush()
        if status := context.find_root().command.main(arguments, "gate", standalone_mode=False):
            raise typer.Exit(status)

    folder.write_inputs()
    say(
        f"Wrote synthetic invoices, receipts and contracts to {folder.path}: {LABELLED_PER_TYPE} labelled "
        f"and {NEW_PER_TYPE} new of each.\nThe extractor and its errors are simulated, so no figure here "
        "describes real documents."
    )
    policy, store = ("--policy", folder.policy), ("--db", folder.database)
    labelled = (folder.extractions, "--labels", folder.labels, *policy)
    run("How good is the extractor?", "evaluate", *labelled, *store)
    run("Which values can safely skip review?", "calibrate", *labelled, "--out", folder.calibration)
    routing = (*policy, "--calibration", folder.calibration, "--out", folder.decisions, *store)
    run("Route the new documents.", "route", folder.new_extractions, *routing)
    outcome = grade_outcome(folder)
    for decision in outcome.worth_explaining():
        run(f"Why was this {decision.stratum.type} held?", "explain", decision.id, *store)
    return outcome


def _conclude(outcome: "Outcome", folder: "DemoFolder") -> None:
    say()
    say_table(
        "The new synthetic documents, graded against true values that the gate never saw",
        ["Type", "Field", "Extractor right", "Cleared", "Wrong and cleared"],
        [
            [*key, f"{tally.accuracy:.1%}", f"{tally.cleared / tally.values:.1%}", tally.wrong_and_cleared]
            for key, tally in outcome.fields.items()
        ],
        text_columns=2,
    )
    overall, weak = outcome.overall, outcome.fields[outcome.weakest]
    others = (overall.cleared - weak.cleared) / (overall.values - weak.values)
    say(
        f"\nOverall, the extractor is right on {overall.accuracy:.1%} of values. That hides "
        f"{'.'.join(outcome.weakest)}, right on {weak.accuracy:.1%}.\n"
        f"The gate sent {weak.values - weak.cleared} of that field's {weak.values} values to a person, and "
        f"cleared {others:.1%} of all the others.\n"
        f"Of {overall.wrong} wrong values, {overall.wrong_and_cleared} got through, "
        f"among {overall.cleared:,} cleared.\n\n"
        f"Next: read {folder.policy}, or start on your own documents with `gate init`."
    )
