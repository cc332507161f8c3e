"""The adversary engine: the set of rows that no pull settles quickly.

A set has k(G) ≤ k exactly if each arm has a reply that settles at most k of its rows. So the search
branches on replies, and a packing LP bounds |G| / k at each node.
"""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import Adversary, Cover, Decision, Goal
from banditdim.instances.arrays import Floats, Ints
from banditdim.solver.engines.adversary import packing
from banditdim.solver.engines.adversary.replies import Given, Replies
from banditdim.solver.engines.cover.search import search_cover
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.engines.tree.search import search_tree
from banditdim.solver.search.anytime import Search, Value, last_answer
from banditdim.solver.search.budget import Budget


@dataclass(frozen=True)
class AdversaryAnswer:
    rows: tuple[int, ...]
    lower: Fraction
    upper: Fraction
    tree: Node | None = None
    """One that pulls a good arm, if its depth gave the upper bound."""


@dataclass(frozen=True)
class _Node:
    """Replies for some arms. Smaller k than `least` are done with, and `bound` holds for the rest."""

    given: Given
    least: int
    bound: Fraction


def search_adversary(
    problem: Adversary, budget: Budget, ceiling: Value | None = None
) -> Search[AdversaryAnswer]:
    """The search ends at a `ceiling` that is known to hold."""
    cover = next(search_cover(Cover(problem.good), budget))
    yield (best := AdversaryAnswer((0,), Fraction(1), Fraction(min(cover.upper, ceiling or cover.upper))))
    search = _Search(Replies(problem, budget), best, budget)
    yield search.best
    for rows in search.replies.greedy_sets():
        yield search.offer(rows)
    with closing(search.run()) as steps:
        for step, _ in enumerate(steps):
            yield search.best
            if step == 3 and problem.lowest is None:  # With exact replies, a tree's depth is a bound too.
                trees = search_tree(Decision(Goal.PULL, problem.replies, problem.good), budget, prove=False)
                if (found := last_answer(trees)).upper <= search.best.upper:
                    search.best = replace(search.cap(Fraction(found.upper)), tree=found.tree)
                    yield search.best


class _Search:
    def __init__(self, replies: Replies, best: AdversaryAnswer, budget: Budget) -> None:
        self.replies, self.best, self._budget = replies, best, budget
        self._narrowest = int(replies.heaviest(np.arange(replies.count))[0].min())
        self.cap(Fraction(self._narrowest + 1))

    def cap(self, upper: Fraction) -> AdversaryAnswer:
        self.best = replace(self.best, upper=max(self.best.lower, min(self.best.upper, upper)))
        return self.best

    def offer(self, rows: Ints) -> AdversaryAnswer:
        if len(rows) and (ratio := Fraction(len(rows), self.replies.settled(rows))) > self.best.lower:
            self.best = replace(self.best, rows=tuple(sorted(rows.tolist())), lower=ratio)
        return self.best

    def _needed(self, k: int) -> int:
        return self.best.lower.numerator * k // self.best.lower.denominator + 1

    def _live(self, least: int, bound: Fraction) -> Iterator[tuple[int, int]]:
        """Each k that could beat the best, with the most rows that it could have."""
        bound = min(bound, self.best.upper)
        for k in range(least, self.replies.count):
            # The rows that a pull does not settle share one reply.
            room = min(self.replies.count, self._narrowest + k)
            if self._needed(k) > room:
                return
            if (most := min(room, bound.numerator * k // bound.denominator)) >= self._needed(k):
                yield k, most

    def run(self) -> Search[AdversaryAnswer]:
        stack, done = [_Node(Given({}, (), self._budget.strategy.symmetry_patience), 1, self.best.upper)], 0
        while stack:
            self._budget.check()
            stack += self._expand(stack.pop())
            if (done := done + 1) < 10 or done % 20 == 0 or not stack:
                live = self._live(
                    min((n.least for n in stack), default=1),
                    max((n.bound for n in stack), default=Fraction(0)),
                )
                self.cap(max((Fraction(most, k) for k, most in live), default=Fraction(0)))
            yield self.best

    def _expand(self, node: _Node) -> list[_Node]:
        k, _ = next(self._live(node.least, node.bound), (0, 0))
        if not k:
            return []
        unsettled = self._needed(k) - k
        settles = self.replies.settles(node.given, unsettled)
        shares, bound = packing.relaxation(settles, k, self._budget)
        node = _Node(node.given, k, min(bound, node.bound))
        if next(self._live(k, node.bound), (0, 0))[0] != k:
            return [node]
        rows = packing.rounded(settles, k, shares)
        self.offer(rows)
        if children := self._branched(node, shares, unsettled):
            return children
        if len(rows) < math.floor(node.bound * k) and (
            len(rows) < self._needed(k) or self.replies.settled(rows) <= k
        ):
            rows = packing.largest(settles, k, self._needed(k), self._budget)
            self.offer(rows)
        if len(rows) < self._needed(k):
            return [replace(node, least=k + 1)]
        return self._branched(node, np.isin(np.arange(len(shares)), rows) / k, unsettled) or [node]

    def _branched(self, node: _Node, shares: Floats, unsettled: int) -> list[_Node]:
        if (arm := self.replies.overloaded(shares, node.given.decided, unsettled)) is None:
            return []
        branches = self.replies.branches(node.given, arm, shares, unsettled)[0]
        # With no reply left there is no child, and a bound of 0 says so.
        return [replace(node, given=given) for given in reversed(branches)] or [
            replace(node, bound=Fraction(0))
        ]
