"""Exact weights on some of a table's rows or columns."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Ints, Whole
from banditdim.solver.documents.values import Shares
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.incidence import Incidence
from banditdim.solver.verify.table import Table


@dataclass(frozen=True, eq=False)
class Weights:
    """The row or column `places[i]` has the weight `numerators[i] / denominator`.

    The numerators are Python's integers, which cannot overflow.
    """

    places: Ints
    numerators: Whole
    denominator: int

    @property
    def total(self) -> Fraction:
        return Fraction(sum(self.numerators), self.denominator)

    def loads(self, hits: Incidence) -> Whole:
        """For each column, the sum of the numerators of the rows that it hits."""
        fits_in_a_word = sum(self.numerators) < 2**62
        numerators = self.numerators.astype(np.int64) if fits_in_a_word else self.numerators
        return hits.loads(self.places, numerators)

    def heaviest_load(self, hits: Incidence) -> Fraction:
        """The most weight that one column hits."""
        return Fraction(int(self.loads(hits).max()), self.denominator)


def weights_of(places: Sequence[int], values: Iterable[Fraction]) -> Weights:
    fractions = list(values)
    require(all(value >= 0 for value in fractions), "a weight is negative")
    denominator = math.lcm(*(value.denominator for value in fractions))
    numerators = [value.numerator * (denominator // value.denominator) for value in fractions]
    return Weights(np.array(places, np.intp), np.array(numerators, object), denominator)


def distribution(weights: Weights) -> Weights:
    require(weights.total == 1, "the weights of a distribution do not sum to 1")
    return weights


def chances_of(values: Sequence[Fraction]) -> Weights:
    """The distribution of a random choice among the items of a list."""
    return distribution(weights_of(range(len(values)), values))


def on_arms(table: Table, shares: Shares) -> Weights:
    return weights_of(table.columns_named(list(shares)), shares.values())


def on_functions(table: Table, shares: Shares | None, among: Ints) -> Weights:
    """Weights on functions, of which only the rows `among` may have one."""
    shares = shares or {}
    rows = table.rows_named(list(shares))
    require(not rows or np.isin(rows, among).all(), "a function that asks for nothing here has a weight")
    return weights_of(rows, shares.values())


def prior_of(table: Table, shares: Shares | None, among: Ints) -> list[int]:
    """A whole weight for each row of the table. If none are given, each row `among` has 1."""
    prior = np.zeros(table.count, object)
    if not shares:
        prior[among] = 1
        return list(prior)
    weights = on_functions(table, shares, among)
    if weights.total == 0:
        raise Rejected("the weights of a prior are all 0")
    prior[weights.places] = weights.numerators
    return list(prior)


def support_of(prior: Sequence[int]) -> Ints:
    return np.array([row for row, weight in enumerate(prior) if weight > 0], np.intp)
