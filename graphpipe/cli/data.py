"""Commands that bring data in."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command("import")
def import_(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A folder, zip or file.")],
    destination: Annotated[str, typer.Argument(metavar="DEST", help="The folder to write.")],
    communities: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="The communities of the edge list in SOURCE."),
    ] = None,
) -> None:
    """Convert a data set to Parquet tables, with a config that runs."""
    from graphpipe.formats.importer import import_graphs

    print(f"Imported. Next: graphpipe run {import_graphs(source, destination, communities)}")
