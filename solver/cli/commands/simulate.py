"""The simulate command."""

import sys
from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import (
    describe,
    plot_file,
    progress_bar,
    read_table,
    show,
    stoppable,
)

_NAMES = (
    "Run these learners: zero-teaching, randomized-zero-teaching, maximin-sampling, level-set, "
    "level-set-bisection, randomized-level-set, greedy-max, optimal-tree, adaptive-portfolio, greedy-mab, "
    "ucb or e2d. "
    "no-regret:NAME and arm-from:NAME wrap one of them."
)


@click.command(cls=options.Command, short_help="Run learners against a table.")
@options.source
@options.several("--learner", "learners", required=True, metavar="NAME...", help=_NAMES)
@click.option("--truth", metavar="NAME", help="Run against this function only.")
@click.option("--runs", metavar="N", help="Make at least N runs, shared evenly among the functions.")
@click.option("--horizon", metavar="T", help="Give the cumulative regret over T rounds.")
@options.described("pulls")
@options.described("noise")
@click.option("--trace", is_flag=True, help="Show one run, pull by pull.")
@options.together(
    *map(options.described, ("epsilon", "relative", "delta", "gamma")), options.seed, options.plot
)
@options.together(options.limits("for each learner's solves"), options.as_json, options.reading)
def simulate(source: str, plot: str | None, as_json: bool, **flags: Any) -> None:
    """Run learners against each function of SOURCE.

    The exit status is 1 if a guarantee that leaves nothing to chance is broken.
    """
    from banditdim.solver.learners.registry import DEFAULT_HORIZON
    from banditdim.solver.learners.simulation import simulate
    from banditdim.solver.output.simulations import simulation_lines
    from banditdim.solver.output.text import title

    flags["learners"] = options.split_at_commas(flags["learners"])
    if plot and flags["horizon"] is None:
        flags["horizon"] = DEFAULT_HORIZON
    table = read_table(source, flags)
    with stoppable() as stop:
        picture = plot_file(plot, table.files, stop)
        with progress_bar("runs") as progress:
            found = simulate(table, stop=stop, progress=progress, **flags)
        describe(table, as_json)
        show([found.to_json()] if as_json else simulation_lines(found))
        if picture is not None:
            from banditdim.solver.output import plots

            plots.save(plots.regret_figure(found, title(table)), picture)
    sys.exit(int(any(outcome.broken for outcome in found.learners)))
