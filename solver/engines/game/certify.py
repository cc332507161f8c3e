"""Proofs that no random tree does better: against the prior, no single one does."""

import math
from fractions import Fraction

from banditdim.formulations.problems import ENDLESS, NoisyGame, TreeGame
from banditdim.solver.engines.game.best_noisy_tree import NoisyTrees
from banditdim.solver.engines.game.best_tree import Trees
from banditdim.solver.engines.game.over_sets import refute_random_set
from banditdim.solver.engines.game.over_trees import RandomDepth
from banditdim.solver.engines.tree.certify import refute_tree
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.results.witness import plain
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.weights import Weights


def refute_random_trees(problem: RandomDepth, prior: Weights, depth: int, budget: Budget) -> ProofStep | None:
    if problem.allowed == 0:  # A learner that loses nothing takes no chances.
        return refute_tree(problem.sure, depth, budget)
    if problem.sets is None:
        return least_losses(problem.game(), prior, depth, budget)
    rows = problem.sets.rows
    assert rows is not None
    own_prior = {int(rows.searchsorted(row)): weight for row, weight in prior.items()}
    return refute_random_set(problem.sets, own_prior, depth + problem.unpulled, budget)


def least_losses(problem: TreeGame | NoisyGame, prior: Weights, depth: int, budget: Budget) -> ProofStep:
    """The least loss in each state that the best reply looks at."""
    trees = Trees(problem, budget) if isinstance(problem, TreeGame) else NoisyTrees(problem, budget)
    total = sum(prior.values())
    entries = []
    for state, left, loss in trees.values(prior, depth, Effort(math.inf, budget)):
        if loss > 0:
            pulls = None if left == ENDLESS else left
            entries.append([state, pulls, plain(Fraction(loss, total * trees.unit(left)))])
    return ProofStep("values", {"entries": entries})
