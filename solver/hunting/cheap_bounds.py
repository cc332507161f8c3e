"""What the size of a class alone says of a measure.

No relation between two measures is used here, so that a hunt can test those.
"""

from fractions import Fraction

from banditdim.solver.conjecture.reals import Real

_ONE_ARM_FOR_EACH_ROW = (
    *("zero-teaching", "level-set-teaching", "portfolio", "haystack", "upper-haystack"),
    *("randomized-zero-teaching", "randomized-level-set-teaching", "adaptive-level-set-teaching"),
    *("max-queries", "expected-max-queries", "randomized-max-queries"),
)
_ONE_ARM_FOR_EACH_OTHER_ROW = (
    *("query-complexity", "randomized-query-complexity", "membership-queries", "vc", "littlestone"),
    *("teaching", "recursive-teaching", "extended-teaching", "star", "eluder", "disagreement"),
)
_VOLUMES = ("maximin-volume", "level-set-volume")


def cheap_bounds(measure: str, rows: int, arms: int) -> Real | None:
    if measure in _ONE_ARM_FOR_EACH_ROW:
        return Real.of(1, min(rows, arms))
    if measure in _ONE_ARM_FOR_EACH_OTHER_ROW:
        return Real.of(0, min(rows - 1, arms))
    if measure in _VOLUMES:
        return Real.of(Fraction(1, min(rows, arms)), 1)
    return None
