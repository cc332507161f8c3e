"""The regret of each arm on each task. Here equal rows count separately."""

import math
from collections.abc import Collection, Sequence
from decimal import MAX_PREC, Context, Inexact, localcontext
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import TypeAlias

import numpy as np

from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.instances.numbers import Tolerance
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.table.scale import MISSING

Regret: TypeAlias = Fraction | float
"""Exact, or infinite where there is no value."""

_BEST = -1
_NO_VALUE = -2
_EXACT = Context(prec=MAX_PREC, traps=[Inexact])


class RegretTable:
    """Exact regrets are worked out only for the cells that are asked about.

    With `relative`, a regret is what is lost beyond that share of the task's best. `weights` are whole
    numbers, one for each task of the table, and count in means alone.
    """

    def __init__(
        self,
        table: RankedTable,
        tasks: Ints | None = None,
        relative: Fraction = Fraction(0),
        weights: Sequence[int] | None = None,
    ):
        if tasks is None:
            tasks = np.arange(len(table.tasks))
        self._weights = None if weights is None else np.array(weights, object)[tasks]
        if self._weights is not None and not self._weights.any():
            self._weights = None
        rows = table.row_of[tasks]
        self.ranks = table.ranks[rows]
        self.count, self.width = self.ranks.shape
        self.tasks = np.arange(self.count)
        self._tops = table.tops[rows]
        self._scale = table.scale
        self._relative = relative

    def each(self, ranks: Ints, tasks: Ints) -> tuple[list[Regret], Ints]:
        """The regrets of one cell for each of the tasks: some values, and the place of each task's."""
        base = len(self._scale) + 1
        tops = self._tops[tasks].astype(np.int64)
        keys = tops * base + ranks
        keys[ranks == MISSING] = _NO_VALUE
        keys[ranks == tops] = _BEST
        distinct, places = np.unique(keys, return_inverse=True)
        values: list[Regret] = [Fraction(0) if key == _BEST else math.inf for key in distinct[distinct < 0]]

        top_ranks, cell_ranks = np.divmod(distinct[distinct >= 0], base)
        aims = self._scale.exact(top_ranks)
        cells = self._scale.exact(cell_ranks)
        if self._relative:
            tolerance = Tolerance(relative=self._relative)
            aims = [tolerance.floor(Fraction(top)) for top in aims]
            cells = [Fraction(cell) for cell in cells]
        with localcontext(_EXACT):
            for aim, cell in zip(aims, cells, strict=True):
                values.append(Fraction(*max(aim - cell, 0).as_integer_ratio()))
        return values, places

    def least(self, ranks: Ints, tasks: Ints, count: int) -> tuple[Ints, Regret]:
        """The places of so many of these cells that lose least, and the largest of those regrets.

        Doubles narrow it down to a few tasks, and only those are compared exactly.
        """
        lows, highs = self._enclosures(ranks, tasks)
        low = np.partition(lows, count - 1)[count - 1]
        high = np.partition(highs, count - 1)[count - 1]
        surely_taken = np.flatnonzero(highs < low)
        near = np.flatnonzero((highs >= low) & (lows <= high))

        values, places = self.each(ranks[near], tasks[near])
        standing_of_value = np.argsort(sorted(range(len(values)), key=values.__getitem__))
        taken = standing_of_value[places].argsort(kind="stable")[: count - len(surely_taken)]
        return np.append(surely_taken, near[taken]), values[places[taken[-1]]]

    def _enclosures(self, ranks: Ints, tasks: Ints) -> tuple[Floats, Floats]:
        """Doubles below and above each of these regrets, over `magnitude`."""
        magnitude = float(self.magnitude)
        tops = self._scale.doubles[self._tops[tasks]] / magnitude
        cells = self._scale.doubles[ranks] / magnitude
        share = float(min(self._relative, Fraction(10**100)))
        rough = np.where(ranks == MISSING, np.inf, tops - share * np.abs(tops) - cells)
        rounding = 1e-14 * ((1 + share) * np.abs(tops) + np.abs(cells))
        underflow = 1e-300 / min(1, magnitude)
        error = rounding + underflow
        return np.maximum(rough - error, 0), np.maximum(rough + error, 0)

    def mean(self, ranks: Ints, tasks: Ints) -> Regret:
        """The mean of the plain regrets of one cell for each of the tasks."""
        weight = self.weight(tasks)
        if ranks.min() == MISSING or weight == 0:
            return math.inf
        is_losing = ranks != self._tops[tasks]
        losing = tasks[is_losing]
        return (self._total(self._tops[losing], losing) - self._total(ranks[is_losing], losing)) / weight

    def mean_best(self, tasks: Ints) -> Fraction | None:
        weight = self.weight(tasks)
        return self._total(self._tops[tasks], tasks) / weight if weight else None

    def weight(self, tasks: Ints) -> int:
        return len(tasks) if self._weights is None else sum(self._weights[tasks])

    def _total(self, ranks: Ints, tasks: Ints) -> Fraction:
        with localcontext(_EXACT):
            values = self._scale.exact(ranks)
            if self._weights is None:
                return Fraction(sum(values))
            return Fraction(sum(map(mul, values, self._weights[tasks])))

    @cached_property
    def shares(self) -> Floats:
        """The tasks' weights, with a mean of 1."""
        if self._weights is None:
            return np.ones(self.count)
        return np.array(self._weights * self.count / self.weight(self.tasks), float)

    @cached_property
    def weighted(self) -> Floats:
        """`rough`, times `shares`. A missing cell stays infinite."""
        if self._weights is None:
            return self.rough
        finite = np.nan_to_num(self.rough, posinf=0)
        return np.where(self.ranks == MISSING, np.inf, finite * self.shares[:, None])

    def best(self, columns: Collection[int]) -> Ints:
        """Each task's best rank among the columns."""
        best: Ints = self.ranks[:, list(columns)].max(axis=1, initial=MISSING)
        return best

    def worst(self, columns: Collection[int], max_uncovered: int = 0) -> Regret:
        """The worst regret of the columns once `max_uncovered` tasks are let go."""
        return self.least(self.best(columns), self.tasks, self.count - max_uncovered)[1]

    def serves(self, ranks: Ints, tasks: Ints, tolerance: Tolerance) -> Bools:
        """Whether one cell for each of the tasks is within the tolerance of its best."""
        return ranks >= self._scale.lowest_within(self._tops[tasks], tolerance)

    def within(self, epsilon: Regret, relative: Fraction | None = None, strictly: bool = False) -> Bools:
        if epsilon == math.inf:
            return self.ranks >= 0
        tolerance = Tolerance(Fraction(epsilon), self._relative if relative is None else relative)
        return self.ranks >= self._scale.lowest_within(self._tops, tolerance, strictly)[:, None]

    @cached_property
    def magnitude(self) -> Fraction:
        return max(abs(self._scale[0]), abs(self._scale.highest)) or Fraction(1)

    @cached_property
    def rough(self) -> Floats:
        """The plain regrets over `magnitude`, each right to nine digits."""
        doubles = np.append(self._scale.doubles / float(self.magnitude), -np.inf)
        tops = doubles[self._tops, None]
        rough: Floats = tops - doubles[self.ranks]
        # Subtracting nearly equal doubles loses digits.
        tasks, arms = np.nonzero((rough <= 1e-6 * np.abs(tops)) & (self.ranks < self._tops[:, None]))
        values, places = self.each(self.ranks[tasks, arms], tasks)
        rough[tasks, arms] = np.array([float(value / self.magnitude) for value in values])[places]
        return rough

    @cached_property
    def unit(self) -> Fraction:
        """A number of which every regret is a whole multiple; 0 if there are too many values to tell."""
        if len(self._scale) > 20_000:
            return Fraction(0)
        return Fraction(1, math.lcm(*(value.denominator for value in self._scale.values())))
