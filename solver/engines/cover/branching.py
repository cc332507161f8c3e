"""Branching over bitsets. It wins where the answer is small and LP bounds are useless."""

import math
from collections.abc import Sequence

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.kernels import branching as kernel
from banditdim.solver.kernels.running import Outcome, Runner
from banditdim.solver.kernels.words import packed
from banditdim.solver.search.budget import Budget, Effort, Undecided


class Branching:
    """Each row weighs 1, unless it is given a positive whole weight."""

    def __init__(self, hits: Bools, weights: Sequence[int] | None = None) -> None:
        self._count, self._width = hits.shape
        sparsest_first = hits.sum(axis=1).argsort(kind="stable")
        ordered = hits[sparsest_first]
        self._columns_of = packed(ordered)
        self._rows_of = packed(ordered.T)
        self._is_weighted = weights is not None
        self._total = self._count if weights is None else sum(weights)
        self._number = np.int64 if self._total * self._width < 2**62 else object
        self._weights = np.ones(self._count, np.int64)
        if weights is not None:
            self._weights = np.array(weights, self._number)[sparsest_first]

    def within(self, size: int, effort: Effort, max_uncovered: int = 0) -> list[int] | None:
        """At most `size` columns that leave rows of weight at most `max_uncovered`, or else None."""
        columns, _ = self._search(size, max_uncovered, effort, trace_room=0)
        return columns

    def trace(self, size: int, max_uncovered: int, most: int, budget: Budget) -> Ints | None:
        """The depth and column of each branch of a search that fails; None if it succeeds.

        With more than `most` branches, it is `Undecided`.
        """
        columns, trace = self._search(size, max_uncovered, Effort(math.inf, budget), trace_room=most + 1)
        return trace if columns is None else None

    def _search(
        self, size: int, max_uncovered: int, effort: Effort, trace_room: int
    ) -> tuple[list[int] | None, Ints]:
        trace = np.zeros((trace_room, 2), np.int64)
        size = min(size, self._width)
        if self._total <= max_uncovered:
            return [], trace[:0]
        if size == 0:
            return None, trace[:0]

        problem = kernel.Problem(
            self._columns_of, self._rows_of, self._weights, self._is_weighted, int(size), int(max_uncovered)
        )
        stack = self._stack(size, max_uncovered)
        scratch = kernel.Scratch(np.zeros(size, self._number), np.zeros(self._columns_of.shape[1], np.uint64))
        runner = Runner(
            kernel.branch,
            (problem, stack, scratch, trace),
            kernel.Position(depth=0, is_new=True, traced=0),
            stride=self._width * (self._count if self._is_weighted else self._rows_of.shape[1]),
            can_compile=self._number is not object,
        )
        outcome = runner.run(effort)
        if outcome is Outcome.FULL:
            raise Undecided
        trace = trace[: runner.position.traced]
        if outcome is Outcome.EXHAUSTED:
            return None, trace
        return stack.chosen[: runner.position.depth + 1].tolist(), trace

    def _stack(self, size: int, max_uncovered: int) -> kernel.Stack:
        depths = size + 1
        stack = kernel.Stack(
            rows=np.zeros((depths, self._rows_of.shape[1]), np.uint64),
            needed=np.zeros(depths, self._number),
            columns=np.zeros((depths, self._columns_of.shape[1]), np.uint64),
            gains=np.zeros((depths, self._width), self._number),
            candidates=np.zeros((depths, self._columns_of.shape[1]), np.uint64),
            chosen=np.zeros(depths, np.int64),
        )
        stack.rows[0] = packed(np.ones((1, self._count), bool))
        stack.columns[0] = packed(np.ones((1, self._width), bool))
        stack.needed[0] = self._total - max_uncovered
        return stack
