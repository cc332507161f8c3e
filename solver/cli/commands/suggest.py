"""The suggest command."""

from typing import Any

import click

from banditdim.instances.errors import InputError
from banditdim.instances.wording import printable, quoted
from banditdim.solver.cli import options
from banditdim.solver.cli.terminal import describe_aside, note, read_table, show


@click.command(cls=options.Command, short_help="Suggest the next arms to try on a new task.")
@options.source
@click.option(
    "--seen",
    multiple=True,
    metavar="ARM=REWARD",
    help="Give a result on the new task. Leave the reward empty if the run failed. Repeat for several.",
)
@click.option("--seen-file", metavar="FILE", help="Read results from lines of arm,reward, or a JSON object.")
@click.option(
    "--pending", multiple=True, metavar="ARM", help="Name an arm that is still running. Repeat for several."
)
@click.option(
    "--count", default="1", metavar="N", help="Suggest N arms to run side by side. The default is 1."
)
@options.together(options.as_json, options.reading)
def suggest(source: str, seen: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    """Suggest what to try next on a task that is not in SOURCE, from the results so far.

    It prints one arm to a line, and nothing if none is left. It keeps no state, so pass all the results each
    time, in any order.
    """
    from banditdim.instances.numbers import rounded
    from banditdim.solver.decisions.suggest import suggest

    results = [_arm_and_reward(each) for each in seen]
    table = read_table(source, flags)
    describe_aside(table, rows="task")
    suggestion = suggest(table, results, **flags)
    if as_json:
        show([suggestion.to_json()])
    elif suggestion.arms:
        show(map(printable, suggestion.arms))
    if not as_json and suggestion.best is not None and suggestion.best_reward is not None:
        note(f"the best so far is {printable(suggestion.best)}, with {rounded(suggestion.best_reward)}.")
    for each in suggestion.notes:
        note(each)


def _arm_and_reward(result: str) -> tuple[str, str]:
    """The name of an arm may have an equals sign too."""
    arm, equals, reward = result.rpartition("=")
    if not equals:
        raise InputError(f"--seen takes ARM=REWARD, not {quoted(result)}. For a run that failed, write ARM=.")
    return arm, reward
