"""The tree engine: covers bound the depth from both sides, and a pruned search closes the gap."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from banditdim.formulations.problems import Cover, Decision, Goal
from banditdim.solver.engines.cover.search import search_cover
from banditdim.solver.engines.tree.bounds import counting_bound
from banditdim.solver.engines.tree.nodes import Builder, Node
from banditdim.solver.engines.tree.orbits import TreeSearch
from banditdim.solver.engines.tree.partitions import commonest, reply_codes
from banditdim.solver.search.anytime import Search, Value, least
from banditdim.solver.search.budget import Budget, Effort


@dataclass(frozen=True)
class TreeAnswer:
    """`arms` meet the goal if all are pulled. They are the witness until there has been time for a tree."""

    goal: Goal
    lower: int
    arms: tuple[int, ...]
    tree: Node | None = None

    @property
    def upper(self) -> int:
        return len(self.arms) if self.tree is None else self.tree.depth

    def with_tree(self, tree: Node) -> "TreeAnswer":
        return replace(self, tree=tree) if tree.depth < self.upper + (self.tree is None) else self


def search_tree(
    problem: Decision, budget: Budget, enough: Value = 0, hint: Sequence[int] = (), prove: bool = True
) -> Search[TreeAnswer]:
    """Without `prove`, the search ends with the greedy tree."""
    goal, good = problem.goal, problem.good
    if goal is Goal.IDENTIFY:
        best = TreeAnswer(goal, 0, tuple(range(good.shape[1])))
    else:
        best = TreeAnswer(goal, 0, next(search_cover(Cover(good), budget, hint=hint)).columns)
    yield best
    builder = Builder(problem, budget)
    if goal is not Goal.IDENTIFY:
        best = best.with_tree(builder.along(best.arms))
    yield (best := replace(best, lower=counting_bound(builder)))
    if goal is not Goal.IDENTIFY:
        # An adversary that always gives each arm's commonest reply is rid of a row only by these cells.
        codes = reply_codes(problem.replies, good, budget)
        settles = codes != commonest(codes, budget)
        if is_cover := np.array_equal(settles, good):
            last = goal is Goal.NAME  # The good arm is named, not pulled.
            with closing(
                search_cover(Cover(good), budget, enough + last, best.arms, 0 if prove else math.inf)
            ) as covers:
                for cover in covers:
                    if cover.upper < len(best.arms):
                        best = replace(best.with_tree(builder.along(cover.columns)), arms=cover.columns)
                    yield (best := replace(best, lower=max(best.lower, cover.lower - last)))
    if best.upper <= max(enough, best.lower) and best.tree is not None:
        return
    yield (best := best.with_tree(builder.greedy()))
    if not prove:
        return
    if goal is not Goal.IDENTIFY and not is_cover and settles.size <= budget.strategy.adversary_cover_cells:
        for cover in search_cover(Cover(settles), budget, best.lower, spared=math.inf):
            yield (best := replace(best, lower=max(best.lower, cover.lower - (goal is Goal.NAME))))
            if cover.lower == cover.upper:
                break

    exhaustive = TreeSearch(builder, best.upper)

    def test(answer: TreeAnswer, depth: int, effort: Effort) -> TreeAnswer:
        tree = exhaustive.within(depth, effort)
        return replace(answer, lower=depth + 1) if tree is None else answer.with_tree(tree)

    yield from least(best, test, budget, enough)
