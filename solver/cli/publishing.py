"""The commands that write for a paper."""

import sys
from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import note, progress_bar, show, stoppable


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
        header, *lines = found.lines(printable, found.cells())
        show([table_text(header, lines, wrapped=None)])
        for failure in found.failures:
            click.echo(f"error: {failure}", err=True)
    sys.exit(int(bool(found.failures)))


@click.command(cls=options.Command, short_help="Draw a result's tree for Graphviz or TikZ.")
@click.argument("result")
@options.output("A .dot or .tex file.")
@click.option("-m", "--measure", metavar="NAME", help="Whose tree, if there are several.")
def draw(result: str, output: str, measure: str | None) -> None:
    """Draw the witness tree in RESULT: a file of JSON, or - for standard input."""
    from banditdim.instances.sources import text_in
    from banditdim.instances.wording import printable
    from banditdim.solver.output.drawing import draw
    from banditdim.solver.verify.limits import BYTE_LIMIT

    draw(text_in(result, BYTE_LIMIT), output, measure)
    note(f"wrote {printable(output)}")
