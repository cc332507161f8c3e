"""The kernel that fits a set of rows under a given depth, with its arrays and its transposition table."""

import sys
from typing import NamedTuple

import numpy as np

from banditdim.formulations.problems import Goal
from banditdim.instances.arrays import Ints
from banditdim.solver.engines.tree.builder import Builder
from banditdim.solver.engines.tree.partitions import as_kernel_codes, empty_splits
from banditdim.solver.kernels import hard_sets
from banditdim.solver.kernels import trees as kernel
from banditdim.solver.kernels.running import Outcome, Runner
from banditdim.solver.kernels.words import Words, words_for
from banditdim.solver.search.budget import Effort

_FIRST_SLOTS = 1024
_GROWTH = 4
_BYTES_BESIDE_A_KEY = 24
_ROWS_OF_A_SET = 32
"""The room that is made for each hard set, in the mean."""


class HardSet(NamedTuple):
    """Rows that do not fit, and the arm of whose part they are; or NONE, if they were known before."""

    rows: Ints
    arm: int


class DepthLimited:
    """What it learns of any set of rows serves all later questions, as far as its memory holds it."""

    def __init__(self, builder: Builder, deepest: int) -> None:
        problem = builder.problem
        count, arms = problem.good.shape
        highest_code = int(builder.codes.max())
        codes = as_kernel_codes(builder.codes)
        self.served = max(1, int(problem.good.sum(axis=0, dtype=np.int32).max()))
        salts = np.random.default_rng(0).integers(2**62, size=(int(count),))
        self._table = kernel.Table(
            codes,
            np.require(problem.good, requirements=["C", "W"]),
            salts,
            problem.goal is Goal.PULL,
            self.served,
        )
        self._count = count
        self._arms = arms
        self._depths = deepest + 2
        self._frames = _empty_frames(count, arms, self._depths)
        self._strikes = _empty_strikes(count, arms, self._depths)
        self._scratch = _empty_scratch(count, arms, self._depths, highest_code)
        self._used_at_root: list[HardSet] = []

        # The transposition table and the store share the memory. One that grows holds its old arrays too.
        room = builder.budget.strategy.cache_bytes * 2 // 5
        self._most_slots = max(2, room // (8 * words_for(count) + _BYTES_BESIDE_A_KEY))
        self._most_sets = max(2, room // (8 * words_for(arms) + 4 * _ROWS_OF_A_SET + 12))
        self._transpositions = self._empty_transpositions(_FIRST_SLOTS)
        self._store = self._empty_store(_FIRST_SLOTS)
        self._runner = self._runner_from(kernel.Position(0, 0, 0, kernel.Verdict.OPEN.value, 0), stride=1)

    @property
    def was_cut(self) -> bool:
        """Whether the last failure may be due to the beam."""
        return self._runner.position.of_part == kernel.Verdict.FAILS_WITHIN_BEAM

    def first_pull(self, rows: Ints, pulls: int, beam_width: int, effort: Effort) -> int | None:
        """The root of a tree with so many pulls before its leaves, each among the `beam_width` most even."""
        self._used_at_root = []
        self._strikes.root_size[0] = 0
        self._strikes.root_counted[:] = 0
        self._frames.rows[: len(rows)] = rows
        self._frames.end[0] = len(rows)
        stored = self._runner.position.stored
        self._runner.position = kernel.Position(
            int(pulls), int(beam_width), 0, kernel.Verdict.OPEN.value, stored
        )
        self._runner.stride = 2 * len(rows) * self._arms
        while (outcome := self._runner.run(effort)) is Outcome.FULL:
            self._make_room()
        return int(self._frames.arm[0]) if outcome is Outcome.FOUND else None

    def used_at_root(self) -> list[HardSet]:
        """After a failure: each arm that counting does not rule out keeps one of these."""
        store = self._store
        strikes = self._strikes
        kept_by = store.kept_by[strikes.root_sets[: strikes.root_size[0]]]
        for place in _needed(kept_by & ~strikes.root_counted):
            number = strikes.root_sets[place]
            rows = np.sort(store.rows[store.starts[number] : store.starts[number + 1]])
            self._used_at_root.append(HardSet(rows, int(strikes.root_arms[place])))
        strikes.root_size[0] = 0
        return self._used_at_root

    def _runner_from(self, position: kernel.Position, stride: int) -> Runner[kernel.Position]:
        data = (self._table, self._frames, self._transpositions, self._store, self._strikes, self._scratch)
        return Runner(kernel.fit, data, position, stride, variant=self._table.codes.dtype)

    def _make_room(self) -> None:
        position = self._runner.position
        if position.stored > self._transpositions.capacity:
            position = position._replace(stored=self._grow_transpositions())
        if hard_sets.is_full(self._store):
            self._grow_store()
        self._runner = self._runner_from(position, self._runner.stride)

    def _empty_store(self, sets: int) -> hard_sets.Store:
        sets = min(sets, self._most_sets)
        return hard_sets.Store(
            size=np.zeros(1, np.int64),
            rows=np.zeros(_ROWS_OF_A_SET * sets + 2 * self._count, np.int32),
            starts=np.zeros(sets + 1, np.int64),
            kept_by=np.zeros((sets, words_for(self._arms)), np.uint64),
            earlier=np.zeros(sets, np.int32),
            latest=np.full((self._depths, self._count), hard_sets.NONE, np.int32),
        )

    def _grow_store(self) -> None:
        """Once it may grow no more, it starts afresh."""
        old = self._store
        self.used_at_root()  # Their numbers may not last.
        self._store = self._empty_store(_GROWTH * len(old.earlier))
        if len(self._store.earlier) > len(old.earlier):
            for new_array, old_array in zip(self._store, old, strict=True):
                new_array[: len(old_array)] = old_array

    def _empty_transpositions(self, slots: int) -> kernel.TranspositionTable:
        slots = min(slots, self._most_slots)
        return kernel.TranspositionTable(
            keys=np.zeros((slots, words_for(self._count)), np.uint64),
            hashes=np.zeros(slots, np.int64),
            lower=np.zeros(slots, np.int32),
            upper=np.zeros(slots, np.int32),
            cut_pulls=np.zeros(slots, np.int32),
            cut_beam_width=np.zeros(slots, np.int32),
            capacity=slots // 2 if slots < self._most_slots else sys.maxsize,
        )

    def _grow_transpositions(self) -> int:
        """Return how many sets it then holds."""
        old = self._transpositions
        new = self._empty_transpositions(_GROWTH * len(old.hashes))
        used = np.flatnonzero(old.keys.any(axis=1))
        slots, firsts = np.unique(old.hashes[used] % len(new.hashes), return_index=True)
        for new_array, old_array in zip(new[:-1], old[:-1], strict=True):
            new_array[slots] = old_array[used[firsts]]
        self._transpositions = new
        return len(slots)


def _needed(kept_by: Words) -> list[int]:
    """The places of some sets that strike out the same arms as all do. The largest are taken first."""
    arms_of = [int.from_bytes(words.tobytes(), "little") for words in kept_by]
    places = sorted(range(len(arms_of)), key=lambda place: -arms_of[place].bit_count())
    for _ in range(2):  # The second pass, backwards, drops those that the later ones make up for.
        struck = 0
        adding = []
        for place in places:
            if arms_of[place] & ~struck:
                struck |= arms_of[place]
                adding.append(place)
        places = adding[::-1]
    return sorted(places)


def _empty_frames(count: int, arms: int, depths: int) -> kernel.Frames:
    def for_each_depth() -> Ints:
        return np.zeros(depths, np.int64)

    return kernel.Frames(
        rows=np.zeros(count, np.int32),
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


def _empty_strikes(count: int, arms: int, depths: int) -> hard_sets.Strikes:
    return hard_sets.Strikes(
        struck=np.zeros((depths, words_for(arms)), np.uint64),
        used_rows=np.zeros((depths, words_for(count)), np.uint64),
        root_size=np.zeros(1, np.int64),
        root_sets=np.zeros(arms, np.int64),
        root_arms=np.zeros(arms, np.int64),
        root_counted=np.zeros(words_for(arms), np.uint64),
    )


def _empty_scratch(count: int, arms: int, depths: int, highest_code: int) -> kernel.Scratch:
    for_hard_sets = hard_sets.Scratch(
        counts=np.zeros(highest_code + 1, np.int32),
        chosen=np.zeros(count, np.int32),
        candidates=np.zeros(count, np.int32),
        scores=np.zeros(count, np.int64),
        arms=np.zeros(arms, np.int32),
        agreeing=np.zeros(arms, np.uint16),
        pairs=np.zeros(arms, np.int32),
    )
    return kernel.Scratch(
        for_hard_sets,
        codes=np.zeros(count + 1, np.int64),
        rows=np.zeros(count, np.int32),
        splits=empty_splits(arms),
        largest_part=np.zeros(arms, np.int64),
        removed=np.zeros(depths, np.int64),
        key=np.zeros(words_for(count), np.uint64),
    )
