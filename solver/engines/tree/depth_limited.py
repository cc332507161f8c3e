"""The kernel that fits a set of rows under a given depth, with its arrays and its cache."""

import sys

import numpy as np

from banditdim.formulations.problems import Goal
from banditdim.instances.arrays import Ints
from banditdim.solver.engines.tree.builder import Builder
from banditdim.solver.kernels import trees as kernel
from banditdim.solver.kernels.running import Outcome, Runner
from banditdim.solver.kernels.words import words_for
from banditdim.solver.search.budget import Effort

_FIRST_SLOTS = 1024
_GROWTH = 4
_BYTES_BESIDE_A_KEY = 24


class DepthLimited:
    """What it learns of any set of rows serves all later questions, as far as the cache holds it.

    After a failure, `obstacles` has for each arm that was tried a row of a part that does not fit, else −1.
    """

    def __init__(self, builder: Builder, deepest: int) -> None:
        problem = builder.problem
        count, arms = problem.good.shape
        cells = builder.codes.astype(np.int32, order="C")
        cells *= 2
        cells += problem.good
        self._table = kernel.Table(
            cells,
            salts=np.random.default_rng(0).integers(2**62, size=(int(count),)),
            ends_at_good=problem.goal is Goal.PULL,
            has_good_arms=problem.goal is not Goal.IDENTIFY,
        )
        self._frames = _empty_frames(count, arms, deepest + 2)
        self._words = words_for(count)
        self._scratch = kernel.Scratch(
            counts=np.zeros(int(builder.codes.max()) + 1, np.int64),
            codes=np.zeros(count + 1, np.int64),
            rows=np.zeros(count, np.int64),
            largest_part=np.zeros(arms, np.int64),
            removed=np.zeros(deepest + 1, np.int64),
            key=np.zeros(self._words, np.uint64),
        )
        self.obstacles = np.zeros(arms, np.int64)
        # While the cache grows, the old one is held too.
        room = builder.budget.strategy.cache_bytes * (_GROWTH - 1) // _GROWTH
        self._most_slots = max(2, room // (8 * self._words + _BYTES_BESIDE_A_KEY))
        self._cache = self._empty_cache(_FIRST_SLOTS)
        self._runner = self._runner_from(kernel.Position(0, 0, 0, kernel.Verdict.OPEN, 0), stride=1)

    @property
    def was_cut(self) -> bool:
        """Whether the last failure may be due to its width."""
        return self._runner.position.verdict is kernel.Verdict.FAILS_WITHIN_WIDTH

    def first_pull(self, rows: Ints, pulls: int, width: int, effort: Effort) -> int | None:
        """The root of a tree with so many pulls before its last nodes, each among the `width` most even."""
        self.obstacles[:] = -1
        self._frames.rows[: len(rows)] = rows
        self._frames.end[0] = len(rows)
        stored = self._runner.position.stored
        self._runner.position = kernel.Position(int(pulls), int(width), 0, kernel.Verdict.OPEN, stored)
        self._runner.stride = 2 * len(rows) * len(self.obstacles)
        while (outcome := self._runner.run(effort)) is Outcome.FULL:
            self._grow_cache()
        return int(self._frames.arm[0]) if outcome is Outcome.FOUND else None

    def _runner_from(self, position: kernel.Position, stride: int) -> Runner[kernel.Position]:
        data = (self._table, self._frames, self._cache, self._scratch, self.obstacles)
        return Runner(kernel.fit, data, position, stride)

    def _empty_cache(self, slots: int) -> kernel.Cache:
        slots = min(slots, self._most_slots)
        return kernel.Cache(
            keys=np.zeros((slots, self._words), np.uint64),
            hashes=np.zeros(slots, np.int64),
            lower=np.zeros(slots, np.int32),
            upper=np.zeros(slots, np.int32),
            cut_pulls=np.zeros(slots, np.int32),
            cut_width=np.zeros(slots, np.int32),
            capacity=slots // 2 if slots < self._most_slots else sys.maxsize,
        )

    def _grow_cache(self) -> None:
        old = self._cache
        new = self._empty_cache(_GROWTH * len(old.hashes))
        used = np.flatnonzero(old.keys.any(axis=1))
        slots, firsts = np.unique(old.hashes[used] % len(new.hashes), return_index=True)
        for new_array, old_array in zip(new[:-1], old[:-1], strict=True):
            new_array[slots] = old_array[used[firsts]]
        self._cache = new
        self._runner = self._runner_from(
            self._runner.position._replace(stored=len(slots)), self._runner.stride
        )


def _empty_frames(count: int, arms: int, depths: int) -> kernel.Frames:
    def for_each_depth() -> Ints:
        return np.zeros(depths, np.int64)

    return kernel.Frames(
        rows=np.zeros(count, np.int64),
        start=for_each_depth(),
        end=for_each_depth(),
        arm=for_each_depth(),
        next_part=for_each_depth(),
        heap=np.zeros((depths, arms), np.int64),
        heap_size=for_each_depth(),
        tried=for_each_depth(),
        last_squares=for_each_depth(),
        is_cut=np.zeros(depths, bool),
        served=for_each_depth(),
    )
