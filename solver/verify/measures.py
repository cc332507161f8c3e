"""For each measure: the check of its witness, and what the measure is defined on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from banditdim.solver.documents.results import Side
from banditdim.solver.verify.context import Context, Proved
from banditdim.solver.verify.witnesses import (
    allocations,
    covers,
    dec,
    dimensions,
    haystacks,
    identification,
    levels,
    noise,
    random_trees,
    scales,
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
class Definition:
    """The witness has to prove the bounds in `always`, even if the result says that they rest on search.

    The measure `takes` those parameters, and `refuses` a table with "missing" cells, a "resolution" or
    "labels". One that `is_of_replies` is of that table alone, and any other needs rewards. Only one that
    `identifies` takes classes, and "sets" of labels.
    """

    check: Callable[[Context, Any], Proved]
    always: tuple[Side, ...]
    takes: tuple[str, ...] = ()
    may_take: tuple[str, ...] = ()
    refuses: tuple[str, ...] = ()
    is_of_replies: bool = False
    identifies: bool = False


DEFINITIONS = {
    "zero-teaching": Definition(covers.zero_teaching, always=UPPER),
    "maximin-volume": Definition(covers.maximin_volume, always=BOTH),
    "level-set-teaching": Definition(levels.level_set_teaching, always=UPPER, takes=_TOLERANCE),
    "level-set-volume": Definition(covers.level_set_volume, always=BOTH, takes=_TOLERANCE),
    "portfolio": Definition(covers.portfolio, always=UPPER, takes=_TOLERANCE),
    "haystack": Definition(haystacks.haystack, always=LOWER, takes=_TOLERANCE),
    "randomized-zero-teaching": Definition(covers.randomized_zero_teaching, always=UPPER, takes=("delta",)),
    "randomized-level-set-teaching": Definition(
        levels.randomized_level_set_teaching,
        always=UPPER,
        takes=(*_TOLERANCE, "delta"),
    ),
    "max-queries": Definition(trees.max_queries, always=UPPER, takes=_TOLERANCE),
    "adaptive-level-set-teaching": Definition(
        levels.adaptive_level_set_teaching, always=UPPER, takes=_TOLERANCE
    ),
    "query-complexity": Definition(trees.query_complexity, always=UPPER, takes=_TOLERANCE, refuses=_EXACT),
    "randomized-query-complexity": Definition(
        random_trees.randomized_query_complexity,
        always=UPPER,
        takes=_EPSILON,
        refuses=_WHOLE,
    ),
    "pac-query-complexity": Definition(
        random_trees.pac_query_complexity, always=UPPER, takes=(*_TOLERANCE, "delta"), refuses=_EXACT
    ),
    "upper-haystack": Definition(haystacks.upper_haystack, always=LOWER, takes=_EPSILON, refuses=_DISTANCES),
    "covering-number": Definition(covers.covering_number, always=UPPER, takes=_EPSILON, refuses=_DISTANCES),
    "expected-max-queries": Definition(
        random_trees.expected_max_queries,
        always=UPPER,
        takes=_TOLERANCE,
        may_take=_PRIOR,
    ),
    "randomized-max-queries": Definition(
        random_trees.randomized_max_queries,
        always=UPPER,
        takes=(*_TOLERANCE, "delta"),
    ),
    "minimax-regret": Definition(
        random_trees.minimax_regret,
        always=UPPER,
        takes=("horizon",),
        may_take=_PRIOR,
        refuses=_WHOLE,
    ),
    "noisy-minimax-regret": Definition(
        noise.noisy_minimax_regret,
        always=UPPER,
        takes=("horizon",),
        may_take=_PRIOR,
        refuses=_DISTANCES,
    ),
    "noisy-query-complexity": Definition(
        noise.noisy_query_complexity,
        always=UPPER,
        takes=_EPSILON,
        refuses=_DISTANCES,
    ),
    "noisy-pac-query-complexity": Definition(
        noise.noisy_pac_query_complexity, always=UPPER, takes=(*_TOLERANCE, "delta"), refuses=_DISTANCES
    ),
    "graves-lai": Definition(allocations.graves_lai, always=BOTH, refuses=_DISTANCES),
    "characteristic-time": Definition(
        allocations.characteristic_time,
        always=BOTH,
        takes=_TOLERANCE,
        refuses=_DISTANCES,
    ),
    "square-dec": Definition(dec.square_dec, always=BOTH, takes=("gamma",), refuses=_DISTANCES),
    "mixture-dec": Definition(dec.mixture_dec, always=BOTH, takes=("gamma", "reference"), refuses=_DISTANCES),
    "vc": Definition(dimensions.vc, always=LOWER, refuses=_EXACT, is_of_replies=True),
    "littlestone": Definition(dimensions.littlestone, always=LOWER, refuses=_EXACT, is_of_replies=True),
    "teaching": Definition(
        dimensions.teaching, always=UPPER, refuses=_EXACT, is_of_replies=True, identifies=True
    ),
    "recursive-teaching": Definition(
        dimensions.recursive_teaching,
        always=UPPER,
        refuses=_EXACT,
        is_of_replies=True,
    ),
    "extended-teaching": Definition(
        dimensions.extended_teaching, always=(), refuses=_EXACT, is_of_replies=True
    ),
    "membership-queries": Definition(
        identification.membership_queries, always=UPPER, refuses=_EXACT, is_of_replies=True, identifies=True
    ),
    "test-cover": Definition(
        identification.test_cover,
        always=UPPER,
        may_take=("costs",),
        refuses=_EXACT,
        is_of_replies=True,
        identifies=True,
    ),
    "expected-membership-queries": Definition(
        identification.expected_membership_queries,
        always=UPPER,
        may_take=(*_PRIOR, "costs"),
        refuses=(*_EXACT, "sets"),
        is_of_replies=True,
        identifies=True,
    ),
    "nonadaptive-query-complexity": Definition(
        identification.nonadaptive_query_complexity, always=UPPER, takes=_TOLERANCE, refuses=_EXACT
    ),
    "star": Definition(dimensions.star, always=LOWER, refuses=_EXACT, is_of_replies=True),
    "eluder": Definition(dimensions.eluder, always=LOWER, refuses=_EXACT, is_of_replies=True),
    "fat-shattering": Definition(scales.fat_shattering, always=LOWER, takes=_EPSILON, refuses=_DISTANCES),
    "epsilon-eluder": Definition(scales.epsilon_eluder, always=LOWER, takes=_EPSILON, refuses=_DISTANCES),
    "disagreement": Definition(dimensions.disagreement, always=LOWER, refuses=_EXACT, is_of_replies=True),
    "dec": Definition(dec.dec, always=BOTH, takes=("gamma",), refuses=_DISTANCES),
}
