"""Picking the arm on whose replies the search for a haystack branches.

An arm is *overloaded* if each of its replies settles more than k of the LP's point. Branching on such an arm
cuts that point off. The best of them scatters the rows that the next points are likely to use.
"""

import math
from typing import NamedTuple

from banditdim.instances.arrays import Floats, Ints, Whole
from banditdim.solver.kernels import agreements, words
from banditdim.solver.kernels.dual_simplex import NONE, Program
from banditdim.solver.kernels.haystacks import GOOD, Node, Table
from banditdim.solver.kernels.running import Outcome

HEAVY_ROWS = 24
"""Arms are scored on so many rows. Twice as many take four times as long, and save hardly a node."""

_HEAVIEST = 255
"""The weight of the heaviest row. A sum of weights then fits 16 bits and its square 32."""

INTERPRETED_COST = agreements.LANES // 2
"""The interpreter compares each pair of heavy rows on one arm at a time, and the processor on many."""


class Scratch(NamedTuple):
    # For each heavy row:
    rows: Ints
    costs: Floats
    weights: Whole
    codes: Whole
    """Its code on each arm, or GOOD if that reply is banned."""
    # For each arm:
    agreeing: Whole
    scores: Whole
    # For the LP's point:
    support: Ints
    amount_by_code: Floats


class Picking(NamedTuple):
    k: int
    has_bans: bool
    arm: int
    """The result, or NONE if no arm is overloaded."""


def pick_arm(
    table: Table, node: Node, lp: Program, scratch: Scratch, at: Picking, steps: int
) -> tuple[Outcome, int, Picking]:
    heavy_rows = _find_heavy_rows(node, lp, scratch)
    _score_arms(table, heavy_rows, at.has_bans, scratch)
    arms = len(scratch.scores)
    work = 4 * len(node.amounts) + arms * (2 + heavy_rows**2 // agreements.LANES)

    size = 0
    total = 0.0
    for row in range(len(node.amounts)):
        if node.amounts[row] > 0:
            scratch.support[size] = row
            size += 1
            total += node.amounts[row]
    best = NONE
    best_score = 2**31
    for arm in range(arms):
        if scratch.scores[arm] < best_score and not table.is_decided[arm]:
            work += 4 * size
            if total - _most_left(table, node, arm, size, scratch) > at.k + 1e-5:
                best = arm
                best_score = scratch.scores[arm]
    return Outcome.FOUND, work, Picking(at.k, at.has_bans, best)


def _find_heavy_rows(node: Node, lp: Program, scratch: Scratch) -> int:
    """A row is heavy if few constraints settle it, and their prices are low. Return how many were found."""
    found = 0
    for row in range(len(node.masks)):
        if not node.is_allowed[row]:
            continue
        tie_break = ((row * 40503) & 1023) * 1e-6
        cost = words.popcount(node.masks[row]) - lp.reduced_costs[node.groups[row]] + tie_break
        if found == HEAVY_ROWS and cost >= scratch.costs[found - 1]:
            continue
        found = min(found + 1, HEAVY_ROWS)
        place = found - 1
        while place > 0 and scratch.costs[place - 1] > cost:
            scratch.costs[place] = scratch.costs[place - 1]
            scratch.rows[place] = scratch.rows[place - 1]
            place -= 1
        scratch.costs[place] = cost
        scratch.rows[place] = row
    for place in range(found):
        scratch.weights[place] = int(_HEAVIEST * math.exp(scratch.costs[0] - scratch.costs[place]))
    while found > 0 and scratch.weights[found - 1] == 0:
        found -= 1
    return found


def _score_arms(table: Table, heavy_rows: int, has_bans: bool, scratch: Scratch) -> None:
    """For each arm, the sum over its replies of the square of the weight that they leave.

    That is the sum, over the pairs of rows with one reply, of the product of their weights. Each loop here
    runs along a row of the table, so the processor takes many arms in one instruction.
    """
    arms = len(scratch.scores)
    for arm in range(arms):
        scratch.scores[arm] = 0
    for i in range(heavy_rows):
        row = scratch.rows[i]
        for arm in range(arms):
            scratch.codes[i, arm] = table.codes[row, arm]
        if has_bans:
            for arm in range(arms):
                if table.is_banned[arm, scratch.codes[i, arm]]:
                    scratch.codes[i, arm] = GOOD
        for arm in range(arms):
            scratch.agreeing[arm] = 0
        for j in range(i):
            weight = scratch.weights[j]
            for arm in range(arms):
                scratch.agreeing[arm] += weight * (scratch.codes[i, arm] == scratch.codes[j, arm])
        weight = scratch.weights[i]
        for arm in range(arms):
            scratch.scores[arm] += (
                weight * (weight + 2 * scratch.agreeing[arm]) * (scratch.codes[i, arm] != GOOD)
            )


def _most_left(table: Table, node: Node, arm: int, size: int, scratch: Scratch) -> float:
    """The most of the LP's point that a reply of the arm leaves, of those that are not banned."""
    for place in range(size):
        row = scratch.support[place]
        scratch.amount_by_code[table.codes[row, arm]] += node.amounts[row]
    most = 0.0
    for place in range(size):
        reply = table.codes[scratch.support[place], arm]
        if reply != GOOD and not table.is_banned[arm, reply]:
            left = 0.0
            for code in range(table.first_codes[arm, reply], reply + 1):
                left += scratch.amount_by_code[code]
            most = max(most, left)
    for place in range(size):
        scratch.amount_by_code[table.codes[scratch.support[place], arm]] = 0.0
    return most
