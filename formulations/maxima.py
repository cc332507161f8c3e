"""The problems that are the largest of many smaller ones. `at` states one of those when it is needed."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from banditdim.formulations.information import Allocation
from banditdim.formulations.problems import Cover, Decision, Game, Problem, Regrets, SetGame, Subset
from banditdim.instances.arrays import Ints


@dataclass(frozen=True)
class Levels(Problem):
    """A problem of one `kind` at the rank of each level."""

    kind: type[Cover | SetGame | Decision]
    at: Callable[[int], Cover | SetGame | Decision]


@dataclass(frozen=True)
class TeachingSets(Problem):
    """A cover at each row, or None if the row needs no arm. A symmetry of the `colours` keeps them."""

    at: Callable[[int], Cover | None]
    colours: Ints


@dataclass(frozen=True)
class TeachingOrder(Problem):
    """Rows are removed in the best order. Each has a cover, among the rows that are left by then."""

    at: Callable[[int, Ints], Cover]


@dataclass(frozen=True)
class Centres(Problem):
    """A largest subset around each row."""

    at: Callable[[int], Subset]


@dataclass(frozen=True)
class Disputes(Problem):
    """Around each row, a radius and the arms in dispute within it. The value is their ratio."""

    at: Callable[[int], tuple[int, list[int]]]


@dataclass(frozen=True)
class References(Problem):
    """The loss of a game at each reference row."""

    at: Callable[[Regrets, int], Game]


@dataclass(frozen=True)
class AllMixtures(Problem):
    """The largest loss over all mixtures of rows."""

    gamma: Fraction


@dataclass(frozen=True)
class Allocations(Problem):
    """The cost of an allocation at each row. No pull costs more than `dearest_pull`."""

    at: Callable[[Regrets, int], Allocation]
    dearest_pull: Fraction
