"""The measures that take the hardest of the levels, where each level is the maximum of some function."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeVar

import numpy as np

from banditdim.solver.documents import witnesses
from banditdim.solver.documents.values import Names
from banditdim.solver.figures import figure
from banditdim.solver.verify.context import NOT_NEGATIVE, UNBOUNDED, Context, Proved, highest, lowest
from banditdim.solver.verify.faults import Rejected
from banditdim.solver.verify.witnesses import covers, trees
from banditdim.solver.verify.witnesses.covers import Demand
from banditdim.solver.verify.witnesses.parts import hardest_part

PartT = TypeVar("PartT", witnesses.CoverAtLevel, witnesses.RandomSetsAtLevel, witnesses.TreeAtLevel)


def level_set_teaching(context: Context, witness: witnesses.CoversByLevel) -> Proved:
    hardest = hardest_part(witness, witnesses.CoverAtLevel, "level")
    return _over_levels(context, covers.cover, witness.levels, hardest, witness.fallback_arms)


def randomized_level_set_teaching(context: Context, witness: witnesses.RandomSetsByLevel) -> Proved:
    hardest = hardest_part(witness, witnesses.RandomSetsAtLevel, "level")
    return _over_levels(context, covers.random_sets, witness.levels, hardest, witness.fallback_arms)


def adaptive_level_set_teaching(context: Context, witness: witnesses.TreesByLevel) -> Proved:
    hardest = hardest_part(witness, witnesses.TreeAtLevel, "level")
    return _over_levels(context, trees.pulling_tree, witness.levels, hardest, witness.fallback_arms)


def _over_levels(
    context: Context,
    check: Callable[[Context, PartT, Demand], Proved],
    parts: Sequence[PartT],
    hardest: PartT | None,
    fallback_arms: Names | None,
) -> Proved:
    """A lower bound at any one level is one on the measure. An upper bound needs one at every level."""
    table = context.table
    rank_of_level: dict[Fraction, int] = {
        table.as_given(table.reward(rank)): rank for rank in np.unique(table.best_ranks).tolist()
    }
    fallback = UNBOUNDED
    if (
        fallback_arms is not None
    ):  # An arm that is good for a function reaches each of that function's levels.
        fallback = covers.size_of_cover(table, fallback_arms, covers.good_arms(context))

    listed = [(part, context.without_steps()) for part in parts]
    if hardest is not None:
        listed.append((hardest, context))
    lower = NOT_NEGATIVE
    upper_at = dict.fromkeys(rank_of_level, fallback)
    for part, its_context in listed:
        if part.level not in rank_of_level:
            raise Rejected(f"the level {figure(part.level)} is the maximum of no function")
        rank = rank_of_level[part.level]
        hits = table.reaching(rank, context.epsilon, context.relative)
        proved = check(its_context, part, Demand(hits, np.flatnonzero(table.best_ranks >= rank)))
        at_level = f"at the level {figure(part.level)}"
        lower = highest(proved.lower.about(at_level), lower)
        upper_at[part.level] = lowest(proved.upper.about(at_level), upper_at[part.level])
    upper = highest(*upper_at.values())
    return Proved(lower, upper.as_hardest("level"))
