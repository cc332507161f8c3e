"""Quick covers, and lower bounds that are certificates."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.formulations.models import cover_model, rows_of
from banditdim.formulations.problems import Cover
from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.solver.backends.exact import Weights
from banditdim.solver.backends.highs import Program
from banditdim.solver.search.budget import Budget


@dataclass(frozen=True)
class Packing:
    """Weights on rows, of which no column hits more than `load`."""

    weights: Weights
    load: int = 1

    def bound(self, share: Fraction = Fraction(1)) -> int:
        """How many columns it takes to hit this share of the weight."""
        return math.ceil(share * sum(self.weights.values()) / self.load)

    @classmethod
    def of_duals(cls, hits: Bools, duals: Floats, share: Fraction = Fraction(1)) -> "Packing":
        """An LP's duals as whole weights, on the coarsest grid that keeps their bound."""
        wanted = max(1, math.ceil(share * duals.sum() - 1e-6))
        for grid in (1, 12, 1000, 10**6, 10**10):
            amounts = np.rint(duals * grid).astype(np.int64).clip(0)
            amounts //= max(1, np.gcd.reduce(amounts))
            rows = np.flatnonzero(amounts)
            load = int(np.einsum("i,ij->j", amounts[rows], hits[rows]).max()) or 1
            packing = cls(dict(zip(rows.tolist(), amounts[rows].tolist(), strict=True)), load)
            if packing.bound(share) >= wanted:
                break
        return packing


def greedy(hits: Bools, budget: Budget, preference: Floats | None = None) -> list[int]:
    """A cover by the column that hits most, then without what is redundant. Out of time, any cover."""
    gains, left = hits.sum(axis=0, dtype=np.int32), np.ones(len(hits), dtype=bool)
    chosen: list[int] = []
    while gains[column := int((gains if preference is None else gains * preference).argmax())]:
        if len(chosen) % 16 == 15 and budget.is_over:
            return sorted({*chosen, *hits.argmax(axis=1)[left].tolist()})
        chosen.append(column)
        newly = left & hits[:, column]
        gains -= hits[newly].sum(axis=0, dtype=np.int32)
        left ^= newly
    return _without_redundant(hits, chosen)


def _without_redundant(hits: Bools, chosen: list[int]) -> list[int]:
    if len(hits) * len(chosen) > 10**7:
        return sorted(chosen)
    columns = hits.T[chosen]
    times = columns.sum(axis=0)
    kept = []
    for column, rows in zip(chosen[::-1], columns[::-1], strict=True):
        if (times[rows] == 1).any():
            kept.append(column)
        else:
            times -= rows
    return sorted(kept)


def disjoint_rows(hits: Bools, budget: Budget) -> Packing:
    """Rows that share no column, the sparsest first. Each needs a column of its own."""
    order = hits.sum(axis=1).argsort(kind="stable")
    used, rows = np.zeros(hits.shape[1], dtype=bool), []
    for start in range(0, len(order), 256):
        budget.check()
        block = order[start : start + 256]
        for row in block[~(hits[block] & used).any(axis=1)].tolist():
            if not (hits[row] & used).any():
                used |= hits[row]
                rows.append(row)
    return Packing(dict.fromkeys(sorted(rows), 1))


def starting_rows(hits: Bools, budget: Budget) -> Ints:
    """All the rows, or as many of the sparsest as a model should start with."""
    degrees, most = hits.sum(axis=1), budget.strategy.model_nonzeros
    if degrees.sum() <= most:
        return np.arange(len(hits))
    order = np.lexsort((np.random.RandomState(0).permutation(len(hits)), degrees))
    return np.sort(order[: max(1, int(degrees[order].cumsum().searchsorted(most // 3)))])


def relaxation(hits: Bools, budget: Budget) -> tuple[Floats, Floats]:
    """The LP's solution: an amount of each column, and a weight on each row."""
    count, columns = hits.shape
    sparsest, fullest = int(hits.sum(axis=1).min()), int(hits.sum(axis=0).max())
    if columns * fullest == count * sparsest:  # The uniform primal and dual agree.
        return np.full(columns, 1 / sparsest), np.full(count, 1 / fullest)
    rows = starting_rows(hits, budget)
    program = Program(cover_model(Cover(hits[rows]), integral=False))
    while True:
        solution = program.solve(budget)
        assert solution.values is not None and solution.duals is not None
        support = np.flatnonzero(solution.values)
        met = hits[:, support] @ solution.values[support]
        violated = met.argsort(kind="stable")[: min(2 * columns, int((met < 1 - 1e-6).sum()))]
        if not len(violated):
            return solution.values, np.bincount(rows, solution.duals, count).astype(np.float64)
        program.add_rows(rows_of(hits[violated], 1))
        rows = np.append(rows, violated)
