"""The cover engine: bound, reduce, and take each component through the stages until its bounds meet."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace

import numpy as np

from banditdim.formulations.problems import Cover
from banditdim.instances.errors import SolverError
from banditdim.instances.hits import Hits, covered
from banditdim.solver.engines.cover import bounds, component
from banditdim.solver.engines.cover.bounds import Packing
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.component import Component, Stage
from banditdim.solver.engines.cover.race import race
from banditdim.solver.engines.cover.reductions import kernel
from banditdim.solver.search.anytime import Search, Value, last_answer
from banditdim.solver.search.budget import Budget, Effort, OutOfTime, Undecided

_QUICK_STAGES = (component.walk_if_large, component.relax, component.branch_briefly, component.walk_if_small)
_SLOW_STAGES = (
    component.branch_at_length,
    component.seek_cores,
    component.follow_frontier,
    component.branch_on_orbits,
    race,
)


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
    problem: Cover, budget: Budget, enough: Value = 0, hint: Sequence[int] = (), spared: float = 0
) -> Search[CoverAnswer]:
    """`hint` may be a cover. One of `enough` columns ends the search; one of `spared`, its slow stages."""
    hits = problem.hits
    cover = bounds.greedy(hits, budget)
    if hint and len(hint) <= len(cover) and covered(hits, hint).all():
        cover = list(hint)
    yield (best := CoverAnswer(tuple(cover), 1, Packing({0: 1})))
    quick = bounds.quick_packing(hits, budget)
    yield (best := CoverAnswer(best.columns, quick.bound(), quick))
    if best.upper <= max(enough, best.lower):
        return
    whole = _Whole(hits, best, budget)
    yield whole.answer()
    for stage in _QUICK_STAGES:
        yield from whole.run(stage, whole.parts, int(enough))
    # A large part goes first, since a hard small one could take all the time.
    for part in sorted(whole.parts, key=lambda each: not each.is_large):
        for stage in _SLOW_STAGES:
            yield from whole.run(stage, [part], int(min(max(enough, spared), whole.size)))


def cover_within(problem: Cover, size: int, budget: Budget) -> Sequence[int] | None:
    """A cover of at most `size` columns, or None if there is none."""
    with suppress(Undecided):
        return Branching(problem.hits).within(size, Effort(budget.strategy.short_branching, budget))
    answer = last_answer(
        search_cover(problem, budget, size), lambda found: not found.lower <= size < found.upper
    )
    if answer.lower <= size < answer.upper:
        raise OutOfTime
    return answer.columns if answer.upper <= size else None


class _Whole:
    """The components of a reduced cover, and the answer that they add up to."""

    def __init__(self, hits: Hits, best: CoverAnswer, budget: Budget) -> None:
        reduced, is_hinted = kernel(hits, budget), np.bincount(best.columns, minlength=hits.shape[1]) > 0
        self._hits, self._best, self._forced, self._certified = hits, best, reduced.forced, 0
        self.parts: list[Component] = []
        for own in reduced.blocks:
            budget.check()
            self.parts.append(Component(hits, own, is_hinted, budget))
        self.size = len(self._forced) + sum(len(part.cover) for part in self.parts)

    def run(
        self, stage: Callable[[Component], Stage], parts: list[Component], enough: int
    ) -> Search[CoverAnswer]:
        """An answer costs a pass over the whole, so after a small part among many there is none until the
        end.
        """
        is_stale = False
        try:
            for part in parts:
                others = self.size - len(part.cover)
                part.enough = enough - others  # The whole is small enough once this part is.
                if part.is_open:
                    with closing(stage(part)) as steps:
                        for _ in steps:
                            self.size, is_stale = others + len(part.cover), len(parts) > 10
                            if not is_stale:
                                yield self.answer()
        except OutOfTime:
            yield self.answer()
            raise
        if is_stale:
            yield self.answer()

    def answer(self) -> CoverAnswer:
        best, forced, hits = self._best, self._forced, self._hits
        columns = np.sort(np.concatenate([forced[:, 1], *(p.block.columns[p.cover] for p in self.parts)]))
        if not covered(hits, columns).all():
            raise SolverError("A solver returned a set of arms that is not a cover.")
        if (certified := len(forced) + sum(part.duals.sum() for part in self.parts)) > self._certified:
            # A dropped column hits no more of these rows than one that stayed.
            duals, self._certified = (
                np.bincount(forced[:, 0], minlength=hits.shape[0]).astype(float),
                certified,
            )
            for part in self.parts:
                duals[part.block.rows] = part.duals
            best = replace(best, packing=max(best.packing, Packing.of_duals(hits, duals), key=Packing.bound))
        lower = max(best.lower, len(forced) + sum(part.lower for part in self.parts))
        self._best = CoverAnswer(min(best.columns, tuple(columns.tolist()), key=len), lower, best.packing)
        return self._best
