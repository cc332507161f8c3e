"""Local search for a smaller cover. Runs repeat exactly."""

from contextlib import suppress

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.hits import Hits, lists, loads
from banditdim.solver.kernels import local_search as kernel
from banditdim.solver.kernels.running import Runner
from banditdim.solver.kernels.words import WORK
from banditdim.solver.search.budget import Budget, Effort, Undecided


class LocalSearch:
    """It uses only these `columns`, and those of the cover. Its best cover has `size` columns, since
    `found_at`.
    """

    def __init__(self, hits: Hits, cover: list[int], columns: Ints | None = None, seed: int = 1) -> None:
        self._columns = np.arange(hits.shape[1]) if columns is None else np.union1d(columns, cover)
        hits, chosen = hits if columns is None else hits[:, self._columns], self._columns.searchsorted(cover)
        self.size, self.found_at, self._best = len(cover), 0, chosen.copy()
        count, width = hits.shape
        is_chosen = np.bincount(chosen, minlength=width)
        times, owners = loads(is_chosen, hits.T), loads(is_chosen * np.arange(width), hits.T)
        score = np.bincount(owners[times == 1], minlength=width)
        self._state, self._chosen = np.array([0, 0, len(cover), 0, 0, seed]), chosen
        of_rows = (*np.zeros((2, count), np.int64), times, owners, np.ones(count, np.int64))
        of_columns = (score, np.zeros(width, np.int64), np.ones(width, np.int64))
        self._runner = Runner(
            kernel.walk, 1, self._state, *lists(hits), *lists(hits.T), chosen, *of_rows, *of_columns
        )

    @property
    def cover(self) -> list[int]:
        return sorted(self._columns[self._best].tolist())

    @property
    def work(self) -> int:
        return int(self._state[WORK])

    def run(self, steps: int, enough: int, budget: Budget) -> None:
        """Search for about so many steps, or until the cover has `enough` columns."""
        effort = Effort(steps, budget)
        with suppress(Undecided):
            while self.size > max(enough, 2):
                self._runner.run(effort)
                self.size, self.found_at = int(self._state[kernel.SIZE]), self.work
                self._best = self._chosen[: self.size].copy()
