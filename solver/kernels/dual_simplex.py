"""A small packing LP by the dual simplex method, with bound flipping and a dense inverse.

It maximizes the sum of some amounts, each between two bounds, with at most k on each of up to 63 constraints.
A column is a mask of the constraints that it counts in. The first `SLOTS` columns are the slacks, which lie
between 0 and k. As every column has two bounds, any basis is dual feasible once each column is at the bound
that its reduced cost asks for. So the objective is an upper bound after every pivot, and it only falls.

All this is in doubles, and proves nothing. `haystacks.py` rounds the prices and checks them in whole numbers.
"""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from banditdim.instances.arrays import Floats, Ints
from banditdim.solver.kernels import words

SLOTS = 63
"""The most constraints. A mask is then a word with no sign."""

NONE = -1
CONSTRAINTS, COLUMNS = range(2)
"""The places in a program's `sizes`."""

LOW = -1
BASIC = 0
HIGH = 1

TOLERANCE = 1e-7
_NOISE = 1e-9
"""Costs differ from 1 by up to this much.

Otherwise nearly every ratio would be a tie, and pivots could cycle.
"""

_MOST_PIVOTS = 500


class Program(NamedTuple):
    sizes: Ints
    # For each column:
    masks: Ints
    lows: Floats
    highs: Floats
    reduced_costs: Floats
    sides: Floats
    """LOW, BASIC or HIGH."""
    # For each place in the basis:
    basis: Ints
    values: Floats
    inverse: Floats
    # For each constraint:
    room: Floats
    """What the columns outside the basis leave of k."""


class Scratch(NamedTuple):
    byte_sums: Floats
    pivot_row: Floats
    pivot_column: Floats
    candidates: Ints
    ratios: Floats
    duals: Floats


def noise(column: int) -> float:
    return _NOISE * (1 + (column * 40503) % 1021) / 1021


def tabulate(terms: NDArray[Any], count: int, byte_sums: NDArray[Any]) -> None:
    """For each byte of a mask and each value of it, the sum of the terms that it picks."""
    for first in range(0, count, 8):
        start = 32 * first
        byte_sums[start] = 0
        for bit in range(min(8, count - first)):
            for lower_bits in range(1 << bit):
                byte_sums[start + (1 << bit) + lower_bits] = (
                    byte_sums[start + lower_bits] + terms[first + bit]
                )


def masked_sum(byte_sums: NDArray[Any], mask: int, count: int) -> Any:
    total = byte_sums[mask & 255]
    for byte in range(1, (count + 7) >> 3):
        total += byte_sums[256 * byte + ((mask >> (8 * byte)) & 255)]
    return total


def start(lp: Program) -> None:
    """A program with no constraint, and no column but the slacks."""
    lp.sizes[CONSTRAINTS] = 0
    lp.sizes[COLUMNS] = SLOTS
    for slot in range(SLOTS):
        lp.masks[slot] = 0
        lp.lows[slot] = 0.0
        lp.highs[slot] = 0.0
        lp.reduced_costs[slot] = 0.0
        lp.sides[slot] = LOW


def add_constraint(lp: Program) -> None:
    """Its slack joins the basis. The columns' masks must have its bit already."""
    slot = lp.sizes[CONSTRAINTS]
    lp.sizes[CONSTRAINTS] = slot + 1
    lp.masks[slot] = 1 << slot
    lp.reduced_costs[slot] = 0.0
    lp.sides[slot] = BASIC
    lp.basis[slot] = slot
    for other in range(slot):
        lp.inverse[slot, other] = 0.0
        lp.inverse[other, slot] = 0.0
    lp.inverse[slot, slot] = 1.0
    for place in range(slot):
        if (lp.masks[lp.basis[place]] >> slot) & 1:
            for other in range(slot):
                lp.inverse[slot, other] -= lp.inverse[place, other]


def copy(source: Program, target: Program) -> None:
    for size in range(2):
        target.sizes[size] = source.sizes[size]
    columns = source.sizes[COLUMNS]
    for column in range(columns):
        target.masks[column] = source.masks[column]
    _copy(source.lows, target.lows, columns)
    _copy(source.highs, target.highs, columns)
    _copy(source.reduced_costs, target.reduced_costs, columns)
    _copy(source.sides, target.sides, columns)
    count = source.sizes[CONSTRAINTS]
    for place in range(count):
        target.basis[place] = source.basis[place]
        for slot in range(count):
            target.inverse[place, slot] = source.inverse[place, slot]


