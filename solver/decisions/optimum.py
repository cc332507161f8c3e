"""The best portfolio under some conditions, and the arms that no best one can do without."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from banditdim.formulations.problems import PartialCover
from banditdim.formulations.regrets import Regret, RegretTable
from banditdim.solver.decisions.conditions import Conditions
from banditdim.solver.documents.choices import Objective
from banditdim.solver.engines.cover.partial_cover import affordable, search_partial_cover
from banditdim.solver.engines.portfolio.least_mean import MeanAnswer, search_least_mean
from banditdim.solver.engines.portfolio.least_worst import WorstRegretCurve
from banditdim.solver.search.anytime import Answer, decide, last_answer
from banditdim.solver.search.budget import Budget, OutOfTime

Show: TypeAlias = Callable[[Objective, Regret, Regret], None]

_SHARE = 0.8
"""Of the time that is left, what each search may take before the next."""


@dataclass(frozen=True)
class Optimum:
    """`lower` bounds the objective.

    The sets that meet `ties` within `limit` do as well as `columns` on it, unless it is the mean. `mean`
    bounds their mean regret, and is None if `columns` leave a task no value, or the mean breaks no tie.
    """

    columns: tuple[int, ...]
    lower: Regret
    ties: PartialCover
    limit: int
    mean: MeanAnswer | None = None


def optimum(
    regrets: RegretTable,
    conditions: Conditions,
    start: Sequence[int],
    budget: Budget,
    show: Show = lambda *_: None,
) -> Optimum:
    """`start` is the greedy choice, or empty."""
    problem = conditions.problem(regrets)
    if conditions.objective is Objective.UNCOVERED:
        return _most_served(
            problem, _filled(start or conditions.keep, conditions.size, regrets), regrets, budget, show
        )
    if conditions.tolerance is not None:
        found = _cheapest(problem, conditions, start, budget.share(_SHARE), show)
    else:
        found = Optimum(
            _filled(start or conditions.keep, conditions.size, regrets), Fraction(0), problem, conditions.size
        )
        if not problem.is_met_by(found.columns):
            try:
                columns = affordable(problem, conditions.size, budget.with_grace())
            except OutOfTime:
                return found
            if columns is None:
                return replace(found, lower=math.inf)
            found = replace(found, columns=columns)
    if conditions.objective is Objective.WORST:
        found = _least_worst(found, regrets, budget.share(_SHARE), show)

    search = search_least_mean(regrets, found.ties, found.limit, found.columns, budget.share(_SHARE))
    mean = last_answer(search, lambda answer: show(Objective.MEAN, answer.lower, answer.upper))
    if problem.costs:
        columns = _in_use(mean.columns, found.ties, regrets)
    else:
        columns = _filled(mean.columns, conditions.size, regrets)
    lower = mean.lower if conditions.objective is Objective.MEAN else found.lower
    return replace(found, columns=columns, mean=mean, lower=lower)


def _most_served(
    problem: PartialCover, start: tuple[int, ...], regrets: RegretTable, budget: Budget, show: Show
) -> Optimum:
    """Again and again, ask for as many arms that leave one task fewer."""
    size = len(start)

    def uncovered(columns: Sequence[int]) -> int:
        return int((~problem.hits[:, list(columns)].any(axis=1)).sum())

    best = start
    lower = max(0, len(problem.hits) - int(np.sort(problem.hits.sum(axis=0))[-size:].sum()))
    with suppress(OutOfTime):
        while lower < uncovered(best):
            show(Objective.UNCOVERED, lower, uncovered(best))
            better = affordable(replace(problem, max_uncovered=uncovered(best) - 1), size, budget)
            if better is None:
                lower = uncovered(best)
            else:
                best = _filled(better, size, regrets)
    return Optimum(best, Fraction(lower), replace(problem, max_uncovered=uncovered(best)), size)


def _cheapest(
    problem: PartialCover, conditions: Conditions, start: Sequence[int], budget: Budget, show: Show
) -> Optimum:
    unit = conditions.cost_unit

    def show_cost(answer: Answer) -> None:
        show(Objective.COST if problem.costs else Objective.SIZE, unit * answer.lower, unit * answer.upper)

    cheapest = last_answer(search_partial_cover(problem, budget, hint=start), show_cost)
    return Optimum(cheapest.columns, unit * cheapest.lower, problem, cheapest.upper)


def _least_worst(start: Optimum, regrets: RegretTable, budget: Budget, show: Show) -> Optimum:
    size = start.limit
    curve = WorstRegretCurve(regrets, [size], start.ties.max_uncovered, start.ties.keep)
    curve.offer(start.columns)
    bounds = curve.at[size]
    with suppress(OutOfTime):
        for _ in curve.narrow(budget):
            show(Objective.WORST, bounds.lower, bounds.upper)
    return Optimum(bounds.columns, bounds.lower, replace(start.ties, hits=regrets.within(bounds.upper)), size)


def _filled(columns: Sequence[int], size: int, regrets: RegretTable) -> tuple[int, ...]:
    """The columns, and if there is room, those that are best alone."""
    if len(columns) < size:
        # No regret is above 2, so a missing cell counts as clearly worse.
        totals = np.minimum(regrets.weighted, 4 * regrets.shares[:, None]).sum(axis=0)
        columns = list(dict.fromkeys([*columns, *totals.argsort(kind="stable").tolist()]))[:size]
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
    needed = list(conditions.keep)
    waiting = [arm for arm in found.columns if arm not in conditions.keep]
    with suppress(OutOfTime):
        while waiting:
            budget.check()
            other_optimum = _without(waiting[0], regrets, conditions, found, budget)
            if other_optimum is None:
                needed.append(waiting.pop(0))
            else:
                waiting = [arm for arm in waiting[1:] if arm in other_optimum]
    return sorted(needed), waiting


def _without(
    arm: int, regrets: RegretTable, conditions: Conditions, found: Optimum, budget: Budget
) -> Sequence[int] | None:
    """An optimum in which the arm serves no task, if there is one."""
    hits = found.ties.hits.copy()
    hits[:, arm] = False
    problem = replace(found.ties, hits=hits)
    columns = affordable(problem, found.limit, budget)
    if columns is None or conditions.objective is not Objective.MEAN:
        return columns
    least_mean = Fraction(found.lower)
    mean = decide(search_least_mean(regrets, problem, found.limit, columns, budget), least_mean)
    return mean.columns if mean.upper <= least_mean else None
