"""Decision trees over sets of rows, and building one by a rule that picks each pull."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

import numpy as np

from banditdim.formulations.bitsets import bitsets, first
from banditdim.formulations.problems import Decision, Goal
from banditdim.instances.arrays import Ints
from banditdim.solver.engines.tree.partitions import greedy_arm, parts_of, reply_codes
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.recursion import Recursion, trampoline


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Node:
    """A pull of the arm `choice`, with a subtree for each reply. At depth 0, the arm or row that is named."""

    choice: int
    depth: int = 0
    children: dict[int, "Node"] = field(default_factory=dict)


def pull(arm: int, children: dict[int, Node]) -> Node:
    return Node(arm, 1 + max((child.depth for child in children.values()), default=0), children)


class Builder:
    def __init__(self, problem: Decision, budget: Budget) -> None:
        self.problem, self.budget = problem, budget
        self.codes = reply_codes(problem.replies, problem.good if problem.goal is Goal.PULL else None, budget)
        self.rows = np.arange(len(self.codes), dtype=np.int32)
        self._good_arms = bitsets(problem.good)

    def last_node(self, rows: Ints) -> Node | None:
        """The node that ends the tree, if these rows need no more."""
        if self.problem.goal is Goal.IDENTIFY:
            return Node(int(rows[0])) if len(rows) == 1 else None
        common = -1
        for row in rows.tolist():
            if not (common := common & self._good_arms[row]):
                return None
        return Node(first(common), int(self.problem.goal is Goal.PULL))

    def built(self, choose: Callable[[Ints, int, int], int]) -> Node:
        """`choose` takes the rows that are left, the number of pulls so far, and the last arm pulled."""

        def below(rows: Ints, pulls: int, after: int) -> Recursion[Node]:
            self.budget.check()
            if end := self.last_node(rows):
                return end
            arm, children = choose(rows, pulls, after), {}
            for part in parts_of(self.codes[rows, arm], rows):
                children[int(self.problem.replies[part[0], arm])] = yield below(part, pulls + 1, arm)
            return pull(arm, children)

        return trampoline(below(self.rows, 0, -1))

    def along(self, cover: Sequence[int]) -> Node:
        """A tree that pulls the arms of a cover in order, passing over those that tell or serve nothing."""
        arms, members = sorted(cover), sum(1 << int(arm) for arm in set(cover))

        def choose(rows: Ints, _: int, after: int) -> int:
            if self.problem.goal is Goal.PULL:
                serving = reduce(or_, map(self._good_arms.__getitem__, rows.tolist()))
                return after + 1 + first((serving & members) >> after + 1)
            later = arms[bisect_right(arms, after) :]
            return next(arm for arm in later if np.ptp(self.codes[rows, arm]))

        return self.built(choose)

    def greedy(self) -> Node:
        return self.built(lambda rows, *_: greedy_arm(self.codes[rows], self.budget))
