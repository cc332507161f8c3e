"""The batch command."""

import sys
from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import (
    progress_bar,
    stoppable,
)


@click.command(cls=options.Command, short_help="Compute many tables, resumably.")
@click.argument("sources", nargs=-1)
@options.output("The results, as JSON Lines.")
@click.option("--csv", metavar="FILE", help="Also write one flat table.")
@options.together(options.workers, options.measures, options.parameters, options.certify)
@options.together(options.limits("for each measure"), options.reading)
def batch(sources: tuple[str, ...], output: str, **flags: Any) -> None:
    """Compute SOURCES: files, folders, and families or ranges such as needle:2..12.

    Run the same command again to resume. Exit 1 if an instance fails or a value is not as expected.
    """
    from banditdim.solver.batch.batch import batch

    with stoppable() as stop:
        with progress_bar("instances") as progress:
            summary = batch(sources, output, stop=stop, progress=progress, **flags)
        for failure in summary.failures:
            click.echo(f"error: {failure}", err=True)
        click.echo(str(summary))
    sys.exit(int(bool(summary.failures)))
