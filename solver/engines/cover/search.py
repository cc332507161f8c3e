"""The cover engine: bound, reduce, and take each component through the stages until its bounds meet."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace

import numpy as np

from banditdim.formulations.problems import Cover
from banditdim.instances.arrays import Bools
from banditdim.instances.errors import SolverError
from banditdim.solver.engines.cover import bounds, component
from banditdim.solver.engines.cover.bounds import Packing
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.component import Component
from banditdim.solver.engines.cover.race import race
from banditdim.solver.engines.cover.reductions import Kernel, kernel
from banditdim.solver.search.anytime import Search, Value, last_answer
from banditdim.solver.search.budget import Budget, Effort, OutOfTime, Undecided

_QUICK_STAGES = (component.walk_if_large, component.relax, component.branch_briefly, component.walk_if_small)
_SLOW_STAGES = (component.branch_at_length, race)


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
    if hint and len(hint) <= len(cover) and hits[:, hint].any(axis=1).all():
        cover = list(hint)
    yield (best := CoverAnswer(tuple(cover), 1, Packing({0: 1})))
    disjoint = bounds.disjoint_rows(hits, budget)
    yield (best := CoverAnswer(best.columns, disjoint.bound(), disjoint))
    if best.upper <= max(enough, best.lower):
        return
    reduced = kernel(hits, budget)
    parts = [Component(hits, block, best.columns, budget) for block in reduced.blocks]
    yield (best := _joined(hits, reduced, parts, best, with_duals=True))
    for stage in (*_QUICK_STAGES, *_SLOW_STAGES):
        goal = int(enough if stage in _QUICK_STAGES else min(max(enough, spared), best.upper))
        for part in parts:
            # The whole is small enough once this part is.
            part.enough = goal - len(reduced.forced) - sum(len(p.cover) for p in parts if p is not part)
            if part.is_open:
                with closing(stage(part)) as steps:
                    for _ in steps:
                        yield (best := _joined(hits, reduced, parts, best, stage is component.relax))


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


def _joined(
    hits: Bools, reduced: Kernel, parts: list[Component], best: CoverAnswer, with_duals: bool
) -> CoverAnswer:
    columns = [*reduced.forced.values(), *(c for p in parts for c in p.block.columns[p.cover].tolist())]
    if not hits[:, columns].any(axis=1).all():
        raise SolverError("A solver returned a set of arms that is not a cover.")
    if with_duals:  # A dropped column hits no more of these rows than one that stayed.
        duals = np.zeros(len(hits))
        duals[list(reduced.forced)] = 1
        for part in parts:
            duals[part.block.rows] = part.duals
        best = replace(best, packing=max(best.packing, Packing.of_duals(hits, duals), key=Packing.bound))
    lower = max(best.lower, len(reduced.forced) + sum(part.lower for part in parts))
    return CoverAnswer(min(best.columns, tuple(sorted(columns)), key=len), lower, best.packing)
