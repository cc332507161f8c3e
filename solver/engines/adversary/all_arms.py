"""The search on all arms. Each arm is a constraint of its packing LP, which bounds |G| / k at a node.

It is the better one where the value is large, or where replies tell little.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import Adversary, Decision, Goal
from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.solver.engines.adversary import packing
from banditdim.solver.engines.adversary.greedy import greedy_sets
from banditdim.solver.engines.adversary.incumbent import AdversaryAnswer, Incumbent
from banditdim.solver.engines.adversary.replies import Decisions, Replies
from banditdim.solver.engines.tree.search import search_tree, shallower_trees
from banditdim.solver.search.anytime import last_answer
from banditdim.solver.search.budget import Budget

_NODES_BETWEEN_BOUNDS = 20


@dataclass(frozen=True)
class _Subproblem:
    """Smaller k than `least_k` are done with, and `bound` holds for the rest."""

    decisions: Decisions
    least_k: int
    bound: Fraction


def search_all_arms(problem: Adversary, incumbent: Incumbent, budget: Budget) -> Iterator[bool]:
    """It pauses often, and says each time whether its greedy sets are done.

    Each later pause is for one node.
    """
    replies = Replies(problem, budget)
    search = _BranchAndBound(replies, incumbent, budget)
    yield False
    for rows in greedy_sets(replies, budget):
        search.offer(rows)
        yield False

    # With exact replies, a tree's depth is a bound too.
    decision = Decision(Goal.PULL, problem.replies, problem.good)
    strategy = budget.strategy
    nodes_before_a_good_tree = (
        strategy.nodes_before_a_tree + strategy.cells_before_a_tree // problem.good.size
    )
    yield True
    for nodes in search.run():
        yield True
        if problem.lowest is None and nodes == strategy.nodes_before_a_tree:
            found = last_answer(search_tree(decision, budget, is_quick=True))
            incumbent.take_depth(found.upper, found.tree)
            yield True
        if problem.lowest is None and nodes == nodes_before_a_good_tree:
            for tree in shallower_trees(decision, math.floor(incumbent.best.upper) + 1, budget):
                incumbent.take_depth(tree.depth, tree)
                yield True


class _BranchAndBound:
    def __init__(self, replies: Replies, incumbent: Incumbent, budget: Budget) -> None:
        self._incumbent = incumbent
        self._replies = replies
        self._budget = budget
        # The rows that a pull does not settle share one reply. So |G| is at most k and this many more.
        self._most_unsettled = int(replies.most_left(np.arange(replies.count)).min())
        incumbent.bound_by(Fraction(self._most_unsettled + 1))

    @property
    def best(self) -> AdversaryAnswer:
        return self._incumbent.best

    def offer(self, rows: Ints) -> None:
        if len(rows) > 0:
            self._incumbent.offer(rows, Fraction(len(rows), self._replies.most_settled(rows)))

    def _needed(self, k: int) -> int:
        """The fewest rows that beat the best."""
        return self.best.lower.numerator * k // self.best.lower.denominator + 1

    def _open_sizes(self, least_k: int, bound: Fraction) -> Iterator[tuple[int, int]]:
        """Each k that could beat the best, with the most rows that it could have."""
        bound = min(bound, self.best.upper)
        for k in range(least_k, self._replies.count):
            room = min(self._replies.count, self._most_unsettled + k)
            if self._needed(k) > room:
                return
            most = min(room, bound.numerator * k // bound.denominator)
            if most >= self._needed(k):
                yield k, most

    def _first_open_k(self, node: _Subproblem) -> int | None:
        return next((k for k, _ in self._open_sizes(node.least_k, node.bound)), None)

    def run(self) -> Iterator[int]:
        """Yield the number of nodes, after each."""
        stack = [
            _Subproblem(
                Decisions({}, (), self._budget.strategy.max_levels_without_symmetry), 1, self.best.upper
            )
        ]
        nodes = 0
        while stack:
            self._budget.check()
            stack += self._expand(stack.pop())
            nodes += 1
            if not stack:
                self._incumbent.bound_by(self.best.lower)
            elif nodes < _NODES_BETWEEN_BOUNDS or nodes % _NODES_BETWEEN_BOUNDS == 0:
                sizes = self._open_sizes(
                    min(node.least_k for node in stack), max(node.bound for node in stack)
                )
                self._incumbent.bound_by(
                    max((Fraction(most, k) for k, most in sizes), default=self.best.lower)
                )
            yield nodes

    def _expand(self, node: _Subproblem) -> list[_Subproblem]:
        """The subproblems that take the node's place. There are none once it is closed."""
        k = self._first_open_k(node)
        if k is None:
            return []
        least_left = self._needed(k) - k
        settles = self._replies.settles(node.decisions, least_left)
        shares, bound = packing.relaxation(settles, k, self._budget)
        node = _Subproblem(node.decisions, k, min(bound, node.bound))
        is_ruled_out = self._first_open_k(node) != k
        return (
            _with_the_next_open_k(node) if is_ruled_out else self._branches(node, settles, shares, least_left)
        )

    def _branches(
        self, node: _Subproblem, settles: Bools, shares: Floats, least_left: int
    ) -> list[_Subproblem]:
        """For a node whose LP leaves its least k open."""
        k = node.least_k
        rows = packing.rounded(settles, k, shares)
        self.offer(rows)
        children = self._children(node, shares, least_left)
        if children is not None:
            return children

        # The LP's point gives no arm to branch on. A packing that is large enough does, or is a better set.
        may_be_larger = len(rows) < math.floor(node.bound * k)
        if may_be_larger and (len(rows) < self._needed(k) or self._replies.most_settled(rows) <= k):
            rows = packing.largest(settles, k, self._needed(k), self._budget)
            self.offer(rows)
        if len(rows) < self._needed(k):
            return [replace(node, least_k=k + 1)]
        children = self._children(node, np.bincount(rows, minlength=len(shares)) / k, least_left)
        return _with_the_next_open_k(node) if children is None else children

    def _children(self, node: _Subproblem, shares: Floats, least_left: int) -> list[_Subproblem] | None:
        """By the replies of an arm that the shares overload, the likeliest last.

        None if there is no such arm.
        """
        arm = self._replies.overloaded(shares, node.decisions.decided, least_left)
        if arm is None:
            return None
        branches, _ = self._replies.branches(node.decisions, arm, shares, least_left)
        return [replace(node, decisions=decisions) for decisions in reversed(branches)]


def _with_the_next_open_k(node: _Subproblem) -> list[_Subproblem]:
    """Its bound has fallen or the best set has grown, so expanding the same node again takes up a later k."""
    return [node]
