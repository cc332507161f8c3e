"""Proofs that no random set or tree does better: against the prior, no single one does."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import ENDLESS, Decision, Goal, NoisyGame, SetGame, TreeGame
from banditdim.solver.backends.exact import Weights
from banditdim.solver.engines.cover.branch_and_bound import refute_cover
from banditdim.solver.engines.game.best_noisy_tree import NoisyTrees
from banditdim.solver.engines.game.best_tree import Trees
from banditdim.solver.engines.tree.certify import refute_tree
from banditdim.solver.proofs import Step
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.witness import plain


def refute_random_set(problem: SetGame, prior: Weights, size: int, budget: Budget) -> Step | None:
    """With no prior, each row weighs 1."""
    rows = np.array(list(prior)) if prior else np.arange(len(problem.hits))
    divisor = math.gcd(*prior.values())
    weights = [weight // divisor for weight in prior.values()] or [1] * len(rows)
    names = rows if problem.rows is None else problem.rows[rows]
    return refute_cover(
        problem.hits[rows], size, budget, names, weights, math.floor((1 - problem.target) * sum(weights))
    )


def refute_random_trees(
    sure: Decision,
    allowed: Fraction,
    game: Callable[[], TreeGame],
    sets: SetGame | None,
    prior: Weights,
    pulls: int,
    budget: Budget,
) -> Step | None:
    """A learner that loses nothing takes no chances. On a 0/1 table, a tree is a set, with the arm that it
    names.
    """
    if not allowed:
        return refute_tree(sure, pulls, budget)
    if sets is None:
        return least_losses(game(), prior, pulls, budget)
    assert sets.rows is not None
    own = {int(sets.rows.searchsorted(row)): weight for row, weight in prior.items()}
    return refute_random_set(sets, own, pulls + (sure.goal is Goal.NAME), budget)


def least_losses(problem: TreeGame | NoisyGame, prior: Weights, pulls: int, budget: Budget) -> Step:
    """The least loss in each state that the best reply looks at."""
    trees = Trees(problem, budget) if isinstance(problem, TreeGame) else NoisyTrees(problem, budget)
    entries = [
        [
            state,
            None if left == ENDLESS else left,
            plain(Fraction(loss, sum(prior.values()) * trees.unit(left))),
        ]
        for state, left, loss in trees.values(prior, pulls, Effort(math.inf, budget))
        if loss
    ]
    return Step("values", {"entries": entries})
