"""The table command."""

import sys
from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import (
    progress_bar,
    show,
    stoppable,
)


@click.command(cls=options.Command, short_help="Tabulate measures of many classes.")
@click.argument("sources", nargs=-1)
@options.described("measures", "-m", "--measure", cls=options.SeveralOption, metavar="NAME...")
@click.option("-o", "--output", metavar="FILE", help="Write the table to this .tex, .md or .csv file.")
@options.together(
    options.plot, options.workers, options.parameters, options.limits("for each measure"), options.reading
)
def table(sources: tuple[str, ...], **flags: Any) -> None:
    """Print a line of measures for each of SOURCES, which are files, folders, families, or ranges such as
    cofinite:N=4..12,N/2.

    A bounded result shows as its interval. The exit status is 1 if an instance fails.
    """
    from banditdim.instances.wording import printable
    from banditdim.solver.output import comparison
    from banditdim.solver.output.tables import table_text

    with stoppable() as stop:
        with progress_bar("instances") as progress:
            found = comparison.table(sources, stop=stop, progress=progress, **flags)
        header, *lines = found.lines(printable, comparison.plain_cell, "–")
        show([table_text(header, lines, wrapped=None)])
        for failure in found.failures:
            click.echo(f"error: {failure}", err=True)
    sys.exit(int(bool(found.failures)))
