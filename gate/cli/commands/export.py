"""`gate export`."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeVar

import orjson
import typer

from gate.atomic import atomic_write
from gate.cli.common import DEFAULT_DB, AsJson, Database, output
from gate.cli.inputs import keep_apart
from gate.cli.routing import counted, say_beside
from gate.errors import InputError

app = typer.Typer()
T = TypeVar("T")


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


@app.command()
def export(
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write; - is standard output.")] = Path(
        "-"
    ),
    after: Annotated[
        int | None,
        typer.Option(
            "--after", "--cursor", min=0, metavar="CURSOR", help="Only what came after this cursor."
        ),
    ] = None,
    cursor_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Read the cursor here, and move it on once the output is whole."),
    ] = None,
    file_format: Annotated[
        Format | None, typer.Option("--format", help="By default CSV if --out ends in .csv, else JSON Lines.")
    ] = None,
    decisions: Annotated[
        bool, typer.Option("--decisions", help="Every stored decision, not final values.")
    ] = False,
    db: Database = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Hand on each settled document's final values: auto-accepted or reviewed, and which."""
    from gate.formats.sheets.writing import write_sheet
    from gate.service.export import as_table, decision_lines, final_values
    from gate.store.database import Store

    as_csv = file_format is Format.CSV or (file_format is None and out.suffix.lower() == ".csv")
    if decisions and as_csv:
        raise InputError("Decisions are nested, so they are written as JSON Lines only. Leave out CSV.")
    if out.suffix.lower() == ".xlsx":
        raise InputError("Export writes JSON Lines or CSV. Name a .jsonl or .csv file.")
    keep_apart(inputs=[cursor_file], outputs=[out], db=db)
    if cursor_file and str(out) != "-" and out.is_file() and out.stat().st_size:
        raise InputError(
            f"{out} exists, and may hold records that the cursor has passed. "
            "Remove it once it has been read, or name a new file."
        )
    start = after if after is not None else _read_cursor(cursor_file)
    exported = 0

    def counting(items: Iterable[T]) -> Iterator[T]:
        nonlocal exported
        for item in items:
            exported += 1
            yield item

    with Store(db, create=False) as store, output(out) as file:
        if decisions:
            lines, cursor = decision_lines(store, start)
            file.writelines(line + b"\n" for line in counting(lines))
        else:
            finals, cursor = final_values(store, start)
            if as_csv:
                write_sheet(file, out, *as_table(store, counting(finals)))
            else:
                file.writelines(orjson.dumps(final) + b"\n" for final in counting(finals))
    if cursor_file:
        with atomic_write(cursor_file) as file:
            file.write(b"%d\n" % cursor)
    words = (
        f"Exported {counted(exported, 'decision' if decisions else 'document')}. The next cursor is {cursor}."
    )
    say_beside(out, {"exported": exported, "cursor": cursor} if as_json else words)


def _read_cursor(path: Path | None) -> int:
    if path is None or not path.exists():
        return 0
    text = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise InputError(
            f"{path} does not hold a cursor. Write one number in it, or delete it to start again."
        )
    return int(text)
