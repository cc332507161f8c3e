"""The hunt command."""

import threading
import warnings
from typing import TYPE_CHECKING, Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import live_line, note, outcome_of, plot_file, show, stoppable

if TYPE_CHECKING:
    from banditdim.instances.files import Output
    from banditdim.solver.hunting.finding import Finding


@click.command(cls=options.Command, short_help="Find a class that breaks a claim, or the largest ratio.")
@click.argument("claim", required=False)
@click.option(
    "--maximize",
    metavar="EXPRESSION",
    help="Find the largest value of this expression instead of testing a claim.",
)
@click.option(
    "--if",
    "where",
    multiple=True,
    metavar="CONDITION",
    help="Count only the classes that meet this comparison. It may be repeated.",
)
@click.option("--arms", required=True, metavar="M", help="Try classes on M arms.")
@click.option(
    "--functions", metavar="N", help="Try classes of at most N functions. The default is any number."
)
@click.option(
    "--values", default="0,1", metavar="LIST", help="Take each reward from this list. The default is 0,1."
)
@click.option(
    "--start",
    multiple=True,
    metavar="SOURCE",
    help="Try this file or family first, and then vary it. It may be repeated.",
)
@click.option("--symmetry", metavar="cyclic", help="Close each random class under rotating the arms.")
@click.option(
    "--resume", metavar="FILE", help="Go on from the JSON of an earlier hunt with the same question."
)
@options.described("jobs", help="Use N local processes. The default is one for each core, up to 8.")
@options.scheduler
@click.option(
    "-o", "--output", metavar="FILE", help="Write the counterexample or the best class as .csv or .json."
)
@click.option(
    "--plot", metavar="FILE", help="Draw the record against the number of functions, as .png, .svg or .pdf."
)
@options.together(options.seed, options.parameters, options.limits("for the search"), options.as_json)
def hunt(claim: str | None, output: str | None, plot: str | None, as_json: bool, **flags: Any) -> None:
    """Look for the smallest class of functions that breaks CLAIM, such as "teaching <= vc + 1".

    It tries every class up to symmetry. If there are too many, it tries random classes with structure.
    """
    from banditdim.instances.errors import InputError
    from banditdim.instances.files import Output, files_among
    from banditdim.solver.hunting.finding import Finding, HuntProgress
    from banditdim.solver.hunting.hunt import hunt
    from banditdim.solver.output.findings import finding_lines, progress_text, record_text

    if plot is not None and flags["maximize"] is None:
        raise InputError("--plot draws the records of --maximize, and a claim has none.")

    def work(stop: threading.Event) -> Finding:
        record = None
        # The finding's notes have each warning, in the words of the command line.
        with live_line(progress_text) as live, warnings.catch_warnings(action="ignore", category=UserWarning):

            def watch(progress: HuntProgress) -> None:
                nonlocal record
                if progress.best != record:
                    record = progress.best
                    note(record_text(progress))
                if live:
                    live(progress)

            return hunt(claim, stop=stop, progress=watch, **flags)

    with stoppable() as stop:
        reads = files_among(flags["resume"], *flags["start"])
        saved = None if output is None else Output(output, (".csv", ".json"), reads, stop)
        picture = plot_file(plot, reads, stop)
        with outcome_of(lambda: work(stop)) as found:
            show([found.to_json()] if as_json else finding_lines(found))
            for each in found.notes:
                click.echo(f"warning: {each}.", err=True)
            if found.verdict == "open" and not as_json:
                note("to continue this hunt later, save it with --json and pass that file to --resume.")
            if saved is not None:
                _save_class(found, saved)
            if picture is not None:
                from banditdim.solver.output import plots

                if plots.save(plots.records_figure(found), picture):
                    note(f"wrote {picture.name}")


def _save_class(found: "Finding", output: "Output") -> None:
    from banditdim.instances.function_class import ranked_table
    from banditdim.instances.writers import write_table

    table = found.counterexample if found.maximize is None else found.closest
    if table is None:
        lacking = "counterexample" if found.maximize is None else "class with a value"
        note(f"there is no {lacking}, so {output.name} was not written.")
    elif write_table(ranked_table(table), output):
        note(f"wrote {output.name}")
