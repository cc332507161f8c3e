"""What every learner is made of: a policy, which sees only its own replies, and a guarantee."""

import math
import random
from bisect import bisect_right
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.learners.noise import Noise
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.evaluation import evaluate
from banditdim.solver.measures.registry import measure_named
from banditdim.solver.parameters import Parameters
from banditdim.solver.results.result import Result
from banditdim.solver.search.budget import Budget

_ASIDE_SECONDS = 5


class Pull(NamedTuple):
    arm: int
    times: int = 1


class Reply(NamedTuple):
    """The mean reward, with higher better. `code` is the table's reply, and means nothing under noise."""

    code: int
    mean: float


class Rng(random.Random):
    def draw(self, weights: Iterable[int]) -> int:
        """A place, with probability exactly in proportion to its weight."""
        ends = list(accumulate(weights))
        return bisect_right(ends, self.randrange(ends[-1]))


Policy: TypeAlias = Generator[Pull, Reply, int]
"""One run. It yields pulls, is sent their replies, and returns the arm that it recommends."""


class Knowledge:
    """The replies of one run, and the rows that agree with all of them."""

    def __init__(self, table: RankedTable) -> None:
        self._table = table
        self.possible: Ints = np.arange(len(table.functions))
        self.seen: dict[int, Reply] = {}

    def learn(self, arm: int, reply: Reply) -> None:
        if arm not in self.seen:
            self.seen[arm] = reply
            self.possible = self.possible[self._table.replies[self.possible, arm] == reply.code]

    def pull(self, arm: int, times: int = 1) -> Generator[Pull, Reply, None]:
        reply = yield Pull(arm, times)
        self.learn(arm, reply)

    @property
    def best(self) -> int:
        """The best arm seen, or the first arm. If labels hide that, the one that is best on most rows."""
        if not self._table.has_labels or not self.seen:
            return max(self.seen, key=self.seen.__getitem__, default=0)
        arms = list(self.seen)
        ranks = self._table.ranks[self.possible[:, None], arms]
        is_best = ranks == ranks.max(axis=1, keepdims=True)
        return arms[int(is_best.sum(axis=0).argmax())]

    @property
    def best_rank(self) -> int:
        """Of the best reward seen, where replies tell the rewards."""
        return int(self._table.ranks[self.possible[0], self.best])


@dataclass(frozen=True)
class Guarantee:
    """What holds on every row. It `is_weakened` if a solve ended bounded.

    There are at most `pulls`, and a good arm is named with probability `success`. The regrets are bounds on
    what is expected of the answer and of all the pulls.
    """

    text: str
    pulls: int | None = None
    success: Fraction | None = None
    regret: Fraction | None = None
    cumulative_regret: Fraction | None = None
    is_weakened: bool = False


@dataclass(frozen=True)
class LowerBound:
    """No learner with the same aim can always do with fewer pulls."""

    pulls: int
    measure: str


class Lockstep(Protocol):
    """Many runs of one learner, each on its own replies."""

    def propose(self) -> Ints: ...

    def observe(self, arms: Ints, rewards: Floats) -> None: ...

    def recommend(self) -> Ints: ...


@dataclass(frozen=True)
class Plan:
    """A learner on one class. Its bounds may take solves of their own, so they wait until asked for."""

    policy: Callable[[Rng], Policy]
    guarantee: Callable[[], Guarantee]
    lower_bound: Callable[[], LowerBound | None] = lambda: None
    is_random: bool = False
    lockstep: Callable[[int], Lockstep] | None = None

    best_so_far: Callable[[Mapping[int, float]], int] | None = None
    """Its answer before it is done, from the mean reward of each arm so far, if that is not just the best."""

    shown: Callable[[int], Floats] | None = None
    """The rewards that it sees on a row, if they are not the table's."""


@dataclass
class Allowance:
    """The seconds that a learner's solves have left. Playing takes none of them."""

    seconds: float


@dataclass(frozen=True)
class Setting:
    """All that a learner is told."""

    table: RankedTable
    parameters: Parameters
    horizon: int
    noise: Noise | None
    budget: Budget
    allowance: Allowance
    pulls: int | None = None

    @contextmanager
    def time_to_solve(self, most: float = math.inf) -> Iterator[Budget]:
        began = self.budget.clock.now()
        yield replace(self.budget, deadline=began + min(most, self.allowance.seconds))
        self.allowance.seconds -= self.budget.clock.now() - began

    def measured(self, name: str, most: float = math.inf, **changes: Any) -> Result:
        with self.time_to_solve(most) as budget:
            return evaluate(
                measure_named(name), Context(self.table, replace(self.parameters, **changes), budget)
            )

    def measured_briefly(self, name: str, **changes: Fraction) -> Result:
        """For a measure that is only quoted beside the learner."""
        return self.measured(name, _ASIDE_SECONDS, **changes)

    def least_pulls(self, name: str, **changes: Fraction) -> LowerBound | None:
        if measure_named(name).refusal(self.table, self.parameters):
            return None
        return LowerBound(math.ceil(self.measured_briefly(name, **changes).lower), name)

    @property
    def _is_in_unit_interval(self) -> bool:
        return self.table.scale[0] >= 0 and self.table.scale.highest <= 1

    @property
    def origin(self) -> Fraction:
        """The papers take rewards from 0 to 1. This stands for their 0."""
        return Fraction(0) if self._is_in_unit_interval else self.table.scale[0]

    @property
    def unit(self) -> Fraction:
        """And this for the length of their interval."""
        return Fraction(1) if self._is_in_unit_interval or self.table.span == 0 else self.table.span
