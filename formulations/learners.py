"""The problems of the best randomized learner. A `game` takes time to state, so it is a function."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import Decision, Goal, NoisyGame, Problem, Regrets, SetGame, TreeGame
from banditdim.instances.arrays import Bools, Ints


def misses(good: Bools) -> Regrets:
    """A loss of 1 for each arm that is not good."""
    return Regrets((~good).view(np.int8), 1)


@dataclass(frozen=True, eq=False)
class RandomAnswer:
    """Rows that no arm tells apart, and whole weights on the arms that do for all of them."""

    rows: Ints
    arms: Mapping[int, int]


@dataclass(frozen=True, eq=False)
class RandomDepth(Problem):
    """The least depth of a random tree that loses no more than is `allowed` in the `game`.

    `sure` is the problem of a learner that takes no chances. A 0/1 table also gives its game of `sets`.
    If replies hide the rewards, that problem may have no solution. There are then `random_answers`.
    """

    sure: Decision
    allowed: Fraction
    game: Callable[[], TreeGame]
    sets: SetGame | None
    random_answers: Sequence[RandomAnswer] = ()

    @property
    def least_depth(self) -> int:
        return 1 if self.sure.goal is Goal.PULL else 0

    @property
    def unpulled(self) -> int:
        """How many arms of a set a tree need not pull: the last, if it is enough to name it."""
        return 1 - self.least_depth


@dataclass(frozen=True, eq=False)
class ExpectedPulls(Problem):
    """The least mean of the pulls up to a good one: on the worst row, or under the prior."""

    replies: Ints
    good: Bools


@dataclass(frozen=True)
class TotalRegret(Problem):
    """The least mean loss of so many pulls: on the worst row, or under the prior."""

    game: Callable[[], TreeGame]
    horizon: int


@dataclass(frozen=True)
class NoisyTotalRegret(Problem):
    """The same under noise."""

    game: Callable[[], NoisyGame]
    horizon: int


@dataclass(frozen=True)
class NoisyDepth(Problem):
    """The fewest noisy pulls after which the answer loses no more than is `allowed`.

    One way is to pull each arm `even_pulls` times, and name the one with the best mean.
    """

    game: Callable[[], NoisyGame]
    allowed: Fraction
    even_pulls: int
