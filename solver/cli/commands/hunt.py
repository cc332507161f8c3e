"""The hunt command."""

import threading
from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import live_line, note, outcome_of, show, stoppable


@click.command(cls=options.Command, short_help="Find the smallest class that breaks a claim.")
@click.argument("claim")
@click.option("--arms", required=True, metavar="M", help="The number of arms.")
@click.option("--functions", metavar="N", help="The most rows of a class. Default: any number.")
@click.option("--values", default="0,1", metavar="LIST", help="What a cell may be. Default: 0,1.")
@click.option("--symmetry", metavar="cyclic", help="Random classes are closed under rotating the arms.")
@click.option("--jobs", metavar="N", help="Use N local processes. Default: one for each core, up to 8.")
@click.option("--scheduler", metavar="ADDRESS", help="Use this Dask scheduler.")
@click.option("-o", "--output", metavar="FILE", help="Write a counterexample to a .csv or .json file.")
@options.together(options.seed, options.parameters, options.limits("for the search"), options.as_json)
def hunt(claim: str, output: str | None, as_json: bool, **flags: Any) -> None:
    """Test CLAIM, such as "teaching <= vc + 1", on every class up to symmetry, or else on random ones."""
    from banditdim.instances.files import check_writable
    from banditdim.instances.wording import printable
    from banditdim.instances.writers import write_table
    from banditdim.solver.hunting.finding import Finding
    from banditdim.solver.hunting.hunt import hunt
    from banditdim.solver.output.findings import finding_lines, progress_text

    if output is not None:
        check_writable(output, ".csv", ".json")

    def work(stop: threading.Event) -> Finding:
        with live_line(progress_text) as progress:
            return hunt(claim, stop=stop, progress=progress, **flags)

    with stoppable() as stop, outcome_of(lambda: work(stop)) as found:
        show([found.to_json()] if as_json else finding_lines(found))
        if output is not None and found.counterexample:
            write_table(found.counterexample, output)
            note(f"wrote {printable(output)}")
        elif output is not None:
            note(f"there is no counterexample, so {printable(output)} was not written.")
