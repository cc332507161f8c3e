"""Local search for a smaller cover. Runs repeat exactly."""

from contextlib import suppress

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.kernels import local_search as kernel
from banditdim.solver.kernels.running import Runner
from banditdim.solver.search.budget import Budget, Effort, Undecided


class LocalSearch:
    """It uses only these `columns`, and those of the cover. `cover` is the best so far, found at
    `found_at`.
    """

    def __init__(self, hits: Bools, cover: list[int], columns: Ints | None = None, seed: int = 1) -> None:
        self.cover, self.found_at, self.work = cover, 0, 0
        self._columns = np.arange(hits.shape[1]) if columns is None else np.union1d(columns, cover)
        hits, chosen = hits[:, self._columns], self._columns.searchsorted(cover)
        (count, width), times = hits.shape, hits[:, chosen].sum(axis=1)
        score = np.zeros(width, np.int64)
        score[chosen] = hits[np.ix_(times == 1, chosen)].sum(axis=0)
        self._state, self._chosen = np.array([0, 0, len(cover), 0, 0, seed]), chosen
        lists = [
            part
            for each in (hits, hits.T)
            for part in (np.append(0, each.sum(axis=1).cumsum()), np.nonzero(each)[1].astype(np.int32))
        ]
        of_rows = (*np.zeros((2, count), np.int64), times, hits[:, chosen] @ chosen, np.ones(count, np.int64))
        of_columns = (score, np.zeros(width, np.int64), np.ones(width, np.int64))
        self._runner = Runner(kernel.walk, 1, self._state, *lists, chosen, *of_rows, *of_columns)

    def run(self, steps: int, enough: int, budget: Budget) -> None:
        """Search for about so many steps, or until the cover has `enough` columns."""
        effort = Effort(steps, budget)
        with suppress(Undecided):
            while len(self.cover) > max(enough, 2):
                self._runner.run(effort)
                self.cover = sorted(self._columns[self._chosen[: self._state[kernel.SIZE]]].tolist())
                self.found_at = int(self._state[0])
        self.work = int(self._state[0])
