"""Quick covers, and lower bounds that are certificates."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from heapq import heapify, heapreplace
from itertools import count

import numpy as np

from banditdim.formulations.models import cover_model, rows_of
from banditdim.formulations.problems import Cover
from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.instances.hits import Hits, is_sparse, lists, loads
from banditdim.solver.backends.child import POLL_SECONDS, owned_child
from banditdim.solver.backends.exact import Weights
from banditdim.solver.backends.highs import Program
from banditdim.solver.engines.cover.routes import is_large
from banditdim.solver.search.budget import Budget, OutOfTime


@dataclass(frozen=True)
class Packing:
    """Weights on rows, of which no column hits more than `load`."""

    weights: Weights
    load: int = 1

    def bound(self, share: Fraction = Fraction(1)) -> int:
        """How many columns it takes to hit this share of the weight."""
        return math.ceil(share * sum(self.weights.values()) / self.load)

    @classmethod
    def of_duals(cls, hits: Hits, duals: Floats, share: Fraction = Fraction(1)) -> "Packing":
        """An LP's duals as whole weights, on the coarsest grid that keeps their bound."""
        wanted = max(1, math.ceil(share * duals.sum() - 1e-6))
        for grid in (1, 12, 1000, 10**6, 10**10):
            amounts = np.rint(duals * grid).astype(np.int64).clip(0)
            amounts //= max(1, np.gcd.reduce(amounts))
            rows = np.flatnonzero(amounts)
            load = int(loads(amounts[rows], hits[rows]).max()) or 1
            packing = cls(dict(zip(rows.tolist(), amounts[rows].tolist(), strict=True)), load)
            if packing.bound(share) >= wanted:
                break
        return packing


def greedy(hits: Hits, budget: Budget, preference: Floats | None = None) -> list[int]:
    """A cover by the column that hits most, then without what is redundant. Out of time, any cover."""
    if is_sparse(hits):
        return _greedy_on_lists(hits, budget, np.ones(hits.shape[1]) if preference is None else preference)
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


def _greedy_on_lists(hits: Hits, budget: Budget, preference: Floats) -> list[int]:
    """Gains only fall, so a column's is counted again only when it comes to the top of the heap."""
    starts, members = lists(hits.T)
    heap = [*zip((-np.diff(starts) * preference).tolist(), range(hits.shape[1]), strict=True)]
    heapify(heap)
    ends, rows, times, chosen = starts.tolist(), members.tolist(), [0] * hits.shape[0], []
    for turn in count():
        if not heap[0][0] or (turn % 1000 == 999 and budget.is_over):
            break
        stale, column = heap[0]
        own = rows[ends[column] : ends[column + 1]]
        gain = -[times[row] for row in own].count(0) * preference.item(column)
        heapreplace(heap, (gain if gain > stale else 0, column))
        if gain <= stale:
            chosen.append(column)
            for row in own:
                times[row] += 1
    kept = []
    for column in reversed(chosen):
        own = rows[ends[column] : ends[column + 1]]
        if is_needed := 1 in [times[row] for row in own]:
            kept.append(column)
        for row in () if is_needed else own:
            times[row] -= 1
    starts, columns = lists(hits)
    return sorted({*kept, *columns[starts[:-1][np.array(times) == 0]].tolist()})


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


def quick_packing(hits: Hits, budget: Budget) -> Packing:
    """Rows that share no column, the sparsest first. Or, on lists: for each row, a share of its fullest
    column.
    """
    if is_sparse(hits):
        starts, columns = lists(hits)
        return Packing.of_duals(hits, 1 / np.maximum.reduceat(hits.sum(axis=0)[columns], starts[:-1]))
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


def starting_rows(hits: Hits, budget: Budget) -> Ints:
    """All the rows, or as many of the sparsest as a model should start with."""
    degrees, most = hits.sum(axis=1), budget.strategy.model_nonzeros
    if degrees.sum() <= most:
        return np.arange(len(degrees))
    order = np.lexsort((np.random.RandomState(0).permutation(len(degrees)), degrees))
    return np.sort(order[: max(1, int(degrees[order].cumsum().searchsorted(most // 3)))])


def relaxation(hits: Hits, budget: Budget) -> tuple[Floats, Floats]:
    """The LP's solution: an amount of each column, and a weight on each row."""
    count, columns = hits.shape
    sparsest, fullest = int(hits.sum(axis=1).min()), int(hits.sum(axis=0).max())
    if columns * fullest == count * sparsest:  # The uniform primal and dual agree.
        return np.full(columns, 1 / sparsest), np.full(count, 1 / fullest)
    if is_large(hits, budget.strategy):
        solution = Program(cover_model(Cover(hits), integral=False), is_interior=True).solve(budget)
        assert solution.values is not None and solution.duals is not None
        return solution.values.clip(0), solution.duals.clip(0)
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


def relaxation_apart(
    hits: Hits, budget: Budget, meanwhile: Callable[[], bool] = lambda: False
) -> tuple[Floats, Floats]:
    """The same in a child process, which can be ended in the middle of a long factorization.

    `meanwhile` does a little other work, and says whether there was any.
    """
    with owned_child() as child:
        child.start_job(__name__, budget, hits)
        wait = 0.0
        while not child.has_ended(wait):
            budget.check()
            wait = 0 if meanwhile() else POLL_SECONDS
        found: tuple[Floats, Floats] | None = child.latest()
        if found is None:
            budget.check()
            budget.solver_failed(f"HiGHS {child.failure() or 'gave no solution'}.")
    return found


def job(budget: Budget, hits: Hits) -> Iterator[tuple[Floats, Floats]]:
    with suppress(OutOfTime):
        yield relaxation(hits, budget)
