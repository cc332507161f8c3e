"""The decision-estimation coefficients: games in which a pull loses its regret, less γ times what it tells.

A distribution on the arms bounds the game's value from above, and one on the functions from below.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from banditdim.instances.arrays import Ints, Whole
from banditdim.solver.documents import witnesses
from banditdim.solver.documents.values import Shares
from banditdim.solver.figures import figure
from banditdim.solver.verify.context import Bound, Context, Proved, highest, lowest
from banditdim.solver.verify.faults import Rejected, given, require
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.weights import Weights, distribution, on_arms, on_functions, weights_of
from banditdim.solver.verify.witnesses.covers import listed_shares
from banditdim.solver.verify.witnesses.parts import hardest_part

Losses = Callable[[Ints, Ints], Whole]
"""The losses in some rows and columns, as numerators over one denominator."""

Distance = Callable[[Whole, int], Whole]
"""From differences of rewards and their denominator, to distances over that denominator squared."""

_ROOT_DIGITS = 30


class _Chances(NamedTuple):
    """For an arm, the chance of each rank there, as a numerator."""

    on_arm: Callable[[int], Mapping[int, int]]
    denominator: int


def _by_arms(table: Table, shares: Shares, losses: Losses, denominator: int) -> Bound:
    arms = distribution(on_arms(table, shares))
    expected = losses(table.rows, arms.places) @ arms.numerators
    most = Fraction(expected.max(), arms.denominator * denominator)
    return Bound(
        most, f"an arm drawn by {listed_shares(shares)} loses at most {figure(most)} on each function"
    )


def _by_functions(table: Table, shares: Shares, losses: Losses, denominator: int) -> Bound:
    rows = distribution(on_functions(table, shares, table.rows))
    expected = rows.numerators @ losses(rows.places, np.arange(table.width))
    least = Fraction(expected.min(), rows.denominator * denominator)
    return Bound(
        least, f"each arm loses at least {figure(least)} on a function drawn by {listed_shares(shares)}"
    )


def _span(table: Table) -> Bound:
    span = table.highest - table.lowest
    return Bound(span, f"no regret is above {figure(span)}")


def _over_references(context: Context, witness: witnesses.GamesByReference, distance: Distance) -> Proved:
    """There is a game for each function as the reference, and the measure is their largest value."""
    table = context.table
    lower = Bound(0, "no pull tells the reference from itself, and no regret is negative")
    upper_of_row = [_span(table)] * table.count
    games = list(witness.references)
    if hardest := hardest_part(witness, witnesses.GameAtReference, "function"):
        games.append(hardest)
    if not games:
        return Proved(lower, _span(table))

    gamma = context.gamma
    rewards, unit = table.whole_rewards()
    regrets = table.whole_regrets()[0]
    denominator = unit**2 * gamma.denominator

    def losses_around(reference: int) -> Losses:
        def losses(rows: Ints, arms: Ints) -> Whole:
            block = np.ix_(rows, arms)
            told = distance(rewards[block] - rewards[reference, arms], unit)
            return np.asarray(regrets[block] * (unit * gamma.denominator) - told * gamma.numerator)

        return losses

    for game in games:
        row = table.row(game.function)
        around = f"with {table.name(row)} as the reference"
        upper = _by_arms(table, game.arm_weights, losses_around(row), denominator)
        upper_of_row[row] = lowest(upper.about(around), upper_of_row[row])
        if game.function_weights is not None:
            by_functions = _by_functions(table, game.function_weights, losses_around(row), denominator)
            lower = highest(by_functions.about(around), lower)
    return Proved(lower, highest(*upper_of_row).as_hardest("reference"))


def dec(context: Context, witness: witnesses.GamesByReference) -> Proved:
    """The squared Hellinger distance of two point masses is 2 if they differ."""

    def distance(differences: Whole, unit: int) -> Whole:
        differs = np.where(differences == 0, 0, 1).astype(object)
        return np.asarray(differs * (2 * unit**2))

    return _over_references(context, witness, distance)


def square_dec(context: Context, witness: witnesses.GamesByReference) -> Proved:
    return _over_references(context, witness, lambda differences, _: differences**2)


def mixture_dec(context: Context, witness: witnesses.MixtureGame) -> Proved:
    """If the reference gives a reply with the chance q, that reply is at the distance 2·(1 − √q) from it."""
    table = context.table
    if context.result.parameters.reference == "worst":
        return _worst_mixture(context, witness)
    if witness.arm_weights is None:
        return Proved(Bound(-2 * context.gamma, "no distance is above 2"), _span(table))
    games = _MixtureGames(table, context.gamma)
    chances = games.chances_under(_reference(context))
    upper = games.most_lost(witness.arm_weights, chances)
    return Proved(games.least_lost(given(witness.function_weights, "function_weights"), chances), upper)


def _worst_mixture(context: Context, witness: witnesses.MixtureGame) -> Proved:
    """Any one reference gives a lower bound. The upper one is the largest over boxes that hold them all."""
    table = context.table
    lower = Bound(0, "a reference that is one function tells nothing about it, and no regret is negative")
    if witness.boxes is None:
        return Proved(lower, _span(table))
    games = _MixtureGames(table, context.gamma)
    shares = given(witness.reference, "reference")
    chances = games.chances_under(distribution(on_functions(table, shares, table.rows)))
    at_reference = games.least_lost(given(witness.function_weights, "function_weights"), chances)
    lower = highest(at_reference.about(f"with the reference {listed_shares(shares)}"), lower)

    uppers = []
    waiting = [_Box({}, {})]
    for step in witness.boxes:
        context.watch.checkpoint()
        if not waiting:
            raise Rejected("there are more boxes than the splits leave")
        box = waiting.pop()
        if step.arm_weights is not None:
            uppers.append(games.most_lost(step.arm_weights, games.largest_chances(box)))
            continue
        row = table.row(given(step.function, "function"))
        cut = given(step.cut, "cut")
        if not box.lows.get(row, 0) <= cut <= box.highs.get(row, 1):
            raise Rejected("a cut lies outside its box")
        waiting.append(_Box({**box.lows, row: cut}, box.highs))
        waiting.append(_Box(box.lows, {**box.highs, row: cut}))
    require(not waiting, "a box of references has no bound")
    return Proved(lower, highest(*uppers).as_hardest(f"of the {len(uppers)} boxes of references"))


class _Box(NamedTuple):
    """The references that give each row a weight from its low to its high. By default those are 0 and 1."""

    lows: Mapping[int, Fraction]
    highs: Mapping[int, Fraction]


class _MixtureGames:
    """A larger root makes a larger loss. So roots are rounded up for an upper bound, and else down."""

    def __init__(self, table: Table, gamma: Fraction) -> None:
        self._table = table
        self._gamma = gamma
        self._regrets, self._unit = table.whole_regrets()
        self._grid = 10 ** (_ROOT_DIGITS + len(str(int(gamma))))

    def _sums(self, weights: Whole, arm: int) -> dict[int, int]:
        """For each rank on the arm, the weight of the rows that have it."""
        sums: dict[int, int] = defaultdict(int)
        for rank, weight in zip(self._table.ranks[:, arm].tolist(), weights.tolist(), strict=True):
            sums[rank] += weight
        return sums

    def chances_under(self, reference: Weights) -> _Chances:
        weights = np.zeros(self._table.count, object)
        np.add.at(weights, reference.places, reference.numerators)
        return _Chances(lambda arm: self._sums(weights, arm), reference.denominator)

    def largest_chances(self, box: _Box) -> _Chances:
        """A reply has at most the highs of its rows, and at most what the other rows' lows leave."""
        one = math.lcm(*(side.denominator for side in (*box.lows.values(), *box.highs.values())))
        lows = np.array([int(box.lows.get(row, 0) * one) for row in range(self._table.count)], object)
        highs = np.array([int(box.highs.get(row, 1) * one) for row in range(self._table.count)], object)
        free = one - lows.sum()

        def on_arm(arm: int) -> dict[int, int]:
            least = self._sums(lows, arm)
            most = self._sums(highs, arm)
            return {rank: max(0, min(most[rank], least[rank] + free)) for rank in most}

        return _Chances(on_arm, one)

    def most_lost(self, arm_weights: Shares, chances: _Chances) -> Bound:
        return _by_arms(self._table, arm_weights, *self._losses(chances, _root_rounded_up))

    def least_lost(self, function_weights: Shares, chances: _Chances) -> Bound:
        return _by_functions(self._table, function_weights, *self._losses(chances, math.isqrt))

    def _losses(self, chances: _Chances, root_of: Callable[[int], int]) -> tuple[Losses, int]:
        gamma = self._gamma
        one = chances.denominator * self._grid

        def column(rows: Ints, arm: int) -> Whole:
            # √(mass / d) is √(mass · d · grid²) / (d · grid), where d is the chances' denominator.
            roots = {rank: root_of(mass * one * self._grid) for rank, mass in chances.on_arm(arm).items()}
            halves = np.array([one - roots[rank] for rank in self._table.ranks[rows, arm].tolist()], object)
            told = halves * (2 * gamma.numerator * self._unit)
            return np.asarray(self._regrets[rows, arm] * (one * gamma.denominator) - told)

        def losses(rows: Ints, arms: Ints) -> Whole:
            return np.column_stack([column(rows, arm) for arm in arms.tolist()])

        return losses, self._unit * one * gamma.denominator


def _reference(context: Context) -> Weights:
    table = context.table
    reference = given(context.result.parameters.reference, "reference")
    if isinstance(reference, str):
        return weights_of(range(table.count), [Fraction(1, table.count)] * table.count)
    return distribution(on_functions(table, reference, table.rows))


def _root_rounded_up(square: int) -> int:
    root = math.isqrt(square)
    return root if root * root == square else root + 1
