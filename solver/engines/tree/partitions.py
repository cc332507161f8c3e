"""How each arm splits a set of rows, for all the arms in one pass."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.instances.table.scale import MISSING, rank_type
from banditdim.solver.kernels import agreements
from banditdim.solver.search.budget import Budget

SETTLED = 0
"""The code of a cell whose row needs no further pull."""

_CELLS_AT_ONCE = 4_000_000
_FEW_CODES = 100
_FEW_ROWS = 8
"""Up to this, comparing each two rows is quicker than counting, with any number of arms or codes."""


def reply_codes(replies: Ints, settled: Bools | None, budget: Budget) -> Ints:
    """Each arm's replies as small positive numbers, in order."""
    shift = 1 - MISSING
    highest = int(replies.max()) + shift
    if highest <= max(len(replies), _FEW_CODES):
        codes = replies.astype(rank_type(highest)) + shift
    else:
        codes = np.empty(replies.shape, dtype=rank_type(len(replies) + 1))
        for arm in range(replies.shape[1]):
            budget.check()
            codes[:, arm] = np.unique(replies[:, arm], return_inverse=True)[1] + 1
    if settled is not None:
        codes[settled] = SETTLED
    return codes


def as_kernel_codes(codes: Ints) -> Whole:
    """Each type of array has to be compiled for, so nearly all tables get the same."""
    return codes.astype(np.uint16 if codes.max() < 2**16 else np.uint32, order="C")


def empty_splits(arms: int) -> agreements.Splits:
    for_each_arm = [np.zeros(arms, np.uint16) for _ in agreements.Splits._fields[1:]]
    return agreements.Splits(np.zeros((agreements.MOST_ROWS, arms), np.uint16), *for_each_arm)


@dataclass(frozen=True, eq=False)
class Splits:
    """For each arm: its largest part, how many parts it has, and the sum of their squares."""

    largest: Ints
    parts: Ints
    squares: Ints


def split(codes: Ints, budget: Budget) -> Splits:
    if len(codes) <= _FEW_ROWS:
        return _split_by_comparing(codes)
    largest = []
    parts = []
    squares = []
    for block in _blocks(codes, len(codes), budget):
        is_crowded = int(block.max()) < 4 * len(block)
        sizes = _sizes_by_code(block) if is_crowded else _sizes_by_sorting(block)
        largest.append(sizes.max(axis=1))
        parts.append(np.count_nonzero(sizes, axis=1))
        squares.append(np.einsum("ij,ij->i", sizes, sizes))
    return Splits(np.concatenate(largest), np.concatenate(parts), np.concatenate(squares))


def _split_by_comparing(codes: Ints) -> Splits:
    """Each row gets its place in its part, from 1. The first k odd numbers sum to k²."""
    is_left = codes != SETTLED
    places = is_left.astype(np.int32)
    for row in range(len(codes) - 1):
        places[row + 1 :] += (codes[row + 1 :] == codes[row]) & is_left[row]
    odd_numbers = 2 * places - is_left
    return Splits(places.max(axis=0), (places == 1).sum(axis=0), odd_numbers.sum(axis=0))


def _blocks(codes: Ints, cells_for_an_arm: int, budget: Budget) -> Iterator[Ints]:
    width = max(1, _CELLS_AT_ONCE // cells_for_an_arm)
    for start in range(0, codes.shape[1], width):
        budget.check()
        yield codes[:, start : start + width]


def _sizes_by_code(codes: Ints) -> Ints:
    """For each arm, the number of rows with each code from 1 up."""
    arms = codes.shape[1]
    kinds = max(2, int(codes.max()) + 1)
    places = codes + np.arange(arms) * kinds
    return np.bincount(places.ravel(), minlength=arms * kinds).reshape(arms, kinds)[:, 1:]


def _sizes_by_sorting(codes: Ints) -> Ints:
    """The same sizes in another order, among zeros. It suits few rows with many possible codes."""
    ordered = np.sort(codes.astype(np.int32), axis=0)
    starts_a_part = np.diff(ordered, axis=0, prepend=SETTLED) != 0
    return _sizes_by_code(starts_a_part.cumsum(axis=0))


def greedy_arm(codes: Ints, budget: Budget) -> int:
    """The arm that is sure to leave the fewest rows; of several, the one that splits them most evenly."""
    splits = split(codes, budget)
    return int(np.lexsort((splits.squares, splits.largest))[0])


def parts_of(codes: Ints, rows: Ints) -> list[Ints]:
    """The rows that one arm's codes leave, by reply, the largest part first."""
    parts: dict[int, list[int]] = {}
    for code, row in zip(codes.tolist(), rows.tolist(), strict=True):
        parts.setdefault(code, []).append(row)
    parts.pop(SETTLED, None)
    return [np.array(part, dtype=np.int32) for part in sorted(parts.values(), key=len, reverse=True)]


def commonest(codes: Ints, budget: Budget) -> Ints:
    """For each arm, the code that most of the unsettled rows have."""
    blocks = _blocks(codes, max(len(codes), int(codes.max())), budget)
    return np.concatenate([_sizes_by_code(block).argmax(axis=1) + 1 for block in blocks])
