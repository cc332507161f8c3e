"""The cover engine: bound, reduce, and take each component through the stages until its bounds meet."""

import logging
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace

import numpy as np

from banditdim.instances.errors import SolverError
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.component import Component
from banditdim.solver.engines.cover.greedy import greedy_cover
from banditdim.solver.engines.cover.packing import Packing, quick_packing
from banditdim.solver.engines.cover.reductions import reduce
from banditdim.solver.engines.cover.stages import QUICK_STAGES, SLOW_STAGES, Stage
from banditdim.solver.search.anytime import Search, Value, decide
from banditdim.solver.search.budget import Budget, Effort, OutOfTime, Undecided

_MANY_PARTS = 10

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CoverAnswer:
    """`lower` rests on search where it is above the packing's bound."""

    columns: tuple[int, ...]
    lower: int
    packing: Packing

    @property
    def upper(self) -> int:
        return len(self.columns)


def search_cover(
    hits: Incidence,
    budget: Budget,
    enough: Value = 0,
    hint: Sequence[int] = (),
    known_lower: int = 0,
    is_quick: bool = False,
) -> Search[CoverAnswer]:
    """The fewest columns that hit every row. `hint` may be a cover. One of `enough` columns ends the search.

    A `known_lower` bound spares the slow stages. The quick ones still run, as they may give a certificate.
    """
    cover = greedy_cover(hits, budget)
    if hint and len(hint) <= len(cover) and hits.is_covered_by(hint):
        cover = list(hint)
    yield CoverAnswer(tuple(cover), 1, Packing({0: 1}))
    packing = quick_packing(hits, budget)
    first = CoverAnswer(tuple(cover), packing.bound(), packing)
    yield first
    if first.upper <= max(enough, first.lower):
        return

    whole = _ReducedCover(hits, first, budget)
    yield whole.answer()
    for stage in QUICK_STAGES:
        yield from whole.run(stage, whole.parts, int(enough))
    if is_quick:
        return
    # A large part goes first, since a hard small one could take all the time.
    for part in sorted(whole.parts, key=lambda each: not each.is_large):
        for stage in SLOW_STAGES:
            yield from whole.run(stage, [part], max(int(enough), known_lower))


def cover_within(hits: Incidence, size: int, budget: Budget) -> Sequence[int] | None:
    """A cover of at most `size` columns, or None if there is none."""
    with suppress(Undecided):
        return Branching(hits.array).within(size, Effort(budget.strategy.brief_branching, budget))
    answer = decide(search_cover(hits, budget, size), size)
    return answer.columns if answer.upper <= size else None


class _ReducedCover:
    """The components of a reduced cover, and the answer that they add up to."""

    def __init__(self, hits: Incidence, best: CoverAnswer, budget: Budget) -> None:
        reduction = reduce(hits, budget)
        self._hits = hits
        self._strategy = budget.strategy
        self._best = best
        self._forcing_rows = reduction.forcing_rows
        self._forced_columns = reduction.forced_columns
        self._sum_of_duals = 0.0

        is_hinted = np.bincount(best.columns, minlength=hits.width) > 0
        self.parts: list[Component] = []
        for block in reduction.blocks:
            budget.check()
            self.parts.append(Component(hits, block, is_hinted, budget))
        self._size = len(self._forced_columns) + sum(len(part.cover) for part in self.parts)

    def run(self, stage: Stage, parts: list[Component], enough: int) -> Search[CoverAnswer]:
        """An answer costs a pass over the whole, so among many parts there is none until the end."""
        if stage.name in self._strategy.skipped_stages:
            return
        is_stale = False
        try:
            for part in parts:
                others = self._size - len(part.cover)
                part.enough = enough - others  # The whole is small enough once this part is.
                if not part.is_open or not stage.applies(part):
                    continue
                with closing(stage.run(part, stage.effort(self._strategy))) as moves:
                    for _ in moves:
                        self._size = others + len(part.cover)
                        _log.debug("%s leaves a gap of %d", stage.name, len(part.cover) - part.lower)
                        if len(parts) > _MANY_PARTS:
                            is_stale = True
                        else:
                            yield self.answer()
        except OutOfTime:
            yield self.answer()
            raise
        if is_stale:
            yield self.answer()

    def answer(self) -> CoverAnswer:
        chosen = [part.block.columns[part.cover] for part in self.parts]
        columns = np.sort(np.concatenate([self._forced_columns, *chosen]))
        if not self._hits.is_covered_by(columns):
            raise SolverError("A solver returned a set of arms that is not a cover.")
        best = self._best
        if len(columns) < best.upper:
            best = replace(best, columns=tuple(columns.tolist()))
        lower = len(self._forced_columns) + sum(part.lower for part in self.parts)
        self._best = replace(best, lower=max(best.lower, lower), packing=self._packing())
        return self._best

    def _packing(self) -> Packing:
        """The parts' duals hold on the whole: a dropped column lies within one that stayed."""
        total = len(self._forcing_rows) + sum(part.duals.sum() for part in self.parts)
        if total <= self._sum_of_duals:
            return self._best.packing
        self._sum_of_duals = total
        duals = np.zeros(self._hits.count)
        duals[self._forcing_rows] = 1
        for part in self.parts:
            duals[part.block.rows] = part.duals
        return max(self._best.packing, Packing.of_duals(self._hits, duals), key=Packing.bound)
