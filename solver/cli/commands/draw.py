"""The draw command."""

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import note


@click.command(cls=options.Command, short_help="Draw a result's tree for Graphviz or TikZ.")
@click.argument("result")
@options.output("Write the tree to this .dot or .tex file.")
@click.option("-m", "--measure", metavar="NAME", help="Draw this measure's tree, if there are several.")
def draw(result: str, output: str, measure: str | None) -> None:
    """Draw the witness tree in RESULT, which is a file of JSON, or - for standard input."""
    from banditdim.instances.files import Output
    from banditdim.instances.sources import text_in
    from banditdim.instances.wording import printable
    from banditdim.solver.output.drawing import SUFFIXES, draw_into
    from banditdim.solver.verify.limits import BYTE_LIMIT

    draw_into(Output(output, SUFFIXES, reads=[result]), text_in(result, BYTE_LIMIT), measure)
    note(f"wrote {printable(output)}")
