"""`gate init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from gate.cli.common import AsJson, output, say, say_json
from gate.errors import InputError

app = typer.Typer()


@app.command()
def init(
    types: Annotated[
        list[str] | None,
        typer.Argument(metavar="TYPE", help="Any of invoice (the default), receipt and contract."),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="- is standard output.")] = Path("policy.toml"),
    from_model: Annotated[
        str | None,
        typer.Option(metavar="MODULE:CLASS", help="Take the fields from your pydantic model; TYPE names it."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a commented starter policy."""
    import tomllib

    from gate.starters import STARTER_TYPES, starter_policy

    text = _from_model(from_model, types or []) if from_model else starter_policy(types or ["invoice"])
    chosen = list(tomllib.loads(text)["types"])
    to_file = str(out) != "-"
    if to_file and out.is_file() and not force:
        raise InputError(f"{out} exists already. Name another file with --out, or replace it with --force.")
    with output(out) as file:
        file.write(text.encode())
    if to_file and as_json:
        say_json({"policy": str(out), "types": chosen})
    elif to_file:
        policy = f"--policy {shlex.quote(str(out))}"
        say(f"Wrote {out}, with document types: {', '.join(chosen)}.")
        if not (types or from_model):
            say(f"For others, name them: `gate init {' '.join(STARTER_TYPES[1:])} --out FILE`.")
        say("Edit its fields to fit your extractor. Then, with some labelled extractions:")
        say(f"  gate calibrate extractions.jsonl --labels labels.jsonl {policy} --out calibration.json")
        say(f"  gate route new.jsonl {policy} --calibration calibration.json --out decisions.jsonl")


def _from_model(path: str, types: list[str]) -> str:
    from gate.checks.custom import import_named
    from gate.extractors.starter import starter_from_model

    if len(types) > 1:
        raise InputError("A model describes one document type. Give one TYPE with --from-model, or none.")
    return starter_from_model(import_named(path, "--from-model"), *types)
