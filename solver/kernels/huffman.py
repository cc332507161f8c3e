"""A lower bound on the cost of identification.

No tree is better than Huffman's code for the kinds' weights.
"""

from typing import NamedTuple

from banditdim.instances.arrays import Bools, Ints, Whole


class Scratch(NamedTuple):
    # For each kind. They are all 0 and false between uses:
    weight_of_kind: Whole
    is_seen: Bools
    # The two queues of Huffman's method:
    leaves: Whole
    merged: Whole


def is_of_one_kind(kinds: Ints, rows: Ints) -> bool:
    for row in rows:  # noqa: SIM110 (numba takes no generator)
        if kinds[row] != kinds[rows[0]]:
            return False
    return True


def least_weighted_depth(kinds: Ints, weights: Whole, rows: Ints, branches: int, scratch: Scratch) -> int:
    """Of a tree with so many branches at a node, in which no leaf has two kinds. The rows' weights fall."""
    count = _sort_kinds(kinds, weights, rows, scratch)
    branches = max(2, branches)
    total = 0
    next_leaf = 0
    next_merged = 0
    merged = 0
    # Only the deepest node may have fewer branches.
    taken = 2 + (count - 2) % (branches - 1)
    while count - next_leaf + merged - next_merged > 1:
        weight = 0
        for _ in range(taken):
            if next_merged == merged or (
                next_leaf < count and scratch.leaves[next_leaf] <= scratch.merged[next_merged]
            ):
                weight += scratch.leaves[next_leaf]
                next_leaf += 1
            else:
                weight += scratch.merged[next_merged]
                next_merged += 1
        scratch.merged[merged] = weight
        merged += 1
        total += weight
        taken = branches
    return total


def _sort_kinds(kinds: Ints, weights: Whole, rows: Ints, scratch: Scratch) -> int:
    """Put the kinds' weights into the `leaves`, rising, and return their number."""
    for row in rows:
        scratch.weight_of_kind[kinds[row]] += weights[row]
        scratch.is_seen[kinds[row]] = True
    count = 0
    for i in range(len(rows) - 1, -1, -1):
        kind = kinds[rows[i]]
        if scratch.is_seen[kind]:
            weight = scratch.weight_of_kind[kind]
            scratch.weight_of_kind[kind] = 0
            scratch.is_seen[kind] = False
            place = count
            while place > 0 and scratch.leaves[place - 1] > weight:
                scratch.leaves[place] = scratch.leaves[place - 1]
                place -= 1
            scratch.leaves[place] = weight
            count += 1
    return count
