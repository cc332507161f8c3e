"""The sweep command."""

import threading
from collections.abc import Callable
from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import (
    describe,
    note,
    outcome_of,
    plot_file,
    progress_bar,
    read_table,
    show,
    stoppable,
)
from banditdim.solver.parameters import AXES, PARAMETERS, WEIGHT_NAMES

_FIXED = [name for name in PARAMETERS if name not in AXES]


def _values_of(name: str) -> Callable[[Any], Any]:
    help = f"Take these values of {name}, or only one if --over names another parameter."
    return options.described(name, cls=options.SeveralOption, multiple=True, metavar="X...", help=help)


@click.command(cls=options.Command, short_help="Compute a measure at several values of a parameter.")
@options.source
@click.option(
    "-m",
    "--measure",
    default="portfolio",
    metavar="NAME",
    help="Compute this measure. The default is portfolio.",
)
@click.option(
    "--over",
    default="epsilon",
    metavar="NAME",
    help=f"Vary one of {', '.join(AXES)}. The default is epsilon.",
)
@options.together(*map(_values_of, AXES))
@options.together(*map(options.described, _FIXED), options.certify, options.plot)
@options.together(options.limits("in all"), options.as_json, options.reading)
def sweep(source: str, plot: str | None, as_json: bool, **flags: Any) -> None:
    """Compute a measure of SOURCE at several values of a parameter.

    With no values, it takes a grid of them. For portfolio, it then finds every ε at which the value changes.
    """
    from banditdim.instances.files import files_among
    from banditdim.solver.decisions.results import Sweep
    from banditdim.solver.decisions.sweep import sweep
    from banditdim.solver.output.sweeps import sweep_lines, sweep_notes
    from banditdim.solver.output.text import title

    table = read_table(source, flags)
    for name in AXES:
        flags[name] = options.split_at_commas(flags[name])

    def work(stop: threading.Event) -> Sweep:
        with progress_bar("steps") as progress:
            return sweep(table, stop=stop, progress=progress, **flags)

    with stoppable() as stop:
        picture = plot_file(plot, [*table.files, *files_among(*(flags[name] for name in WEIGHT_NAMES))], stop)
        with outcome_of(lambda: work(stop)) as found:
            describe(table, as_json)
            show([found.to_json()] if as_json else sweep_lines(found))
            for each in sweep_notes(found):
                note(each)
            if picture is not None:
                from banditdim.solver.output import plots

                plots.save(plots.sweep_figure(found, title(table)), picture)
