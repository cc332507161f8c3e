"""How each arm splits a set of rows, for all the arms in one pass."""

from dataclasses import dataclass

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.scale import rank_type
from banditdim.solver.search.budget import Budget

SETTLED = 0
"""The code of a cell whose row needs no further pull."""

_BLOCK = 4_000_000


def reply_codes(replies: Ints, settled: Bools | None, budget: Budget) -> Ints:
    """Each arm's replies as small positive numbers, in order."""
    highest = int(replies.max()) + 2
    if highest <= max(len(replies), 100):
        codes = replies.astype(rank_type(highest)) + 2
    else:
        codes = np.empty(replies.shape, dtype=rank_type(len(replies) + 1))
        for arm in range(replies.shape[1]):
            budget.check()
            codes[:, arm] = np.unique(replies[:, arm], return_inverse=True)[1] + 1
    if settled is not None:
        codes[settled] = SETTLED
    return codes


@dataclass(frozen=True, eq=False)
class Split:
    """For each arm: its largest part, how many parts it has, and the sum of their squares."""

    largest: Ints
    parts: Ints
    squares: Ints


def split(codes: Ints, budget: Budget) -> Split:
    width = max(1, _BLOCK // len(codes))
    blocks = []
    for start in range(0, codes.shape[1], width):
        budget.check()
        blocks.append(_split(codes[:, start : start + width]))
    return Split(*(blocks[0] if len(blocks) == 1 else map(np.concatenate, zip(*blocks, strict=True))))


def _split(codes: Ints) -> tuple[Ints, Ints, Ints]:
    count, arms = codes.shape
    kinds = int(codes.max()) + 2
    if kinds <= 4 * count:
        sizes = np.bincount((codes + np.arange(arms) * kinds).ravel(), minlength=arms * kinds).reshape(
            arms, kinds
        )[:, 1:]
        return sizes.max(axis=1), np.count_nonzero(sizes, axis=1), np.einsum("ij,ij->i", sizes, sizes)
    # Few rows and many replies: for each cell, count the earlier ones like it.
    ordered = np.sort(codes.astype(np.int32), axis=0) if count > 48 else codes
    earlier = np.zeros(codes.shape, dtype=np.int32 if count > 48 else np.int8)
    for row in range(1, count):
        if count > 48:
            earlier[row] = (earlier[row - 1] + 1) * (ordered[row] == ordered[row - 1])
        else:
            earlier[row:] += ordered[row:] == ordered[row - 1]
    live = ordered != SETTLED
    place = (earlier + 1) * live
    return place.max(axis=0), (place == 1).sum(axis=0), 2 * place.sum(axis=0) - live.sum(axis=0)


def greedy_arm(codes: Ints, budget: Budget) -> int:
    """The arm that is sure to leave the fewest rows; of several, the one that splits them most evenly."""
    found = split(codes, budget)
    return int(np.lexsort((found.squares, found.largest))[0])


def parts_of(codes: Ints, rows: Ints) -> list[Ints]:
    """The rows that one arm's codes leave, by reply, the largest part first."""
    parts: dict[int, list[int]] = {}
    for code, row in zip(codes.tolist(), rows.tolist(), strict=True):
        parts.setdefault(code, []).append(row)
    parts.pop(SETTLED, None)
    return [np.array(part, dtype=np.int32) for part in sorted(parts.values(), key=len, reverse=True)]


def commonest(codes: Ints, budget: Budget) -> Ints:
    """For each arm, the reply that most of the unsettled rows give."""
    count, arms = codes.shape
    kinds = int(codes.max()) + 2
    found, width = [], max(1, _BLOCK // max(count, kinds))
    for start in range(0, arms, width):
        budget.check()
        block = codes[:, start : start + width]
        sizes = np.bincount(
            (block + np.arange(block.shape[1]) * kinds).ravel(), minlength=block.shape[1] * kinds
        )
        found.append(sizes.reshape(-1, kinds)[:, 1:].argmax(axis=1) + 1)
    return np.concatenate(found)
