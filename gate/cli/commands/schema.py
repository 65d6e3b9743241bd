"""`gate schema`."""

from pathlib import Path
from typing import Annotated

import orjson
import typer

from gate.cli.common import output
from gate.cli.inputs import keep_apart

app = typer.Typer()


@app.command()
def schema(
    policy: Annotated[Path, typer.Argument(metavar="POLICY", help="The policy, in TOML.")],
    type_name: Annotated[
        str | None, typer.Option("--type", metavar="NAME", help="Needed if the policy has several types.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="- is standard output.")] = Path("-"),
    as_json: Annotated[bool, typer.Option("--json", help="The schema is JSON either way.")] = False,
) -> None:
    """Write the JSON Schema of a document type, for OpenAI's and Anthropic's structured output."""
    from gate.extractors.schema import output_schema
    from gate.model.policy import Policy

    keep_apart(inputs=[policy], outputs=[out])
    content = orjson.dumps(output_schema(Policy.load(policy), type_name), option=orjson.OPT_INDENT_2)
    with output(out) as file:
        file.write(content + b"\n")
