"""The choices that people make without a solver: greedy, and the single best arm."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from banditdim.formulations.regrets import RegretTable
from banditdim.instances.arrays import Floats, Ints
from banditdim.solver.decisions.conditions import Conditions
from banditdim.solver.documents.choices import Objective
from banditdim.solver.engines.cover.partial_cover import greedy_order
from banditdim.solver.engines.portfolio.least_mean import without_worst
from banditdim.solver.search.budget import Budget, OutOfTime


def additions(
    regrets: RegretTable,
    size: int,
    budget: Budget,
    held: Sequence[int] = (),
    *,
    among: Sequence[int] | None = None,
    max_uncovered: int = 0,
    by_worst: bool = False,
) -> list[int]:
    """Add the arm that helps most until there are so many.

    That goes by the tasks with a value, then by the worst regret if that is asked, and then by the mean.
    """
    arms = np.arange(regrets.width) if among is None else np.array(sorted(among))
    rough = regrets.rough if among is None else regrets.rough[:, arms]
    chosen = list(held)
    so_far = regrets.rough[:, chosen].min(axis=1, initial=np.inf)
    while len(chosen) < size:
        if chosen:
            budget.check()
        with_each_arm = without_worst(np.minimum(rough, so_far[:, None]), max_uncovered)
        candidates = np.flatnonzero(~np.isin(arms, chosen))
        place = _most_helpful(with_each_arm, regrets.shares[max_uncovered:], candidates, by_worst)
        chosen.append(int(arms[place]))
        so_far = np.minimum(so_far, rough[:, place])
    return chosen


def _most_helpful(regrets: Floats, shares: Floats, candidates: Ints, by_worst: bool) -> int:
    has_no_value = np.isinf(regrets)
    regrets[has_no_value] = 0
    criteria = [has_no_value.sum(axis=0)]
    if by_worst:
        criteria.append(regrets.max(axis=0))
    criteria.append(shares @ regrets)
    for criterion in criteria:
        own = criterion[candidates]
        candidates = candidates[own <= own.min() * (1 + 1e-12)]  # Rounding must not break a tie.
    return int(candidates[0])


def _by_own_aim(
    regrets: RegretTable, conditions: Conditions, size: int, budget: Budget, held: Sequence[int]
) -> list[int]:
    by_worst = conditions.objective is Objective.WORST
    return additions(
        regrets, size, budget, held, max_uncovered=conditions.max_uncovered(regrets.count), by_worst=by_worst
    )


def single_best(regrets: RegretTable, conditions: Conditions) -> list[int]:
    if conditions.objective is Objective.UNCOVERED:
        return [int(conditions.allowed(regrets).sum(axis=0).argmax())]
    return _by_own_aim(regrets, conditions, 1, Budget(), ())


def greedy(regrets: RegretTable, conditions: Conditions, budget: Budget) -> list[int] | None:
    """Greedy for the conditions' own aim. None if the time runs out."""
    with suppress(OutOfTime):
        if conditions.tolerance is not None:
            order = greedy_order(conditions.problem(regrets), budget)
            return list(
                islice(order, conditions.size if conditions.objective is Objective.UNCOVERED else None)
            )
        budget.check()
        return _by_own_aim(regrets, conditions, conditions.size, budget, conditions.kept)
    return None


def mean_greedy(regrets: RegretTable, conditions: Conditions, size: int, budget: Budget) -> list[int] | None:
    """The usual greedy portfolio, by the mean over all tasks."""
    with suppress(OutOfTime):
        return additions(regrets, size, budget, conditions.kept)
    return None


def in_order(regrets: RegretTable, columns: Sequence[int], budget: Budget) -> list[int]:
    """The order in which to try the arms. With no time for that, those that serve most tasks come first."""
    with suppress(OutOfTime):
        return additions(regrets, len(columns), budget, among=columns)
    served = np.bincount(regrets.ranks[:, list(columns)].argmax(axis=1), minlength=len(columns))
    return [columns[place] for place in (-served).argsort(kind="stable")]
