"""The report command."""

from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import describe_aside, live_bounds, note, read_table, stoppable


@click.command(cls=options.Command, short_help="Write an HTML page about a table.")
@options.together(
    options.source,
    options.output("Write the page to this .html file."),
    options.measures,
    options.parameters_beside_choosing,
)
@options.together(
    options.choosing, options.limits("for the choice, the curve and each measure"), options.reading
)
def report(source: str, output: str, **flags: Any) -> None:
    """Write one self-contained page about the tasks in SOURCE.

    It has the portfolio that choose gives, how that does in cross-validation, and the measures.
    """
    from banditdim.instances.wording import printable
    from banditdim.solver.output.report import report

    table = read_table(source, flags)
    with stoppable() as stop:
        with live_bounds() as progress:
            flags["evaluate"] = flags["evaluate"] or None
            report(table, output, stop=stop, progress=progress, **flags)
        describe_aside(table, rows="task")
        if not stop.is_set():
            note(f"wrote {printable(output)}: {table.summary('task')}")
