"""`gate explain`."""

from typing import Annotated

import typer

from gate.cli.common import DEFAULT_DB, AsJson, Database, say, say_json

app = typer.Typer()


@app.command()
def explain(
    name: Annotated[str, typer.Argument(metavar="ID", help="A document's id, or a decision's.")],
    db: Database = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Say why a document went where it did."""
    from gate.service.story import story_of
    from gate.store.database import Store

    with Store(db, create=False) as store:
        story = story_of(store, name)
    if as_json:
        say_json(story.as_data())
    else:
        say(story.as_text())
