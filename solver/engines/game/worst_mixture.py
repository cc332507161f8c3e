"""The reference against which the decision-estimation game has its largest value.

A cell loses regret − 2γ(1 − √q), where q is the reference's weight on the rows that agree with it. The value
is not concave in the reference, so local ascent gives the lower bound. A loss only grows with its q, so a box
of references is bounded by one game at its largest q. Splitting boxes gives the upper bound.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import count

import numpy as np

from banditdim.formulations.models import game_model
from banditdim.formulations.problems import Regrets
from banditdim.instances.arrays import Floats, Ints, Whole
from banditdim.solver.backends.highs import Program
from banditdim.solver.engines.game.ascent import ascended
from banditdim.solver.search.anytime import Search
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.weights import FINE, Weights, distribution, in_units

UNIT = 10**6
"""The sides of a box are whole numbers of 1 / UNIT."""

_ROOT_GRID = 10**12
"""A root of a share is rounded to a whole number of 1 / _ROOT_GRID."""


@dataclass(eq=False)
class Box:
    """The references with `lows` ≤ weights ≤ `highs`. Against each, the `arms` lose at most `upper`.

    Once it is split, its `halves` are those with the weight of a `row` at most and at least the `cut`.
    """

    lows: Ints
    highs: Ints
    arms: Weights
    upper: Fraction
    row: int = 0
    cut: int = 0
    halves: tuple["Box", ...] = ()
    number: int = 0
    """How many boxes had been split once this one was."""


@dataclass(frozen=True)
class WorstMixture:
    """Against the `reference`, each arm loses at least `lower` on a row drawn from the `prior`.

    The boxes that were left after so many `splits` show the `upper` bound.
    """

    lower: Fraction
    upper: Fraction
    reference: Weights
    prior: Weights
    root: Box = field(repr=False)
    splits: int = 0
    is_final: bool = False

    def boxes(self) -> Iterator[tuple[Box, bool]]:
        """Each before its halves, with whether it is split."""
        waiting = [self.root]
        while waiting:
            box = waiting.pop()
            is_split = bool(box.halves) and box.number <= self.splits
            yield box, is_split
            if is_split:
                waiting += reversed(box.halves)


class _Games:
    """`groups` numbers the cells, alike just for those of one arm that agree."""

    def __init__(self, cells: Ints, regrets: Regrets, gamma: Fraction, budget: Budget) -> None:
        self.count, self.width = cells.shape
        keys = cells.astype(np.int64) * self.width + np.arange(self.width)
        self.groups: Ints = np.unique(keys, return_inverse=True)[1].reshape(cells.shape)
        self._regrets = regrets
        self._gamma = gamma
        self._budget = budget
        # In doubles, the losses are scaled to be at most 1 in size.
        size = max(Fraction(int(regrets.numerators.max()), regrets.denominator), 2 * gamma) or Fraction(1)
        factor = 1 / (size * regrets.denominator)
        self.rough_regrets = np.array(
            regrets.numerators.astype(object) * factor.numerator / factor.denominator, float
        )
        self.rough_bonus = float(2 * gamma / size)

    def sums(self, weights: Ints) -> Ints:
        """For each group, the weight of its rows."""
        sums = np.zeros(self.groups.max() + 1, np.int64)
        np.add.at(sums, self.groups, weights[:, None])
        return sums

    def largest_sums(self, lows: Ints, highs: Ints) -> Ints:
        """Within a box, a group has at most its highs, and at most what the other rows' lows leave."""
        return np.asarray(np.minimum(self.sums(highs), UNIT - lows.sum() + self.sums(lows)))

    def strategies(self, shares: Floats) -> tuple[Floats, Floats]:
        """Nearly best distributions on the arms and on the rows, if the groups have these shares."""
        losses = self.rough_regrets + self.rough_bonus * np.sqrt(shares)[self.groups]
        values, duals = Program(game_model(-losses)).optimum(self._budget)
        return values[:-1], np.abs(duals[1:])

    def most_lost(self, arms: Weights, sums: Ints) -> Fraction:
        """The most that a distribution on the arms loses, with each root rounded up."""
        roots = [_root_rounded_up(total * (_ROOT_GRID**2 // UNIT)) for total in sums.tolist()]
        losses = self._losses(np.arange(self.count), np.array(list(arms)), roots)
        return self._mean((losses @ np.array(list(arms.values()), object)).max(), arms)

    def least_lost(self, prior: Weights, sums: Ints, unit: int) -> Fraction:
        """Against a distribution on the rows, with each root rounded down."""
        roots = [math.isqrt(total * _ROOT_GRID**2 // unit) for total in sums.tolist()]
        losses = self._losses(np.array(list(prior)), np.arange(self.width), roots)
        return self._mean((np.array(list(prior.values()), object) @ losses).min(), prior)

    def _losses(self, rows: Ints, arms: Ints, roots: list[int]) -> Whole:
        block = np.ix_(rows, arms)
        told = _ROOT_GRID - np.array(roots, object)[self.groups[block]]
        regrets = self._regrets.numerators[block].astype(object) * (_ROOT_GRID * self._gamma.denominator)
        return np.asarray(regrets - told * (2 * self._gamma.numerator * self._regrets.denominator))

    def _mean(self, total: int, weights: Weights) -> Fraction:
        unit = _ROOT_GRID * self._gamma.denominator * self._regrets.denominator
        return Fraction(total, unit * sum(weights.values()))


def _root_rounded_up(square: int) -> int:
    return 0 if square == 0 else math.isqrt(square - 1) + 1


def search_worst_mixture(
    cells: Ints, regrets: Regrets, gamma: Fraction, budget: Budget
) -> Search[WorstMixture]:
    games = _Games(cells, regrets, gamma, budget)
    root = _box(games, np.zeros(games.count, np.int64), np.full(games.count, UNIT), None)
    # A reference that is one row tells nothing about that row, and no regret is negative.
    best = WorstMixture(Fraction(0), root.upper, {0: 1}, {0: 1}, root)
    yield best

    for start in _starts(games.count):
        best = _with_ascent(games, best, start, budget)
        yield best

    order = count()
    waiting = [(-root.upper, next(order), root)]
    strategy = budget.strategy
    close_enough = strategy.mixture_gap * min(root.upper, 2 * gamma)
    while best.upper - best.lower > close_enough and best.splits < strategy.mixture_splits:
        _, _, box = heapq.heappop(waiting)
        if not _split(games, box):
            break
        box.number = best.splits + 1
        for half in box.halves:
            heapq.heappush(waiting, (-half.upper, next(order), half))
        best = replace(best, upper=-waiting[0][0], splits=box.number)
        if box.number.bit_count() == 1:  # As the splits double, the worst box gets a turn at the lower bound.
            centre = box.lows + box.highs
            best = _with_ascent(games, best, centre / centre.sum(), budget)
        yield best
    yield replace(best, is_final=True)


def _starts(rows: int) -> Iterator[Floats]:
    """The uniform reference, and then each single row."""
    yield np.full(rows, 1 / rows)
    for row in range(rows):
        yield (np.arange(rows) == row).astype(np.float64)


def _with_ascent(games: _Games, best: WorstMixture, start: Floats, budget: Budget) -> WorstMixture:
    references = [start]
    if games.count <= budget.strategy.ascent_rows:
        _, prior = games.strategies(games.sums(in_units(start, FINE)) / FINE)
        references.append(
            ascended(games.rough_regrets, games.rough_bonus, games.groups, start, prior, budget)
        )
    for shares in references:
        reference = distribution(shares, FINE)
        weights = np.zeros(games.count, np.int64)
        weights[list(reference)] = list(reference.values())
        sums = games.sums(weights)
        unit = int(weights.sum())
        rows = distribution(games.strategies(sums / unit)[1], 10**9)
        lower = games.least_lost(rows, sums, unit)
        if lower > best.lower:
            best = replace(best, lower=lower, reference=reference, prior=rows)
    return best


def _box(games: _Games, lows: Ints, highs: Ints, parent: Box | None) -> Box:
    sums = games.largest_sums(lows, highs)
    arms = distribution(games.strategies(sums / UNIT)[0])
    upper = games.most_lost(arms, sums)
    if parent is not None and parent.upper < upper:
        return Box(lows, highs, parent.arms, parent.upper)
    return Box(lows, highs, arms, upper)


def _split(games: _Games, box: Box) -> bool:
    """Halve the range of the root of the weight that is least settled. False if the box is too small."""
    # The weights sum to 1, which may keep each well within its own sides.
    lows = np.maximum(box.lows, UNIT - (box.highs.sum() - box.highs))
    highs = np.minimum(box.highs, UNIT - (box.lows.sum() - box.lows))
    widths = np.where(highs - lows > 1, np.sqrt(highs) - np.sqrt(lows), 0)
    row = int(widths.argmax())
    if widths[row] == 0:
        return False
    middle = (math.sqrt(lows[row]) + math.sqrt(highs[row])) / 2
    cut = max(int(lows[row]) + 1, int(middle**2))
    is_row = np.arange(games.count) == row
    lower_half = _box(games, box.lows, np.where(is_row, cut, box.highs), box)
    upper_half = _box(games, np.where(is_row, cut, box.lows), box.highs, box)
    box.row = row
    box.cut = cut
    box.halves = (lower_half, upper_half)
    return True
