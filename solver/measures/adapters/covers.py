"""Covers, by arms or by functions."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from banditdim.formulations.problems import (
    Cover,
    Net,
)
from banditdim.solver.documents import witnesses
from banditdim.solver.engines.cover.certify import refute_cover
from banditdim.solver.engines.cover.packing import Packing
from banditdim.solver.engines.cover.search import CoverAnswer, search_cover
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch, Restated
from banditdim.solver.measures.context import Context
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.anytime import Search, Value, mapped


def solve(context: Context, problem: Cover) -> NamedSearch:
    return mapped(search(context, problem), lambda found: named(context, found, lambda: problem))


def search(
    context: Context, problem: Cover, enough: Value = 0, hint: Sequence[int] = ()
) -> Search[CoverAnswer]:
    """It may end once its upper bound is `enough`. `hint` may be a cover."""
    hint = hint or context.known_cover(problem.hits)
    return search_cover(problem.hits, context.budget, enough, hint, context.known_lower)


def named(context: Context, found: CoverAnswer, restated: Restated[Cover]) -> NamedAnswer:
    def witness() -> witnesses.Cover:
        weights = None
        if restated is not None:
            weights = context.names.weights_on_rows(restated(), found.packing.weights, found.packing.load)
        return witnesses.Cover(arms=context.names.arms(found.columns), function_weights=weights)

    def prove(bound: Fraction) -> ProofStep | None:
        assert restated is not None
        problem = restated()
        return refute_cover(problem.hits, math.ceil(bound) - 1, context.budget, problem.rows)

    is_shown = found.lower <= found.packing.bound()
    return NamedAnswer(found.lower, found.upper, witness, None if is_shown else prove)


def solve_net(context: Context, problem: Net) -> NamedSearch:
    def with_names(found: CoverAnswer) -> NamedAnswer:
        def witness() -> witnesses.Net:
            weights = context.names.function_weights(found.packing.weights, unit=found.packing.load)
            return witnesses.Net(functions=context.names.functions(found.columns), function_weights=weights)

        return replace(named(context, found, problem.cover), witness=witness)

    rows = tuple(range(len(context.table.functions)))
    far_apart = rows if context.parameters.epsilon == 0 else rows[:1]
    yield with_names(CoverAnswer(rows, len(far_apart), Packing(dict.fromkeys(far_apart, 1))))
    yield from mapped(search_cover(problem.cover().hits, context.budget), with_names)
