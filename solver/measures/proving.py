"""Handing a bound to its engine's prover. Only --certify imports this."""

import math
from fractions import Fraction

from banditdim.formulations.problems import Adversary, Cover, Decision, Goal, Problem, SetGame
from banditdim.solver.backends.exact import Weights
from banditdim.solver.engines.adversary.certify import refute_subset
from banditdim.solver.engines.cover.branch_and_bound import refute_cover
from banditdim.solver.engines.game.certify import refute_random_set
from banditdim.solver.engines.tree.certify import refute_tree
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.measures.certifying import relation
from banditdim.solver.measures.run import Run
from banditdim.solver.proofs import Step
from banditdim.solver.witness import plain


def prove(run: Run, problem: Problem, bound: Fraction, prior: Weights) -> Step | None:
    """The bound that the problem's witness cannot show."""
    less = math.ceil(bound) - 1
    match problem:
        case Cover():
            return refute_cover(problem.hits, less, run.budget, problem.rows)
        case SetGame():
            return refute_random_set(problem, prior, less, run.budget)
        case Decision():
            return refute_tree(problem, less, run.budget)
    assert isinstance(problem, Adversary)
    return refute_subset(problem, bound, run.budget)


def haystack_under(run: Run, tree: Node) -> Step:
    """A tree that pulls a good arm is a witness for max-queries."""
    is_one = tree.depth == 1
    entry = {
        "measure": "max-queries",
        "parameters": plain(vars(run.tolerance)),
        **{"status": "optimal" if is_one else "bounded", "value": "1" if is_one else None},
        **{"lower": "1", "upper": str(tree.depth), "witness": {"tree": plain(run.tree(tree, Goal.PULL))}},
    }
    return relation(["haystack", "max-queries"], entry, "upper")
