"""`gate sample`."""

from pathlib import Path
from typing import Annotated

import typer

from gate.cli.common import AsJson, ExtractionFiles, PolicyFile, SourcesPath, output, say, say_json, say_table
from gate.cli.inputs import ExtractorName, FormatName, Refusals, TypeName
from gate.errors import InputError

app = typer.Typer()


@app.command()
def sample(
    extractions: ExtractionFiles,
    policy: PolicyFile,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The sheet to fill in: .xlsx, .csv or .tsv.")
    ] = Path("sample.xlsx"),
    sources: SourcesPath = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="TAG", help="Also cover each value of this tag. Repeatable.")
    ] = None,
    size: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Documents a stratum. By default, set by its tightest budget."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**63 - 1, help="The same seed gives the same draw.")] = 0,
    format: FormatName = None,
    type: TypeName = None,
    extractor: ExtractorName = None,
    as_json: AsJson = False,
) -> None:
    """Draw a stratified random sample, and write a sheet to label it on."""
    from gate.evaluation.sampling import draw_sample
    from gate.formats.label_sheet import HOW_TO_LABEL, write_label_sheet
    from gate.formats.reading import read_extractions
    from gate.formats.sheets.writing import SHEET_SUFFIXES
    from gate.model.policy import Policy

    piped = str(out) == "-"
    if not piped and out.suffix.lower() not in SHEET_SUFFIXES:
        raise InputError(f"{out} is not the name of a sheet. End it in .xlsx, .csv or .tsv.")
    if not piped and out.is_file() and out.stat().st_size:
        raise InputError(f"{out} exists, and may hold labels. Name another file with --out, or delete it.")
    rules, refusals = Policy.load(policy), Refusals()
    records = read_extractions(
        extractions,
        sources=sources,
        format=format,
        type=type,
        extractor=extractor,
        policy=rules,
        on_error=refusals,
    )
    drawn = draw_sample(rules, records, by=by or (), size=size, seed=seed)
    with output(out) as file:
        write_label_sheet(file, out, rules, drawn.documents)
    if as_json and not piped:
        strata = [stratum.model_dump() for stratum in drawn.strata]
        say_json({"out": str(out), "seed": seed, "documents": len(drawn.documents), "strata": strata})
    elif not piped:
        rows = [
            (
                each.stratum,
                f"{each.documents:,}",
                f"{100 * each.budget:g}%",
                f"{each.needed:,}",
                f"{each.drawn:,}",
                "too few to certify" if each.drawn < each.needed else "",
            )
            for each in drawn.strata
        ]
        headers = ("Stratum", "Documents", "Tightest budget", "Fewest labels", "Drawn", "")
        say_table(f"Drew {len(drawn.documents):,} documents into {out}", headers, rows)
        say(f"\n{HOW_TO_LABEL}\nThen give the sheet to `gate evaluate` or `gate calibrate` as --labels.")
    refusals.finish(drawn.notices)
