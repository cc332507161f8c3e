"""Sets of rows that are likely to have a large ratio."""

from collections.abc import Iterator

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.solver.engines.adversary.replies import Replies
from banditdim.solver.search.budget import Budget

_CELLS = 30_000_000
"""For all the starts together. Adding a row passes over the table."""
_MOST_STARTS = 12
_ROWS_FOR_A_START = 5
_ROWS_WITHOUT_GAIN = 8


def greedy_sets(replies: Replies, budget: Budget) -> Iterator[Ints]:
    """From a few random starts, add the row that keeps k lowest, and keep the best stage."""
    rng = np.random.RandomState(0)
    additions_left = max(3, _CELLS // replies.places.size)
    for _ in range(min(1 + replies.count // _ROWS_FOR_A_START, _MOST_STARTS)):
        if additions_left == 0:
            return
        growing = _GrowingSet(replies.places, rng)
        best_ratio = 1.0
        best_size = 1
        while additions_left > 0 and len(growing.rows) < min(
            replies.count, 2 * best_size + _ROWS_WITHOUT_GAIN
        ):
            budget.check()
            additions_left -= 1
            ratio = growing.add_a_row()
            if ratio > best_ratio:
                best_ratio = ratio
                best_size = len(growing.rows)
        yield np.array(growing.rows[:best_size])


class _GrowingSet:
    def __init__(self, places: Ints, rng: np.random.RandomState) -> None:
        arms, count = places.shape
        self._places = places
        self._is_unsettled = places >= 0
        self._good_arms = (places < 0).sum(axis=0)
        self._tie_breaks = rng.rand(count)
        self._is_taken = np.zeros(count, bool)
        self._alike = np.zeros_like(places)
        """For each arm and row, how many rows of the set have that row's reply."""
        self._most_left = np.zeros((arms, 1), places.dtype)
        self.rows: list[int] = []
        self._take(int(rng.randint(count)))

    def _take(self, row: int) -> None:
        self.rows.append(row)
        self._is_taken[row] = True
        self._alike += (self._places == self._places[:, row, None]) & self._is_unsettled
        self._most_left = np.maximum(self._most_left, self._alike[:, row, None])

    def add_a_row(self) -> float:
        """Return |G| / k(G). Of rows that are as good, it takes one that leaves few arms at the limit."""
        left_with_row = np.maximum(self._most_left, self._alike + self._is_unsettled)
        left_by_best_arm = left_with_row.min(axis=0)
        crowding = (left_with_row == left_by_best_arm).sum(axis=0) + self._good_arms + self._tie_breaks
        row = int(np.lexsort((crowding, -left_by_best_arm, self._is_taken))[0])
        self._take(row)
        return len(self.rows) / (len(self.rows) - int(left_by_best_arm[row]))
