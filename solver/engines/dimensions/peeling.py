"""The least t for which rows can be removed one by one, each with a cover of t columns among those left."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from banditdim.formulations.problems import Cover
from banditdim.instances.arrays import Ints
from banditdim.solver.engines.cover.search import cover_within
from banditdim.solver.search.anytime import Search, least
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.strategy import CALL

Plan: TypeAlias = list[tuple[int, tuple[int, ...]]]
"""The rows in their order of removal, each with its cover."""


@dataclass(frozen=True)
class Peeling:
    """`plan` removes all rows; while it is empty, each takes every column.

    Within `core`, no row has a cover below `lower`.
    """

    lower: int
    upper: int
    plan: Plan
    core: tuple[int, ...]


@dataclass
class _Attempt:
    """How far one size has come. The rows that are `left` take turns, and `failures` have failed in a row."""

    plan: Plan
    left: deque[int]
    failures: int = 0


def search_peeling(
    count: int, columns: int, cover: Callable[[int, Ints], Cover], budget: Budget
) -> Search[Peeling]:
    """Removing a row makes no other harder, so at a given t the order does not matter."""
    start = Peeling(min(1, count - 1), columns, [], tuple(range(count)))
    yield start
    attempts: dict[int, _Attempt] = {}

    def test(answer: Peeling, size: int, effort: Effort) -> Peeling:
        if size not in attempts:
            # What a smaller size removed can be removed at this one.
            earlier = attempts.get(answer.lower - 1, _Attempt([], deque(range(count))))
            attempts[size] = _Attempt(earlier.plan.copy(), earlier.left.copy())
        attempt = attempts[size]
        left = attempt.left
        while len(left) > 1 and attempt.failures < len(left):
            effort.spend(60 * CALL)
            found = cover_within(cover(left[0], np.array(left)).hits, size, budget)
            if found is None:
                left.rotate(-1)
                attempt.failures += 1
            else:
                attempt.plan.append((left.popleft(), tuple(sorted(found))))
                attempt.failures = 0
        if len(left) > 1:
            return replace(answer, lower=size + 1, core=tuple(sorted(left)))
        largest = max((len(arms) for _, arms in attempt.plan), default=0)
        return replace(answer, upper=largest, plan=[*attempt.plan, (left[0], ())])

    yield from least(start, test, budget)
