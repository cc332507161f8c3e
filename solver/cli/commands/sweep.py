"""The sweep command."""

import threading
from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import (
    check_plot,
    describe,
    note,
    outcome_of,
    progress_bar,
    read_table,
    show,
    stoppable,
)

_SWEPT = ("epsilon", "delta", "gamma", "horizon")


@click.command(cls=options.Command, short_help="Give a measure as a function of ε, δ, γ or the horizon.")
@options.source
@click.option("-m", "--measure", default="portfolio", metavar="NAME", help="Default: portfolio.")
@click.option(
    "--over", default="epsilon", metavar="NAME", help="epsilon, delta, gamma or horizon. Default: epsilon."
)
@options.several("--epsilon", metavar="E...", help="The values of the one that it is over, or one value.")
@options.several("--delta", metavar="D...", help="The same.")
@options.several("--gamma", metavar="G...", help="The same.")
@options.several("--horizon", metavar="H...", help="The same.")
@options.together(options.relative, options.reference, options.prior, options.certify, options.plot)
@options.together(options.limits("in all"), options.as_json, options.reading)
def sweep(source: str, plot: str | None, as_json: bool, **flags: Any) -> None:
    """Give a measure of SOURCE at several values of a parameter: by default a grid, or every step of
    portfolio.
    """
    from banditdim.solver.decisions.results import Sweep
    from banditdim.solver.decisions.sweep import sweep
    from banditdim.solver.output.sweeps import sweep_lines, sweep_notes
    from banditdim.solver.output.text import title

    check_plot(plot)
    table = read_table(source, flags)
    for name in _SWEPT:
        flags[name] = options.split_at_commas(flags[name])

    def work(stop: threading.Event) -> Sweep:
        with progress_bar("steps") as progress:
            return sweep(table, stop=stop, progress=progress, **flags)

    with stoppable() as stop, outcome_of(lambda: work(stop)) as found:
        describe(table, as_json)
        show([found.to_json()] if as_json else sweep_lines(found))
        for each in sweep_notes(found):
            note(each)
        if plot:
            from banditdim.solver.output import plots

            plots.save(plots.sweep_figure(found, title(table)), plot)
