"""The notions that the bandit measures rest on: "good", "reaches", and the ones of a 0/1 table."""

from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import Decision, Goal, SetGame
from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.numbers import Tolerance
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.ranked import RankedTable


def good(table: RankedTable, tolerance: Tolerance) -> Bools:
    """Which arms are within the tolerance of each function's maximum."""
    return table.ranks >= table.scale.lowest_within(table.tops, tolerance)[:, None]


def naming(table: RankedTable, tolerance: Tolerance) -> Decision:
    """To pull until one arm is good for all the functions that are still possible."""
    return Decision(Goal.NAME, table.replies, good(table, tolerance), shows_rewards=table.shows_rewards)


def levels(table: RankedTable) -> Ints:
    """The ranks of the distinct row maxima, ascending."""
    return np.unique(table.tops)


def rows_at(table: RankedTable, level: int) -> Ints:
    return np.flatnonzero(table.tops >= level)


def reaches(table: RankedTable, tolerance: Tolerance, level: int) -> Bools:
    """Which arms reach the level, for the functions whose maximum is at least that."""
    lowest = table.scale.first_at_least(tolerance.floor(table.scale[level]))
    return table.ranks[rows_at(table, level)] >= lowest


def nonzero_rows(table: RankedTable) -> Ints:
    """The rows of a 0/1 table that have a 1. If none has, the first row stands in and asks for nothing."""
    rows = rows_at(table, table.scale.first_at_least(Fraction(1)))
    return rows if len(rows) else np.zeros(1, dtype=np.intp)


def ones(table: RankedTable) -> Incidence:
    """Where the `nonzero_rows` are 1."""
    if table.sparse is not None:
        return table.sparse
    if table.scale.highest == 0:
        return Incidence(np.ones((1, len(table.arms)), bool))
    return Incidence(table.ranks[nonzero_rows(table)] == len(table.scale) - 1)


def good_hits(table: RankedTable, tolerance: Tolerance) -> Incidence:
    """`good`, which stays sparse if the table is."""
    return _sparse_ones(table, tolerance) or Incidence(good(table, tolerance))


def level_hits(table: RankedTable, tolerance: Tolerance, level: int) -> Incidence:
    """`reaches`, which stays sparse if the table is."""
    return _sparse_ones(table, tolerance) or Incidence(reaches(table, tolerance, level))


def _sparse_ones(table: RankedTable, tolerance: Tolerance) -> Incidence | None:
    """Each row of a sparse table has a 1. So its ones are the good cells, unless the zeros are good too."""
    return table.sparse if tolerance.floor(Fraction(1)) > 0 else None


def random_ones(table: RankedTable, target: Fraction) -> SetGame:
    """A random set of arms that shows a 1 of each non-zero row with this probability."""
    return SetGame(ones(table).array, target, rows=nonzero_rows(table))


def is_blind(table: RankedTable, tolerance: Tolerance) -> bool:
    """Whether a pull tells nothing until it has found a good arm. A tree is then a set of arms."""
    is_plain = table.is_binary and not table.has_missing and not table.has_labels
    return is_plain and tolerance.floor(Fraction(1)) > 0
