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
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import Tolerance
from banditdim.instances.scale import MISSING

Regret: TypeAlias = Fraction | float
"""Exact, or infinite where there is no value."""


_EXACT = Context(prec=MAX_PREC, traps=[Inexact])


class RegretTable:
    """Exact regrets are worked out only for the cells that are asked about.

    With `relative`, a regret is what is lost beyond that share of the task's best. `weights` are whole
    numbers, one for each task of the table, and count in means alone.
    """

    def __init__(
        self,
        table: FunctionClass,
        tasks: Ints | None = None,
        relative: Fraction = Fraction(0),
        weights: Sequence[int] | None = None,
    ):
        own = None if weights is None else np.array(weights, object)[slice(None) if tasks is None else tasks]
        self._weights = own if own is not None and own.any() else None
        rows = table.row_of if tasks is None else table.row_of[tasks]
        self.ranks, self._tops, self._scale = table.ranks[rows], table.tops[rows], table.scale
        self.count, self.width = self.ranks.shape
        self._relative, self.tasks = relative, np.arange(self.count)

    def each(self, ranks: Ints, tasks: Ints) -> tuple[list[Regret], Ints]:
        """The regrets of one cell for each of the tasks: some values, and the place of each task's."""
        base, tops = len(self._scale) + 1, self._tops[tasks].astype(np.int64)
        # A task's best cell loses nothing, whichever value it has.
        keys = np.where(ranks == tops, -1, np.where(ranks == MISSING, -2, tops * base + ranks))
        pairs, places = np.unique(keys, return_inverse=True)
        values: list[Regret] = [Fraction(0) if key == -1 else math.inf for key in pairs[pairs < 0].tolist()]
        aims, cells = (self._scale.exact(side) for side in np.divmod(pairs[pairs >= 0], base))
        if self._relative:
            aims, cells = (
                [*map(Tolerance(relative=self._relative).floor, map(Fraction, aims))],
                [*map(Fraction, cells)],
            )
        with localcontext(_EXACT):
            values += [
                Fraction(*max(aim - cell, 0).as_integer_ratio())
                for aim, cell in zip(aims, cells, strict=True)
            ]
        return values, places

    def least(self, ranks: Ints, tasks: Ints, count: int) -> tuple[Ints, Regret]:
        """The places of so many of these cells that lose least, and the largest of those regrets.

        Doubles narrow it down to a few tasks, and only those are compared exactly.
        """
        doubles = self._scale.doubles
        tops, cells = (doubles[each] / float(self.magnitude) for each in (self._tops[tasks], ranks))
        share = float(min(self._relative, Fraction(10**100)))
        rough = np.where(ranks == MISSING, np.inf, tops - share * np.abs(tops) - cells)
        doubt = 1e-14 * ((1 + share) * np.abs(tops) + np.abs(cells)) + 1e-300 / min(1, float(self.magnitude))
        lows, highs = np.maximum(rough - doubt, 0), np.maximum(rough + doubt, 0)
        low, high = (np.partition(each, count - 1)[count - 1] for each in (lows, highs))
        below, near = np.flatnonzero(highs < low), np.flatnonzero((highs >= low) & (lows <= high))
        values, places = self.each(ranks[near], tasks[near])
        standing = np.argsort(sorted(range(len(values)), key=values.__getitem__))[places]
        taken = standing.argsort(kind="stable")[: count - len(below)]
        return np.append(below, near[taken]), values[places[taken[-1]]]

    def mean(self, ranks: Ints, tasks: Ints) -> Regret:
        """The mean of the plain regrets of one cell for each of the tasks."""
        if ranks.min() == MISSING or not (weight := self.weight(tasks)):
            return math.inf
        losing = np.flatnonzero(ranks != self._tops[tasks])
        return (
            self._total(self._tops[tasks[losing]], tasks[losing]) - self._total(ranks[losing], tasks[losing])
        ) / weight

    def mean_best(self, tasks: Ints) -> Fraction | None:
        weight = self.weight(tasks)
        return self._total(self._tops[tasks], tasks) / weight if weight else None

    def weight(self, tasks: Ints) -> int:
        return len(tasks) if self._weights is None else sum(self._weights[tasks])

    def _total(self, ranks: Ints, tasks: Ints) -> Fraction:
        with localcontext(_EXACT):
            values = self._scale.exact(ranks)
            return Fraction(sum(values if self._weights is None else map(mul, values, self._weights[tasks])))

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
        return np.where(
            self.ranks == MISSING, np.inf, np.nan_to_num(self.rough, posinf=0) * self.shares[:, None]
        )

    def best(self, columns: Collection[int]) -> Ints:
        """Each task's best rank among the columns."""
        best: Ints = self.ranks[:, list(columns)].max(axis=1, initial=MISSING)
        return best

    def worst(self, columns: Collection[int], spare: int = 0) -> Regret:
        """The worst regret of the columns once `spare` tasks are let go."""
        return self.least(self.best(columns), self.tasks, self.count - spare)[1]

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
        return max(abs(self._scale[0]), abs(self._scale[len(self._scale) - 1])) or Fraction(1)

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
        return Fraction(1, math.lcm(*(self._scale[rank].denominator for rank in range(len(self._scale)))))