def _copy(source: Floats, target: Floats, count: int) -> None:
    for place in range(count):
        target[place] = source[place]


def bring_in(lp: Program, column: int, tight: int, scratch: Scratch) -> None:
    """For a warm start: the column replaces the slack of one of the `tight` constraints, if it can."""
    _express(lp, column, scratch.pivot_column)
    best = NONE
    largest = 1e-4
    for place in range(lp.sizes[CONSTRAINTS]):
        basic = lp.basis[place]
        if basic < SLOTS and (tight >> basic) & 1 and abs(scratch.pivot_column[place]) > largest:
            best = place
            largest = abs(scratch.pivot_column[place])
    if best != NONE:
        _exchange(lp, best, column, LOW, scratch.pivot_column)


def price(lp: Program, scratch: Scratch) -> None:
    """Work out the reduced costs, and put each column outside the basis at the bound that suits its own."""
    count = lp.sizes[CONSTRAINTS]
    for slot in range(count):
        scratch.duals[slot] = 0.0
    for place in range(count):
        cost = _cost(lp.basis[place])
        for slot in range(count):
            scratch.duals[slot] += cost * lp.inverse[place, slot]
    scratch.byte_sums[0] = 0.0
    tabulate(scratch.duals, count, scratch.byte_sums)
    for column in range(lp.sizes[COLUMNS]):
        lp.reduced_costs[column] = _cost(column) - masked_sum(scratch.byte_sums, lp.masks[column], count)
        if lp.sides[column] != BASIC:
            lp.sides[column] = HIGH if lp.reduced_costs[column] > 0 else LOW


def _cost(column: int) -> float:
    return 0.0 if column < SLOTS else 1 + noise(column)


def bound_of(lp: Program, column: int) -> float:
    """The value of a column that is not basic."""
    return float(lp.highs[column] if lp.sides[column] == HIGH else lp.lows[column])


def solve(lp: Program, k: int, cutoff: float, scratch: Scratch) -> tuple[float, int]:
    """Pivot until the objective is optimal or below the cutoff. Return it, and the number of pivots."""
    count = lp.sizes[CONSTRAINTS]
    for slot in range(count):
        lp.room[slot] = k
        lp.highs[slot] = k
    outside = 0.0  # What the columns outside the basis add to the objective.
    for column in range(lp.sizes[COLUMNS]):
        if lp.sides[column] == HIGH or (lp.lows[column] > 0 and lp.sides[column] == LOW):
            outside += _shift(lp, column, bound_of(lp, column))

    pivots = 0
    while True:
        objective = outside
        leaving = NONE
        worst = 0.0
        for place in range(count):
            value = 0.0
            norm = 0.0
            for slot in range(count):
                value += lp.inverse[place, slot] * lp.room[slot]
                norm += lp.inverse[place, slot] * lp.inverse[place, slot]
            lp.values[place] = value
            column = lp.basis[place]
            if column >= SLOTS:
                objective += value
            excess = max(lp.lows[column] - value, value - lp.highs[column])
            # The steepest edge: the largest excess for the length of its row of the inverse.
            if excess > TOLERANCE and excess * excess > worst * norm:
                leaving = place
                worst = excess * excess / norm
        if leaving == NONE or objective < cutoff or pivots == _MOST_PIVOTS:
            return objective, pivots
        pivots += 1
        is_feasible, change = _pivot(lp, leaving, objective, scratch)
        if not is_feasible:
            return -1.0, pivots
        outside += change


def _shift(lp: Program, column: int, amount: float) -> float:
    """Put so much more of a column outside the basis. Return what that adds to the objective."""
    mask = lp.masks[column]
    while mask:
        lp.room[words.lowest(mask)] -= amount
        mask &= mask - 1
    return amount if column >= SLOTS else 0.0


