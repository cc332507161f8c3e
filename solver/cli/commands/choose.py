"""The choose command."""

import threading
from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import describe, live_bounds, outcome_of, read_table, show, stoppable


@click.command(cls=options.Command, short_help="Choose a portfolio of arms.")
@options.source
@click.option("--epsilon", metavar="E", help="The fewest arms with one within E of the best on each task.")
@options.together(
    options.relative, options.choosing, options.limits("in all"), options.as_json, options.reading
)
def choose(source: str, evaluate: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Choose arms of SOURCE that do well on all its rows. Pass --epsilon, --size or --evaluate."""
    from banditdim.solver.decisions.choose import choose
    from banditdim.solver.decisions.results import Choice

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
