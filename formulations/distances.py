"""The problems that need the distances between cells, and not only their order."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from banditdim.formulations import core
from banditdim.formulations.problems import Adversary, Cover, NoisyGame, Regrets
from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.instances.numbers import Tolerance
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.ranked import RankedTable

Checkpoint = Callable[[], None]
"""Called now and then while a large problem is built, so that the caller can break off."""


def _whole_values(table: RankedTable, checkpoint: Checkpoint) -> tuple[Whole, int]:
    """For each rank, how far its value is above the lowest; and the common denominator of those."""
    values = []
    denominator = 1
    for rank in range(len(table.scale)):
        checkpoint()
        value = table.scale[rank]
        values.append(value)
        denominator = math.lcm(denominator, value.denominator)
    whole = np.array([value.numerator * (denominator // value.denominator) for value in values], dtype=object)
    whole -= whole[0]
    if whole[-1] < 2**31:
        whole = whole.astype(np.int64)
    return whole, denominator


def whole_cells(table: RankedTable, checkpoint: Checkpoint) -> tuple[Whole, int]:
    """The same for each cell of a table with none missing."""
    whole, denominator = _whole_values(table, checkpoint)
    return whole[table.ranks], denominator


def regrets(table: RankedTable, checkpoint: Checkpoint) -> Regrets:
    """The exact regrets of a table with no missing cell."""
    whole, denominator = _whole_values(table, checkpoint)
    numerators = np.empty(table.ranks.shape, dtype=whole.dtype)
    for row, top in enumerate(table.tops):
        checkpoint()
        numerators[row] = whole[top] - whole[table.ranks[row]]
    return Regrets(numerators, denominator)


def noisy_game(table: RankedTable, checkpoint: Checkpoint, counts_pulls: bool) -> NoisyGame:
    """Each reward is the chance that a pull shows 1."""
    losses = regrets(table, checkpoint)
    chances = []
    for rank in range(len(table.scale)):
        checkpoint()
        chances.append(int(table.shown(rank) * losses.denominator))
    return NoisyGame(np.array(chances, object)[table.ranks], losses.denominator, losses, counts_pulls)


def least_gap(table: RankedTable, good: Bools) -> Fraction:
    """The least regret of an arm that is not good. There has to be one."""
    has_a_bad_arm = ~good.all(axis=1)
    best = table.ranks.max(axis=1)[has_a_bad_arm]
    best_of_the_bad = np.where(good, 0, table.ranks).max(axis=1)[has_a_bad_arm]
    pairs = set(zip(best.tolist(), best_of_the_bad.tolist(), strict=True))
    return min(table.scale[high] - table.scale[low] for high, low in pairs)


def _lowest_within(table: RankedTable, distance: Fraction, checkpoint: Checkpoint) -> Ints:
    """For each rank, the first that is no more than the distance below it."""
    lowest = np.arange(len(table.scale), dtype=table.ranks.dtype)
    for start in range(0, len(lowest), 100_000):
        checkpoint()
        block = lowest[start : start + 100_000]
        block[:] = table.scale.lowest_within(block, Tolerance(distance))
    return lowest


def upper_haystack(table: RankedTable, epsilon: Fraction, checkpoint: Checkpoint) -> Adversary:
    """A reply y fits the values within ε of it. Sliding that window down to a value loses none of them."""
    lowest = _lowest_within(table, 2 * epsilon, checkpoint)
    return Adversary(core.good(table, Tolerance()), table.ranks, lowest)


def covering_number(table: RankedTable, epsilon: Fraction, checkpoint: Checkpoint) -> Cover:
    """Columns are functions here: each hits the functions that it is within ε of on every arm."""
    count = len(table.functions)
    lowest = _lowest_within(table, epsilon, checkpoint)[table.ranks]
    not_far_below = np.empty((count, count), dtype=bool)
    for row in range(count):
        checkpoint()
        not_far_below[row] = (table.ranks >= lowest[row]).all(axis=1)
    return Cover(Incidence(not_far_below & not_far_below.T), of_functions=True)
