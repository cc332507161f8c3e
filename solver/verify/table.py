"""The table, as the checker sees it.

The reader gives the names, the direction, the distinct values in rising order, and each cell's rank among
those; and each cell's label, if replies are given apart. Everything else is worked out here: merged rows,
good arms, and replies at a resolution.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import quoted
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.incidence import Dense, Incidence, Sparse

MISSING = -1
"""The rank of a cell with no value. It is below every other, so such a cell is never good."""


class Table:
    """Rewards are in the sign in which higher is better, and `ranks` are their places in rising order.

    `tasks` are the names of the rows as they were read. Equal ones are merged into one row, which stands
    where the first of them stood. `row_of` gives each task's row, and `functions` each row's first name.

    Rows with `labels` are equal if those and their rewards are. In a table that `is_of_replies`, the rewards
    do not count. Rows are equal only if their `classes` are, and by default each is its own. If a cell may
    show several labels, `label_sets` has those of each code, or none if it may show any of its arm.
    """

    def __init__(self, loaded: RankedTable, is_of_replies: bool = False) -> None:
        self._loaded = loaded
        self.has_rewards = loaded.has_rewards
        self.tasks = loaded.tasks
        self.arms = loaded.arms
        self.minimize = loaded.minimize
        self.resolution = loaded.options.resolution
        self.is_priced = loaded.is_priced
        self._values = loaded.values_as_read
        as_read = loaded.cells_as_read
        cells = as_read if isinstance(as_read, np.ndarray) else _as_sparse(as_read.shape, *as_read.pairs())

        labelled = loaded.labels_as_read
        self.labels = () if labelled is None else labelled.texts
        self.label_sets = loaded.label_sets or ()
        self.has_sets = bool(self.label_sets)
        self.task_classes = loaded.classes_as_read
        if labelled is None:
            self.row_of, firsts = _merged(cells)
            self._label_codes = None
        else:
            codes = labelled.codes
            contents = codes if is_of_replies else np.hstack([cells, codes])
            if self.task_classes is not None:
                contents = np.column_stack([contents, _numbered(self.task_classes)])
            self.row_of, firsts = _merged(contents)
            self._label_codes = codes[firsts]
        self.functions = tuple(self.tasks[task] for task in firsts)
        self.count = len(firsts)
        self.width = len(self.arms)
        self.rows: Ints = np.arange(self.count)
        self.classes: Ints = self.rows if self.task_classes is None else _numbered(self.task_classes)[firsts]
        self._column_named = {name: column for column, name in enumerate(self.arms)}

        if self.count < len(self.tasks):
            cells = cells[firsts]
        if self.minimize:
            cells = np.where(cells == MISSING, MISSING, len(self._values) - 1 - cells)
        self._cells = cells
        # Only a table of zeros and ones is ever sparse, so its ranks are its rewards.
        self._sparse = None if isinstance(cells, np.ndarray) else Sparse(cells)

    # Names

    @cached_property
    def _task_named(self) -> dict[str, int]:
        return {name: task for task, name in enumerate(self.tasks)}

    def task(self, name: str) -> int:
        if name not in self._task_named:
            raise Rejected(f"there is no function {quoted(name)} in the table")
        return self._task_named[name]

    def row(self, name: str) -> int:
        return int(self.row_of[self.task(name)])

    def column(self, name: str) -> int:
        if name not in self._column_named:
            raise Rejected(f"there is no arm {quoted(name)} in the table")
        return self._column_named[name]

    def rows_named(self, names: Sequence[str]) -> list[int]:
        rows = [self.row(name) for name in names]
        require(len(set(rows)) == len(rows), "a function is listed twice")
        return rows

    def columns_named(self, names: Sequence[str]) -> list[int]:
        columns = [self.column(name) for name in names]
        require(len(set(columns)) == len(columns), "an arm is listed twice")
        return columns

    def name(self, row: int) -> str:
        return quoted(self.functions[row])

    # Rewards

    @cached_property
    def ranks(self) -> Ints:
        if self._sparse is None:
            return np.asarray(self._cells)
        return self._sparse.in_full().astype(np.int8)

    @cached_property
    def best_ranks(self) -> Ints:
        """The rank of each row's maximum."""
        if self._sparse is None:
            return np.asarray(self.ranks.max(axis=1))
        best = np.zeros(self.count, np.int8)
        best[self._sparse.rows_hit()] = 1
        return best

    @property
    def all_ranks(self) -> range:
        return range(len(self._values))

    def reward(self, rank: int) -> Fraction:
        if self.minimize:
            return -self._values[len(self._values) - 1 - int(rank)]
        return self._values[rank]

    def as_given(self, reward: Fraction) -> Fraction:
        """A reward in the table's own sign."""
        return -reward if self.minimize else reward

    @property
    def lowest(self) -> Fraction:
        return self.reward(0)

    @property
    def highest(self) -> Fraction:
        return self.reward(self.all_ranks[-1])

    @cached_property
    def has_missing(self) -> bool:
        return self._sparse is None and bool(self.ranks.min() == MISSING)

    @cached_property
    def is_binary(self) -> bool:
        return all(self.reward(rank) in (0, 1) for rank in self.all_ranks)

    def whole_rewards(self) -> tuple[Whole, int]:
        """The cells of a table with none missing, as whole numbers; and their common denominator."""
        rewards = [self.reward(rank) for rank in self.all_ranks]
        denominator = math.lcm(*(reward.denominator for reward in rewards))
        numerators = np.array([int(reward * denominator) for reward in rewards], dtype=object)
        return numerators[self.ranks], denominator

    def whole_regrets(self) -> tuple[Whole, int]:
        """How far each cell is below its row's maximum, over the same denominator."""
        rewards, denominator = self.whole_rewards()
        return rewards.max(axis=1, keepdims=True) - rewards, denominator

    def lowest_within(self, distance: Fraction) -> Ints:
        """For each cell, the lowest rank whose reward is at most `distance` below the cell's."""
        rewards = [self.reward(rank) for rank in self.all_ranks]
        lowest = np.empty(len(rewards), self.ranks.dtype)
        candidate = 0
        for rank, reward in enumerate(rewards):
            while rewards[candidate] < reward - distance:
                candidate += 1
            lowest[rank] = candidate
        return lowest[self.ranks]

    # Good arms

    def ones(self) -> Incidence:
        require(self.is_binary, "the table is not of zeros and ones")
        return self._at_least(self._first_at_least(Fraction(1)))

    def reaching(self, level: int, epsilon: Fraction, relative: Fraction) -> Incidence:
        """The cells that are within the tolerance of the reward with the rank `level`."""
        return self._at_least(self._threshold(level, epsilon, relative))

    def good(self, epsilon: Fraction, relative: Fraction) -> Incidence:
        """The cells that are within the tolerance of their row's maximum."""
        return self._by_best_rank(lambda best: self._threshold(best, epsilon, relative))

    def good_before(self, epsilon: Fraction | None, relative: Fraction) -> Incidence:
        """The cells that are good at some ε below this one or, with None, at any ε."""
        if epsilon is None:
            return self._at_least(0)
        return self._by_best_rank(lambda best: self._first_above(self._floor(best, epsilon, relative)))

    def _floor(self, level: int, epsilon: Fraction, relative: Fraction) -> Fraction:
        reward = self.reward(level)
        return reward - epsilon - relative * abs(reward)

    def _threshold(self, level: int, epsilon: Fraction, relative: Fraction) -> int:
        if epsilon == 0 and relative == 0:
            return level
        return self._first_at_least(self._floor(level, epsilon, relative))

    def _first_at_least(self, reward: Fraction) -> int:
        return bisect_left(self.all_ranks, reward, key=self.reward)

    def _first_above(self, reward: Fraction) -> int:
        return bisect_right(self.all_ranks, reward, key=self.reward)

    def _by_best_rank(self, threshold_of: Callable[[int], int]) -> Incidence:
        distinct, place_of_row = np.unique(self.best_ranks, return_inverse=True)
        thresholds = np.array([threshold_of(best) for best in distinct.tolist()])
        return self._at_least(thresholds[place_of_row])

    def _at_least(self, thresholds: Ints | int) -> Incidence:
        """The cells of at least one rank, or of at least their row's own."""
        if self._sparse is not None and np.all(np.equal(thresholds, 1)):
            return self._sparse
        return Dense(self.ranks >= np.reshape(thresholds, (-1, 1)))

    # Replies

    @property
    def shows_rewards(self) -> bool:
        """Whether a pull shows its reward, and nothing else."""
        return not self.labels and self.resolution is None

    @cached_property
    def of_replies(self) -> "Table":
        return Table(self._loaded, is_of_replies=True) if self.labels else self

    def reply(self, code: int) -> str:
        """What a pull shows for a cell with this code among the `replies`."""
        if self.labels:
            return self.labels[code]
        if code == MISSING:
            return "missing"
        value = self.as_given(self.reward(code))
        if self.resolution is None:
            return str(value)
        return str(math.floor(value / self.resolution))

    @cached_property
    def replies(self) -> Ints:
        """For each cell, the place of its label; or else the lowest rank that shows the same reply."""
        if self._label_codes is not None:
            return self._label_codes
        if self.resolution is None:
            return self.ranks
        lowest = np.zeros(len(self.all_ranks), self.ranks.dtype)
        start = 0
        while start < len(lowest):
            end = self._end_of_reply(start)
            lowest[start:end] = start
            start = end
        return np.where(self.ranks == MISSING, MISSING, lowest[self.ranks])

    def _end_of_reply(self, start: int) -> int:
        """The first rank after `start` with another reply. Rounding down keeps equal replies together."""
        reply = self.reply(start)
        return bisect_left(self.all_ranks, True, lo=start, key=lambda rank: self.reply(rank) != reply)

    def two_labels(self, arm: int) -> tuple[str, str]:
        """Those that stand for 0 and 1 on an arm."""
        if not self.labels:
            return "0", "1"
        return self.labels[self.replies[:, arm].min()], self.labels[self.replies[:, arm].max()]

    def differs_from(self, row: int) -> Bools:
        """The cells whose reply differs from that row's on the same arm."""
        return np.asarray(self.replies != self.replies[row])


def _as_sparse(shape: tuple[int, int], rows: Ints, columns: Ints) -> Any:
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape)


def _numbered(names: Sequence[str]) -> Ints:
    number_of: dict[str, int] = {}
    return np.array([number_of.setdefault(name, len(number_of)) for name in names], np.int32)


def _merged(cells: Any) -> tuple[Ints, list[int]]:
    """The merged row of each row that was read, and the first row that was read of each merged row."""
    row_with: dict[bytes, int] = {}
    row_of = []
    firsts: list[int] = []
    for task, content in enumerate(_contents(cells)):
        if content not in row_with:
            row_with[content] = len(firsts)
            firsts.append(task)
        row_of.append(row_with[content])
    return np.array(row_of), firsts


def _contents(cells: Any) -> list[bytes]:
    """For each row, bytes that are equal exactly if the rows are."""
    if isinstance(cells, np.ndarray):
        return [row.tobytes() for row in cells]
    ordered = cells.sorted_indices()
    return [ordered.indices[start:end].tobytes() for start, end in pairwise(ordered.indptr.tolist())]
