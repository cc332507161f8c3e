"""The search for a tree where there are few arms and replies. On bitsets, a node costs a tenth as much."""

import numpy as np

from formulations.bitsets import bitsets, everything, first
from formulations.problems import Decision, Goal
from solver.engines.anytime import Effort
from solver.engines.tree_search import CACHE_BYTES, Node, pull

DEEPEST = 100
"""This search recurses on the interpreter's stack."""
_MOST_REPLIES, _MOST_ROWS = 200, 1000


class NarrowSearch:
    def __init__(self, problem: Decision) -> None:
        self._goal, self._count = problem.goal, len(problem.replies)
        self._good = bitsets(problem.good.T)
        self._replies: list[list[int]] = []
        self._masks: list[list[int]] = []
        for own, good in zip(problem.replies.T, self._good, strict=True):
            self._replies.append(replies := sorted(set(own.tolist())))
            masks = bitsets(own == np.array(replies)[:, None])
            self._masks.append([mask & ~good for mask in masks] if self._goal is Goal.PULL else masks)
        live = [[*filter(None, masks)] for masks in self._masks]
        self._width = max(2, *map(len, live))
        self._nth_masks = list(
            zip(*(masks + [0] * (self._width - len(masks)) for masks in live), strict=True)
        )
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
        if self._lower.get(rows, 0) > pulls:
            return None
        if (known := self._trees.get(rows)) and known.depth - is_pulled <= pulls:
            return known
        count = rows.bit_count()
        serves = [1] if self._goal is Goal.IDENTIFY else [(rows & good).bit_count() for good in self._good]
        if (served := max(serves)) == count:
            return Node(first(rows) if self._goal is Goal.IDENTIFY else serves.index(count), int(is_pulled))
        if not pulls:
            return None
        effort.spend(0.0002)
        if len(self._lower) * 300 + len(self._trees) * 800 > CACHE_BYTES:
            self._lower, self._trees = {}, {}
        sizes = [[(rows & mask).bit_count() for mask in masks] for masks in self._nth_masks]
        order = sorted(zip(map(max, *sizes), range(len(self._masks)), strict=True))
        removed = [count - largest for largest, _ in order[:pulls]]
        if self._room(served, removed) >= count:
            room = min(count - 1, self._room(served, removed[: pulls - 1]))
            for largest, arm in order:
                if largest > room:
                    break
                parts, trees = [rows & mask for mask in self._masks[arm]], {}
                for part in sorted(filter(None, parts), key=int.bit_count, reverse=True):
                    if (tree := self._fit(part, pulls - 1, effort)) is None:
                        break
                    trees[self._replies[arm][parts.index(part)]] = tree
                else:
                    self._trees[rows] = pull(arm, trees)
                    return self._trees[rows]
        self._lower[rows] = pulls + 1
        return None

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
