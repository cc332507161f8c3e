"""The most arms with a property that their parts share."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from banditdim.formulations.problems import Subset
from banditdim.solver.search.anytime import Search, Value
from banditdim.solver.search.budget import Budget


@dataclass(frozen=True)
class SubsetAnswer:
    arms: tuple[int, ...]
    upper: int

    @property
    def lower(self) -> int:
        return len(self.arms)


def search_subset(problem: Subset, budget: Budget, enough: Value = 0) -> Search[SubsetAnswer]:
    """Sets of no more than `enough` arms are not looked for."""
    start, arms = problem.start(), problem.arms()
    yield (best := SubsetAnswer((), min(len(arms), problem.room(start, arms))))
    to_beat = int(enough)
    depth_of: dict[Hashable, int] = {}
    capacity = budget.strategy.cache_bytes // (100 + start.__sizeof__())

    def branches(
        state: Hashable, offered: Sequence[int], taken: int
    ) -> Iterator[tuple[int, Hashable, Sequence[int]]]:
        # An arm that cannot be added now cannot be added later, so each node passes on only those that can.
        needed, usable = max(0, to_beat - taken), []
        for arm in offered:
            if taken > 8:  # States grow with the depth, until one pass over the arms is long.
                budget.check()
            if problem.extend(state, arm, needed) is not None:
                usable.append(arm)
        room = problem.room(state, usable) if len(usable) > needed else 0
        for place, arm in enumerate(usable):
            if taken + min(room, len(usable) - (0 if problem.ordered else place)) <= to_beat:
                return
            if (after := problem.extend(state, arm, max(0, to_beat - taken))) is not None:
                yield arm, after, usable if problem.ordered else usable[place + 1 :]

    chosen: list[int] = []
    stack = [branches(start, arms, 0)]
    while stack:
        budget.check()
        if (branch := next(stack[-1], None)) is None:
            stack.pop()
            continue
        arm, state, onward = branch
        chosen[len(stack) - 1 :] = [arm]
        if len(chosen) > to_beat:
            to_beat = len(chosen)
            yield (best := SubsetAnswer(tuple(chosen), best.upper))
        if problem.ordered:
            if depth_of.get(state, 0) >= len(chosen):
                continue
            if len(depth_of) < capacity:
                depth_of[state] = len(chosen)
        stack.append(branches(state, onward, len(chosen)))
    yield SubsetAnswer(best.arms, min(best.upper, to_beat))
