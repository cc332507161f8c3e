"""Lower bounds on a cover that are certificates."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Floats
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.weights import Weights, roundings

_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Packing:
    """Weights on rows, of which no column hits more than `load`."""

    weights: Weights
    load: int = 1

    def bound(self, share: Fraction = Fraction(1)) -> int:
        """How many columns it takes to hit this share of the weight."""
        return math.ceil(share * sum(self.weights.values()) / self.load)

    def as_duals(self, count: int) -> Floats:
        duals = np.zeros(count)
        duals[list(self.weights)] = list(self.weights.values())
        return duals / self.load

    @classmethod
    def of_duals(cls, hits: Incidence, duals: Floats, share: Fraction = Fraction(1)) -> "Packing":
        """An LP's duals as the shortest whole weights that keep their bound."""
        wanted = max(1, math.ceil(share * duals.sum() - 1e-6))
        for _, amounts in roundings(duals):
            amounts //= max(1, np.gcd.reduce(amounts))
            rows = np.flatnonzero(amounts)
            load = max(1, int(hits.with_rows(rows).loads(amounts[rows]).max()))
            packing = cls(dict(zip(rows.tolist(), amounts[rows].tolist(), strict=True)), load)
            if packing.bound(share) >= wanted:
                break
        return packing


def quick_packing(hits: Incidence, budget: Budget) -> Packing:
    return _shares_of_fullest_columns(hits) if hits.is_sparse else _disjoint_rows(hits, budget)


def _shares_of_fullest_columns(hits: Incidence) -> Packing:
    """A row weighs 1 over the size of its fullest column, so no column carries more than 1."""
    lists = hits.by_row
    fullest = np.maximum.reduceat(hits.column_sizes[lists.members], lists.starts[:-1])
    return Packing.of_duals(hits, 1 / fullest)


def _disjoint_rows(hits: Incidence, budget: Budget) -> Packing:
    """Rows that share no column, the sparsest first."""
    cells = hits.array
    order = hits.row_sizes.argsort(kind="stable")
    is_used = np.zeros(hits.width, dtype=bool)
    rows = []
    for start in range(0, len(order), _ROWS_AT_ONCE):
        budget.check()
        block = order[start : start + _ROWS_AT_ONCE]
        is_free = ~(cells[block] & is_used).any(axis=1)
        for row in block[is_free].tolist():
            if not (cells[row] & is_used).any():
                is_used |= cells[row]
                rows.append(row)
    return Packing(dict.fromkeys(sorted(rows), 1))
