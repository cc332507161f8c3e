"""The notions that the bandit measures rest on: "good", "reaches", and the ones of a 0/1 table."""

from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import Tolerance


def good(table: FunctionClass, tolerance: Tolerance) -> Bools:
    """Which arms are within the tolerance of each function's maximum."""
    return table.ranks >= table.scale.lowest_within(table.tops, tolerance)[:, None]


def levels(table: FunctionClass) -> Ints:
    """The ranks of the distinct row maxima, ascending."""
    return np.unique(table.tops)


def rows_at(table: FunctionClass, level: int) -> Ints:
    return np.flatnonzero(table.tops >= level)


def reaches(table: FunctionClass, tolerance: Tolerance, level: int) -> Bools:
    """Which arms reach the level, for the functions whose maximum is at least that."""
    lowest = table.scale.first_at_least(tolerance.floor(table.scale[level]))
    return table.ranks[rows_at(table, level)] >= lowest


def nonzero_rows(table: FunctionClass) -> Ints:
    """The rows of a 0/1 table that have a 1. If none has, the first row stands in and asks for nothing."""
    rows = rows_at(table, table.scale.first_at_least(Fraction(1)))
    return rows if len(rows) else np.zeros(1, dtype=np.intp)


def ones(table: FunctionClass) -> Bools:
    """Where the `nonzero_rows` are 1."""
    top = len(table.scale) - 1
    return (
        table.ranks[nonzero_rows(table)] == top if table.scale[top] else np.ones((1, len(table.arms)), bool)
    )
