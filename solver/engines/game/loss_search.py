"""The kernel that finds the least loss against one prior, with its arrays and its cache."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np

from banditdim.formulations.problems import ENDLESS, TreeGame
from banditdim.instances.arrays import Ints
from banditdim.solver.engines.tree.partitions import as_kernel_codes, empty_splits, reply_codes
from banditdim.solver.kernels import best_trees as kernel
from banditdim.solver.kernels import huffman, loss_bounds, loss_cache
from banditdim.solver.kernels.loss_cache import NONE
from banditdim.solver.kernels.running import Outcome, Runner
from banditdim.solver.search.budget import Budget, Effort

Arrays = TypeVar("Arrays", bound=tuple[Any, ...])

_WORD = 2**61
"""Losses below this are summed in machine integers."""
_FIRST_DEPTHS = 10
_FIRST_ENTRIES = 64
_GROWTH = 4
_ROWS_OF_AN_ENTRY = 24
_BYTES_OF_AN_ENTRY = 4 * _ROWS_OF_AN_ENTRY + 50


class Move(NamedTuple):
    """To pull the arm and go on or, if it `is_final`, to keep to it or to name it."""

    arm: int
    is_final: bool


class Openings(NamedTuple):
    """The arms that stand for all others: as the first pull, and for some of those, as the second."""

    first: Ints
    second: dict[int, Ints]


class LossTable:
    """What the searches against all priors share."""

    def __init__(self, game: TreeGame, budget: Budget) -> None:
        self.game = game
        self.budget = budget
        self.losses = game.regrets.numerators
        self.count, self.arms = self.losses.shape
        is_free = self.losses == 0
        codes = reply_codes(game.replies, is_free if game.ends_at_good else None, budget)
        self.highest_code = int(codes.max())
        self.codes = as_kernel_codes(codes)
        self.served = int(is_free.sum(axis=0, dtype=np.int32).max())
        self.best_arm = is_free.argmax(axis=1).astype(np.int32)
        self.salts = np.random.default_rng(0).integers(2**62, size=(int(self.count),))
        self.worst = int(self.losses.max())
        self.gap = (
            min(1, self.worst) if game.ends_at_good else int(self.losses[~is_free].min(initial=self.worst))
        )

        if game.kinds is not None:  # Each pull costs at least so much, and that may be nothing.
            self.gap = int(self.losses.min())
            self.served = 1

    def most_lost(self, total_weight: int, pulls: int) -> int:
        """The most that any tree which the search tries can lose."""
        if not self.game.counts_pulls:
            return total_weight * self.worst
        return total_weight * self.worst * (self.count if pulls == ENDLESS else pulls)


class LossSearch:
    """`weights` has one for each row. Those with none play no part, unless they are among the `rows`.

    With a `width`, each node tries only so many arms. Its losses are then those of good trees, and no bounds.
    """

    def __init__(
        self,
        table: LossTable,
        weights: list[int],
        pulls: int,
        openings: Openings | None = None,
        width: int | None = None,
        rows: Ints | None = None,
    ) -> None:
        self._table = table
        self._pulls = pulls
        self._openings = openings
        self._width = table.arms if width is None else width
        self._weights = weights
        self._most_lost = table.most_lost(sum(weights), pulls)
        self._number: Any = np.int64 if max(self._most_lost, sum(weights)) < _WORD else object
        own_rows = [row for row in range(table.count) if weights[row]] if rows is None else rows.tolist()
        self.rows = np.array(sorted(own_rows, key=lambda row: -weights[row]))
        self.has_forgotten = False

        game = table.game
        self._game = loss_bounds.Game(
            codes=table.codes,
            losses=np.zeros((1, 1), self._number)
            if game.ends_at_good
            else np.ascontiguousarray(table.losses, self._number),
            weights=np.array(weights, self._number),
            best_arm=table.best_arm,
            salts=table.salts,
            gap=table.gap,
            counts_pulls=game.counts_pulls,
            ends_at_good=game.ends_at_good,
            infinity=self._most_lost + 1,
            identifies=game.kinds is not None,
            kinds=np.zeros(1, np.int64) if game.kinds is None else game.kinds.astype(np.int64),
        )
        self._root = self._root_for(None)
        self._scratch = self._empty_scratch()
        self._sets, self._options, self._trial = self._empty_stacks(_FIRST_DEPTHS)
        self._most_entries = max(2, table.budget.strategy.cache_bytes * 3 // 4 // _BYTES_OF_AN_ENTRY)
        self._cache = self._empty_cache(_FIRST_ENTRIES)
        self._runner = self._runner_from(kernel.Position(pulls, 0, 0, has_returned=False), stride=1)

    def least_below(self, limit: int | None, effort: Effort) -> int:
        """The least loss if that is below the limit, and else a lower bound that is not."""
        if self._number is object and self._cache.size[0] == 0:
            self._start_from_rounded_weights(limit, effort)
        self._set_root(self._root_for(self._openings))
        try:
            return self._search(self.rows, self._pulls, limit, effort)
        finally:
            self._set_root(self._root_for(None))

    def move(self, rows: Ints, pulls: int) -> Move:
        """The best one for some of the `rows`, in their order."""
        self._search(rows, pulls, None, Effort(math.inf, self._table.budget))
        return Move(int(self._sets.best_arm[0]), bool(self._sets.is_final[0]))

    def bounds(self) -> Iterator[tuple[list[int], int, int]]:
        """Sets of rows with their pulls and lower bounds. Each bound follows from those of smaller sets."""
        cache = self._cache
        size = cache.size[0]
        starts = cache.starts[: size + 1].tolist()
        for entry in np.diff(starts).argsort(kind="stable").tolist():
            rows = cache.rows[starts[entry] : starts[entry + 1]]
            yield sorted(rows.tolist()), int(cache.pulls[entry]), int(cache.lower[entry])

    def _root_for(self, openings: Openings | None) -> kernel.Root:
        arms = self._table.arms
        first, second = openings or Openings(np.arange(arms), {})
        may_start = np.zeros(arms, bool)
        may_start[first] = True
        may_follow = np.zeros((1 + len(second), arms), bool)
        may_follow[0] = True
        followers = np.zeros(arms, np.int64)
        for place, (arm, next_arms) in enumerate(second.items(), start=1):
            followers[arm] = place
            may_follow[place, next_arms] = True
        in_order = (~may_start).argsort(kind="stable").astype(np.int32)
        return kernel.Root(in_order, may_start, may_follow, followers, self._table.served)

    def _set_root(self, root: kernel.Root) -> None:
        self._root = root
        self._runner = self._runner_from(self._runner.position, self._runner.stride)

    def _search(self, rows: Ints, pulls: int, limit: int | None, effort: Effort) -> int:
        sets = self._sets
        sets.rows[: len(rows)] = rows
        sets.end[0] = len(rows)
        sets.limit[0] = self._game.infinity if limit is None else max(0, min(limit, self._game.infinity))
        self._runner.position = kernel.Position(int(pulls), int(self._width), 0, has_returned=False)
        self._runner.stride = 2 * len(rows) * self._table.arms
        while self._runner.run(effort) is Outcome.FULL:
            self._make_room()
        return int(self._sets.lower[0])

    def _start_from_rounded_weights(self, limit: int | None, effort: Effort) -> None:
        """Long weights can only be interpreted.

        Their leading bits give lower bounds that leave little to do.
        """
        shift = max(self._most_lost, sum(self._weights)).bit_length() - _WORD.bit_length() + 2
        rounded = [weight >> shift for weight in self._weights]
        if not any(rounded):
            return
        coarse = LossSearch(self._table, rounded, self._pulls, self._openings, self._width)
        coarse.rows = self.rows
        coarse.least_below(None if limit is None else (limit >> shift) + 1, effort)
        self.has_forgotten = coarse.has_forgotten
        cache = coarse._cache
        self._cache = cache._replace(
            lower=cache.lower.astype(object) << shift, arm=np.full_like(cache.arm, NONE)
        )
        self._runner = self._runner_from(self._runner.position, stride=1)

    def _runner_from(self, position: kernel.Position, stride: int) -> Runner[kernel.Position]:
        data = (self._game, self._root, self._sets, self._options, self._trial, self._cache, self._scratch)
        can_compile = self._number is not object
        return Runner(kernel.search, data, position, stride, can_compile, variant=self._table.codes.dtype)

    def _make_room(self) -> None:
        if loss_cache.is_full(self._cache, self._table.count):
            self._grow_cache()
        else:
            sets, options, trial = self._empty_stacks(2 * len(self._sets.start))
            self._sets = _copied(self._sets, sets)
            self._options = _copied(self._options, options)
            self._trial = _copied(self._trial, trial)
        self._runner = self._runner_from(self._runner.position, self._runner.stride)

    def _grow_cache(self) -> None:
        """Once it may grow no more, it starts afresh."""
        old = self._cache
        self._cache = self._empty_cache(_GROWTH * len(old.hashes))
        if len(self._cache.hashes) <= len(old.hashes):
            self.has_forgotten = True
            return
        slots = self._cache.slots
        _copied(old, self._cache)
        slots[:] = NONE
        # All entries probe side by side. Of those that meet in a free slot, one stays.
        entries = np.arange(old.size[0])
        wanted = old.hashes[entries] % len(slots)
        while len(entries):
            is_free = slots[wanted] == NONE
            slots[wanted[is_free]] = entries[is_free]
            is_left = slots[wanted] != entries
            entries = entries[is_left]
            wanted = (wanted[is_left] + 1) % len(slots)

    def _empty_cache(self, entries: int) -> loss_cache.Cache:
        entries = min(entries, self._most_entries)
        return loss_cache.Cache(
            size=np.zeros(1, np.int64),
            slots=np.full(2 * entries + 1, NONE, np.int32),
            hashes=np.zeros(entries, np.int64),
            starts=np.zeros(entries + 1, np.int64),
            rows=np.zeros(_ROWS_OF_AN_ENTRY * entries + 2 * self._table.count, np.int32),
            pulls=np.zeros(entries, np.int32),
            lower=np.zeros(entries, self._number),
            arm=np.zeros(entries, np.int32),
            is_final=np.zeros(entries, bool),
        )

    def _empty_stacks(self, depths: int) -> tuple[kernel.Sets, kernel.Options, kernel.Trial]:
        count = self._table.count
        arms = self._table.arms
        parts = min(count, self._table.highest_code) + 1
        sets = kernel.Sets(
            rows=np.zeros(depths * count, np.int32),
            start=np.zeros(depths, np.int64),
            end=np.zeros(depths, np.int64),
            lower=np.zeros(depths, self._number),
            limit=np.zeros(depths, self._number),
            best_arm=np.zeros(depths, np.int64),
            is_final=np.zeros(depths, bool),
            least_rejected=np.zeros(depths, self._number),
            served=np.zeros(depths, np.int64),
            branches=np.zeros(depths, np.int64),
        )
        options = kernel.Options(
            arms=np.zeros(depths * arms, np.int32),
            arm_count=np.zeros(depths, np.int64),
            waiting=np.zeros((depths, arms), np.int32),
            waiting_bounds=np.zeros((depths, arms), self._number),
            waiting_pairs=np.zeros((depths, arms), np.int64),
            waiting_count=np.zeros(depths, np.int64),
            tried=np.zeros(depths, np.int64),
        )
        trial = kernel.Trial(
            arm=np.zeros(depths, np.int64),
            bound=np.zeros(depths, self._number),
            part_starts=np.zeros((depths, parts), np.int64),
            part_bounds=np.zeros((depths, parts), self._number),
            part_count=np.zeros(depths, np.int64),
            step=np.zeros(depths, np.int64),
        )
        return sets, options, trial

    def _empty_scratch(self) -> kernel.Scratch:
        count = self._table.count
        arms = self._table.arms
        for_bounds = loss_bounds.Scratch(
            sizes=np.zeros(self._table.highest_code + 1, np.int64),
            costs=np.zeros(count, self._number),
            former_costs=np.zeros(count, self._number),
            weights=np.zeros(count, self._number),
            bounds=np.zeros(arms, self._number),
            largest=np.zeros(arms, np.int64),
            pairs=np.zeros(arms, np.int64),
            splits=empty_splits(arms),
            totals=np.zeros(arms, self._number),
            for_huffman=huffman.Scratch(
                weight_of_kind=np.zeros(count, self._number),
                is_seen=np.zeros(count, bool),
                leaves=np.zeros(count, self._number),
                merged=np.zeros(count, self._number),
            ),
            ends=np.zeros(count, np.int64),
            by_part=np.zeros(count, np.int32),
        )
        return kernel.Scratch(
            for_bounds,
            codes=np.zeros(count, np.int64),
            firsts=np.zeros(count, np.int64),
            kinds=np.zeros(2 * arms, np.int64),
            kind_hashes=np.zeros(2 * arms, np.int64),
        )


def _copied(old: Arrays, larger: Arrays) -> Arrays:
    for old_array, new_array in zip(old, larger, strict=True):
        new_array[: len(old_array)] = old_array
    return larger
