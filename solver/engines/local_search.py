"""Row-weighting local search for small covers.

One function does the work. Short runs interpret it, on lists; long runs compile it with numba, on arrays,
in a child process, so that neither the import nor the compilation can delay a deadline.
"""

import os
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

import numpy as np

from banditdim.instances.arrays import Bools, Floats
from banditdim.solver.budget import Budget

_SIZE, _UNHIT, _WORK = 0, 1, 4  # Places in the state, which also holds the step and the random seed.
_ROUND = 500_000_000


def _walk(
    row_start: Any,
    row_columns: Any,
    column_start: Any,
    column_rows: Any,
    chosen: Any,
    unhit: Any,
    unhit_at: Any,
    times: Any,
    owner: Any,
    weight: Any,
    score: Any,
    moved: Any,
    is_open: Any,
    state: Any,
    until: int,
) -> None:
    """From a cover, drop a column; then swap columns until all rows are hit or the work reaches `until`.

    `score` is the weight of the rows that a column would newly hit, or alone hits if it is chosen. A row
    gains weight while it is unhit. `owner` sums a row's chosen columns, so it names a sole one. A dropped
    column stays closed until a row that it hits changes.
    """
    size, count, step, random, work = state[0], state[1], state[2], state[3], state[4]
    while work < until:
        step += 1
        shrinking = count == 0
        place = -1
        for i in range(size):
            column = chosen[i]
            if not shrinking and size > 2 and moved[column] >= step - 2 and moved[column] > 0:
                continue
            best = chosen[place]
            if (
                place < 0
                or score[column] < score[best]
                or (score[column] == score[best] and moved[column] < moved[best])
            ):
                place = i
        if place < 0:
            place = 0
        dropped = chosen[place]
        size -= 1
        chosen[place] = chosen[size]
        work += size + column_start[dropped + 1] - column_start[dropped]
        for i in range(column_start[dropped], column_start[dropped + 1]):
            row = column_rows[i]
            times[row] -= 1
            owner[row] -= dropped
            if times[row] == 1:
                score[owner[row]] += weight[row]
            elif times[row] == 0:
                unhit[count], unhit_at[row] = row, count
                count += 1
                score[dropped] -= weight[row]
                work += row_start[row + 1] - row_start[row]
                for j in range(row_start[row], row_start[row + 1]):
                    score[row_columns[j]] += weight[row]
                    is_open[row_columns[j]] = 1
        is_open[dropped], moved[dropped] = 0, step
        if not shrinking:
            random = random * 48271 % 2147483647
            row = unhit[random % count]
            added = -1
            for j in range(row_start[row], row_start[row + 1]):
                column = row_columns[j]
                if is_open[column] and (
                    added < 0
                    or score[column] > score[added]
                    or (score[column] == score[added] and moved[column] < moved[added])
                ):
                    added = column
            if added < 0:
                added = row_columns[row_start[row]]
            chosen[size], moved[added] = added, step
            size += 1
            work += column_start[added + 1] - column_start[added]
            for i in range(column_start[added], column_start[added + 1]):
                row = column_rows[i]
                if times[row] == 1:
                    score[owner[row]] -= weight[row]
                elif times[row] == 0:
                    count -= 1
                    unhit[unhit_at[row]], unhit_at[unhit[count]] = unhit[count], unhit_at[row]
                    score[added] += weight[row]
                    work += row_start[row + 1] - row_start[row]
                    for j in range(row_start[row], row_start[row + 1]):
                        score[row_columns[j]] -= weight[row]
                        is_open[row_columns[j]] = 1
                times[row] += 1
                owner[row] += added
            for i in range(count):
                row = unhit[i]
                weight[row] += 1
                work += row_start[row + 1] - row_start[row]
                for j in range(row_start[row], row_start[row + 1]):
                    score[row_columns[j]] += 1
        if count == 0:
            break
    state[0], state[1], state[2], state[3], state[4] = size, count, step, random, work


class LocalSearch:
    """`cover` is the best so far, found when the work done was `found_at`. Runs repeat exactly."""

    def __init__(self, hits: Bools, cover: list[int], compiled: bool = False, seed: int = 1) -> None:
        self.cover, self.found_at = cover, 0
        count, columns = hits.shape
        times = hits[:, cover].sum(axis=1)
        score = np.zeros(columns, dtype=np.int64)
        score[cover] = hits[np.ix_(times == 1, cover)].sum(axis=0)
        parts: list[Any] = [
            *(np.append(0, hits.sum(axis=1).cumsum()), np.nonzero(hits)[1]),
            *(np.append(0, hits.sum(axis=0).cumsum()), np.nonzero(hits.T)[1]),
            *(
                cover,
                np.zeros(count),
                np.zeros(count),
                times,
                hits[:, cover] @ np.array(cover),
                np.ones(count),
            ),
            *(score, np.zeros(columns), np.ones(columns), [len(cover), 0, 0, seed, 0]),
        ]
        arrays = [np.array(part, dtype=np.uint32 if i < 4 else np.int64) for i, part in enumerate(parts)]
        self._walk: Callable[..., None] = _walk
        self._arrays: list[Any] = arrays if compiled else [array.tolist() for array in arrays]
        if compiled:
            import numba

            self._walk = numba.njit(cache=True)(_walk)

    @property
    def work(self) -> int:
        return int(self._arrays[-1][_WORK])

    def run(self, work: int, enough: int) -> None:
        """Search for about this many operations, or until the cover has `enough` columns."""
        until, state = self.work + work, self._arrays[-1]
        while self.work < until and len(self.cover) > max(enough, 2):
            self._walk(*self._arrays, until)
            if state[_UNHIT] == 0:
                self.cover = sorted(map(int, self._arrays[4][: state[_SIZE]]))
                self.found_at = self.work


def job(
    budget: Budget, hits: Bools, duals: Floats, cover: list[int], enough: int
) -> Iterator[tuple[list[int], int, int]]:
    """In a child process, yield (cover, work when it was found, work so far).

    Where columns far outnumber rows, the search starts afresh now and then, mostly on those columns that
    the LP's duals value most: steps are cheaper there, and the best covers use few of the others.
    """
    parent = os.getppid()
    order, is_wide = (-(duals @ hits)).argsort(kind="stable"), hits.shape[1] > 3 * len(hits)
    found_at = done = 0
    for divisor in cycle((1, 2, 3, 2)):
        columns = np.union1d(order[: len(order) // divisor], cover)
        search = LocalSearch(
            hits[:, columns], columns.searchsorted(cover).tolist(), True, seed=1 + done % 2**30
        )
        while not is_wide or search.work < _ROUND:
            if budget.is_over or os.getppid() != parent or len(cover) <= max(enough, 2):
                return
            search.run(20_000_000, enough)
            if len(search.cover) < len(cover):
                cover, found_at = columns[search.cover].tolist(), done + search.found_at
            yield cover, found_at, done + search.work
        done += search.work
