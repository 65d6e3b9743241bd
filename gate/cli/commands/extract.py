"""`gate extract`."""

import sys
from contextlib import nullcontext
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import orjson
import typer

from gate.cli.common import NOTHING_DONE, SOME_REFUSED, AsJson, PolicyFile, say, say_json, warn
from gate.cli.inputs import Refusals, TypeName, keep_apart
from gate.cli.routing import counted, progress
from gate.errors import GateError, InputError

if TYPE_CHECKING:
    from gate.extractors.batch import Tally

app = typer.Typer()


@app.command()
def extract(
    documents: Annotated[
        list[Path],
        typer.Argument(metavar="DOCUMENTS", help="Text, images, PDFs, folders of them, or sources.jsonl."),
    ],
    policy: PolicyFile,
    model: Annotated[
        str, typer.Option(metavar="PROVIDER:NAME", help="Such as openai:gpt-5 or anthropic:claude-haiku-4-5.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Added to, so a second run resumes; - is standard output.")
    ],
    type_name: TypeName = None,
    extractor: Annotated[
        str | None, typer.Option(metavar="NAME", help="A name for this model and prompt; by default --model.")
    ] = None,
    instructions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Text to add to the prompt.")
    ] = None,
    concurrency: Annotated[int, typer.Option(min=1, max=256, metavar="N", help="Requests at one time.")] = 4,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="Your own server or proxy.")] = None,
    text_only: Annotated[bool, typer.Option("--text-only", help="Send no PDF or image, only text.")] = False,
    logprobs: Annotated[
        bool, typer.Option("--logprobs", help="Take confidence from token probabilities (OpenAI's API).")
    ] = False,
    max_tokens: Annotated[int | None, typer.Option(min=1, metavar="N", help="The longest answer.")] = None,
    price: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="IN OUT", help="US dollars for a million tokens, in place of the listed price."),
    ] = None,
    timeout: Annotated[float, typer.Option(min=0.01, metavar="SECONDS", help="For one request.")] = 300,
    patience: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long to wait out a rate limit or an outage.")
    ] = 60,
    as_json: AsJson = False,
) -> None:
    """Ask a model for each document's fields, retry with feedback, and write every attempt."""
    if find_spec("pydantic_ai") is None:
        raise GateError("`gate extract` needs an extra. Install it: pip install 'extraction-gate[extract]'")
    import asyncio

    from gate.extractors.batch import Batch
    from gate.extractors.documents import find_originals
    from gate.extractors.journal import Journal, open_journal
    from gate.extractors.model import ModelExtractor, ModelOptions
    from gate.extractors.schema import choose_type
    from gate.formats.documents import read_pages
    from gate.model.policy import Policy

    rules = Policy.load(policy)
    if type_name:
        choose_type(rules, type_name)
    if price and not all(0 <= figure < float("inf") for figure in price):
        raise InputError("--price takes two amounts of 0 or more.")
    for path in documents:
        if str(path) != "-":
            path.stat()
    keep_apart(inputs=[*documents, policy, instructions], outputs=[out])
    added = "\n".join(read_pages(instructions)) if instructions else ""
    caller = ModelExtractor(
        rules, ModelOptions(model, base_url, added, max_tokens, logprobs, price, timeout, patience)
    )
    streaming, refusals = str(out) == "-", Refusals()
    with (
        nullcontext(Journal(sys.stdout.buffer)) if streaming else open_journal(out) as journal,
        progress("Extracting") as show,
    ):
        batch = Batch(
            rules,
            caller,
            journal,
            extractor or model,
            type_name,
            lambda why: warn(f"unfinished: {why}"),
            show,
        )
        if not streaming:
            batch.require_same_prompt(journal.load(out))
        tally = asyncio.run(batch.run(find_originals(documents, refusals, text_only=text_only), concurrency))

    data = asdict(tally) | {"refused": refusals.count}
    if not as_json:
        (warn if streaming else say)(_in_words(tally, None if streaming else out))
    elif streaming:
        warn(orjson.dumps(data).decode())
    else:
        say_json(data)
    if tally.stopped:
        warn(f"error: {tally.stopped}")
    if not (tally.extracted or tally.done_before or tally.answers):
        raise typer.Exit(NOTHING_DONE)
    refusals.finish()
    if tally.unfinished:
        raise typer.Exit(SOME_REFUSED)


def _in_words(tally: "Tally", out: Path | None) -> str:
    lines = [f"Extracted {counted(tally.extracted, 'document')}" + (f" to {out}." if out else ".")]
    if tally.answers:
        cost = "unknown (give --price)" if tally.cost_usd is None else f"${tally.cost_usd:,.4f}"
        lines.append(
            f"Answers: {tally.answers:,}, of which retries: {tally.retries:,}. "
            f"Mean latency: {tally.latency_s / tally.answers:.2f} s. Cost: {cost}."
        )
    if tally.failed:
        lines.append(f"Cut off, refused or malformed, and so bound for review: {tally.failed:,}.")
    if tally.done_before:
        lines.append(f"Done before, and not sent again: {tally.done_before:,}.")
    if tally.unfinished:
        lines.append(
            f"Unfinished: {tally.unfinished:,}." + (" Run the command again to resume." if out else "")
        )
    return "\n".join(lines)
