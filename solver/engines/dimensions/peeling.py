"""The least t for which rows can be removed one by one, each with a cover of t columns among those left."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from banditdim.formulations.problems import Cover
from banditdim.instances.arrays import Ints
from banditdim.solver.engines.cover.search import cover_within
from banditdim.solver.search.anytime import Search, least
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.strategy import CALL

Plan = list[tuple[int, tuple[int, ...]]]


@dataclass(frozen=True)
class Peeling:
    """`plan` removes all rows; while it is empty, each takes every column.

    Within `core`, no row has a cover below `lower`.
    """

    lower: int
    upper: int
    plan: Plan
    core: tuple[int, ...]


def search_peeling(
    count: int, columns: int, cover: Callable[[int, Ints], Cover], budget: Budget
) -> Search[Peeling]:
    """Removing a row makes no other harder, so at a given t the order does not matter."""
    yield (start := Peeling(min(1, count - 1), columns, [], tuple(range(count))))
    begun: dict[int, tuple[Plan, list[int], list[int]]] = {}

    def test(answer: Peeling, size: int, effort: Effort) -> Peeling:
        # What a smaller size removed can be removed at this one.
        earlier = begun.get(answer.lower - 1, ([], list(range(count)), []))
        plan, left, stuck = begun.setdefault(size, ([*earlier[0]], [*earlier[1]], []))
        while len(left) > 1 and len(stuck) < len(left):
            effort.spend(60 * CALL)
            row = left[len(stuck)]
            if (found := cover_within(cover(row, np.array(left)), size, budget)) is None:
                stuck.append(row)
            else:
                plan.append((row, tuple(sorted(found))))
                left[:] = left[len(stuck) + 1 :] + stuck
                stuck.clear()
        if len(left) > 1:
            return replace(answer, lower=size + 1, core=tuple(sorted(left)))
        used = max((len(found) for _, found in plan), default=0)
        return replace(answer, upper=used, plan=[*plan, (left[0], ())])

    yield from least(start, test, budget)
