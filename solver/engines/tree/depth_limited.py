"""The kernel that fits a set of rows under a given depth, with its arrays and its cache."""

import numpy as np

from banditdim.formulations.problems import Goal
from banditdim.instances.arrays import Ints
from banditdim.solver.engines.tree.nodes import Builder
from banditdim.solver.kernels import trees as kernel
from banditdim.solver.kernels.running import Runner
from banditdim.solver.kernels.words import FOUND, FULL
from banditdim.solver.search.budget import Effort

_FIRST_SLOTS = 1024


class DepthLimited:
    """What it learns of any set of rows serves all later questions, as far as the cache holds it."""

    def __init__(self, builder: Builder, deepest: int) -> None:
        problem, self._builder, self._strategy = builder.problem, builder, builder.budget.strategy
        (count, self._arms), self._is_pulled = problem.good.shape, problem.goal is Goal.PULL
        self._span = -(-count // 64)
        self._cells = builder.codes.astype(np.int32, order="C")
        self._cells += self._cells + problem.good
        self._salts = np.array(np.random.RandomState(0).randint(2**62, size=count, dtype=np.int64))
        self._state = np.zeros(kernel.STATE, np.int64)
        self._state[[kernel.ARMS, kernel.ROW_WORDS]] = self._arms, self._span
        self._state[[kernel.IS_PULLED, kernel.IS_NAMED]] = self._is_pulled, problem.goal is Goal.NAME
        sizes = (count, (deepest + 2) * kernel.FRAME, (deepest + 1) * self._arms)
        self._rows, self._frames, self._heaps = (np.zeros(size, np.int64) for size in sizes)
        sizes = (int(builder.codes.max()) + 1, 2 * count + self._arms + 1, deepest + 1)
        self._scratch, self.obstacles = (
            [np.zeros(size, np.int64) for size in sizes],
            np.zeros(self._arms, np.int64),
        )
        self._entries, self._keys = (
            np.zeros((1, kernel.ENTRY), np.int64),
            np.zeros((1, self._span), np.uint64),
        )
        self._grow()

    @property
    def was_cut(self) -> bool:
        """Whether the last failure may be due to its width."""
        return bool(self._state[kernel.EVENT] == kernel.CUT)

    def first_pull(self, rows: Ints, pulls: int, width: int, effort: Effort) -> int | None:
        """The root of a tree with so many pulls before its last nodes, each among the `width` most even."""
        self.obstacles[:] = -1
        self._runner.stride = 2 * len(rows) * self._arms
        self._rows[: len(rows)], self._frames[[kernel.START, kernel.END]] = rows, (0, len(rows))
        self._state[kernel.DEPTH : kernel.WIDTH + 1] = 0, kernel.ENTERED, pulls, width
        while (ending := self._runner.run(effort)) == FULL:
            self._grow()
        return int(self._frames[kernel.ARM]) if ending == FOUND else None

    def _grow(self) -> None:
        """Once the cache may grow no more, each new set takes the place of an old one."""
        most = max(2, self._strategy.cache_bytes // (8 * (kernel.ENTRY + self._span)) * 3 // 4)
        slots, used = min(most, max(_FIRST_SLOTS, 4 * len(self._entries))), self._keys[1:].any(axis=1)
        places = 1 + self._entries[1:, kernel.HASH][used] % slots
        entries, keys = (
            np.zeros((1 + slots, old.shape[1]), old.dtype) for old in (self._entries, self._keys)
        )
        places, first = np.unique(places, return_index=True)
        kept = 1 + np.flatnonzero(used)[first]
        entries[places], keys[places] = self._entries[kept], self._keys[kept]
        self._entries, self._keys = entries, keys
        self._state[[kernel.SLOTS, kernel.STORED]] = slots, len(places) if slots < most else -(2**62)
        stack: list[Ints] = [self._rows, self._frames, self._heaps]
        self._runner = Runner(
            kernel.fit,
            2 * self._cells.size,
            self._state,
            self._cells,
            self._salts,
            *stack,
            entries,
            keys,
            *self._scratch,
            self.obstacles,
        )
