"""The dimensions at a scale ε, which compare cells by their distance."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

import numpy as np

from banditdim.formulations import distances
from banditdim.formulations.bitsets import bitsets
from banditdim.formulations.classical import first_of_each
from banditdim.formulations.distances import Checkpoint
from banditdim.formulations.problems import Problem
from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.instances.table.ranked import RankedTable

_PAIRS_AT_A_TIME = 5000


@dataclass(frozen=True)
class Cut:
    """An arm with a threshold, which lies midway between the ranks `low` and `high`."""

    arm: int
    low: int
    high: int
    sides: tuple[int, int]
    """The rows that are low, and those that are high, as bitsets."""


@dataclass(frozen=True)
class FatShattering(Problem):
    """The most cuts on which every pattern of low and high occurs. No two of them can share an arm."""

    cuts: Callable[[], list[Cut]]


@dataclass(frozen=True)
class ScaledEluder(Problem):
    """The longest sequence of independent arms, at any of the scales."""

    differences: Callable[[], "Differences"]


def cuts(table: RankedTable, epsilon: Fraction, checkpoint: Checkpoint) -> list[Cut]:
    """By arm, and then rising.

    Of the cuts with the same high rows, only that with most low rows is listed.
    """
    cells, denominator = distances.whole_cells(table, checkpoint)
    gap = max(1, math.ceil(2 * epsilon * denominator))
    found = []
    for arm, column in enumerate(table.ranks.T):
        checkpoint()
        ranks, firsts = np.unique(column, return_index=True)
        values = cells[firsts, arm].astype(object)
        first_high = values.searchsorted(values + gap).tolist()
        last_low_of = {high: low for low, high in enumerate(first_high) if high < len(ranks)}
        lows = ranks[list(last_low_of.values())]
        highs = ranks[list(last_low_of)]
        sides = zip(bitsets(column <= lows[:, None]), bitsets(column >= highs[:, None]), strict=True)
        found += [Cut(arm, *each) for each in zip(lows.tolist(), highs.tolist(), sides, strict=True)]
    return found


class Differences:
    """For each arm and each pair of rows, how far apart their cells are, over the `denominator`."""

    def __init__(self, table: RankedTable, epsilon: Fraction, checkpoint: Checkpoint) -> None:
        cells, self.denominator = distances.whole_cells(table, checkpoint)
        self.checkpoint = checkpoint
        self._epsilon = epsilon
        self._pairs = np.triu_indices(len(cells), 1)
        fits_a_word = (cells.shape[1] + 2) * int(cells.max()) ** 2 < 2**63
        cells = cells.astype(np.int64 if fits_a_word else object)
        sizes = []
        scales: set[int] = set()
        for column in cells.T:
            checkpoint()
            sizes.append(np.abs(column[self._pairs[0]] - column[self._pairs[1]]))
            scales.update(sizes[-1].tolist())
        self.sizes: Whole = np.array(sizes)
        self.distinct_arms = first_of_each(tuple(column - column[0]) for column in cells.T)
        """An arm that is another plus a constant can stand for it, and no sequence has both."""
        self.scales = sorted(scale for scale in scales if scale > math.floor(epsilon * self.denominator))
        """The differences above ε. An ε′ does best just below one of them."""

    def evidence(self, arms: Sequence[int], scale: int) -> tuple[Fraction, list[tuple[int, int]]]:
        """For a sequence that is independent at the scale: a short ε′, and a pair of rows for each arm."""
        sums = np.zeros(self.sizes.shape[1], self.sizes.dtype)
        pairs = []
        largest_sum = 0
        for arm in arms:
            far_apart = np.flatnonzero(self.sizes[arm] >= scale)
            pair = far_apart[sums[far_apart].argmin()]
            pairs.append((int(self._pairs[0][pair]), int(self._pairs[1][pair])))
            largest_sum = max(largest_sum, int(sums[pair]))
            sums += self.sizes[arm] ** 2
        square = Fraction(largest_sum, self.denominator**2)
        candidates = (max(root, self._epsilon) for root in _roots_from_above(square))
        return next(each for each in candidates if each * self.denominator < scale), pairs


def _roots_from_above(square: Fraction) -> Iterator[Fraction]:
    """With ever more decimals."""
    for digits in count():
        scaled = math.ceil(square * 100**digits)
        yield Fraction(math.isqrt(scaled - 1) + 1 if scaled else 0, 10**digits)


@dataclass(frozen=True, eq=False)
class _Taken:
    """Arms, with the pairs that are near on all but one of them, and the sums of those pairs' costs."""

    arms: tuple[int, ...]
    pairs: Ints
    sums: Whole


