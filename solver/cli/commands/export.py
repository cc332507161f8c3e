"""The export command."""

from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import describe_aside, note, read_table


@click.command(cls=options.Command, short_help="Write a measure's LP or ILP.")
@options.source
@click.option("-m", "--measure", required=True, metavar="NAME", help="Write the model of this measure.")
@click.option("--level", metavar="C", help="For level-set-teaching, write the model of level C.")
@options.together(options.output("Write it to this .lp or .mps file."), options.parameters, options.reading)
def export(source: str, measure: str, output: str, **flags: Any) -> None:
    """Write the LP or ILP of a measure of SOURCE, and beside it a map from variables to arms."""
    from banditdim.instances.wording import printable
    from banditdim.solver.output.export import export

    table = read_table(source, flags)
    beside = export(table, measure, output, **flags)
    describe_aside(table)
    note(printable(f"wrote {output}, and the names of its variables to {beside}"))
