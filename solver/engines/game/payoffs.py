"""What a distribution is sure of in a matrix game, exactly."""

from fractions import Fraction
from typing import TypeAlias

import numpy as np

from banditdim.instances.arrays import Floats, Ints, Whole
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.search.weights import Weights

Payoffs: TypeAlias = Whole | Incidence

_NEAR = 1e-7
"""Far more than the rounding error of a mean of doubles from 0 to 1."""


def scaled(payoffs: Whole) -> Floats:
    """The payoffs as doubles from 0 to 1."""
    low = int(payoffs.min())
    high = int(payoffs.max())
    return np.asarray((payoffs - low) / max(high - low, 1), dtype=np.float64)


def block_of(payoffs: Payoffs, rows: Ints, columns: Ints) -> Whole:
    if isinstance(payoffs, Incidence):
        return payoffs.block(rows, columns).array
    return np.asarray(payoffs[np.ix_(rows, columns)])


def worst_row(payoffs: Payoffs, columns: Weights) -> tuple[int, Fraction]:
    """The row that a distribution on the columns pays least, and that payoff."""
    by_column = payoffs.transposed if isinstance(payoffs, Incidence) else payoffs.T
    return _extreme_column(by_column, columns, sign=-1)


def best_column(payoffs: Payoffs, rows: Weights) -> tuple[int, Fraction]:
    """The column that pays most against a distribution on the rows, and that payoff."""
    return _extreme_column(payoffs, rows, sign=1)


def _extreme_column(payoffs: Payoffs, weighting: Weights, sign: int) -> tuple[int, Fraction]:
    rows = np.array(sorted(weighting))
    total = sum(weighting.values())
    weights = np.array([weighting[row] for row in rows.tolist()], object)
    has_all_rows = len(rows) == payoffs.shape[0]
    if isinstance(payoffs, Incidence):
        hits = payoffs if has_all_rows else payoffs.with_rows(rows)
        if total == len(rows):
            return _extreme(np.arange(hits.width), hits.column_sizes, sign, total)
        if total < 2**62:
            return _extreme(np.arange(hits.width), hits.loads(weights.astype(np.int64)), sign, total)
        rough = hits.loads(np.array(weights / total, float))
        near = _near_the_top(sign * rough)
        return _extreme(near, hits.with_columns(near).loads(weights), sign, total)

    # Doubles narrow it down to a few columns, and only those are summed exactly.
    block = payoffs if has_all_rows else payoffs[rows]
    rough = np.einsum("i,ij->j", np.array(weights / total, float), scaled(block))
    near = _near_the_top(sign * rough)
    return _extreme(near, weights @ block[:, near], sign, total)


def _near_the_top(values: Floats) -> Ints:
    return np.flatnonzero(values >= values.max() - _NEAR)


def _extreme(columns: Ints, sums: Whole, sign: int, total: int) -> tuple[int, Fraction]:
    place = int((sign * sums).argmax())
    return int(columns[place]), Fraction(int(sums[place]), total)
