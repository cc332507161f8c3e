"""The search for a tree where there are few arms and replies. On bitsets, a node costs a tenth as much."""

import numpy as np

from banditdim.formulations.bitsets import bitsets, everything, first
from banditdim.formulations.problems import Decision, Goal
from banditdim.solver.engines.anytime import Effort
from banditdim.solver.engines.tallies import Tallies
from banditdim.solver.engines.tree_search import CACHE_BYTES, Node, pull

DEEPEST = 100
"""This search recurses on the interpreter's stack."""
_MOST_REPLIES, _MOST_ROWS = 200, 1000


class NarrowSearch:
    def __init__(self, problem: Decision) -> None:
        self._goal, self._count = problem.goal, len(problem.replies)
        settled = problem.good & (self._goal is Goal.PULL)
        self._replies: list[list[int]] = []
        self._masks: list[list[int]] = []
        places = np.full(settled.shape, -1)
        for arm, (own, live) in enumerate(zip(problem.replies.T, ~settled.T, strict=True)):
            replies, places[live, arm] = np.unique(own[live], return_inverse=True)
            self._replies.append(replies.tolist())
            self._masks.append(bitsets(places[:, arm] == np.arange(len(replies))[:, None]))
        self._width = max(2, *map(len, self._masks))
        self._tallies = Tallies(problem.good, [places == place for place in range(self._width)])
        self._lower: dict[int, int] = {}
        self._trees: dict[int, Node] = {}

    @staticmethod
    def suits(problem: Decision) -> bool:
        count, arms = problem.replies.shape
        if count > _MOST_ROWS or arms > _MOST_REPLIES:
            return False
        return int(arms) * max(len(set(own)) for own in problem.replies.T.tolist()) <= _MOST_REPLIES

    def within(self, depth: int, effort: Effort) -> Node | None:
        """A tree of at most this depth, or None if there is none."""
        pulls = depth - (self._goal is Goal.PULL)
        return self._fit(everything(self._count), pulls, effort) if pulls >= 0 else None

    def _fit(self, rows: int, pulls: int, effort: Effort) -> Node | None:
        """`pulls` does not count the last node, which pulls or names one arm for all its rows."""
        is_pulled = self._goal is Goal.PULL
        if (known := self._trees.get(rows)) and known.depth - is_pulled <= pulls:
            return known
        count = rows.bit_count()
        serves, sizes = self._tallies.of(rows)
        if (served := 1 if self._goal is Goal.IDENTIFY else max(serves)) == count:
            return Node(first(rows) if self._goal is Goal.IDENTIFY else serves.index(count), int(is_pulled))
        if not pulls:
            return None
        effort.spend(0.0002)
        if len(self._lower) * 300 + len(self._trees) * 800 > CACHE_BYTES:
            self._lower, self._trees = {}, {}
        removed = [count - largest for largest in sorted(sizes)[:pulls]]
        if self._room(served, removed) >= count:
            room = min(count - 1, self._room(served, removed[: pulls - 1]))
            for arm in sorted(range(len(sizes)), key=sizes.__getitem__):
                if sizes[arm] > room:
                    break
                for mask in self._masks[arm]:
                    if self._lower.get(rows & mask, 0) >= pulls:
                        break
                else:
                    if tree := self._after(arm, rows, pulls - 1, effort):
                        self._trees[rows] = tree
                        return tree
        self._lower[rows] = pulls + 1
        return None

    def _after(self, arm: int, rows: int, pulls: int, effort: Effort) -> Node | None:
        """The tree that pulls this arm, if each of its parts fits. The largest is the likeliest not to."""
        parts, trees = [rows & mask for mask in self._masks[arm]], {}
        for part in sorted(filter(None, parts), key=int.bit_count, reverse=True):
            if (tree := self._fit(part, pulls, effort)) is None:
                return None
            trees[self._replies[arm][parts.index(part)]] = tree
        return pull(arm, trees)

    def _room(self, served: int, removed: list[int]) -> int:
        """The most rows that a tree can hold, if its pulls remove at most these many, in falling order.

        Follow each arm's commonest reply. What a pull removes must also fit in its other subtrees, which
        are small near the end; so the most is held if the arms that remove least come last.
        """
        settled = served if self._goal is Goal.PULL else 0
        room = subtree = served
        for most in reversed(removed):
            aside = settled + (self._width - 1) * subtree
            room += most if most < aside else aside
            subtree += aside
        return room
