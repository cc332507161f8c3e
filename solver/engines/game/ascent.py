"""Local ascent on the reference of the decision-estimation game, in doubles. It only proposes.

The game's value is the most, over priors on the rows, that every arm loses. So the reference and the prior
rise together, in one smooth problem: the largest v that each arm's expected loss reaches.
"""

import numpy as np

from banditdim.instances.arrays import Floats, Ints
from banditdim.solver.search.budget import Budget

_STEPS = 200
_FLOOR = 1e-14
"""It is added under each root, whose slope at 0 is infinite."""

_NUDGE = 1e-3
"""The share that the start gives to all rows alike. A root that is 0 could never leave 0."""


def ascended(
    regrets: Floats, bonus: float, groups: Ints, start: Floats, prior: Floats, budget: Budget
) -> Floats:
    """A cell loses its regret plus `bonus`·√q, where q is the reference's weight on its group.

    The variables are the roots of the reference's weights, then the prior, and last v.
    """
    from scipy.optimize import minimize

    count, width = regrets.shape

    def sums_over_groups(weights: Floats) -> Floats:
        """For each cell, the weight of the rows in its group."""
        return np.asarray(np.bincount(groups.ravel(), np.repeat(weights, width))[groups], np.float64)

    def slack(point: Floats) -> Floats:
        roots, prior, value = np.split(point, [count, 2 * count])
        losses = regrets + bonus * np.sqrt(sums_over_groups(roots**2) + _FLOOR)
        return np.asarray(prior @ losses - value)

    def slopes_of_slack(point: Floats) -> Floats:
        roots, prior, _ = np.split(point, [count, 2 * count])
        of_cells = np.sqrt(sums_over_groups(roots**2) + _FLOOR)
        by_roots = bonus * sums_over_groups(prior) * roots[:, None] / of_cells
        return np.vstack([by_roots, regrets + bonus * of_cells, -np.ones(width)]).T

    def excess(point: Floats) -> Floats:
        roots, prior, _ = np.split(point, [count, 2 * count])
        return np.array([roots @ roots - 1, prior.sum() - 1])

    def slopes_of_excess(point: Floats) -> Floats:
        slopes = np.zeros((2, len(point)))
        slopes[0, :count] = 2 * point[:count]
        slopes[1, count:-1] = 1
        return slopes

    first = np.concatenate([np.sqrt((1 - _NUDGE) * start + _NUDGE / count), prior, [0]])
    first[-1] = slack(first).min()
    slope = np.append(np.zeros(2 * count), -1)
    found = minimize(
        lambda point: -point[-1],
        first,
        jac=lambda _: slope,
        method="SLSQP",
        bounds=[(0, 1)] * (2 * count) + [(None, None)],
        constraints=[
            {"type": "ineq", "fun": slack, "jac": slopes_of_slack},
            {"type": "eq", "fun": excess, "jac": slopes_of_excess},
        ],
        callback=lambda _: budget.check(),
        options={"maxiter": _STEPS, "ftol": 1e-12},
    )
    weights = np.asarray(found.x[:count] ** 2)
    return weights if np.isfinite(weights).all() and weights.any() else start
