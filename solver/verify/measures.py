"""The check of each measure, and what that measure is defined on."""

from collections.abc import Callable
from dataclasses import dataclass

from banditdim.solver.verify import adaptive, covers, dimensions, information, random_trees
from banditdim.solver.verify.covers import of_good, of_ones, over_levels
from banditdim.solver.verify.definitions import Evidence, Proved, Subject

LOWER, UPPER, BOTH = ("lower",), ("upper",), ("lower", "upper")
_EPSILON, _TOLERANCE = ("epsilon",), ("epsilon", "relative")
_EXACT, _WHOLE = ("resolution",), ("missing", "resolution")


@dataclass(frozen=True)
class Definition:
    """`always` are the bounds that must have a certificate. `refuses` is as in the registry."""

    check: Callable[[Subject, Evidence], Proved]
    always: tuple[str, ...]
    takes: tuple[str, ...] = ()
    refuses: tuple[str, ...] = ()


CHECKS = {
    "zero-teaching": Definition(of_ones(covers.cover), UPPER),
    "maximin-volume": Definition(of_ones(covers.volume), BOTH),
    "level-set-teaching": Definition(over_levels(covers.cover), UPPER, _TOLERANCE),
    "level-set-volume": Definition(of_good(covers.volume), BOTH, _TOLERANCE),
    "portfolio": Definition(of_good(covers.cover), UPPER, _TOLERANCE),
    "haystack": Definition(adaptive.haystack, LOWER, _TOLERANCE),
    "randomized-zero-teaching": Definition(of_ones(covers.random_sets), UPPER, ("delta",)),
    "randomized-level-set-teaching": Definition(
        over_levels(covers.random_sets), UPPER, (*_TOLERANCE, "delta")
    ),
    "max-queries": Definition(of_good(adaptive.pulling_tree), UPPER, _TOLERANCE),
    "adaptive-level-set-teaching": Definition(over_levels(adaptive.pulling_tree), UPPER, _TOLERANCE),
    "query-complexity": Definition(adaptive.naming_tree, UPPER, _TOLERANCE, _EXACT),
    "randomized-query-complexity": Definition(random_trees.naming_trees, UPPER, _EPSILON, _WHOLE),
    "upper-haystack": Definition(adaptive.upper_haystack, LOWER, _EPSILON, _WHOLE),
    "covering-number": Definition(covers.covering_number, UPPER, _EPSILON, _WHOLE),
    "expected-max-queries": Definition(random_trees.expected_pulls, UPPER, _TOLERANCE),
    "randomized-max-queries": Definition(random_trees.pulling_trees, UPPER, (*_TOLERANCE, "delta")),
    "minimax-regret": Definition(random_trees.minimax_regret, UPPER, ("horizon",), _WHOLE),
    "noisy-query-complexity": Definition(random_trees.noisy_trees, UPPER, _EPSILON, _WHOLE),
    "graves-lai": Definition(information.graves_lai, BOTH, (), _WHOLE),
    "characteristic-time": Definition(information.characteristic_time, BOTH, _TOLERANCE, _WHOLE),
    "square-dec": Definition(information.square_dec, BOTH, ("gamma",), _WHOLE),
    "mixture-dec": Definition(information.mixture_dec, BOTH, ("gamma", "reference"), _WHOLE),
    "vc": Definition(dimensions.vc, LOWER, (), _EXACT),
    "littlestone": Definition(dimensions.littlestone, LOWER, (), _EXACT),
    "teaching": Definition(dimensions.teaching, UPPER, (), _EXACT),
    "recursive-teaching": Definition(dimensions.recursive_teaching, UPPER, (), _EXACT),
    "extended-teaching": Definition(dimensions.extended_teaching, (), (), _EXACT),
    "membership-queries": Definition(adaptive.membership_queries, UPPER, (), _EXACT),
    "star": Definition(dimensions.star, LOWER, (), _EXACT),
    "eluder": Definition(dimensions.eluder, LOWER, (), _EXACT),
    "disagreement": Definition(dimensions.disagreement, LOWER, (), _EXACT),
    "dec": Definition(information.dec, BOTH, ("gamma",), _WHOLE),
}
