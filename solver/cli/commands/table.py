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
@options.several(
    "-m", "--measure", "measures", metavar="NAME...", help="The columns, or all. Default: the core."
)
@click.option("-o", "--output", metavar="FILE", help="Write it as .tex, .md or .csv.")
@options.together(
    options.plot, options.workers, options.parameters, options.limits("for each measure"), options.reading
)
def table(sources: tuple[str, ...], **flags: Any) -> None:
    """A line for each of SOURCES: files, folders, and families or ranges such as cofinite:N=4..12,N/2.

    A bounded result shows as its interval. Exit 1 if an instance fails.
    """
    from banditdim.instances.wording import printable
    from banditdim.solver.output import comparison
    from banditdim.solver.output.tables import table_text

    with stoppable() as stop:
        with progress_bar("instances") as progress:
            found = comparison.table(sources, stop=stop, progress=progress, **flags)
        header, *lines = found.lines(printable, comparison.plain_cell, "–")
        show([table_text(header, lines, wraps=False)])
        for failure in found.failures:
            click.echo(f"error: {failure}", err=True)
    sys.exit(int(bool(found.failures)))
