"""For each measure: the check of its witness, and what the measure is defined on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic

from banditdim.solver.verify.context import Context, Proved
from banditdim.solver.verify.schema import results
from banditdim.solver.verify.schema.results import Result, Side, WitnessT
from banditdim.solver.verify.witnesses import (
    allocations,
    covers,
    dec,
    dimensions,
    haystacks,
    levels,
    noise,
    random_trees,
    trees,
)

LOWER: tuple[Side, ...] = ("lower",)
UPPER: tuple[Side, ...] = ("upper",)
BOTH = LOWER + UPPER
_EPSILON = ("epsilon",)
_TOLERANCE = ("epsilon", "relative")
_PRIOR = ("prior",)
_EXACT = ("resolution",)
_WHOLE = ("missing", "resolution")
_DISTANCES = (*_WHOLE, "labels")


@dataclass(frozen=True)
class Definition(Generic[WitnessT]):
    """The witness has to prove the bounds in `always`, even if the result says that they rest on search.

    The measure `takes` those parameters, and `refuses` a table with "missing" cells, a "resolution" or
    "labels". One that `is_of_replies` is of that table alone, and any other needs rewards.
    """

    kind: type[Result[WitnessT]]
    check: Callable[[Context, WitnessT], Proved]
    always: tuple[Side, ...]
    takes: tuple[str, ...] = ()
    may_take: tuple[str, ...] = ()
    refuses: tuple[str, ...] = ()
    is_of_replies: bool = False


_DEFINITIONS: list[Definition[Any]] = [
    Definition(results.ZeroTeaching, covers.zero_teaching, always=UPPER),
    Definition(results.MaximinVolume, covers.maximin_volume, always=BOTH),
    Definition(results.LevelSetTeaching, levels.level_set_teaching, always=UPPER, takes=_TOLERANCE),
    Definition(results.LevelSetVolume, covers.level_set_volume, always=BOTH, takes=_TOLERANCE),
    Definition(results.Portfolio, covers.portfolio, always=UPPER, takes=_TOLERANCE),
    Definition(results.Haystack, haystacks.haystack, always=LOWER, takes=_TOLERANCE),
    Definition(
        results.RandomizedZeroTeaching, covers.randomized_zero_teaching, always=UPPER, takes=("delta",)
    ),
    Definition(
        results.RandomizedLevelSetTeaching,
        levels.randomized_level_set_teaching,
        always=UPPER,
        takes=(*_TOLERANCE, "delta"),
    ),
    Definition(results.MaxQueries, trees.max_queries, always=UPPER, takes=_TOLERANCE),
    Definition(
        results.AdaptiveLevelSetTeaching, levels.adaptive_level_set_teaching, always=UPPER, takes=_TOLERANCE
    ),
    Definition(
        results.QueryComplexity, trees.query_complexity, always=UPPER, takes=_TOLERANCE, refuses=_EXACT
    ),
    Definition(
        results.RandomizedQueryComplexity,
        random_trees.randomized_query_complexity,
        always=UPPER,
        takes=_EPSILON,
        refuses=_WHOLE,
    ),
    Definition(
        results.UpperHaystack, haystacks.upper_haystack, always=LOWER, takes=_EPSILON, refuses=_DISTANCES
    ),
    Definition(
        results.CoveringNumber, covers.covering_number, always=UPPER, takes=_EPSILON, refuses=_DISTANCES
    ),
    Definition(
        results.ExpectedMaxQueries,
        random_trees.expected_max_queries,
        always=UPPER,
        takes=_TOLERANCE,
        may_take=_PRIOR,
    ),
    Definition(
        results.RandomizedMaxQueries,
        random_trees.randomized_max_queries,
        always=UPPER,
        takes=(*_TOLERANCE, "delta"),
    ),
    Definition(
        results.MinimaxRegret,
        random_trees.minimax_regret,
        always=UPPER,
        takes=("horizon",),
        may_take=_PRIOR,
        refuses=_WHOLE,
    ),
    Definition(
        results.NoisyMinimaxRegret,
        noise.noisy_minimax_regret,
        always=UPPER,
        takes=("horizon",),
        may_take=_PRIOR,
        refuses=_DISTANCES,
    ),
    Definition(
        results.NoisyQueryComplexity,
        noise.noisy_query_complexity,
        always=UPPER,
        takes=_EPSILON,
        refuses=_DISTANCES,
    ),
    Definition(results.GravesLai, allocations.graves_lai, always=BOTH, refuses=_DISTANCES),
    Definition(
        results.CharacteristicTime,
        allocations.characteristic_time,
        always=BOTH,
        takes=_TOLERANCE,
        refuses=_DISTANCES,
    ),
    Definition(results.SquareDec, dec.square_dec, always=BOTH, takes=("gamma",), refuses=_DISTANCES),
    Definition(
        results.MixtureDec, dec.mixture_dec, always=BOTH, takes=("gamma", "reference"), refuses=_DISTANCES
    ),
    Definition(results.Vc, dimensions.vc, always=LOWER, refuses=_EXACT, is_of_replies=True),
    Definition(results.Littlestone, dimensions.littlestone, always=LOWER, refuses=_EXACT, is_of_replies=True),
    Definition(results.Teaching, dimensions.teaching, always=UPPER, refuses=_EXACT, is_of_replies=True),
    Definition(
        results.RecursiveTeaching,
        dimensions.recursive_teaching,
        always=UPPER,
        refuses=_EXACT,
        is_of_replies=True,
    ),
    Definition(
        results.ExtendedTeaching, dimensions.extended_teaching, always=(), refuses=_EXACT, is_of_replies=True
    ),
    Definition(
        results.MembershipQueries, trees.membership_queries, always=UPPER, refuses=_EXACT, is_of_replies=True
    ),
    Definition(results.Star, dimensions.star, always=LOWER, refuses=_EXACT, is_of_replies=True),
    Definition(results.Eluder, dimensions.eluder, always=LOWER, refuses=_EXACT, is_of_replies=True),
    Definition(
        results.Disagreement, dimensions.disagreement, always=LOWER, refuses=_EXACT, is_of_replies=True
    ),
    Definition(results.Dec, dec.dec, always=BOTH, takes=("gamma",), refuses=_DISTANCES),
]
DEFINITIONS = {str(each.kind.__struct_config__.tag): each for each in _DEFINITIONS}
