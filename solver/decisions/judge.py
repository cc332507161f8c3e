"""The figures of a portfolio, under a user's conditions."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from banditdim.formulations.regrets import Regret
from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import Tolerance
from banditdim.instances.scale import MISSING
from banditdim.solver.decisions import baselines
from banditdim.solver.decisions.choice import Figures, Least, Score, Served, Tried, finite
from banditdim.solver.decisions.conditions import Conditions, Objective
from banditdim.solver.decisions.optimum import Optimum
from banditdim.solver.search.budget import Budget


def gap_closed(regret: Regret, single: Regret) -> Fraction | None:
    return 1 - Fraction(regret) / Fraction(single) if max(regret, single) < math.inf and single else None


class Judge:
    """The conditions, on some or all of a table's tasks."""

    def __init__(self, table: FunctionClass, conditions: Conditions, tasks: Ints | None = None) -> None:
        self.table, self.conditions, self.regrets = table, conditions, conditions.regrets(table, tasks)
        self._tasks = slice(None) if tasks is None else tasks
        self._figures: dict[frozenset[int], tuple[Figures, Ints]] = {}

    def arms(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.table.arms[column] for column in columns)

    @cached_property
    def has_finished(self) -> Bools:
        priced = self.table.is_priced
        return self.regrets.ranks != MISSING if priced is None else ~priced[self._tasks]

    @cached_property
    def mean_single_best(self) -> list[int]:
        return baselines.additions(self.regrets, 1, Budget())

    @cached_property
    def _single_regret(self) -> Regret:
        return self.regrets.mean(self.regrets.best(self.mean_single_best), self.regrets.tasks)

    @cached_property
    def mean_best(self) -> Fraction:
        return self.regrets.mean_best(self.regrets.tasks) or Fraction(0)

    def shown(self, best: Fraction | None, regret: Regret = Fraction(0)) -> Fraction | None:
        """So much below the mean of the best cells, in the user's sign."""
        if best is None or regret == math.inf:
            return None
        return (best - Fraction(regret)) * (-1 if self.table.minimize else 1)

    def counted(self, ranks: Ints, tasks: Ints) -> tuple[Regret, Ints, Bools]:
        """For one cell of each of these tasks, which may repeat: the worst regret that counts, the places
        that count in the mean, and those with a good arm. Those count first.
        """
        regrets, tolerance = self.regrets, self.conditions.tolerance

        def least(among: Ints, count: int) -> tuple[Ints, Regret]:
            places, worst = (
                regrets.least(ranks[among], tasks[among], count) if count else (among[:0], Fraction(0))
            )
            return among[places], worst

        is_good = regrets.serves(ranks, tasks, tolerance) if tolerance else np.zeros(len(tasks), bool)
        good, count = np.flatnonzero(is_good), len(tasks) - self.conditions.spare(len(tasks))
        more, worst = least(np.flatnonzero(~is_good), max(0, count - len(good)))
        places = np.append(least(good, min(count, len(good)))[0], more)
        return max(worst, least(good, len(good))[1]), places, is_good

    def mean(self, ranks: Ints, tasks: Ints) -> Fraction | None:
        """The mean regret of the tasks that count."""
        if not len(tasks):
            return None
        places = self.counted(ranks, tasks)[1] if self.conditions.spare(len(tasks)) else slice(None)
        return finite(self.regrets.mean(ranks[places], tasks[places]))

    def figures_of(self, columns: Sequence[int]) -> tuple[Figures, Ints]:
        """The figures, and the tasks that are let go."""
        if (key := frozenset(columns)) not in self._figures:
            regrets, tolerance = self.regrets, self.conditions.tolerance
            ranks, tasks = regrets.best(key), regrets.tasks
            worst, places, is_good = self.counted(ranks, tasks)
            whole = regrets.mean(ranks, tasks)
            figures = Figures(
                finite(worst),
                finite(whole if len(places) == len(tasks) else regrets.mean(ranks[places], places)),
                int(is_good.sum()) if tolerance else None,
                self.shown(self.mean_best, whole),
                int(self.has_finished[:, list(key)].any(axis=1).sum()),
                gap_closed(whole, self._single_regret),
            )
            if tolerance is None:
                is_good = (
                    np.ones(len(tasks), bool)
                    if worst == math.inf
                    else regrets.serves(ranks, tasks, Tolerance(Fraction(worst)))
                )
            self._figures[key] = figures, np.flatnonzero(~is_good)
        return self._figures[key]

    def score(self, columns: Sequence[int]) -> Score:
        costs, unit = self.conditions.costs, self.conditions.cost_unit
        cost = None if costs is None else unit * sum(costs[column] for column in columns)
        figures = self.figures_of(columns)[0]
        return Score(**vars(figures), arms=self.arms(columns), size=len(columns), cost=cost)

    def order(self, columns: Sequence[int], budget: Budget) -> tuple[Tried, ...]:
        ordered = baselines.in_order(self.regrets, columns, budget)
        bests = np.maximum.accumulate(self.regrets.ranks[:, ordered], axis=1).T
        means = (self.mean(ranks, self.regrets.tasks) for ranks in bests)
        return tuple(map(Tried, self.arms(ordered), means))

    def standing(self, found: Optimum | None) -> tuple[Least | None, Least | None]:
        """The bounds on the objective, and on the tie-break."""
        if found is None or self.conditions.objective is None:
            return None, None
        score, objective = self.score(found.columns), self.conditions.objective
        least = Least.of(objective, found.lower, getattr(score, objective))
        if found.mean is None or objective is Objective.MEAN:
            return least, None
        return least, Least.of(Objective.MEAN, found.mean.lower, score.mean_regret)

    def served(self, columns: Sequence[int]) -> tuple[Served, ...]:
        serving = self.arms(np.array(columns)[self.regrets.ranks[:, list(columns)].argmax(axis=1)].tolist())
        regrets, places = self.regrets.each(self.regrets.best(columns), self.regrets.tasks)
        values = [finite(regret) for regret in regrets]
        return tuple(
            Served(task, None if values[place] is None else arm, values[place])
            for task, arm, place in zip(self.table.tasks, serving, places.tolist(), strict=True)
        )

    def settings(self) -> dict[str, Any]:
        conditions = self.conditions
        aim = vars(conditions.tolerance) if conditions.tolerance else {"size": conditions.size}
        costs = (cost * conditions.cost_unit for cost in conditions.costs or ())
        lists = {
            "costs": dict(zip(self.table.arms, costs, strict=False)),
            "weights": dict(zip(self.table.tasks, conditions.weights or (), strict=False)),
        }
        given = {"coverage": conditions.coverage, "keep": self.arms(conditions.kept)}
        return aim | given | {name: each for name, each in lists.items() if each}
