"""The generate command."""

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import note


@click.command(short_help="Write a family to a file.")
@click.argument("family")
@options.output("Write it to this .csv, .json or .npy file.")
def generate(family: str, output: str) -> None:
    """Write FAMILY, such as needle:8, to a file that reads back exactly."""
    from banditdim.instances import writers
    from banditdim.instances.wording import printable

    note(f"wrote {printable(output)}: {writers.generate(family, output)}")
