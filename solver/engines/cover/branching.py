"""Branching over bitsets. It wins where the answer is small and LP bounds are useless."""

import math
from collections.abc import Sequence

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.kernels import branching as kernel
from banditdim.solver.kernels.running import Runner
from banditdim.solver.kernels.words import FOUND, FULL, packed
from banditdim.solver.search.budget import Budget, Effort, Undecided


class Branching:
    """Each row weighs 1, unless it is given a positive whole weight."""

    def __init__(self, hits: Bools, weights: Sequence[int] | None = None) -> None:
        order = hits.sum(axis=1).argsort(kind="stable")
        self._count, self._width = hits.shape
        self._of_row, self._of_column = packed(hits[order]), packed(hits[order].T)
        self._is_weighted, self._total = weights is not None, len(hits) if weights is None else sum(weights)
        self._kind = np.int64 if self._total * self._width < 2**62 else object
        self._weights = (
            np.ones(len(hits), np.int64) if weights is None else np.array(weights, self._kind)[order]
        )

    def within(self, size: int, effort: Effort, spare: int = 0) -> list[int] | None:
        """At most `size` columns that miss rows of weight at most `spare`, or None if there are none."""
        return self._search(size, effort, spare, np.zeros((0, 2), np.int64))[0]

    def trace(self, size: int, most: int, spare: int, budget: Budget) -> Ints | None:
        """The depth and column of each branch, in order, if there are at most so many; None if there is a
        cover.
        """
        found, room = self._search(
            size, Effort(math.inf, budget), spare, path := np.zeros((most + 1, 2), np.int64)
        )
        return path[room:][::-1] if found is None else None

    def _search(self, size: int, effort: Effort, spare: int, path: Ints) -> tuple[list[int] | None, int]:
        size = min(size, self._width)
        if self._total <= spare or not size:
            return [] if self._total <= spare else None, len(path)
        span, reach = self._of_column.shape[1], self._of_row.shape[1]
        state = np.zeros(kernel.STATE, self._kind)
        state[kernel.IS_NEW :] = 1, size, spare, span, reach, self._width, self._is_weighted, len(path) or -1
        rows, columns, candidates = (np.zeros((size + 1, words), np.uint64) for words in (span, reach, reach))
        rows[0], columns[0] = (packed(np.ones((1, count), bool)) for count in (self._count, self._width))
        gains, (needed, best) = np.zeros(size * self._width, self._kind), np.zeros((2, size + 1), self._kind)
        needed[0], chosen = self._total - spare, np.zeros(size, np.int64)
        stride = self._width * (self._count if self._is_weighted else span)
        problem = (self._of_row, self._of_column, self._weights)
        runner = Runner(
            kernel.branch,
            stride,
            state,
            *problem,
            rows,
            columns,
            candidates,
            gains,
            needed,
            best,
            chosen,
            path,
        )
        if (ending := runner.run(effort)) == FULL:
            raise Undecided
        return chosen[: state[kernel.DEPTH] + 1].tolist() if ending == FOUND else None, int(
            state[kernel.ROOM]
        )
