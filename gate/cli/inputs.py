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

_STANDARD_STREAM = Path("-")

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


def keep_apart(
    *, inputs: Iterable[Path | None], outputs: Iterable[Path | None], db: str | None = None
) -> None:
    """Refuse to read standard input twice, or to write over an input, the store or another output."""
    read = [path for path in inputs if path]
    if read.count(_STANDARD_STREAM) > 1:
        raise InputError(
            "Standard input can be read only once. Give - for one input, and files for the rest."
        )
    roles = {path.resolve(): "an input" for path in read if path != _STANDARD_STREAM}
    if db is not None and (store := _file_of_store(db)):
        roles[store] = "the store"
    for path in filter(None, outputs):
        if role := roles.get(path.resolve()):
            raise InputError(f"Writing {path} would overwrite {role} of this command. Name another file.")
        roles[path.resolve()] = "another output"


def _file_of_store(db: str) -> Path | None:
    from gate.store.engines import parse_url

    url = parse_url(db)
    return Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None
