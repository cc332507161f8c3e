"""The games that weigh regret against what a pull tells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import Game, Regrets
from banditdim.instances.arrays import Ints, Whole
from banditdim.instances.function_class import FunctionClass


def _squares(table: FunctionClass, regrets: Regrets, row: int, others: Ints | slice) -> Whole:
    """The squared distances from one row's cells, over the square of the regrets' denominator."""
    tops = [int(table.scale[top] * regrets.denominator) for top in (table.tops[row], *table.tops[others])]
    rises = np.array([top - tops[0] for top in tops[1:]], regrets.numerators.dtype)
    gaps: Whole = rises[:, None] - regrets.numerators[others] + regrets.numerators[row]
    return gaps**2 if np.abs(gaps).max() < 2**15 else gaps.astype(object) ** 2


def square_dec(table: FunctionClass, regrets: Regrets, gamma: Fraction, reference: int) -> Game:
    """With its sign turned, so that the arms' player maximises."""
    factor = gamma.denominator * regrets.denominator
    kind = regrets.numerators.dtype if max(gamma.numerator, factor) < 2**30 else object
    squares = _squares(table, regrets, reference, slice(None))
    bonus = gamma.numerator * (squares.astype(object) if kind is object else squares)
    return Game(bonus - factor * regrets.numerators.astype(kind), factor * regrets.denominator)


def mixture_dec(
    table: FunctionClass, regrets: Regrets, gamma: Fraction, reference: list[Fraction]
) -> tuple[Game, Game]:
    """With its sign turned, and each irrational root rounded down, then up. They differ by under 10⁻¹¹."""
    grid, unit = 10 ** (12 + len(str(int(gamma)))), math.lcm(*(weight.denominator for weight in reference))
    weights, masses = (
        np.array([int(each * unit) for each in reference], object),
        np.zeros(table.ranks.shape, object),
    )
    for arm, column in enumerate(table.ranks.T):
        labels = np.unique(column, return_inverse=True)[1]
        np.add.at(sums := np.zeros(labels.max() + 1, object), labels, weights)
        masses[:, arm] = sums[labels]
    distinct, places = np.unique(masses, return_inverse=True)
    roots = [_root(Fraction(mass, unit), grid) for mass in distinct]
    bonuses = [[2 * gamma * (1 - root) for root in side] for side in zip(*roots, strict=True)]
    denominator = math.lcm(regrets.denominator, *(each.denominator for side in bonuses for each in side))
    losses = regrets.numerators.astype(object) * (denominator // regrets.denominator)
    low, high = (
        np.array([int(each * denominator) for each in side], object)[places.reshape(losses.shape)]
        for side in bonuses
    )
    return Game(low - losses, denominator), Game(high - losses, denominator)


def _root(square: Fraction, grid: int) -> tuple[Fraction, Fraction]:
    if (root := Fraction(math.isqrt(square.numerator), math.isqrt(square.denominator))) ** 2 == square:
        return root, root
    low = math.isqrt(math.floor(square * grid**2))
    return Fraction(low, grid), Fraction(low + 1, grid)


@dataclass(frozen=True, eq=False)
class Allocation:
    """The cheapest pulls that give 1 of information against each of some rivals, for any one of the
    `answers`.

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
        information, common = self.information[self.is_rival[:, answer]], math.lcm(*self.costs.tolist())
        factors = [common // cost for cost in self.costs.tolist()]
        payoffs = information * np.array(factors, np.int64 if common < 2**30 else object)
        scale = Fraction(self.cost_unit, self.unit * common)
        return Game(
            payoffs if scale.numerator == 1 else payoffs.astype(object) * scale.numerator, scale.denominator
        )


def graves_lai(table: FunctionClass, regrets: Regrets, row: int) -> Allocation:
    """The row's best arms are free, but tell nothing about a rival."""
    is_best = table.ranks[row] == table.tops[row]
    rivals = np.flatnonzero(
        (table.ranks[:, is_best] == table.tops[row]).all(axis=1) & (table.tops > table.tops[row])
    )
    arms, unit = np.flatnonzero(~is_best), regrets.denominator
    squares = (
        _squares(table, regrets, row, rivals)[:, arms] if len(rivals) else np.zeros((0, len(arms)), np.int64)
    )
    return Allocation(
        rivals,
        arms,
        squares,
        2 * unit**2,
        regrets.numerators[row, arms],
        unit,
        [None],
        np.ones((len(rivals), 1), bool),
    )


def characteristic_time(table: FunctionClass, regrets: Regrets, good: Whole, row: int) -> Allocation:
    (count, width), answers = table.ranks.shape, np.flatnonzero(good[row])
    squares, unit = _squares(table, regrets, row, slice(None)), 2 * regrets.denominator**2
    return Allocation(
        np.arange(count),
        np.arange(width),
        squares,
        unit,
        np.ones(width, np.int64),
        1,
        answers.tolist(),
        ~good[:, answers],
    )
