"""Haystacks: the set of rows that no pull settles quickly."""

from collections.abc import Callable
from fractions import Fraction

from banditdim.formulations.problems import (
    Adversary,
    BlurredAdversary,
    Goal,
)
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.results import RESULTS, Parameters, Proof, Proofs, Status
from banditdim.solver.engines.adversary.incumbent import AdversaryAnswer
from banditdim.solver.engines.adversary.search import refute_subset, search_adversary
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.results.proofs import ProofStep, relation_step
from banditdim.solver.search.anytime import mapped


def solve(context: Context, problem: Adversary) -> NamedSearch:
    search = search_adversary(problem, context.budget, context.known_upper)
    return mapped(search, lambda found: _named(context, found, lambda: problem))


def solve_blurred(context: Context, problem: BlurredAdversary) -> NamedSearch:
    one_row = AdversaryAnswer((0,), Fraction(1), Fraction(min(context.table.ranks.shape)))
    yield _named(context, one_row, problem.adversary)
    yield from solve(context, problem.adversary())


def _named(context: Context, found: AdversaryAnswer, restated: Callable[[], Adversary]) -> NamedAnswer:
    def witness() -> witnesses.FunctionSet:
        return witnesses.FunctionSet(functions=context.names.functions(found.rows))

    def prove(bound: Fraction) -> ProofStep:
        if found.tree is not None and found.tree.depth <= bound:
            return _by_max_queries(context, found.tree)
        return refute_subset(restated(), found, bound, context.budget)

    return NamedAnswer(found.lower, found.upper, witness, prove_upper=prove)


def _by_max_queries(context: Context, tree: Node) -> ProofStep:
    """A tree that pulls a good arm is a witness for max-queries, which the haystack does not exceed."""
    is_optimal = tree.depth == 1
    lender = RESULTS["max-queries"](
        parameters=Parameters(**vars(context.tolerance)),
        status=Status.OPTIMAL if is_optimal else Status.BOUNDED,
        value=Fraction(1) if is_optimal else None,
        lower=Fraction(1),
        upper=Fraction(tree.depth),
        proof=Proofs(lower=Proof.SEARCH, upper=Proof.CERTIFICATE),
        witness=witnesses.TreeOrArms(tree=context.names.tree(tree, Goal.PULL)),
    )
    return relation_step(["haystack", "max-queries"], lender, "upper")
