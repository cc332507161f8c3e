"""The choices that people make without a solver: greedy, and the single best arm."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from banditdim.formulations.regrets import RegretTable
from banditdim.instances.arrays import Floats, Ints
from banditdim.solver.decisions.conditions import Conditions, Objective
from banditdim.solver.engines.portfolio.least_mean import kept_tasks
from banditdim.solver.engines.portfolio.partial_cover import greedy_cover
from banditdim.solver.search.budget import Budget, OutOfTime


def additions(
    regrets: RegretTable,
    size: int,
    budget: Budget,
    held: Sequence[int] = (),
    *,
    among: Sequence[int] | None = None,
    spare: int = 0,
    by_worst: bool = False,
) -> list[int]:
    """Add the arm that helps most until there are so many: by the tasks with a value, then by the worst
    regret if that is asked, and then by the mean.
    """
    arms = np.arange(regrets.width) if among is None else np.array(sorted(among))
    rough = regrets.rough if among is None else regrets.rough[:, arms]
    found, had = list(held), regrets.rough[:, list(held)].min(axis=1, initial=np.inf)
    while len(found) < size:
        if found:
            budget.check()
        after = kept_tasks(np.minimum(rough, had[:, None]), spare)
        place = _most_helpful(after, regrets.shares[spare:], np.flatnonzero(~np.isin(arms, found)), by_worst)
        found.append(int(arms[place]))
        had = np.minimum(had, rough[:, place])
    return found


def _most_helpful(after: Floats, shares: Floats, candidates: Ints, by_worst: bool) -> int:
    lacking = np.isinf(after)
    after[lacking] = 0
    for figures in (lacking.sum(axis=0), *([after.max(axis=0)] if by_worst else []), shares @ after):
        # Rounding must not break a tie.
        candidates = candidates[figures[candidates] <= figures[candidates].min() * (1 + 1e-12)]
    return int(candidates[0])


def single_best(regrets: RegretTable, conditions: Conditions) -> list[int]:
    spare, by_worst = conditions.spare(regrets.count), conditions.objective is Objective.WORST
    return additions(regrets, 1, Budget(), spare=spare, by_worst=by_worst)


def greedy(regrets: RegretTable, conditions: Conditions, budget: Budget) -> list[int] | None:
    """Greedy for the conditions' own aim. None if the time runs out."""
    with suppress(OutOfTime):
        if conditions.tolerance is not None:
            return list(greedy_cover(conditions.problem(regrets), budget))
        budget.check()
        spare, by_worst = conditions.spare(regrets.count), conditions.objective is Objective.WORST
        return additions(regrets, conditions.size, budget, conditions.kept, spare=spare, by_worst=by_worst)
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
