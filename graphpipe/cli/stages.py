"""Commands that run the Spark stages."""

from pathlib import Path
from typing import Annotated

import typer

from graphpipe.cli.common import ConfigFile, Input, Output, Overrides

app = typer.Typer()


@app.command()
def run(
    config: Annotated[Path, typer.Argument(metavar="CONFIG", help="A TOML config.")],
    overrides: Overrides = None,
) -> None:
    """Run every stage that the config names, on one Spark start."""
    from graphpipe.config import load_config
    from graphpipe.pipeline import run_pipeline

    _report(run_pipeline(load_config(config, overrides or ())))


def _add_stage(name: str, summary: str) -> None:
    @app.command(name, help=summary)
    def stage(
        source: Input, output: Output, config: ConfigFile = None, overrides: Overrides = None
    ) -> None:
        from graphpipe.config import load_config
        from graphpipe.pipeline import run_pipeline

        _report(run_pipeline(load_config(config, overrides or (), source, output).only(name)))


def _report(results: list[Path]) -> None:
    print("Results:", *results, sep="\n  ")


_add_stage("features", "Compute node features.")
_add_stage("kernels", "Compute kernel matrices (by default, wl).")
_add_stage("distances", "Compute distance matrices (by default, heom).")
