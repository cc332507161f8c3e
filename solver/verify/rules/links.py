"""The inequalities between measures, by which one lends its bound to another. docs/proofs.md lists them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction

from banditdim.solver.documents.results import Side

VOLUME = "level-set-volume"
"""In a link, this name stands for the reciprocal of the volume."""

_FRACTIONAL = ("haystack", VOLUME, "expected-max-queries", "expected-membership-queries", "disagreement")
"""Every other measure in a link is a whole number."""


class Condition(Enum):
    PLAIN = auto()
    """There is no relative tolerance, and no missing cell."""
    BINARY = auto()
    """The table has only zeros and ones, and ε is below 1."""
    HALF_MARGIN = auto()
    """ε is at most 1/2."""
    REWARDS_SHOWN = auto()
    """A pull shows its reward, and nothing else."""
    NO_PRIOR = auto()
    NO_COSTS = auto()
    NO_SETS = auto()
    """Each cell shows one label."""


@dataclass(frozen=True)
class Link:
    """smaller ≤ factor(δ) · larger + plus, where all that it `needs` holds."""

    smaller: str
    larger: str
    plus: int = 0
    factor: Callable[[Fraction], Fraction] = lambda delta: Fraction(1)
    needs: tuple[Condition, ...] = (Condition.PLAIN,)

    def passed_on(self, side: Side, bound: Fraction, delta: Fraction) -> Fraction:
        """An upper bound on the smaller from one on the larger, or a lower bound the other way."""
        if side == "upper":
            return self.factor(delta) * bound + self.plus
        lower = (bound - self.plus) / self.factor(delta)
        return lower if self.larger in _FRACTIONAL else Fraction(math.ceil(lower))


_SHOWN = (Condition.PLAIN, Condition.REWARDS_SHOWN)
_AT_NO_COST = (Condition.PLAIN, Condition.NO_COSTS)
_BINARY = (Condition.PLAIN, Condition.BINARY)
_BINARY_AND_SHOWN = (*_BINARY, Condition.REWARDS_SHOWN)

LINKS = (
    Link("haystack", "max-queries", needs=()),
    Link("haystack", "portfolio"),
    Link("haystack", VOLUME),
    Link(VOLUME, "portfolio"),
    Link(
        "haystack",
        "expected-max-queries",
        factor=lambda delta: Fraction(2),
        plus=-1,
        needs=(Condition.PLAIN, Condition.NO_PRIOR),
    ),
    Link("haystack", "randomized-max-queries", factor=lambda delta: 1 / (1 - delta)),
    Link("max-queries", "portfolio"),
    Link("max-queries", "query-complexity", plus=1),
    Link("level-set-teaching", "portfolio"),
    Link("randomized-level-set-teaching", "level-set-teaching"),
    Link("adaptive-level-set-teaching", "level-set-teaching"),
    Link("adaptive-level-set-teaching", "max-queries"),
    Link("query-complexity", "max-queries", needs=_SHOWN),
    Link("query-complexity", "membership-queries", needs=_SHOWN),
    Link("randomized-query-complexity", "query-complexity"),
    Link("randomized-query-complexity", "noisy-query-complexity", needs=_SHOWN),
    Link("pac-query-complexity", "query-complexity"),
    Link("pac-query-complexity", "noisy-pac-query-complexity", needs=_SHOWN),
    Link("pac-query-complexity", "randomized-max-queries", needs=_SHOWN),
    Link("randomized-max-queries", "pac-query-complexity", plus=1),
    Link("expected-max-queries", "max-queries"),
    Link("randomized-max-queries", "max-queries"),
    Link("recursive-teaching", "teaching"),
    Link("teaching", "extended-teaching"),
    Link("teaching", "star"),
    Link("extended-teaching", "membership-queries", needs=(Condition.PLAIN, Condition.NO_SETS)),
    Link("teaching", "test-cover", needs=_AT_NO_COST),
    Link("membership-queries", "test-cover", needs=_AT_NO_COST),
    Link("expected-membership-queries", "membership-queries", needs=_AT_NO_COST),
    Link("query-complexity", "nonadaptive-query-complexity"),
    Link("nonadaptive-query-complexity", "test-cover", needs=(*_SHOWN, Condition.NO_COSTS)),
    Link("star", "eluder"),
    Link("disagreement", "star"),
    Link("vc", "littlestone"),
    Link("fat-shattering", "vc", needs=_BINARY_AND_SHOWN),
    Link("vc", "fat-shattering", needs=(*_BINARY_AND_SHOWN, Condition.HALF_MARGIN)),
    Link("eluder", "epsilon-eluder", needs=_BINARY_AND_SHOWN),
    Link("zero-teaching", "level-set-teaching", needs=_BINARY),
    Link("zero-teaching", "max-queries", needs=_BINARY_AND_SHOWN),
    Link("zero-teaching", "adaptive-level-set-teaching", needs=_BINARY_AND_SHOWN),
    Link("portfolio", "zero-teaching", needs=_BINARY),
    Link("query-complexity", "portfolio", plus=-1, needs=_BINARY_AND_SHOWN),
)


def side_in_links(measure: str, side: Side) -> Side:
    """A lower bound on the volume is an upper bound on its reciprocal, and the other way round."""
    if measure != VOLUME:
        return side
    return "upper" if side == "lower" else "lower"


def value_in_links(measure: str, value: Fraction) -> Fraction:
    """A bound on the volume has to be positive. Like `side_in_links`, this is its own inverse."""
    return 1 / value if measure == VOLUME else value