class Independent:
    """Arms with an order in which each has a pair that is `far` apart on it, and near on the earlier ones.

    A pair is near if the sum of its squared differences is below `near`². At one scale the two are equal.
    Otherwise this is a relaxation of all the scales between them.

    Any part of such a set has an order too. So an arm that can come last may be put there, and the others
    are ordered in the same way.
    """

    is_sequence = False

    def __init__(self, differences: Differences, far: int, near: int) -> None:
        sizes = differences.sizes[:, (differences.sizes >= far).any(axis=0)]
        self._checkpoint = differences.checkpoint
        self._distinct_arms = differences.distinct_arms
        self._limit = near**2
        self._is_far: Bools = sizes >= far
        costs = np.minimum(sizes, near) ** 2
        self._costs: Whole = costs.astype(np.min_scalar_type(-(len(sizes) + 2) * self._limit))
        """A cost at the limit rules a pair out, as any higher one would."""

    def start(self) -> _Taken:
        pairs = np.arange(self._costs.shape[1])
        return _Taken((), pairs, np.zeros(len(pairs), self._costs.dtype))

    def arms(self) -> list[int]:
        """The cheapest first."""
        usable = [arm for arm in self._distinct_arms if self._is_far[arm].any()]
        return sorted(usable, key=lambda arm: sum(self._costs[arm].tolist()))

    def extend(self, state: _Taken, arm: int, needed: int) -> _Taken | None:
        self._checkpoint()
        arms = (*state.arms, arm)
        can_be_last = self._is_far[arm, state.pairs[state.sums < self._limit]].any()
        # The earlier arms have an order, so it is enough to come to the new one.
        if not can_be_last and not any(arm in last for last in self._from_the_end(arms)):
            return None
        sums = state.sums + self._costs[arm, state.pairs]
        is_kept = sums < 2 * self._limit
        return _Taken(arms, state.pairs[is_kept], sums[is_kept])

    def in_order(self, arms: Sequence[int]) -> list[int]:
        return [arm for last in self._from_the_end(arms) for arm in last][::-1]

    def _from_the_end(self, taken: Sequence[int]) -> Iterator[list[int]]:
        """The arms that can come last, then those that can come last of the others, and so on."""
        arms = np.array(taken, np.intp)
        while len(arms) > 0:
            costs = self._costs[arms]
            is_near_elsewhere = costs > costs.sum(axis=0) - self._limit
            can_be_last = (self._is_far[arms] & is_near_elsewhere).any(axis=1)
            if not can_be_last.any():
                return
            yield arms[can_be_last].tolist()
            arms = arms[~can_be_last]

    def room(self, state: _Taken, arms: Sequence[int]) -> int:
        """The last arm's pair is near on all the others, and so on at least as many of its cheapest."""
        most = 0
        for start in range(0, len(state.pairs), _PAIRS_AT_A_TIME):
            self._checkpoint()
            block = slice(start, start + _PAIRS_AT_A_TIME)
            most = max(most, self._room_of(_Taken(state.arms, state.pairs[block], state.sums[block]), arms))
        return min(most, len(arms))

    def _room_of(self, state: _Taken, arms: Sequence[int]) -> int:
        offered = np.ix_(np.array(arms, np.intp), state.pairs)
        taken = np.ix_(np.array(state.arms, np.intp), state.pairs)
        cheapest = np.sort(self._costs[offered], axis=0).cumsum(axis=0)

        def fitting(spent: Whole, counts: Bools) -> int:
            """The most offered arms that fit beside what is spent, for a pair that counts; or else −1."""
            counts = counts & (spent < self._limit)
            return int((cheapest[:, counts] + spent[counts] < self._limit).sum(axis=0).max(initial=-1))

        sums = state.sums
        dearest_far = (self._costs[taken] * self._is_far[taken]).max(axis=0, initial=0)
        if_taken_is_last = fitting(sums - dearest_far, dearest_far > 0)
        if_offered_is_last = 1 + fitting(sums, np.asarray(self._is_far[offered].any(axis=0)))
        return max(if_taken_is_last, if_offered_is_last)
