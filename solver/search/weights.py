"""Whole weights from a solver's doubles. Any weights give a true bound, so rounding only costs strength."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import gcd
from typing import TypeAlias

import numpy as np

from banditdim.instances.arrays import Floats, Ints

Weights: TypeAlias = dict[int, int]
"""A distribution, as positive whole weights that stand for their shares of the total."""

FINE = 10**6
"""A unit that keeps about as many digits as a solver gets right."""

_UNITS = (1, 12, 1000, FINE, 10**10)


def in_units(values: Floats, unit: int) -> Ints:
    """The nearest whole numbers of 1/unit, and none below 0."""
    return np.rint(values * unit).astype(np.int64).clip(0)


def roundings(values: Floats, finest: int = _UNITS[-1]) -> Iterator[tuple[int, Ints]]:
    """Ever finer units, with the values in each. The first that will do gives the shortest certificate."""
    for unit in _UNITS:
        if unit <= finest:
            yield unit, in_units(values, unit)


def weights_of(places: Iterable[int], weights: Iterable[int]) -> Weights:
    """The positive weights, in lowest terms."""
    positive = {int(place): int(weight) for place, weight in zip(places, weights, strict=True) if weight > 0}
    divisor = gcd(*positive.values())
    return {place: positive[place] // divisor for place in sorted(positive)}


def positive(weights: Ints) -> Weights:
    places = np.flatnonzero(weights > 0)
    return weights_of(places.tolist(), weights[places].tolist())


def distribution(shares: Floats, unit: int = FINE) -> Weights:
    """The largest share gets the weight `unit`, so the result is never empty."""
    return positive(in_units(shares / shares.max(), unit))


def renumbered(weights: Weights, numbers: Ints) -> Weights:
    return weights_of(numbers[list(weights)], weights.values())


def shares_of(weights: Iterable[int], unit: int | None = None) -> list[Fraction]:
    """They sum to 1, or else are in the `unit`."""
    amounts = list(weights)
    total = unit or sum(amounts)
    return [Fraction(amount, total) for amount in amounts]


def in_whole_numbers(amounts: Sequence[Fraction]) -> tuple[tuple[int, ...], int]:
    """Their numerators over the least common denominator, and that denominator."""
    denominator = math.lcm(*(amount.denominator for amount in amounts))
    return tuple(int(amount * denominator) for amount in amounts), denominator


def as_doubles(weights: Weights, count: int) -> Floats:
    """The share of each of so many places."""
    total = sum(weights.values())
    return np.array([weights.get(place, 0) / total for place in range(count)])
