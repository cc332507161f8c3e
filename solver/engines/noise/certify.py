"""Proofs that no learner does better against a prior."""

import math
from fractions import Fraction

from banditdim.formulations.problems import NoisyGame
from banditdim.solver.documents import steps
from banditdim.solver.engines.noise.exact import NoisyTrees
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.weights import Weights


def bound_every_noisy_learner(problem: NoisyGame, prior: Weights, depth: int, budget: Budget) -> ProofStep:
    """A proof that lists the least loss in each state that the best learner looks at."""
    trees = NoisyTrees(problem, budget)
    total = sum(prior.values())
    entries = tuple(
        steps.Entry(tuple(state), pulls, Fraction(loss, total * trees.unit(pulls)))
        for state, pulls, loss in trees.values(prior, depth, Effort(math.inf, budget))
        if loss > 0
    )
    return ProofStep(steps.Values(entries=entries))