def _pivot(lp: Program, place: int, objective: float, scratch: Scratch) -> tuple[bool, float]:
    """Take the column at this place to the bound that it breaks.

    Return whether that can be done, and the change in what the columns outside the basis add to the
    objective.
    """
    leaving = lp.basis[place]
    is_too_low = lp.values[place] < lp.lows[leaving]
    direction = 1.0 if is_too_low else -1.0
    bound = lp.lows[leaving] if is_too_low else lp.highs[leaving]
    slope = abs(lp.values[place] - bound)
    candidates = _find_candidates(lp, place, direction, slope, scratch)

    # As the prices move, the objective falls by the slope. Each column whose reduced cost changes its sign
    # goes to its other bound, which flattens the slope. The one that would level it enters the basis.
    change = 0.0
    step = 0.0
    entering = NONE
    while candidates > 0 and entering == NONE:
        column, step = _take_nearest(scratch, candidates)
        candidates -= 1
        width = lp.highs[column] - lp.lows[column]
        flattening = abs(scratch.pivot_row[column]) * width
        if flattening >= slope - TOLERANCE:
            entering = column
        else:
            slope -= flattening
            change += _shift(lp, column, -lp.sides[column] * width)
            lp.sides[column] = -lp.sides[column]
    if entering == NONE:  # The slope never ends, so the prices can go on until the objective is below 0.
        step += (objective + 1) / slope
    for column in range(lp.sizes[COLUMNS]):
        lp.reduced_costs[column] -= step * scratch.pivot_row[column]
    if entering == NONE:
        return False, change

    change += _shift(lp, entering, -bound_of(lp, entering))
    change += _shift(lp, leaving, bound)
    _express(lp, entering, scratch.pivot_column)
    _exchange(lp, place, entering, LOW if is_too_low else HIGH, scratch.pivot_column)
    return True, change


def _find_candidates(lp: Program, place: int, direction: float, slope: float, scratch: Scratch) -> int:
    """Fill in the pivot row, and list the columns that could enter, each with the step at which it would."""
    count = lp.sizes[CONSTRAINTS]
    for slot in range(count):
        scratch.duals[slot] = direction * lp.inverse[place, slot]
    tabulate(scratch.duals, count, scratch.byte_sums)
    found = 0
    longest_step = 1e30  # A column that alone would level the slope cannot be passed.
    for column in range(lp.sizes[COLUMNS]):
        entry = masked_sum(scratch.byte_sums, lp.masks[column], count)
        scratch.pivot_row[column] = entry
        rate = lp.sides[column] * entry
        distance = lp.sides[column] * lp.reduced_costs[column]
        if (rate > TOLERANCE) & (distance <= longest_step * rate):
            step = max(0.0, distance / rate)
            scratch.candidates[found] = column
            scratch.ratios[found] = step
            found += 1
            if rate * (lp.highs[column] - lp.lows[column]) >= slope:
                longest_step = step
    return found


def _take_nearest(scratch: Scratch, candidates: int) -> tuple[int, float]:
    """Remove the candidate with the shortest step."""
    nearest = 0
    for place in range(1, candidates):
        if scratch.ratios[place] < scratch.ratios[nearest]:
            nearest = place
    column = scratch.candidates[nearest]
    step = scratch.ratios[nearest]
    scratch.candidates[nearest] = scratch.candidates[candidates - 1]
    scratch.ratios[nearest] = scratch.ratios[candidates - 1]
    return column, step


def _express(lp: Program, column: int, in_basis: Floats) -> None:
    """The column as a combination of the basic ones."""
    for place in range(lp.sizes[CONSTRAINTS]):
        total = 0.0
        mask = lp.masks[column]
        while mask:
            total += lp.inverse[place, words.lowest(mask)]
            mask &= mask - 1
        in_basis[place] = total


def _exchange(lp: Program, place: int, entering: int, side_of_leaving: int, in_basis: Floats) -> None:
    """One step of Gauss and Jordan."""
    count = lp.sizes[CONSTRAINTS]
    lp.sides[lp.basis[place]] = side_of_leaving
    lp.sides[entering] = BASIC
    lp.basis[place] = entering
    scale = 1 / in_basis[place]
    for slot in range(count):
        lp.inverse[place, slot] *= scale
    for other in range(count):
        factor = in_basis[other]
        if other != place and factor != 0:
            for slot in range(count):
                lp.inverse[other, slot] -= factor * lp.inverse[place, slot]
