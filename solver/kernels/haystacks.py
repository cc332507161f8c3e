"""The LP at a node of the search for a haystack, and the LPs of all its children.

The claim is that for no k in a range is there a set of more than `ratio`·k rows, of which each arm has a
reply that settles at most k. Only arms whose reply is decided are constraints. Rows that the same of those
settle are one *group*, which is one column. The prices of the constraints are rounded to whole weights, and
only those close a node.
"""

import math
from typing import NamedTuple

from banditdim.instances.arrays import Bools, Floats, Ints, Whole
from banditdim.solver.kernels import dual_simplex
from banditdim.solver.kernels.dual_simplex import BASIC, COLUMNS, CONSTRAINTS, LOW, NONE, SLOTS, Program
from banditdim.solver.kernels.running import Outcome

GOOD = 0
"""The code of a cell whose arm is good. No reply leaves it."""

_UNIT = 2**22
"""Rounding to this costs less than a thousandth of a row for each unit of k."""

_HEAVIEST = 2**31

LONGEST_CHAIN = 8
"""Mostly one certificate closes all k, and seldom are more than three needed."""


class Table(NamedTuple):
    """The reply with a code leaves the rows whose codes lie from its `first_codes` to its own."""

    codes: Whole
    """Rows by arms."""
    codes_by_arm: Whole
    first_codes: Whole
    is_banned: Bools
    """These two are arms by codes."""
    is_decided: Bools


class Node(NamedTuple):
    # For each constraint:
    arms: Ints
    replies: Ints
    basic_rows: Ints
    """A row of each group that is in the basis, and else NONE. It is the start, and then the result."""
    # For each row:
    is_taken: Bools
    is_allowed: Bools
    masks: Ints
    groups: Ints
    amounts: Floats
    """The LP's point."""


class Claim(NamedTuple):
    numerator: int
    denominator: int
    least_k: int
    most_k: int


class Certificates(NamedTuple):
    """What some LPs show. Each has a chain of certificates, for one run of values of k after another."""

    # For each LP:
    lengths: Ints
    first_open: Ints
    """The least k that is not ruled out."""
    excesses: Floats
    """How far the objective is above what is needed there."""
    # For each LP and each place in its chain:
    last_closed: Ints
    units: Ints
    weights: Ints


class Scratch(NamedTuple):
    simplex: dual_simplex.Scratch
    whole_byte_sums: Ints
    whole_weights: Ints
    group_at_hash: Ints
    # For each column:
    first_rows: Ints
    left_lows: Floats
    left_highs: Floats
    # For sorting the rows by their codes:
    starts: Ints
    sorted_rows: Ints


class Relaxing(NamedTuple):
    claim: Claim
    constraints: int
    tight: int
    """A mask of the constraints whose slacks are not in the basis. It is the start, and then the result."""


class Bounding(NamedTuple):
    claim: Claim
    arm: int
    next_code: int
    children: int


class Children(NamedTuple):
    """For each usable reply: its code, a row that gives it, and the certificate of its LP."""

    replies: Ints
    givers: Ints
    certificates: Certificates


def needed(claim: Claim, k: int) -> int:
    """The fewest rows that beat the ratio."""
    return claim.numerator * k // claim.denominator + 1


