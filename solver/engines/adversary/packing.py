"""Packings: the most rows of which no arm settles more than k."""

from fractions import Fraction

import numpy as np

from banditdim.formulations.models import packing_model
from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.solver.backends.highs import Program
from banditdim.solver.backends.solution import Ending
from banditdim.solver.search.budget import Budget, OutOfTime

_UNIT = 2**32


def relaxation(settles: Bools, k: int, budget: Budget) -> tuple[Floats, Fraction]:
    """Shares of at most 1/k with at most 1 on each arm's rows; and a bound on their sum, from the duals."""
    solution = Program(packing_model(settles, 1, 1 / k, integral=False)).solve(budget)
    assert solution.values is not None and solution.duals is not None
    prices = np.rint(solution.duals.clip(0, 1) * _UNIT).astype(np.int64)  # Any prices give a true bound.
    unpaid = np.maximum(_UNIT - np.einsum("ij,j->i", settles, prices), 0)
    return solution.values, (int(prices.sum()) + Fraction(int(unpaid.sum()), k)) / _UNIT


def rounded(settles: Bools, k: int, shares: Floats) -> Ints:
    """Rows by falling share, while no arm settles more than k of them."""
    loads, taken = np.zeros(settles.shape[1], dtype=np.int32), []
    waiting = np.lexsort((settles.sum(axis=1), -shares.round(6)))
    while len(waiting):
        taken.append(waiting[0])
        loads += settles[waiting[0]]
        waiting = waiting[1:]
        if (full := settles[taken[-1]] & (loads == k)).any():
            waiting = waiting[~settles[:, full][waiting].any(axis=1)]
    return np.array(taken)


def largest(settles: Bools, k: int, needed: int, budget: Budget) -> Ints:
    """A largest packing; none, if that has fewer rows than needed.

    The LP is mostly within a row or two of what is needed. Then its reduced costs rule out most rows, and
    plain branching beats an ILP solver, which takes over if that does not end soon.
    """
    program, sizes = Program(packing_model(settles, k, 1, integral=False)), settles.sum(axis=1)
    stack, best = [(np.zeros(len(settles)), np.ones(len(settles)))], np.zeros(0, dtype=np.intp)
    for _ in range(budget.strategy.packing_nodes):
        if not stack:
            return best
        program.set_bounds(*(bounds := stack.pop()))
        solution, (lows, highs) = program.solve(budget), bounds
        if solution.values is None or (slack := 1e-5 - solution.bound - needed) < 0:
            continue
        shares = solution.values.clip(0, 1)
        if len(rows := rounded(settles, k, shares)) >= needed:
            best, needed = rows, len(rows) + 1
            stack.append(bounds)
            continue
        reduced, is_free = program.reduced_costs(), lows < highs
        lows, highs = lows + (is_free & (-reduced > slack)), highs - (is_free & (reduced > slack))
        row = np.arange(len(shares)) == (np.minimum(shares, 1 - shares) * sizes).argmax()
        if not (lows < highs)[row].all():
            break
        stack += [(lows, highs - row), (lows + row, highs)]
    solution = Program(packing_model(settles, k, 1, integral=True), cutoff=0.5 - needed).solve(budget)
    if solution.ending is Ending.STOPPED:
        raise OutOfTime
    return best if solution.values is None else np.flatnonzero(solution.values > 0.5)
