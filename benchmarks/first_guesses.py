"""How many of Wordle's first guesses are shown not to win in four, in the order of the word list."""

import math
from contextlib import suppress
from pathlib import Path

import click

from banditdim.formulations.problems import Decision, Goal
from banditdim.solver.engines.tree.builder import Builder
from banditdim.solver.engines.tree.orbits import TreeSearch
from banditdim.solver.search.budget import Budget, Effort, OutOfTime
from banditdim.solver.search.recursion import trampoline
from benchmarks.suites import wordle_in


@click.command()
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--time-limit", default=76.0)
def main(data: Path, time_limit: float) -> None:
    replies = wordle_in(data)
    refuted = 0
    budget = Budget.start(time_limit)
    with suppress(OutOfTime):
        builder = Builder(Decision(Goal.PULL, replies, replies == replies.max()), budget)
        search = TreeSearch(builder, 4)
        for guess in range(replies.shape[1]):
            refuted += (
                trampoline(search.obstacle(builder.rows, guess, 3, Effort(math.inf, budget))) is not None
            )
    print(
        f"{refuted:,} of {replies.shape[1]:,} first guesses refuted in {time_limit - budget.remaining:.0f} s"
    )


if __name__ == "__main__":
    main()
