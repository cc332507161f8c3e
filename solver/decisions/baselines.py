"""The choices that people make without a solver: greedy, and the single best arm."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from banditdim.formulations.regrets import RegretTable
from banditdim.solver.decisions.conditions import Conditions, Objective
from banditdim.solver.engines.portfolio.least_mean import kept_tasks
from banditdim.solver.engines.portfolio.partial_cover import greedy_cover
from banditdim.solver.search.budget import Budget, OutOfTime


def best_addition(regrets: RegretTable, conditions: Conditions, held: Sequence[int] = ()) -> int:
    """The arm that helps most: by the worst regret if that is the objective, and then by the mean."""
    had = regrets.rough[:, list(held)].min(axis=1, initial=np.inf)
    after = kept_tasks(np.minimum(regrets.rough, had[:, None]), conditions.spare(regrets.count))
    lacking = np.isinf(after)
    after[lacking] = 0
    worst = after.max(axis=0) if conditions.objective is Objective.WORST else np.zeros(regrets.width)
    candidates = np.delete(np.arange(regrets.width), list(held))
    for figures in (lacking.sum(axis=0), worst, after.sum(axis=0)):
        # Rounding must not break a tie.
        candidates = candidates[figures[candidates] <= figures[candidates].min() * (1 + 1e-12)]
    return int(candidates[0])


def greedy(regrets: RegretTable, conditions: Conditions, budget: Budget) -> list[int] | None:
    """Add the arm that helps most until the conditions are met. None if the time runs out."""
    with suppress(OutOfTime):
        if conditions.tolerance is not None:
            return list(greedy_cover(conditions.problem(regrets), budget))
        held = list(conditions.keep if conditions.objective else ())
        while len(held) < conditions.size:
            budget.check()
            held.append(best_addition(regrets, conditions, held))
        return held
    return None
