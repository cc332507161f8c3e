"""Proofs that no random tree does better: against the prior, no single one does."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from banditdim.formulations.learners import RandomDepth
from banditdim.formulations.problems import ENDLESS
from banditdim.solver.documents import steps
from banditdim.solver.engines.game.best_tree import Trees
from banditdim.solver.engines.game.over_sets import refute_random_set
from banditdim.solver.engines.tree.certify import refute_tree
from banditdim.solver.results.proofs import ProofStep, ProofTooLong
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.weights import Weights


def refute_random_trees(
    problem: RandomDepth, pricing: Callable[[], Trees], prior: Weights, depth: int, budget: Budget
) -> ProofStep | None:
    """The prior is on the rows."""
    if problem.allowed == 0:  # A learner that loses nothing takes no chances.
        return refute_tree(problem.sure, depth, budget)
    if problem.sets is None:
        trees = pricing()
        on_orbits = trees.on_orbits(prior)
        return bound_every_tree(trees, on_orbits, depth, trees.above(on_orbits, problem.allowed))
    rows = problem.sets.rows
    assert rows is not None
    own_prior = {int(rows.searchsorted(row)): weight for row, weight in prior.items()}
    return refute_random_set(problem.sets, own_prior, depth + problem.unpulled, budget)


def bound_every_tree(trees: Trees, prior: Weights, depth: int, least: Fraction) -> ProofStep:
    """Against a prior on the orbits, each has a mean loss of at least so much."""
    bounds = trees.lower_bounds(prior, depth, least)
    if bounds is None:
        raise ProofTooLong
    entries = tuple(
        steps.Entry(tuple(rows), None if pulls == ENDLESS else pulls, loss)
        for rows, pulls, loss in bounds
        if loss > 0
    )
    symmetries: steps.Symmetries = ()
    if trees.symmetries:
        symmetries = trees.symmetries.cycles(np.arange(len(trees.symmetries.orbits)))
    return ProofStep(steps.Values(entries=entries, symmetries=symmetries))
