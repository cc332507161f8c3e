"""One component of a reduced cover, and the stages that narrow its bounds in this process."""

from collections.abc import Collection, Generator
from contextlib import suppress

import numpy as np

from banditdim.instances.arrays import Bools
from banditdim.solver.engines.cover import bounds, routes
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.local_search import LocalSearch
from banditdim.solver.engines.cover.reductions import Block
from banditdim.solver.search.budget import Budget, Effort, Undecided

Stage = Generator[None, None, None]
"""It yields whenever a bound may have moved."""


class Component:
    """`duals` are weights on the rows that prove `certified`. A cover of `enough` columns need not shrink."""

    def __init__(self, hits: Bools, block: Block, hint: Collection[int], budget: Budget) -> None:
        self.block, self.budget, self.enough = block, budget, 0
        self.hits = hits[np.ix_(block.rows, block.columns)]
        self.cover = bounds.greedy(self.hits, budget)
        self.offer(np.flatnonzero(np.isin(block.columns, list(hint))).tolist())
        disjoint = bounds.disjoint_rows(self.hits, budget)
        self.duals = np.isin(np.arange(len(block.rows)), list(disjoint.weights)).astype(float)
        self.lower = self.certified = disjoint.bound()

    @property
    def target(self) -> int:
        return max(self.lower, self.enough)

    @property
    def is_open(self) -> bool:
        return len(self.cover) > self.target

    def offer(self, columns: list[int]) -> None:
        if len(columns) < len(self.cover) and self.hits[:, columns].any(axis=1).all():
            self.cover = columns


def walk_if_large(part: Component) -> Stage:
    if part.hits.size > part.budget.strategy.walk_first_cells:
        yield from _walk(part, part.budget.strategy.short_walk)


def relax(part: Component) -> Stage:
    amounts, duals = bounds.relaxation(part.hits, part.budget)
    if (certified := bounds.Packing.of_duals(part.hits, duals).bound()) >= part.lower:
        part.lower, part.certified, part.duals = certified, certified, duals
    part.offer(bounds.greedy(part.hits, part.budget, amounts + 1e-3))
    yield None


def branch_briefly(part: Component) -> Stage:
    yield from _branch(part, part.budget.strategy.short_branching)


def walk_if_small(part: Component) -> Stage:
    if part.hits.size <= part.budget.strategy.walk_first_cells:
        yield from _walk(part, part.budget.strategy.short_walk)


def branch_at_length(part: Component) -> Stage:
    """If branching does not end soon, a long walk comes before the rest, for a cover to fall back on."""
    strategy = part.budget.strategy
    if routes.suits_branching(part.hits, len(part.cover), strategy):
        yield from _branch(part, min(strategy.raced_walk, strategy.long_branching))
        yield from _walk(part, strategy.raced_walk // 4, is_patient=True)
        yield from _branch(part, strategy.long_branching)


def _walk(part: Component, steps: int, is_patient: bool = False) -> Stage:
    """Unless it is patient, the walk ends early once it has long found nothing."""
    if not part.is_open or (nonzeros := int(np.count_nonzero(part.hits))) > steps // 3:
        return
    search = LocalSearch(part.hits, part.cover)
    while len(part.cover) > max(part.target, 2) and search.work < (
        steps if is_patient else min(steps, 4 * search.found_at + 120 * nonzeros)
    ):
        search.run(steps // 50 + 1, part.target, part.budget)
        if len(search.cover) < len(part.cover):
            part.offer(search.cover)
            yield None


def _branch(part: Component, steps: int) -> Stage:
    if not part.is_open or part.hits.size > 64 * steps:
        return
    branching, effort = Branching(part.hits), Effort(steps, part.budget)
    with suppress(Undecided):
        while part.is_open:
            if (smaller := branching.within(len(part.cover) - 1, effort)) is None:
                part.lower = len(part.cover)
            else:
                part.offer(smaller)
            yield None
