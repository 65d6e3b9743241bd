"""Options for reading extractions, and the report of what could not be read."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gate.cli.common import SOME_REFUSED, warn
from gate.errors import InputError

if TYPE_CHECKING:
    from gate.evaluation.notices import Notice
    from gate.formats.raw import Refusal

FormatName = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="Read a vendor's responses: textract, azure, documentai, openai or anthropic.",
    ),
]
TypeName = Annotated[
    str | None, typer.Option("--type", metavar="NAME", help="The document type of records that name none.")
]
ExtractorName = Annotated[
    str | None, typer.Option("--extractor", metavar="NAME", help="The extractor of records that name none.")
]


class Refusals:
    """An `on_error` that prints each refusal as it comes, and sets the exit status at the end."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, refusal: "Refusal") -> None:
        self.count += 1
        warn(f"refused: {refusal}")

    def report(self, notices: Iterable["Notice"]) -> None:
        for notice in notices:
            self.count += notice.count if notice.refused else 0
            warn(f"{'refused' if notice.refused else 'warning'}: {notice}")

    def finish(self, notices: Iterable["Notice"] = ()) -> None:
        self.report(notices)
        if self.count:
            warn("1 record was refused." if self.count == 1 else f"{self.count:,} records were refused.")
            raise typer.Exit(SOME_REFUSED)


def keep_apart(*, inputs: Iterable[Path | None], outputs: Iterable[Path | None]) -> None:
    """Refuse to write over an input, or two outputs to one place."""
    read = {path.resolve() for path in inputs if path and str(path) != "-"}
    written = set()
    for path in filter(None, outputs):
        if (place := path.resolve()) in read or place in written:
            role = "an input" if place in read else "another output"
            raise InputError(f"{path} is {role} of this command. Name another file to write.")
        written.add(place)