def relax(
    table: Table, node: Node, lp: Program, found: Certificates, scratch: Scratch, at: Relaxing, steps: int
) -> tuple[Outcome, int, Relaxing]:
    """Solve the node's LP, at the least k that it leaves open."""
    _mask_rows(table, node, at.constraints)
    _group_rows(node, lp, scratch)
    for _ in range(at.constraints):
        dual_simplex.add_constraint(lp)
    for place in range(at.constraints):
        row = node.basic_rows[place]
        if row != NONE and lp.sides[node.groups[row]] != BASIC:
            dual_simplex.bring_in(lp, node.groups[row], at.tight, scratch.simplex)
    dual_simplex.price(lp, scratch.simplex)
    work = _solve(lp, at.claim, found, 0, scratch)

    _share_out(node, lp, scratch)
    tight = 0
    for place in range(at.constraints):
        node.basic_rows[place] = scratch.first_rows[lp.basis[place]] if lp.basis[place] >= SLOTS else NONE
        if lp.sides[place] != BASIC:
            tight |= 1 << place
    work += len(node.masks) * (10 + at.constraints // 4) + at.constraints**3 // 4
    return Outcome.FOUND, work, Relaxing(at.claim, at.constraints, tight)


def _mask_rows(table: Table, node: Node, constraints: int) -> None:
    """For each row, the constraints whose replies settle it."""
    for row in range(len(node.masks)):
        node.masks[row] = 0
    for slot in range(constraints):
        arm = node.arms[slot]
        last = node.replies[slot]
        first = table.first_codes[arm, last]
        for row in range(len(node.masks)):
            code = table.codes_by_arm[arm, row]
            node.masks[row] |= ((code < first) | (code > last)) << slot


def _group_rows(node: Node, lp: Program, scratch: Scratch) -> None:
    """A column for each mask, found by hashing with linear probing."""
    dual_simplex.start(lp)
    wrap = len(scratch.group_at_hash) - 1
    for place in range(wrap + 1):
        scratch.group_at_hash[place] = NONE
    for row in range(len(node.masks)):
        mask = node.masks[row]
        place = _hash(mask) & wrap
        while scratch.group_at_hash[place] != NONE and lp.masks[scratch.group_at_hash[place]] != mask:
            place = (place + 1) & wrap
        if scratch.group_at_hash[place] == NONE:
            scratch.group_at_hash[place] = _add_column(lp, mask)
            scratch.first_rows[scratch.group_at_hash[place]] = row
        group = scratch.group_at_hash[place]
        node.groups[row] = group
        lp.lows[group] += node.is_taken[row]
        lp.highs[group] += node.is_allowed[row]


def _hash(mask: int) -> int:
    """No product overflows, so this is the same compiled and interpreted."""
    mixed = (mask & 0x7FFFFFFF) * 0x5BD1E995 + (mask >> 31) * 0x1B873593
    return mixed ^ (mixed >> 29)


def _add_column(lp: Program, mask: int) -> int:
    column: int = lp.sizes[COLUMNS]
    lp.sizes[COLUMNS] = column + 1
    lp.masks[column] = mask
    lp.lows[column] = 0.0
    lp.highs[column] = 0.0
    lp.sides[column] = LOW
    return column


def _share_out(node: Node, lp: Program, scratch: Scratch) -> None:
    """Each group's amount goes to its taken rows, and then fills its other rows one by one."""
    spare = scratch.simplex.pivot_row
    for column in range(lp.sizes[COLUMNS]):
        spare[column] = dual_simplex.bound_of(lp, column) - lp.lows[column]
    for place in range(lp.sizes[CONSTRAINTS]):
        column = lp.basis[place]
        spare[column] = max(0.0, lp.values[place] - lp.lows[column])
    for row in range(len(node.amounts)):
        node.amounts[row] = node.is_taken[row]
        group = node.groups[row]
        if spare[group] > dual_simplex.TOLERANCE and node.is_allowed[row] and not node.is_taken[row]:
            node.amounts[row] = min(1.0, spare[group])
            spare[group] -= node.amounts[row]


def _solve(lp: Program, claim: Claim, found: Certificates, place: int, scratch: Scratch) -> int:
    """Solve an LP at each k that its certificates so far leave open, and note them at this place.

    Return the work.
    """
    constraints = lp.sizes[CONSTRAINTS]
    k = claim.least_k
    length = 0
    passes = 0
    while k <= claim.most_k:
        # Prices that bound the rows by less than ratio·k do so at each larger k too, so they are good enough.
        cutoff = k * claim.numerator / claim.denominator - 1e-3
        objective, pivots = dual_simplex.solve(lp, k, cutoff, scratch.simplex)
        passes += pivots + 2
        found.excesses[place] = objective - needed(claim, k)
        if found.excesses[place] >= 0 or length == LONGEST_CHAIN:
            break
        unit, weight, kept = _rounded(lp, scratch)
        last_closed = _last_closed(claim, k, weight, kept, unit)
        if last_closed < k:
            break
        found.last_closed[place, length] = last_closed
        found.units[place, length] = unit
        for slot in range(constraints):
            found.weights[place, length, slot] = scratch.whole_weights[slot]
        length += 1
        k = last_closed + 1
    found.lengths[place] = length
    found.first_open[place] = k
    return int(passes * (lp.sizes[COLUMNS] * (3 + constraints // 8) + constraints**2))


def _rounded(lp: Program, scratch: Scratch) -> tuple[int, int, int]:
    """Round the prices to whole weights. Return their unit, their sum, and the most that a set's rows keep.

    Pay each row a unit, and charge it the weights of the constraints that settle it. No constraint settles
    more than k rows of a set. So the set's pay is at most k times the weights, plus what its rows keep. A
    taken row counts even if it loses.
    """
    constraints = lp.sizes[CONSTRAINTS]
    dearest = 0.0
    for slot in range(constraints):
        dearest = max(dearest, -lp.reduced_costs[slot])
    unit = _UNIT
    while unit > 1 and unit * dearest >= _HEAVIEST:
        unit //= 2
    weight = 0
    for slot in range(constraints):
        price = -lp.reduced_costs[slot] - dual_simplex.TOLERANCE  # Noise alone gets no weight.
        scratch.whole_weights[slot] = math.ceil(min(max(0.0, unit * price), _HEAVIEST))
        weight += scratch.whole_weights[slot]

    scratch.whole_byte_sums[0] = 0
    dual_simplex.tabulate(scratch.whole_weights, constraints, scratch.whole_byte_sums)
    kept = 0
    for column in range(SLOTS, lp.sizes[COLUMNS]):
        gain = unit - dual_simplex.masked_sum(scratch.whole_byte_sums, lp.masks[column], constraints)
        kept += gain * int(lp.highs[column] if gain > 0 else lp.lows[column])
    return unit, weight, kept


def _last_closed(claim: Claim, least_k: int, weight: int, kept: int, unit: int) -> int:
    """The end of the run of values of k, from the least, at which the pay falls short of what is needed."""
    # When k rises by the denominator, the rows that are needed rise by the numerator.
    is_falling_behind = weight * claim.denominator <= unit * claim.numerator
    for k in range(least_k, claim.most_k + 1):
        if is_falling_behind and k == least_k + claim.denominator:
            break
        if k * weight + kept >= unit * needed(claim, k):
            return k - 1
    return claim.most_k


def bound_children(
    table: Table,
    node: Node,
    parent: Program,
    lp: Program,
    children: Children,
    scratch: Scratch,
    at: Bounding,
    steps: int,
) -> tuple[Outcome, int, Bounding]:
    """Solve the LP for each usable reply of an arm, from the basis of the node that was last relaxed."""
    arm = at.arm
    codes = table.first_codes.shape[1]
    if at.next_code == GOOD:
        _sort_rows(table, arm, scratch)
    least_left = needed(at.claim, at.claim.least_k) - at.claim.least_k
    count = at.children
    work = len(node.masks)
    for code in range(max(at.next_code, GOOD + 1), codes):
        if work >= steps and code > at.next_code:
            return Outcome.PAUSED, work, Bounding(at.claim, arm, code, count)
        start = scratch.starts[table.first_codes[arm, code]]
        end = scratch.starts[code + 1]
        is_given = end > scratch.starts[code]
        if not is_given or end - start < least_left or table.is_banned[arm, code]:
            continue
        if end < len(node.masks) and _start_of_reply(table, arm, end, scratch) == start:
            continue  # The next reply leaves all these rows, and more.
        dual_simplex.copy(parent, lp)
        _split_groups(node, lp, start, end, scratch)
        dual_simplex.add_constraint(lp)
        work += _solve(lp, at.claim, children.certificates, count, scratch)
        children.replies[count] = code
        children.givers[count] = scratch.sorted_rows[end - 1]
        count += 1
    return Outcome.EXHAUSTED, work, Bounding(at.claim, arm, codes, count)


def _sort_rows(table: Table, arm: int, scratch: Scratch) -> None:
    """By counting. The rows with a code then begin at its place in `starts`."""
    count = len(scratch.sorted_rows)
    for code in range(len(scratch.starts)):
        scratch.starts[code] = 0
    for row in range(count):
        scratch.starts[table.codes_by_arm[arm, row]] += 1
    for code in range(1, len(scratch.starts)):
        scratch.starts[code] += scratch.starts[code - 1]
    for row in range(count):
        code = table.codes_by_arm[arm, row]
        scratch.starts[code] -= 1
        scratch.sorted_rows[scratch.starts[code]] = row


def _start_of_reply(table: Table, arm: int, place: int, scratch: Scratch) -> int:
    """Where the sorted rows begin that are left by the reply of the one at this place."""
    code = table.codes_by_arm[arm, scratch.sorted_rows[place]]
    return int(scratch.starts[table.first_codes[arm, code]])


def _split_groups(node: Node, lp: Program, start: int, end: int, scratch: Scratch) -> None:
    """For a new constraint, which settles all but a stretch of the sorted rows.

    Those get columns of their own.
    """
    bit = 1 << lp.sizes[CONSTRAINTS]
    for column in range(SLOTS, lp.sizes[COLUMNS]):
        lp.masks[column] |= bit
    for place in range(start, end):
        row = scratch.sorted_rows[place]
        scratch.left_lows[node.groups[row]] += node.is_taken[row]
        scratch.left_highs[node.groups[row]] += node.is_allowed[row]
    for place in range(start, end):
        group = node.groups[scratch.sorted_rows[place]]
        low = scratch.left_lows[group]
        high = scratch.left_highs[group]
        scratch.left_lows[group] = 0.0
        scratch.left_highs[group] = 0.0
        if high == 0:
            continue
        if high == lp.highs[group]:  # The whole group is left.
            lp.masks[group] ^= bit
            continue
        column = _add_column(lp, lp.masks[group] ^ bit)
        lp.lows[column] = low
        lp.highs[column] = high
        lp.lows[group] -= low
        lp.highs[group] -= high
        if lp.sides[group] != BASIC:
            lp.sides[column] = lp.sides[group]
        lp.reduced_costs[column] = lp.reduced_costs[group] + lp.sides[column] * dual_simplex.noise(column)
