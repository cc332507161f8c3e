"""The regret of each arm on each task. Here equal rows count separately."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from typing import TypeAlias

import numpy as np

from instances.arrays import Bools, Floats, Ints
from instances.function_class import FunctionClass
from instances.numbers import Tolerance
from instances.scale import MISSING

Regret: TypeAlias = Fraction | float
"""Exact, or infinite where there is no value."""


@dataclass(frozen=True, eq=False)
class Losses:
    """A regret for each of some tasks, as its place among ascending `values`."""

    values: list[Regret]
    places: Ints

    def nth(self, number: int) -> Regret:
        return self.values[int(np.sort(self.places)[number])]

    def mean(self, places: Ints) -> Regret:
        if self.values[places.max()] == math.inf:
            return math.inf
        numerators = Counter[int]()
        for value, times in zip(self.values, np.bincount(places).tolist(), strict=False):
            numerator, denominator = value.as_integer_ratio()
            numerators[denominator] += times * numerator
        return Fraction(sum(Fraction(total, unit) for unit, total in numerators.items()), len(places))


class RegretTable:
    """Exact regrets are worked out only for the cells that are asked about.

    With `relative`, a regret is what is lost beyond that share of the task's best.
    """

    def __init__(self, table: FunctionClass, tasks: Ints | None = None, relative: Fraction = Fraction(0)):
        rows = table.row_of if tasks is None else table.row_of[tasks]
        self.ranks, self._tops, self._scale = table.ranks[rows], table.tops[rows], table.scale
        self.count, self.width = self.ranks.shape
        self._relative, self._value = relative, cache(table.scale.__getitem__)
        self._aim = (
            cache(lambda top: Tolerance(relative=relative).floor(self._value(top)))
            if relative
            else self._value
        )

    def exact(self, ranks: Ints, tasks: Ints | slice = slice(None)) -> Losses:
        """The regret of one cell for each task."""
        base = len(self._scale) + 1
        pairs, places = np.unique(self._tops[tasks].astype(np.int64) * base + ranks + 1, return_inverse=True)
        values = [self._regret(*divmod(pair, base)) for pair in pairs.tolist()]
        # Rounding keeps order, and spares most of the exact comparisons.
        keys = [
            (value if isinstance(value, float) else value.numerator / (4 * value.denominator), value)
            for value in values
        ]
        order = np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.intp)
        return Losses([values[place] for place in order.tolist()], order.argsort()[places])

    def _regret(self, top: int, rank_above: int) -> Regret:
        if rank_above - 1 == MISSING:
            return math.inf
        gap = self._aim(top) - self._value(rank_above - 1)
        return gap if gap.numerator > 0 else Fraction(0)

    def best(self, columns: Collection[int]) -> Ints:
        """Each task's best rank among the columns."""
        best: Ints = self.ranks[:, list(columns)].max(axis=1, initial=MISSING)
        return best

    def worst(self, columns: Collection[int], spare: int = 0) -> Regret:
        """The worst regret of the columns once `spare` tasks are let go."""
        return self.exact(self.best(columns)).nth(-1 - spare)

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
        lost = self.exact(self.ranks[tasks, arms], tasks)
        rough[tasks, arms] = np.array([float(value / self.magnitude) for value in lost.values])[lost.places]
        return rough

    @cached_property
    def unit(self) -> Fraction:
        """A number of which every regret is a whole multiple; 0 if there are too many values to tell."""
        if len(self._scale) > 20_000:
            return Fraction(0)
        return Fraction(1, math.lcm(*(self._value(rank).denominator for rank in range(len(self._scale)))))
