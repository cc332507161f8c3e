"""The games that weigh regret against what a pull tells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.formulations.distances import Checkpoint
from banditdim.formulations.problems import Game, Regrets
from banditdim.instances.arrays import Ints, Whole
from banditdim.instances.table.ranked import RankedTable


def _squares(table: RankedTable, regrets: Regrets, row: int, others: Ints | slice) -> Whole:
    """The squared distances from one row's cells, over the square of the regrets' denominator."""
    own_top = table.scale[table.tops[row]]
    rises = [int((table.scale[top] - own_top) * regrets.denominator) for top in table.tops[others]]
    gaps: Whole = np.array(rises, regrets.numerators.dtype)[:, None] - regrets.numerators[others]
    gaps += regrets.numerators[row]
    if np.abs(gaps).max() >= 2**15:
        gaps = gaps.astype(object)
    return gaps**2


def square_dec(table: RankedTable, regrets: Regrets, gamma: Fraction, reference: int) -> Game:
    """With its sign turned, so that the arms' player maximizes."""
    factor = gamma.denominator * regrets.denominator
    squares = _squares(table, regrets, reference, slice(None))
    losses = regrets.numerators
    if max(gamma.numerator, factor) >= 2**30 or losses.dtype == object:
        squares = squares.astype(object)
        losses = losses.astype(object)
    return Game(gamma.numerator * squares - factor * losses, factor * regrets.denominator)


def mixture_dec(
    table: RankedTable, regrets: Regrets, gamma: Fraction, reference: list[Fraction], checkpoint: Checkpoint
) -> tuple[Game, Game]:
    """With its sign turned, and each irrational root rounded down, then up. They differ by under 10⁻¹¹."""
    unit = math.lcm(*(share.denominator for share in reference))
    weights = np.array([int(share * unit) for share in reference], object)
    grid = 10 ** (12 + len(str(int(gamma))))
    bonuses_for: dict[int, tuple[Fraction, Fraction]] = {}
    columns = []
    for column in table.ranks.T:
        masses, place_of_row = _agreeing_weights(column, weights)
        columns.append((masses, place_of_row))
        for mass in masses:
            checkpoint()
            if mass not in bonuses_for:
                below, above = _root_between(Fraction(mass, unit), grid)
                bonuses_for[mass] = (2 * gamma * (1 - below), 2 * gamma * (1 - above))

    denominators = {bonus.denominator for bonuses in bonuses_for.values() for bonus in bonuses}
    denominator = math.lcm(regrets.denominator, *denominators)
    fits_a_word = (2 * gamma + table.span + 1) * denominator < 2**62
    kind = np.int64 if fits_a_word else object
    with_low_roots = np.empty(table.ranks.shape, kind)
    with_high_roots = np.empty(table.ranks.shape, kind)
    for arm, (masses, place_of_row) in enumerate(columns):
        losses = regrets.numerators[:, arm].astype(kind) * (denominator // regrets.denominator)
        for side, payoffs in enumerate((with_low_roots, with_high_roots)):
            checkpoint()
            bonuses = np.array([int(bonuses_for[mass][side] * denominator) for mass in masses], kind)
            payoffs[:, arm] = bonuses[place_of_row] - losses
    return Game(with_low_roots, denominator), Game(with_high_roots, denominator)


def _agreeing_weights(column: Ints, weights: Whole) -> tuple[list[int], Ints]:
    """The weight of the rows that have each of an arm's values, and the place of each row's value."""
    values, place_of_row = np.unique(column, return_inverse=True)
    masses = np.zeros(len(values), object)
    np.add.at(masses, place_of_row, weights)
    return masses.tolist(), place_of_row


def _root_between(square: Fraction, grid: int) -> tuple[Fraction, Fraction]:
    root = Fraction(math.isqrt(square.numerator), math.isqrt(square.denominator))
    if root**2 == square:
        return root, root
    below = math.isqrt(math.floor(square * grid**2))
    return Fraction(below, grid), Fraction(below + 1, grid)


@dataclass(frozen=True, eq=False)
class Allocation:
    """The cheapest pulls that give 1 of information against each rival of any one of the `answers`.

    A pull gives `information / unit` and costs `costs / cost_unit`. `is_rival` has a column for each answer.
    """

    rivals: Ints
    arms: Ints
    information: Whole
    unit: int
    costs: Whole
    cost_unit: int
    answers: Sequence[int | None]
    is_rival: Whole

    def game(self, answer: int) -> Game:
        """Its columns are shares of the cost, and its value is the reciprocal of the least cost."""
        costs = self.costs.tolist()
        common = math.lcm(*costs)
        factors = np.array([common // cost for cost in costs], np.int64 if common < 2**30 else object)
        payoffs = self.information[self.is_rival[:, answer]] * factors
        scale = Fraction(self.cost_unit, self.unit * common)
        if scale.numerator != 1:
            payoffs = payoffs.astype(object) * scale.numerator
        return Game(payoffs, scale.denominator)


def graves_lai(table: RankedTable, regrets: Regrets, row: int) -> Allocation:
    """The row's best arms are free, but tell nothing about a rival."""
    top = table.tops[row]
    is_best = table.ranks[row] == top
    agrees_on_best = (table.ranks[:, is_best] == top).all(axis=1)
    rivals = np.flatnonzero(agrees_on_best & (table.tops > top))
    arms = np.flatnonzero(~is_best)
    squares = np.zeros((0, len(arms)), np.int64)
    if len(rivals):
        squares = _squares(table, regrets, row, rivals)[:, arms]
    return Allocation(
        rivals=rivals,
        arms=arms,
        information=squares,
        unit=2 * regrets.denominator**2,
        costs=regrets.numerators[row, arms],
        cost_unit=regrets.denominator,
        answers=[None],
        is_rival=np.ones((len(rivals), 1), bool),
    )


def characteristic_time(table: RankedTable, regrets: Regrets, good: Whole, row: int) -> Allocation:
    """Each pull costs 1. The rivals of a good arm are the rows for which it is not good."""
    count, width = table.ranks.shape
    answers = np.flatnonzero(good[row])
    return Allocation(
        rivals=np.arange(count),
        arms=np.arange(width),
        information=_squares(table, regrets, row, slice(None)),
        unit=2 * regrets.denominator**2,
        costs=np.ones(width, np.int64),
        cost_unit=1,
        answers=answers.tolist(),
        is_rival=~good[:, answers],
    )
