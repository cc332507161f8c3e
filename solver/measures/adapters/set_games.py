"""Games over sets of arms."""

import math
from collections.abc import Sequence
from fractions import Fraction

from banditdim.formulations.problems import (
    SetGame,
)
from banditdim.solver.documents import witnesses
from banditdim.solver.engines.game.column_generation import Mixture, with_chances
from banditdim.solver.engines.game.over_sets import Arms, refute_random_set, search_set_game
from banditdim.solver.measures.answers import NamedAnswer, NamedSearch, Restated
from banditdim.solver.measures.context import Context
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.anytime import Search, Value, mapped
from banditdim.solver.verify.limits import can_list_sets


def solve(context: Context, problem: SetGame) -> NamedSearch:
    return mapped(search(context, problem), lambda found: named(context, found, lambda: problem))


def search(
    context: Context, problem: SetGame, enough: Value = 0, hint: Sequence[int] = ()
) -> Search[Mixture[Arms]]:
    """It may end once its upper bound is `enough`. `hint` may be a cover."""
    return search_set_game(problem, context.budget, enough, hint)


def named(context: Context, found: Mixture[Arms], restated: Restated[SetGame]) -> NamedAnswer:
    names = context.names

    def witness() -> witnesses.RandomSets:
        sets = tuple(
            witnesses.DrawnSet(arms=names.arms(arms), weight=chance)
            for arms, chance in with_chances(found.draws)
        )
        prior = None if restated is None else names.weights_on_rows(restated(), found.prior)
        return witnesses.RandomSets(sets=sets, function_weights=prior)

    def prove(bound: Fraction) -> ProofStep | None:
        assert restated is not None
        return refute_random_set(restated(), found.prior, math.ceil(bound) - 1, context.budget)

    can_try_all = bool(found.prior) and can_list_sets(len(context.table.arms), found.lower - 1)
    is_shown = found.lower <= max(1, found.certified) or can_try_all
    return NamedAnswer(found.lower, found.upper, witness, None if is_shown else prove)
