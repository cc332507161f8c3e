"""The decision-estimation coefficients: games in which a pull loses its regret, less γ times what it tells.

A distribution on the arms bounds the game's value from above, and one on the functions from below.
"""

import math
from collections import Counter
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Ints, Whole
from banditdim.solver.figures import figure
from banditdim.solver.verify.context import Bound, Context, Proved, highest, lowest
from banditdim.solver.verify.faults import given
from banditdim.solver.verify.schema import witnesses
from banditdim.solver.verify.schema.values import Shares
from banditdim.solver.verify.table import Table
from banditdim.solver.verify.weights import Weights, distribution, on_arms, on_functions, weights_of
from banditdim.solver.verify.witnesses.covers import listed_shares

Losses = Callable[[Ints, Ints], Whole]
"""The losses in some rows and columns, as numerators over one denominator."""

Distance = Callable[[Whole, int], Whole]
"""From differences of rewards and their denominator, to distances over that denominator squared."""

_ROOT_DIGITS = 30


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
    if hardest := witness.hardest():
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
    """If the reference gives a reply with the chance p, that reply is at the distance 2·(1 − √p) from it.

    A larger root makes a larger loss. So roots are rounded up for the upper bound, and down for the lower.
    """
    table = context.table
    gamma = context.gamma
    if witness.arm_weights is None:
        return Proved(Bound(-2 * gamma, "no distance is above 2"), _span(table))
    reference = _reference(context)
    regrets, unit = table.whole_regrets()
    grid = 10 ** (_ROOT_DIGITS + len(str(int(gamma))))
    one = reference.denominator * grid
    denominator = unit * one * gamma.denominator

    def rounded_losses(root_of: Callable[[int], int]) -> Losses:
        def column(rows: Ints, arm: int) -> Whole:
            mass_of_rank = Counter[int]()
            for row, mass in zip(reference.places, reference.numerators, strict=True):
                mass_of_rank[int(table.ranks[row, arm])] += mass
            # √(mass / d) is √(mass · d · grid²) / (d · grid), where d is the reference's denominator.
            roots = {rank: root_of(mass * one * grid) for rank, mass in mass_of_rank.items()}
            halves = np.array([one - roots.get(rank, 0) for rank in table.ranks[rows, arm].tolist()], object)
            told = halves * (2 * gamma.numerator * unit)
            return np.asarray(regrets[rows, arm] * (one * gamma.denominator) - told)

        return lambda rows, arms: np.column_stack([column(rows, arm) for arm in arms.tolist()])

    upper = _by_arms(table, witness.arm_weights, rounded_losses(_root_rounded_up), denominator)
    shares = given(witness.function_weights, "function_weights")
    lower = _by_functions(table, shares, rounded_losses(math.isqrt), denominator)
    return Proved(lower, upper)


def _reference(context: Context) -> Weights:
    table = context.table
    reference = given(context.result.parameters.reference, "reference")
    if isinstance(reference, str):
        return weights_of(range(table.count), [Fraction(1, table.count)] * table.count)
    return distribution(on_functions(table, reference, table.rows))


def _root_rounded_up(square: int) -> int:
    root = math.isqrt(square)
    return root if root * root == square else root + 1
