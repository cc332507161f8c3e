"""One component of a reduced cover, with what is known of it."""

from functools import cached_property

import numpy as np

from banditdim.instances.arrays import Bools
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.engines.cover import structure
from banditdim.solver.engines.cover.greedy import greedy_cover
from banditdim.solver.engines.cover.packing import Packing, quick_packing
from banditdim.solver.engines.cover.reductions import Block
from banditdim.solver.engines.cover.relaxation import Relaxed
from banditdim.solver.search.budget import Budget


class Component:
    """`duals` are weights on the rows that prove `certified`. A cover of `enough` columns need not shrink."""

    def __init__(self, whole: Incidence, block: Block, is_hinted: Bools, budget: Budget) -> None:
        self.block = block
        self.budget = budget
        self.strategy = budget.strategy
        self.hits = whole.block(block.rows, block.columns)
        self.is_large = structure.is_large(self.hits, self.strategy)
        self.enough = 0

        hinted = np.flatnonzero(is_hinted[block.columns]).tolist()
        if self.is_large and self.hits.is_covered_by(hinted):
            self.cover = hinted
        else:
            self.cover = greedy_cover(self.hits, budget)
            self.offer(hinted)

        packing = quick_packing(self.hits, budget)
        self.duals = packing.as_duals(self.hits.count)
        self.certified = packing.bound()
        self.lower = self.certified

    @cached_property
    def is_local(self) -> bool:
        return structure.is_local(self.hits, self.strategy)

    @property
    def target(self) -> int:
        return max(self.lower, self.enough)

    @property
    def is_open(self) -> bool:
        return len(self.cover) > self.target

    @property
    def gap(self) -> int:
        """How far the best cover lies above the LP's bound."""
        return len(self.cover) - self.certified

    def offer(self, columns: list[int]) -> None:
        if len(columns) < len(self.cover) and self.hits.is_covered_by(columns):
            self.cover = columns

    def take_relaxation(self, relaxed: Relaxed) -> None:
        bound = Packing.of_duals(self.hits, relaxed.duals).bound()
        if bound >= self.lower:
            self.duals = relaxed.duals
            self.certified = bound
            self.lower = bound
        # A column is cheap to the greedy cover if the LP takes much of it.
        self.offer(greedy_cover(self.hits, self.budget, costs=1 / (relaxed.amounts + 1e-3)))
