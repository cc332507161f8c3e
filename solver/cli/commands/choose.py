"""The choose command."""

import threading
from typing import Any

import click

from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import describe, live_bounds, outcome_of, read_table, show, stoppable
from banditdim.solver.decisions.request import PORTFOLIO


@click.command(cls=options.Command, short_help="Choose a few arms that do well on all tasks.")
@options.source
@options.described(
    "epsilon", group=PORTFOLIO, help="Choose the fewest arms that come within E of the best on each task."
)
@options.described("relative", group=PORTFOLIO)
@options.together(options.choosing, options.limits("in all"), options.as_json, options.reading)
def choose(source: str, evaluate: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Choose a few arms that do well on all the tasks in SOURCE, which has a row for each task.

    Pass --epsilon, --size or --evaluate. The regret on a task is how far the best of the chosen arms falls
    short of the best of all.
    """
    from banditdim.solver.decisions.choose import choose
    from banditdim.solver.decisions.results import Choice

    table = read_table(source, flags)

    def work(stop: threading.Event) -> Choice:
        with live_bounds() as progress:
            return choose(table, evaluate=evaluate or None, stop=stop, progress=progress, **flags)

    with stoppable() as stop, outcome_of(lambda: work(stop)) as choice:
        describe(table, as_json, rows="task")
        if as_json:
            show([choice.to_json()])
        else:
            from banditdim.solver.output.choices import choice_lines

            show(choice_lines(choice))
