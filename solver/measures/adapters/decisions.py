"""The shallowest decision tree."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from banditdim.formulations.problems import (
    Decision,
    Goal,
)
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.documents import witnesses
from banditdim.solver.engines.tree.certify import refute_tree
from banditdim.solver.engines.tree.search import TreeAnswer, search_tree
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch, Restated
from banditdim.solver.measures.context import Context
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.anytime import Search, Value, mapped


def solve(context: Context, problem: Decision) -> NamedSearch:
    return mapped(search(context, problem), lambda found: named(context, found, lambda: problem))


def search(
    context: Context, problem: Decision, enough: Value = 0, hint: Sequence[int] = ()
) -> Search[TreeAnswer]:
    """It may end once its upper bound is `enough`. `hint` may be a cover."""
    hint = hint or context.known_cover(Incidence(problem.good))
    guides = [context.names.numbered(tree) for tree in context.trees if problem.rows is None]
    return search_tree(problem, context.budget, max(enough, context.known_lower), hint, guides=guides)


def named(context: Context, found: TreeAnswer, restated: Restated[Decision]) -> NamedAnswer:
    def prove(bound: Fraction) -> ProofStep | None:
        assert restated is not None
        return refute_tree(restated(), math.ceil(bound) - 1, context.budget)

    # That the root is not the last node can be seen from the table.
    is_shown = found.lower <= (2 if found.goal is Goal.PULL else 1)
    return NamedAnswer(
        found.lower, found.upper, partial(witness, context, found), None if is_shown else prove
    )


def witness(context: Context, found: TreeAnswer) -> witnesses.TreeOrArms:
    if found.tree is None:
        return witnesses.TreeOrArms(arms=context.names.arms(found.arms))
    return witnesses.TreeOrArms(tree=context.names.tree(found.tree, found.goal))
