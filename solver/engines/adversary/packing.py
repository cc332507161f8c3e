"""Packings: the most rows of which no arm settles more than k."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.models import packing_model
from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.backends.highs import Program
from banditdim.solver.backends.solution import Ending
from banditdim.solver.backends.variable_bounds import VariableBounds
from banditdim.solver.search.budget import Budget, OutOfTime
from banditdim.solver.search.weights import in_units

_UNIT = 2**32


def relaxation(settles: Bools, k: int, budget: Budget) -> tuple[Floats, Fraction]:
    """Shares of at most 1/k with at most 1 on each arm's rows; and a bound on their sum.

    Any prices on the arms give a true bound: a share is paid for by its arms, or else by its own limit.
    """
    shares, duals = Program(packing_model(settles, 1, 1 / k)).optimum(budget)
    prices = in_units(duals.clip(max=1), _UNIT)
    unpaid = (_UNIT - Incidence(settles.T).loads(prices)).clip(0)
    return shares, (int(prices.sum()) + Fraction(int(unpaid.sum()), k)) / _UNIT


def rounded(settles: Bools, k: int, shares: Floats) -> Ints:
    """Rows by falling share, while no arm settles more than k of them."""
    loads = np.zeros(settles.shape[1], dtype=np.int32)
    taken = []
    waiting = np.lexsort((settles.sum(axis=1), -shares.round(6)))
    while len(waiting):
        row = waiting[0]
        waiting = waiting[1:]
        taken.append(row)
        loads += settles[row]
        has_filled = settles[row] & (loads == k)
        if has_filled.any():
            waiting = waiting[~settles[:, has_filled][waiting].any(axis=1)]
    return np.array(taken)


def largest(settles: Bools, k: int, needed: int, budget: Budget) -> Ints:
    """A largest packing; none, if that has fewer rows than needed.

    The LP is mostly within a row or two of what is needed. Then its reduced costs rule out most rows, and
    plain branching beats an ILP solver, which takes over if that does not end soon.
    """
    count = len(settles)
    model = packing_model(settles, k)
    program = Program(model)
    degrees = settles.sum(axis=1)
    best = np.zeros(0, dtype=np.intp)
    stack = [VariableBounds(np.zeros(count), np.ones(count))]
    for _ in range(budget.strategy.packing_nodes):
        if not stack:
            return best
        bounds = stack.pop()
        program.set_bounds(bounds.lows, bounds.highs)
        solution = program.solve(budget)
        slack = -solution.bound - needed + 1e-5
        if solution.values is None or slack < 0:
            continue
        shares = solution.values.clip(0, 1)
        rows = rounded(settles, k, shares)
        if len(rows) >= needed:
            best = rows
            needed = len(rows) + 1
            stack.append(bounds)
            continue
        bounds = bounds.fixed_by(program.reduced_costs(), slack)
        row = int((np.minimum(shares, 1 - shares) * degrees).argmax())
        if not bounds.is_free[row]:
            break
        stack += bounds.branches(row)

    solution = Program(replace(model, integers=count), cutoff=0.5 - needed).solve(budget)
    if solution.ending is Ending.STOPPED:
        raise OutOfTime
    return best if solution.values is None else np.flatnonzero(solution.values > 0.5)
