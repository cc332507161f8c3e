"""The dimensions whose witness is a large set, sequence or tree of arms."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from banditdim.formulations import maxima, problems
from banditdim.formulations.bitsets import first
from banditdim.formulations.problems import Goal, LargestSubset
from banditdim.solver.documents import witnesses
from banditdim.solver.engines.dimensions.centres import for_each_row, over_rows
from banditdim.solver.engines.dimensions.mistake_trees import (
    MistakeTree,
    refute_deeper_tree,
    search_mistake_tree,
)
from banditdim.solver.engines.dimensions.subsets import SubsetAnswer, refute_larger_set, search_subset
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch
from banditdim.solver.measures.context import Context
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.anytime import Largest, Search, Value, mapped
from banditdim.solver.symmetry import RowOrbits


def solve_subset(context: Context, problem: LargestSubset) -> NamedSearch:
    def with_names(found: SubsetAnswer) -> NamedAnswer:
        return NamedAnswer(
            found.lower,
            context.at_most(found.upper),
            witness=lambda: witnesses.ArmSet(arms=context.names.arms(sorted(found.arms))),
            prove_upper=lambda most: refute_larger_set(problem.subset, int(most), context.budget),
        )

    return mapped(search_subset(problem.subset, context.budget), with_names)


def solve_mistake_tree(context: Context, problem: problems.MistakeTree) -> NamedSearch:
    table = context.table
    count = len(table.functions)

    def label(arm: int, side: int) -> str:
        if not table.has_labels:
            return str(side)
        return table.reply(int(table.replies[first(problem.sides[arm][side]), arm]))

    def with_names(found: MistakeTree) -> NamedAnswer:
        return NamedAnswer(
            found.lower,
            context.at_most(found.upper),
            witness=lambda: witnesses.MistakeTree(tree=context.names.tree(found.tree, Goal.IDENTIFY, label)),
            prove_upper=lambda most: refute_deeper_tree(problem.sides, count, int(most), context.budget),
        )

    return mapped(search_mistake_tree(problem.sides, count, context.budget), with_names)


def solve_centres(context: Context, problem: maxima.Centres) -> NamedSearch:
    table = context.table

    def around(centre: int, enough: Value) -> Search[SubsetAnswer]:
        return search_subset(problem.at(centre), context.budget, enough)

    def prove(most: Fraction) -> ProofStep:
        return _for_each_row(
            context, lambda centre: refute_larger_set(problem.at(centre), int(most), context.budget)
        )

    def with_names(found: Largest[SubsetAnswer]) -> NamedAnswer:
        centre, hardest = found.hardest or (0, SubsetAnswer((), 0))

        def witness() -> witnesses.ArmsAround:
            return witnesses.ArmsAround(
                function=table.functions[centre], arms=context.names.arms(hardest.arms)
            )

        return NamedAnswer(found.lower, context.at_most(found.upper), witness, prove_upper=prove)

    count, arms = table.replies.shape
    return mapped(over_rows(table.replies, context.budget, around, min(arms, count - 1)), with_names)


def solve_disputes(context: Context, problem: maxima.Disputes) -> NamedSearch:
    table = context.table
    known_upper = context.at_most(min(len(table.arms), len(table.functions) - 1))

    def prove(_: Fraction) -> ProofStep:
        """The checker counts around each row itself."""
        return _for_each_row(context, lambda _: None)

    def around(row: int, radius: int, arms: list[int]) -> NamedAnswer:
        def witness() -> witnesses.Dispute:
            disputed = context.names.arms(arms)
            return witnesses.Dispute(function=table.functions[row], radius=Fraction(radius), arms=disputed)

        return NamedAnswer(Fraction(len(arms), radius), known_upper, witness, prove_upper=prove)

    best = around(0, 1, [])
    yield best
    for row in RowOrbits(table.replies, context.budget).firsts:
        context.budget.check()
        found = around(row, *problem.at(row))
        if found.lower > best.lower:
            best = found
            yield best
    yield replace(best, upper=best.lower)


def _for_each_row(context: Context, refute: Callable[[int], ProofStep | None]) -> ProofStep:
    replies = context.table.replies
    return for_each_row(replies, np.arange(len(replies)), refute, context.budget)
