"""The best portfolio under some conditions, and the arms that no best one can do without."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import PartialCover
from banditdim.formulations.regrets import Regret, RegretTable
from banditdim.solver.decisions.conditions import Conditions, Objective
from banditdim.solver.engines.portfolio.frontier import Frontier
from banditdim.solver.engines.portfolio.least_mean import MeanAnswer, search_least_mean
from banditdim.solver.engines.portfolio.partial_cover import affordable, search_partial_cover
from banditdim.solver.search.anytime import Answer, last_answer
from banditdim.solver.search.budget import Budget, OutOfTime

Show = Callable[[Objective, Regret, Regret], None]


@dataclass(frozen=True)
class Optimum:
    """`lower` bounds the objective. The sets that meet `ties` within `limit` do as well as `columns` on it,
    unless it is the mean; `mean` bounds their mean regret, and is None if `columns` leave a task no value.
    """

    columns: tuple[int, ...]
    lower: Regret
    ties: PartialCover
    limit: int
    mean: MeanAnswer | None = None


def optimum(
    regrets: RegretTable, conditions: Conditions, start: Sequence[int], budget: Budget, show: Show
) -> Optimum:
    """`start` is the greedy choice, or empty."""
    problem, size, objective = conditions.problem(regrets), conditions.size, conditions.objective
    assert objective is not None

    def shower(name: Objective, unit: Fraction = Fraction(1)) -> Callable[[Answer], None]:
        return lambda answer: show(name, unit * answer.lower, unit * answer.upper)

    if conditions.tolerance is not None:
        search = search_partial_cover(problem, budget.share(0.8), hint=start)
        cheapest = last_answer(search, shower(objective, conditions.cost_unit))
        found = Optimum(cheapest.columns, cheapest.lower * conditions.cost_unit, problem, cheapest.upper)
    else:
        found = Optimum(_filled(start or conditions.keep, size, regrets), Fraction(0), problem, size)
        if not problem.is_met_by(found.columns):
            try:
                columns = affordable(problem, size, budget.with_grace())
            except OutOfTime:
                return found
            if columns is None:
                return replace(found, lower=math.inf)
            found = replace(found, columns=columns)
    if objective is Objective.WORST:
        frontier = Frontier(regrets, [size], problem.spare, problem.keep)
        frontier.offer(found.columns)
        reach = frontier.reaches[size]
        with suppress(OutOfTime):
            for _ in frontier.narrow(budget.share(0.8)):
                show(objective, reach.lower, reach.upper)
        found = Optimum(reach.columns, reach.lower, replace(problem, hits=regrets.within(reach.upper)), size)
    search_means = search_least_mean(regrets, found.ties, found.limit, found.columns, budget.share(0.8))
    mean = last_answer(search_means, shower(Objective.MEAN))
    columns = (
        _in_use(mean.columns, found.ties, regrets) if problem.costs else _filled(mean.columns, size, regrets)
    )
    return replace(
        found, columns=columns, mean=mean, lower=mean.lower if objective is Objective.MEAN else found.lower
    )


def _filled(columns: Sequence[int], size: int, regrets: RegretTable) -> tuple[int, ...]:
    """The columns, and if there is room, those that are best alone."""
    if len(columns) < size:
        order = (
            np.minimum(regrets.weighted, 4 * regrets.shares[:, None])
            .sum(axis=0)
            .argsort(kind="stable")
            .tolist()
        )
        columns = list(dict.fromkeys([*columns, *order]))[:size]
    return tuple(sorted(columns))


def _in_use(columns: Sequence[int], problem: PartialCover, regrets: RegretTable) -> tuple[int, ...]:
    """Without the arms that cost nothing and serve no task."""
    serving = np.array(columns)[regrets.ranks[:, list(columns)].argmax(axis=1)]
    return tuple(sorted({*serving.tolist(), *problem.keep}))


def indispensable(
    regrets: RegretTable, conditions: Conditions, found: Optimum, budget: Budget
) -> tuple[list[int], list[int]]:
    """The arms that are in every optimum, and those that there was no time to decide. `found` is optimal."""
    if conditions.size == regrets.width:
        return list(found.columns), []
    needed, waiting = list(conditions.keep), [arm for arm in found.columns if arm not in conditions.keep]
    with suppress(OutOfTime):
        while waiting:
            budget.check()
            other = _without(waiting[0], regrets, conditions, found, budget)
            needed += waiting[:1] if other is None else []
            waiting = [arm for arm in waiting[1:] if other is None or arm in other]
    return sorted(needed), waiting


def _without(
    arm: int, regrets: RegretTable, conditions: Conditions, found: Optimum, budget: Budget
) -> Sequence[int] | None:
    """An optimum in which the arm serves no task, if there is one."""
    problem = replace(found.ties, hits=found.ties.hits & (np.arange(regrets.width) != arm))
    columns = affordable(problem, found.limit, budget)
    if columns is None or conditions.objective is not Objective.MEAN:
        return columns
    search = search_least_mean(regrets, problem, found.limit, columns, budget)
    mean = last_answer(search, lambda answer: not answer.lower <= found.lower < answer.upper)
    if mean.lower <= found.lower < mean.upper:
        raise OutOfTime
    return mean.columns if mean.upper <= found.lower else None
