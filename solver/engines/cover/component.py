"""One component of a reduced cover, and the stages that narrow its bounds in this process."""

from collections.abc import Generator
from contextlib import suppress

import numpy as np

from banditdim.instances.arrays import Bools, Floats
from banditdim.instances.hits import Hits, block, covered, dense, members, nonzeros
from banditdim.instances.limits import CELL_LIMIT
from banditdim.solver.backends.cores import has_no_cover
from banditdim.solver.engines.cover import bounds, frontier, routes
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.local_search import LocalSearch
from banditdim.solver.engines.cover.reductions import Block
from banditdim.solver.search.budget import Budget, Effort, OutOfTime, Undecided

Stage = Generator[None, None, None]
"""It yields whenever a bound may have moved."""


class Component:
    """`duals` are weights on the rows that prove `certified`. A cover of `enough` columns need not shrink."""

    def __init__(self, hits: Hits, own: Block, is_hinted: Bools, budget: Budget) -> None:
        self.block, self.budget, self.enough = own, budget, 0
        self.hits = block(hits, own.rows, own.columns)
        self.cells, self.is_large = (
            len(own.rows) * len(own.columns),
            routes.is_large(self.hits, budget.strategy),
        )
        hinted = np.flatnonzero(is_hinted[own.columns]).tolist()
        is_enough = self.is_large and covered(self.hits, hinted).all()
        self.cover = hinted if is_enough else bounds.greedy(self.hits, budget)
        self.offer(hinted)
        quick, self.duals = bounds.quick_packing(self.hits, budget), np.zeros(len(own.rows))
        self.duals[list(quick.weights)] = np.array(list(quick.weights.values())) / quick.load
        self.lower = self.certified = quick.bound()

    @property
    def target(self) -> int:
        return max(self.lower, self.enough)

    @property
    def is_open(self) -> bool:
        return len(self.cover) > self.target

    def offer(self, columns: list[int]) -> None:
        if len(columns) < len(self.cover) and covered(self.hits, columns).all():
            self.cover = columns

    def take_relaxation(self, amounts: Floats, duals: Floats) -> None:
        if (certified := bounds.Packing.of_duals(self.hits, duals).bound()) >= self.lower:
            self.lower, self.certified, self.duals = certified, certified, duals
        self.offer(bounds.greedy(self.hits, self.budget, amounts + 1e-3))


def walk_if_large(part: Component) -> Stage:
    if part.cells > part.budget.strategy.walk_first_cells and not part.is_large:
        yield from _walk(part, part.budget.strategy.short_walk)


def relax(part: Component) -> Stage:
    if not part.is_large:  # The race solves that LP.
        part.take_relaxation(*bounds.relaxation(part.hits, part.budget))
        yield None


def branch_briefly(part: Component) -> Stage:
    yield from _branch(part, part.budget.strategy.short_branching)


def walk_if_small(part: Component) -> Stage:
    if part.cells <= part.budget.strategy.walk_first_cells:
        yield from _walk(part, part.budget.strategy.short_walk)


def branch_at_length(part: Component) -> Stage:
    """If branching does not end soon, a long walk comes before the rest, for a cover to fall back on."""
    strategy = part.budget.strategy
    if routes.suits_branching(part.hits, len(part.cover), strategy):
        yield from _branch(part, min(strategy.raced_walk, strategy.long_branching))
        yield from _walk(part, strategy.raced_walk // 10, is_patient=True)
        yield from _branch(part, strategy.long_branching)


def seek_cores(part: Component) -> Stage:
    """MaxSAT for a moment in this process, which costs less than starting it in another."""
    strategy = part.budget.strategy
    if not part.is_large and routes.suits_cores(part.hits, len(part.cover) - part.certified, strategy):
        with suppress(Undecided):
            rows = [[column + 1 for column in row] for row in members(part.hits)]
            if has_no_cover(
                rows, part.hits.shape[1], len(part.cover) - 1, strategy.short_conflicts, part.budget
            ):
                part.lower = len(part.cover)
                yield None


def follow_frontier(part: Component) -> Stage:
    """It gives the least size but no cover, so the walk has to find one."""
    strategy = part.budget.strategy
    if not routes.suits_frontier(part.hits, len(part.cover) - part.certified, strategy):
        return
    if (order := frontier.narrow_order(part.hits, part.budget)) is None:
        return
    for steps in (strategy.frontier_steps // 400, strategy.frontier_steps):  # A better cover prunes more.
        least = 0
        with suppress(OutOfTime, Undecided):
            effort = Effort(steps, part.budget.share(0.9))
            part.lower = least = frontier.least_size(part.hits[:, order], part.duals, len(part.cover), effort)
            yield None
        yield from _walk(part, strategy.raced_walk // 10, is_patient=True)
        if least or not part.is_open:
            return


def branch_on_orbits(part: Component) -> Stage:
    """It proves the walk's cover least, or nothing. So it leaves time to a solver, which raises the bound by
    steps.
    """
    if part.is_large or not routes.suits_orbits(part.hits, part.budget):
        return
    from banditdim.solver.engines.cover.branch_and_bound import CoverExists, refute_cover

    yield from _walk(part, part.budget.strategy.raced_walk // 10, is_patient=True)
    with suppress(OutOfTime, CoverExists):
        if part.is_open:
            refute_cover(part.hits, len(part.cover) - 1, part.budget.share(0.9))
            part.lower = len(part.cover)
            yield None


def _walk(part: Component, steps: int, is_patient: bool = False) -> Stage:
    """Unless it is patient, the walk ends early once it has long found nothing."""
    if not part.is_open or (size := nonzeros(part.hits)) > steps // 3:
        return
    search = LocalSearch(part.hits, part.cover)
    while len(part.cover) > max(part.target, 2) and search.work < (
        steps if is_patient else min(steps, 4 * search.found_at + 120 * size)
    ):
        search.run(steps // 50 + 1, part.target, part.budget)
        if search.size < len(part.cover):
            part.offer(search.cover)
            yield None


def _branch(part: Component, steps: int) -> Stage:
    if not part.is_open or part.cells > min(64 * steps, CELL_LIMIT):
        return
    branching, effort = Branching(dense(part.hits)), Effort(steps, part.budget)
    with suppress(Undecided):
        while part.is_open:
            if (smaller := branching.within(len(part.cover) - 1, effort)) is None:
                part.lower = len(part.cover)
            else:
                part.offer(smaller)
            yield None
