"""How far the noisy measures reach: the best of a few coins, and tables without any symmetry."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

import banditdim
from banditdim.solver.figures import interval


@dataclass(frozen=True)
class Goal:
    title: str
    table: str | list[list[float]]
    measure: Callable[..., banditdim.Result]
    parameters: dict[str, Any]


def _coins(count: int, best: float, other: float) -> list[list[float]]:
    return [[best if coin == row else other for coin in range(count)] for row in range(count)]


def _best_coin(count: int, best: float, other: float, delta: float) -> Goal:
    title = f"The best of {count} coins, {best} against {other}"
    return Goal(title, _coins(count, best, other), banditdim.noisy_pac_query_complexity, {"delta": delta})


def _regret(horizon: int) -> Goal:
    title = "Regret on 3 coins, 0.6 against 0.4"
    return Goal(title, _coins(3, 0.6, 0.4), banditdim.noisy_minimax_regret, {"horizon": horizon})


UNEVEN = [[0.62, 0.41, 0.3], [0.35, 0.57, 0.44], [0.5, 0.45, 0.66]]
GOALS = [
    _best_coin(3, 0.6, 0.4, 0.1),
    _best_coin(4, 0.6, 0.4, 0.1),
    _best_coin(6, 0.6, 0.4, 0.1),
    _best_coin(3, 0.6, 0.5, 0.1),
    _best_coin(2, 0.51, 0.49, 0.05),
    Goal("3 × 3, nine different chances", UNEVEN, banditdim.noisy_pac_query_complexity, {"delta": 0.05}),
    Goal("random:8,5,9,1", "random:8,5,9,1", banditdim.noisy_query_complexity, {"epsilon": 0.02}),
    Goal("random:100,20,4,1", "random:100,20,4,1", banditdim.noisy_query_complexity, {"epsilon": 0.05}),
    _regret(40),
    _regret(300),
]


def _row(goal: Goal, time_limit: float) -> str:
    result = goal.measure(goal.table, time_limit=time_limit, **goal.parameters)
    began = time.monotonic()
    if not banditdim.verify(result, goal.table, strict=False):
        raise click.ClickException(f"{goal.title}: the checker rejects the learner")
    checking = time.monotonic() - began
    found = interval(result.lower, result.upper)
    parameters = ", ".join(f"{name} {value}" for name, value in goal.parameters.items())
    return f"| {goal.title} | {parameters} | {found} | {result.seconds:.1f} | {checking:.1f} |"


@click.command()
@click.option("--time-limit", default=20.0, help="Seconds for each table.")
def main(time_limit: float) -> None:
    print("| Table | at | value | seconds | verify |\n|---|---|--:|--:|--:|")
    for goal in GOALS:
        print(_row(goal, time_limit), flush=True)


if __name__ == "__main__":
    main()
