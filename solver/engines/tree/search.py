"""The tree engine: covers bound the depth from both sides, and a pruned search closes the gap."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace

import numpy as np

from banditdim.formulations.problems import Decision, Goal
from banditdim.instances.arrays import Bools
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.engines.cover.search import search_cover
from banditdim.solver.engines.tree.bounds import counting_bound
from banditdim.solver.engines.tree.builder import Builder
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.engines.tree.orbits import TreeSearch
from banditdim.solver.engines.tree.partitions import commonest, reply_codes
from banditdim.solver.search.anytime import Search, Value, first_answer, least
from banditdim.solver.search.budget import Budget, Effort, Undecided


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
        is_better = tree.depth < self.upper or (tree.depth == self.upper and self.tree is None)
        return replace(self, tree=tree) if is_better else self

    def with_lower(self, lower: int) -> "TreeAnswer":
        return replace(self, lower=max(self.lower, lower))


def search_tree(
    problem: Decision,
    budget: Budget,
    enough: Value = 0,
    hint: Sequence[int] = (),
    is_quick: bool = False,
    guides: Sequence[Node] = (),
) -> Search[TreeAnswer]:
    """`hint` may be a cover of the good arms, and `guides` are trees for other goals on the same table.

    If it `is_quick`, the search ends with the greedy tree.
    """
    has_good_arms = problem.goal is not Goal.IDENTIFY
    is_met_by_a_cover = problem.goal is Goal.PULL or (has_good_arms and problem.shows_rewards)
    arms = tuple(range(problem.good.shape[1]))
    if is_met_by_a_cover:
        arms = first_answer(search_cover(Incidence(problem.good), budget, hint=hint)).columns
    best = TreeAnswer(problem.goal, 0, arms)
    for guide in guides:  # Following a tree costs no more than reading it, so it needs no deadline.
        best = best.with_tree(Builder(problem, Budget()).following(guide))
    yield best

    builder = Builder(problem, budget)
    if is_met_by_a_cover:
        best = best.with_tree(builder.along(best.arms))
    best = best.with_lower(counting_bound(builder))
    if (
        best.tree is None and best.lower == best.upper
    ):  # The search ends here, and a tree says more than arms.
        best = best.with_tree(builder.greedy())
    yield best

    settles = _settled_by_commonest_replies(problem, budget) if has_good_arms else None
    if is_met_by_a_cover and settles is not None and np.array_equal(settles, problem.good):
        best = yield from _as_a_cover(builder, best, enough, is_quick)
        settles = None
    if best.tree is not None and best.upper <= max(enough, best.lower):
        return
    best = best.with_tree(builder.greedy())
    yield best
    if is_quick:
        return

    if settles is not None and settles.size <= budget.strategy.adversary_cover_cells:
        for cover in search_cover(Incidence(settles), budget, best.lower, is_quick=True):
            best = best.with_lower(cover.lower - _unpulled(problem))
            yield best

    exhaustive = TreeSearch(builder, best.upper)

    def test(answer: TreeAnswer, depth: int, effort: Effort) -> TreeAnswer:
        tree = exhaustive.within(depth, effort)
        return answer.with_lower(depth + 1) if tree is None else answer.with_tree(tree)

    yield from least(best, test, budget, enough)


def shallower_trees(problem: Decision, depth: int, budget: Budget) -> Iterator[Node]:
    """Trees of ever less than this depth, as far as a brief search finds them."""
    search = TreeSearch(Builder(problem, budget), depth)
    effort = Effort(budget.strategy.brief_tree_search, budget)
    with suppress(Undecided):
        while (tree := search.within(depth - 1, effort)) is not None:
            yield tree
            depth = tree.depth


def _unpulled(problem: Decision) -> int:
    """How many arms of a cover a tree need not pull: the last, if it is enough to name it."""
    return 1 if problem.goal is Goal.NAME else 0


def _settled_by_commonest_replies(problem: Decision, budget: Budget) -> Bools:
    """An adversary that always gives each arm's commonest reply is rid of a row only by these cells."""
    codes = reply_codes(problem.replies, problem.good, budget)
    return np.asarray(codes != commonest(codes, budget))


def _as_a_cover(
    builder: Builder, best: TreeAnswer, enough: Value, is_quick: bool
) -> Generator[TreeAnswer, None, TreeAnswer]:
    """Solve it as a cover, which it is if an arm that is not good always gives one reply."""
    unpulled = _unpulled(builder.problem)
    good = Incidence(builder.problem.good)
    with closing(
        search_cover(good, builder.budget, enough + unpulled, best.arms, is_quick=is_quick)
    ) as covers:
        for cover in covers:
            if cover.upper < len(best.arms):
                best = replace(best.with_tree(builder.along(cover.columns)), arms=cover.columns)
            best = best.with_lower(cover.lower - unpulled)
            yield best
    return best
