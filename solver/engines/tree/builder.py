"""Building a decision tree by a rule that picks each pull."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from banditdim.formulations.bitsets import bitsets, first
from banditdim.formulations.problems import Decision, Goal
from banditdim.instances.arrays import Ints
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.engines.tree.partitions import greedy_arm, parts_of, reply_codes
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.recursion import Recursion, trampoline

Rule: TypeAlias = Callable[[Ints, int, int], int]
"""The arm to pull, from the rows that are left, the number of pulls so far, and the last arm (or −1)."""


class Builder:
    def __init__(self, problem: Decision, budget: Budget) -> None:
        self.problem = problem
        self.budget = budget
        self.codes = reply_codes(problem.replies, problem.good if problem.goal is Goal.PULL else None, budget)
        self.rows = np.arange(len(self.codes), dtype=np.int32)
        self.arm_count: int = self.codes.shape[1]
        self._good_arms = bitsets(problem.good)

    def last_node(self, rows: Ints) -> Node | None:
        """The node that ends the tree, if these rows need no more."""
        if self.problem.goal is Goal.IDENTIFY:
            return Node(int(rows[0])) if len(rows) == 1 else None
        good_for_all = -1
        for row in rows.tolist():
            good_for_all &= self._good_arms[row]
            if good_for_all == 0:
                return None
        arm = first(good_for_all)
        return pull(arm, {}) if self.problem.goal is Goal.PULL else Node(arm)

    def parts(self, rows: Ints, arm: int) -> list[Ints]:
        return parts_of(self.codes[rows, arm], rows)

    def built(self, rule: Rule) -> Node:
        def subtree(rows: Ints, pulls: int, last_arm: int) -> Recursion[Node]:
            self.budget.check()
            end = self.last_node(rows)
            if end is not None:
                return end
            arm = rule(rows, pulls, last_arm)
            children = {}
            for part in self.parts(rows, arm):
                reply = int(self.problem.replies[part[0], arm])
                children[reply] = yield subtree(part, pulls + 1, arm)
            return pull(arm, children)

        return trampoline(subtree(self.rows, 0, -1))

    def along(self, cover: Sequence[int]) -> Node:
        """A tree that pulls the arms of a cover in order, passing over those that tell or serve nothing."""
        arms = sorted(cover)
        in_cover = sum(1 << int(arm) for arm in set(cover))

        def next_that_serves(rows: Ints, _: int, last_arm: int) -> int:
            serving = 0
            for row in rows.tolist():
                serving |= self._good_arms[row]
            start = last_arm + 1
            return start + first((serving & in_cover) >> start)

        def next_that_tells(rows: Ints, _: int, last_arm: int) -> int:
            later = arms[bisect_right(arms, last_arm) :]
            return next(arm for arm in later if np.ptp(self.codes[rows, arm]) > 0)

        return self.built(next_that_serves if self.problem.goal is Goal.PULL else next_that_tells)

    def following(self, guide: Node) -> Node:
        """A tree that pulls as one for another goal does, and greedily where that one ends."""

        def as_guided(rows: Ints, pulls: int, _: int) -> int:
            replies = self.problem.replies[rows[0]]
            node: Node | None = guide
            for _ in range(pulls):
                node = node.children.get(int(replies[node.choice])) if node and node.depth else None
            return node.choice if node and node.depth else greedy_arm(self.codes[rows], self.budget)

        return self.built(as_guided)

    def greedy(self) -> Node:
        return self.built(lambda rows, _, __: greedy_arm(self.codes[rows], self.budget))
