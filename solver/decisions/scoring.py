"""The figures of a portfolio, under a user's conditions."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from banditdim.formulations.regrets import Regret
from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.numbers import Tolerance
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.table.scale import MISSING
from banditdim.solver.decisions import baselines
from banditdim.solver.decisions.conditions import Conditions
from banditdim.solver.decisions.optimum import Optimum
from banditdim.solver.decisions.results import bounds_on, finite
from banditdim.solver.documents.choices import Figures, Least, Objective, Score, Served, Tried
from banditdim.solver.documents.values import fields_of
from banditdim.solver.search.budget import Budget


def gap_closed(regret: Regret, of_single_best: Regret) -> Fraction | None:
    if math.inf in (regret, of_single_best) or of_single_best == 0:
        return None
    return 1 - Fraction(regret) / Fraction(of_single_best)


class CountedTasks(NamedTuple):
    """The worst regret that counts, the places that count in the mean, and those with a good arm."""

    worst: Regret
    places: Ints
    is_good: Bools


class Scorer:
    """The conditions, on some or all of a table's tasks."""

    def __init__(self, table: RankedTable, conditions: Conditions, tasks: Ints | None = None) -> None:
        self.table = table
        self.conditions = conditions
        self.regrets = conditions.regrets(table, tasks)
        self._tasks = slice(None) if tasks is None else tasks
        self._figures: dict[frozenset[int], Figures] = {}

    def arms(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.table.arms[column] for column in columns)

    def in_users_sign(self, value: Fraction) -> Fraction:
        return -value if self.table.minimize else value

    @cached_property
    def has_finished(self) -> Bools:
        priced = self.table.is_priced
        return self.regrets.ranks != MISSING if priced is None else ~priced[self._tasks]

    @cached_property
    def mean_single_best(self) -> list[int]:
        return baselines.additions(self.regrets, 1, Budget())

    @cached_property
    def _regret_of_single_best(self) -> Regret:
        return self.regrets.mean(self.regrets.best(self.mean_single_best), self.regrets.tasks)

    @cached_property
    def mean_best(self) -> Fraction:
        return self.regrets.mean_best(self.regrets.tasks) or Fraction(0)

    def below(self, mean_best: Fraction | None, regret: Regret) -> Fraction | None:
        """So much below the mean of the best cells, in the user's sign."""
        if mean_best is None or regret == math.inf:
            return None
        return self.in_users_sign(mean_best - Fraction(regret))

    def counted(self, ranks: Ints, tasks: Ints) -> CountedTasks:
        """For one cell of each of these tasks, which may repeat. Those with a good arm count first."""

        def least(among: Ints, count: int) -> tuple[Ints, Regret]:
            if count <= 0:
                return among[:0], Fraction(0)
            places, worst = self.regrets.least(ranks[among], tasks[among], count)
            return among[places], worst

        is_good = np.zeros(len(tasks), bool)
        if self.conditions.tolerance is not None:
            is_good = self.regrets.serves(ranks, tasks, self.conditions.tolerance)
        good = np.flatnonzero(is_good)
        count = len(tasks) - self.conditions.max_uncovered(len(tasks))
        counted_good, _ = least(good, min(count, len(good)))
        _, worst_of_good = least(good, len(good))
        counted_others, worst_of_others = least(np.flatnonzero(~is_good), count - len(good))
        return CountedTasks(
            max(worst_of_good, worst_of_others), np.append(counted_good, counted_others), is_good
        )

    def mean(self, ranks: Ints, tasks: Ints) -> Fraction | None:
        """The mean regret of the tasks that count."""
        if len(tasks) == 0:
            return None
        if self.conditions.max_uncovered(len(tasks)) > 0:
            places = self.counted(ranks, tasks).places
            ranks = ranks[places]
            tasks = tasks[places]
        return finite(self.regrets.mean(ranks, tasks))

    def _figures_of(self, columns: Sequence[int]) -> Figures:
        ranks = self.regrets.best(columns)
        tasks = self.regrets.tasks
        worst, places, is_good = self.counted(ranks, tasks)
        mean_of_all = self.regrets.mean(ranks, tasks)
        mean = mean_of_all if len(places) == len(tasks) else self.regrets.mean(ranks[places], places)
        return Figures(
            epsilon=finite(worst),
            mean_regret=finite(mean),
            covered=None if self.conditions.tolerance is None else int(is_good.sum()),
            score=self.below(self.mean_best, mean_of_all),
            solved=int(self.has_finished[:, list(columns)].any(axis=1).sum()),
            gap_closed=gap_closed(mean_of_all, self._regret_of_single_best),
        )

    def score(self, columns: Sequence[int]) -> Score:
        key = frozenset(columns)
        if key not in self._figures:
            self._figures[key] = self._figures_of(columns)
        costs = self.conditions.costs
        cost = None if costs is None else self.conditions.cost_unit * sum(costs[column] for column in columns)
        return Score(**fields_of(self._figures[key]), arms=self.arms(columns), size=len(columns), cost=cost)

    def let_go(self, columns: Sequence[int]) -> Ints:
        """The tasks with no good arm; or with no tolerance, those past the worst regret that counts."""
        tolerance = self.conditions.tolerance
        if tolerance is None:
            worst = self.score(columns).epsilon
            if worst is None:
                return self.regrets.tasks[:0]
            tolerance = Tolerance(worst)
        return np.flatnonzero(~self.regrets.serves(self.regrets.best(columns), self.regrets.tasks, tolerance))

    def order(self, columns: Sequence[int], budget: Budget) -> tuple[Tried, ...]:
        ordered = baselines.in_order(self.regrets, columns, budget)
        best_so_far = np.maximum.accumulate(self.regrets.ranks[:, ordered], axis=1).T
        turns = zip(self.arms(ordered), best_so_far, strict=True)
        return tuple(Tried(arm=arm, mean_regret=self.mean(ranks, self.regrets.tasks)) for arm, ranks in turns)

    def bounds(self, found: Optimum | None) -> tuple[Least | None, Least | None]:
        """On the objective, and on the tie-break."""
        objective = self.conditions.objective
        if found is None or objective is None:
            return None, None
        score = self.score(found.columns)
        if objective is Objective.UNCOVERED:
            return bounds_on(objective, found.lower, self.regrets.count - (score.covered or 0)), None
        least = bounds_on(objective, found.lower, getattr(score, objective))
        if found.mean is None or objective is Objective.MEAN:
            return least, None
        return least, bounds_on(Objective.MEAN, found.mean.lower, score.mean_regret)

    def served(self, columns: Sequence[int]) -> tuple[Served, ...]:
        best_places = self.regrets.ranks[:, list(columns)].argmax(axis=1)
        serving = self.arms(np.array(columns)[best_places].tolist())
        distinct, places = self.regrets.each(self.regrets.best(columns), self.regrets.tasks)
        regrets = [finite(regret) for regret in distinct]
        return tuple(
            Served(function=task, arm=None if regrets[place] is None else arm, regret=regrets[place])
            for task, arm, place in zip(self.table.tasks, serving, places.tolist(), strict=True)
        )

    def settings(self) -> dict[str, Any]:
        conditions = self.conditions
        settings: dict[str, Any] = {} if conditions.tolerance is None else dict(vars(conditions.tolerance))
        if conditions.tolerance is None or conditions.objective is Objective.UNCOVERED:
            settings["size"] = conditions.size
        settings["coverage"] = conditions.coverage
        settings["keep"] = self.arms(conditions.kept)
        if conditions.costs is not None:
            costs = (cost * conditions.cost_unit for cost in conditions.costs)
            settings["costs"] = dict(zip(self.table.arms, costs, strict=True))
        if conditions.weights is not None:
            settings["weights"] = dict(zip(self.table.tasks, conditions.weights, strict=True))
        return settings
