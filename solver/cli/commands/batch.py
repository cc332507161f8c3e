"""The batch command."""

import sys
from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import (
    progress_bar,
    stoppable,
)


@click.command(
    cls=options.Command, short_help="Compute measures of many tables, in a way that can be resumed."
)
@click.argument("sources", nargs=-1)
@options.output("Append the results to this file, as JSON Lines.")
@click.option("--csv", metavar="FILE", help="Also write them to this file, as one flat table.")
@options.together(options.workers, options.measures, options.parameters, options.certify)
@options.together(options.limits("for each measure"), options.reading)
def batch(sources: tuple[str, ...], output: str, **flags: Any) -> None:
    """Compute measures of SOURCES, which are files, folders, families, or ranges such as needle:2..12.

    Run the same command again to resume. The exit status is 1 if an instance fails, or if a value is not the
    one that the manifest expects.
    """
    from banditdim.solver.batch.batch import batch

    with stoppable() as stop:
        with progress_bar("instances") as progress:
            summary = batch(sources, output, stop=stop, progress=progress, **flags)
        for failure in summary.failures:
            click.echo(f"error: {failure}", err=True)
        click.echo(str(summary))
    sys.exit(int(bool(summary.failures)))
