"""The commands that lead from a table to a decision."""

import threading
from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.options import Command
from banditdim.solver.cli.terminal import (
    check_plot,
    describe,
    live_bounds,
    note,
    outcome_of,
    progress_bar,
    read_table,
    show,
    stoppable,
)

_SWEPT = ("epsilon", "delta", "gamma", "horizon")
_choosing = options.together(
    click.option("--size", metavar="K", help="The best K arms."),
    options.several("--evaluate", metavar="ARM...", help="Only score these arms."),
    click.option(
        "--objective", metavar="worst|mean", help="The regret that --size makes least. Default: worst."
    ),
    click.option("--coverage", metavar="SHARE", help="Only this share of the tasks counts, such as 0.95."),
    click.option("--keep", multiple=True, metavar="ARM", help="An arm that must be in. Repeat for several."),
    click.option(
        "--costs", metavar="FILE", help="Lines of arm,cost. The total takes the place of the count."
    ),
    click.option("--own-costs", is_flag=True, help="The same with the costs in an OR-Library file."),
    click.option("--weights", metavar="FILE", help="Lines of function,weight, for the mean."),
    click.option(
        "--folds", metavar="K|published|FILE", help="Also choose on some tasks and score on the others."
    ),
    click.option("--repeats", metavar="N", help="So many splits into folds."),
    click.option("--adaptive", is_flag=True, help="Also score adaptive-portfolio on the held-out tasks."),
    click.option(
        "--in-every-optimum", is_flag=True, help="Take the time to tell which arms are in every optimum."
    ),
    options.seed,
)


@click.command(cls=Command, short_help="Choose a portfolio of arms.")
@options.source
@click.option("--epsilon", metavar="E", help="The fewest arms with one within E of the best on each task.")
@options.together(options.relative, _choosing, options.limits("in all"), options.as_json, options.reading)
def choose(source: str, evaluate: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Choose arms of SOURCE that do well on all its rows. Pass --epsilon, --size or --evaluate."""
    from banditdim.solver.decisions.choice import Choice
    from banditdim.solver.decisions.choosing import choose

    table = read_table(source, flags)

    def work(stop: threading.Event) -> Choice:
        with live_bounds() as progress:
            return choose(table, evaluate=evaluate or None, stop=stop, progress=progress, **flags)

    with stoppable() as stop, outcome_of(lambda: work(stop)) as choice:
        describe(table, as_json)
        if as_json:
            show([choice.to_json()])
        else:
            from banditdim.solver.output.choices import choice_lines

            show(choice_lines(choice))


@click.command(cls=Command, short_help="Give a measure as a function of ε, δ, γ or the horizon.")
@options.source
@click.option("-m", "--measure", default="portfolio", metavar="NAME", help="Default: portfolio.")
@click.option(
    "--over", default="epsilon", metavar="NAME", help="epsilon, delta, gamma or horizon. Default: epsilon."
)
@options.several("--epsilon", metavar="E...", help="The values of the one that it is over, or one value.")
@options.together(
    *(options.several(f"--{name}", metavar=f"{name[0].upper()}...", help="The same.") for name in _SWEPT[1:])
)
@options.together(options.relative, options.reference, options.certify, options.plot)
@options.together(options.limits("in all"), options.as_json, options.reading)
def sweep(source: str, plot: str | None, as_json: bool, **flags: Any) -> None:
    """Give a measure of SOURCE at several values of a parameter: by default a grid, or every step of
    portfolio.
    """
    from banditdim.solver.decisions.sweeping import Sweep, sweep
    from banditdim.solver.output.sweeps import sweep_lines, sweep_notes
    from banditdim.solver.output.text import title

    check_plot(plot)
    table = read_table(source, flags)
    flags |= {name: [each for word in flags[name] for each in word.split(",")] for name in _SWEPT}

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


@click.command(cls=Command, short_help="Write an HTML page about a table.")
@options.together(options.source, options.output("An .html file."), options.measures, options.parameters)
@options.together(_choosing, options.limits("for the choice, the curve and each measure"), options.reading)
def report(source: str, output: str, **flags: Any) -> None:
    """Write one self-contained page about SOURCE."""
    from banditdim.instances.wording import printable
    from banditdim.solver.output.report import report

    table = read_table(source, flags)
    with stoppable() as stop:
        with live_bounds() as progress:
            flags["evaluate"] = flags["evaluate"] or None
            report(table, output, stop=stop, progress=progress, **flags)
        describe(table, is_quiet=True)
        note(f"wrote {printable(output)}: {table}")
