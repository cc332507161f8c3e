"""Local search for a smaller cover. Runs repeat exactly."""

from contextlib import suppress

import numpy as np

from banditdim.instances.table.incidence import Incidence, Lists
from banditdim.solver.kernels import local_search as kernel
from banditdim.solver.kernels.running import Runner
from banditdim.solver.search.budget import Budget, Effort, Undecided

_SMALLEST = 2
"""The kernel drops a column and then swaps one, so it needs a cover of more than this."""


class LocalSearch:
    """`found_at` is the work that it had done at its best cover."""

    def __init__(self, hits: Incidence, cover: list[int]) -> None:
        self._chosen = np.array(cover, np.int64)
        self._best = self._chosen.copy()
        self.found_at = 0

        is_chosen = np.bincount(self._chosen, minlength=hits.width)
        times_covered = hits.transposed.loads(is_chosen)
        owner = hits.transposed.loads(is_chosen * np.arange(hits.width))
        of_rows = kernel.Rows(
            columns=_unsigned(hits.by_row),
            times_covered=times_covered,
            owner=owner,
            weight=np.ones(hits.count, np.int64),
            uncovered=np.zeros(hits.count, np.int64),
            place_in_uncovered=np.zeros(hits.count, np.int64),
        )
        of_columns = kernel.Columns(
            rows=_unsigned(hits.by_column),
            score=np.bincount(owner[times_covered == 1], minlength=hits.width),
            last_moved=np.zeros(hits.width, np.int64),
            may_enter=np.ones(hits.width, bool),
            chosen=self._chosen,
        )
        start = kernel.Position(size=len(cover), uncovered=0, move=0, random=1)
        self._runner = Runner(kernel.improve, (of_rows, of_columns), start)

    @property
    def cover(self) -> list[int]:
        return sorted(self._best.tolist())

    @property
    def size(self) -> int:
        return len(self._best)

    @property
    def work(self) -> int:
        return self._runner.work

    def can_improve(self, enough: int) -> bool:
        return self.size > max(enough, _SMALLEST)

    def run(self, steps: int, enough: int, budget: Budget) -> None:
        """Search for about so many steps, or until the cover has `enough` columns."""
        effort = Effort(steps, budget)
        with suppress(Undecided):
            while self.can_improve(enough):
                self._runner.run(effort)
                self._best = self._chosen[: self._runner.position.size].copy()
                self.found_at = self.work


def _unsigned(lists: Lists) -> kernel.Lists:
    return kernel.Lists(lists.starts.astype(np.uint64), lists.members.view(np.uint32))
