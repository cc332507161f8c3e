"""What a learner knows, as a point of a lattice.

A *state* gives each row the logarithm of its likelihood, as a whole number of units, less the largest. A
draw adds a *move* to it. Histories that come to one state share their future, whatever the prior.

The logarithms of a table's own chances make a lattice with a tiny unit. That has few states only if many
histories meet, as with coins of the chances p and 1 − p. Otherwise a coarse grid stands in for it.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from banditdim.formulations.problems import NoisyGame
from banditdim.instances.arrays import Floats, Ints

RULED_OUT = -(2**60)
"""The logarithm of 0. Two of these still add up within a word."""

_TINY_UNIT = 2.0**-40
_LEAST_CHANCE = 1e-200
"""A smaller one counts as 0, which only lowers a loss. Near the end of their range, doubles lose digits."""

_SMALL_PRIMES = [n for n in range(2, 100) if all(n % divisor for divisor in range(2, n))]


@dataclass(frozen=True, eq=False)
class RoughGame:
    """A `NoisyGame` in doubles."""

    exact: NoisyGame

    @cached_property
    def numerators(self) -> Ints:
        """For each arm, draw and row."""
        ones = self.exact.ones.T
        return np.stack([self.exact.denominator - ones, ones], axis=1)

    @cached_property
    def chances(self) -> Floats:
        """For each arm, draw and row."""
        chances = np.asarray(self.numerators / self.exact.denominator, np.float64)
        return np.where(chances < _LEAST_CHANCE, 0, chances)

    @cached_property
    def losses(self) -> Floats:
        """For each row and arm."""
        regrets = self.exact.regrets
        return np.asarray(regrets.numerators.astype(object) / regrets.denominator, np.float64)


@dataclass(frozen=True, eq=False)
class Lattice:
    """A draw has one or more *outcomes*. Under a row, the chance of one is its scale × exp(unit × move)."""

    unit: float
    moves: Ints
    """For each arm, draw, outcome and row."""
    scales: Floats
    """For each arm, draw and outcome."""
    nearest: Ints
    """For each arm, draw and row: the one of its moves by which a learner keeps track."""
    negligible: float
    """A row is dropped at this share of the largest likelihood. That only lowers a loss, and by little."""

    def likelihoods(self, states: Ints) -> Floats:
        return np.asarray(np.exp(self.unit * states))

    def moved(self, states: Ints, moves: Ints) -> tuple[Ints, Floats]:
        """The states after the moves, and the factors that were taken out of their likelihoods."""
        sums = states + moves
        tops = sums.max(axis=-1, keepdims=True)
        after = sums - tops
        lowest = math.log(max(self.negligible, _LEAST_CHANCE)) / self.unit
        after[(after < lowest) | (sums < RULED_OUT // 2)] = RULED_OUT
        return after, self.likelihoods(tops[..., 0])

    def excess_over(self, game: RoughGame) -> float:
        """The largest share by which the outcomes of a draw, together, are likelier than the draw."""
        chances = (self.scales[..., None] * self.likelihoods(self.moves)).sum(axis=2)
        is_possible = game.chances > 0
        return max(0.0, float((chances[is_possible] / game.chances[is_possible]).max()) - 1)


@cache
def _logarithm(number: int) -> int:
    """In tiny units. Each small prime is rounded alone, so that equal products get equal sums."""
    total = 0
    for prime in _SMALL_PRIMES:
        while number % prime == 0:
            number //= prime
            total += round(math.log(prime) / _TINY_UNIT)
    return total + round(math.log(number) / _TINY_UNIT)


def own_lattice(game: RoughGame, negligible: float) -> Lattice:
    """Each draw has one outcome."""
    is_possible = game.chances > 0
    moves = np.full(game.chances.shape, RULED_OUT)
    moves[is_possible] = [_logarithm(each) for each in game.numerators[is_possible].tolist()]
    moves[is_possible] -= _logarithm(game.exact.denominator)
    return Lattice(_TINY_UNIT, moves[:, :, None], np.ones((len(moves), 2, 1)), moves, negligible)


def grid(game: RoughGame, fineness: int, negligible: float) -> Lattice:
    """A draw's chances lie in a box of the grid, and are a mean of some of its corners.

    Let a pull also show which corner, drawn with those weights. A learner is free to ignore that, so it
    can only lose less. The corners are those of Kuhn's triangulation, as in W. S. Lovejoy, "Computationally
    Feasible Bounds for Partially Observed Markov Decision Processes", Operations Research 39, 1991.
    """
    is_possible = game.chances > 0
    tops = game.chances.max(axis=-1, keepdims=True)
    ratios = np.divide(game.chances, tops, out=np.ones_like(game.chances), where=is_possible)
    unit = _fitting_unit(np.log(ratios[ratios < 1]), fineness)
    floors = np.floor(np.log(ratios) / unit).astype(np.int64)
    heights = ((ratios / np.exp(unit * floors) - 1) / math.expm1(unit)).clip(0, 1)

    # A corner raises the rows that are above a threshold. Its weight is the way to the next threshold.
    thresholds = np.sort(heights, axis=-1)
    weights = np.diff(thresholds, axis=-1, append=1)
    moves = floors[:, :, None] + (heights[:, :, None] > thresholds[..., None])
    moves[~is_possible[:, :, None] | (weights[..., None] == 0)] = RULED_OUT
    nearest = np.where(is_possible, floors + (heights > 1 / 2), RULED_OUT)
    return Lattice(unit, moves, tops * weights, nearest, negligible)


def _fitting_unit(logarithms: Floats, fineness: int) -> float:
    """The usual move, halved `fineness` times; or a unit near that, on which the moves lie more closely."""
    if len(logarithms) == 0:
        return 1.0
    usual = max(float(np.abs(logarithms).mean()), 2**20 * _TINY_UNIT)
    units = usual / 2**fineness * 2 ** np.linspace(-1 / 4, 1 / 4, 101)
    parts = logarithms / units[:, None] % 1
    added_variance = (parts * (1 - parts)).sum(axis=1) * units**2
    return float(units[added_variance.argmin()])
