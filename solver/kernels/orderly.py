"""Orderly generation: of the classes in one orbit, the one whose sorted rows come first is kept.

Without its last row, such a class is again the first of its orbit. So each is met once, from its parent.
"""

from typing import NamedTuple

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.kernels.running import Outcome

_SPARSE = 16
"""With more rows than this for each member, going by the members is quicker than a scan."""


class Symmetries(NamedTuple):
    images: Ints
    """For each order of the arms, the image of each row."""
    swaps_labels: bool
    """Whether 0 and 1 may be swapped on any arm, which is an exclusive or of all rows with one mask."""


def extend(
    parents: Ints, symmetries: Symmetries, is_member: Bools, is_kept: Bools, pair: int, steps: int
) -> tuple[Outcome, int, int]:
    """For each pair of a parent and a row after its last, whether they make the first class of an orbit."""
    count, row_count = is_kept.shape
    size = parents.shape[1]
    work = 0
    while pair < count * row_count and work < steps:
        parent, row = divmod(pair, row_count)
        pair += 1
        work += 1
        if size > 0 and row <= parents[parent, size - 1]:
            continue
        _mark(parents, parent, row, is_member, True)
        # A first class holds the row 0. So the only masks to try are the class's own rows.
        mask = row if symmetries.swaps_labels else 0
        is_first, spent = _is_first(symmetries.images, parents, parent, is_member, row, mask)
        work += spent
        if symmetries.swaps_labels:
            for i in range(size):
                if not is_first:
                    break
                is_first, spent = _is_first(
                    symmetries.images, parents, parent, is_member, row, parents[parent, i]
                )
                work += spent
        is_kept[parent, row] = is_first
        _mark(parents, parent, row, is_member, False)
    outcome = Outcome.PAUSED if pair < count * row_count else Outcome.EXHAUSTED
    return outcome, work, pair


def _mark(parents: Ints, parent: int, row: int, is_member: Bools, mark: bool) -> None:
    for i in range(parents.shape[1]):
        is_member[parents[parent, i]] = mark
    is_member[row] = mark


def _is_first(
    images: Ints, parents: Ints, parent: int, is_member: Bools, last: int, mask: int
) -> tuple[bool, int]:
    """Whether no order of the arms, with these labels swapped, gives an earlier class; and the work.

    A scan of the rows finds a difference at once if the class has many of them, and otherwise takes long.
    """
    size = parents.shape[1] + 1
    if last > _SPARSE * size:
        return _is_first_by_members(images, parents, parent, is_member, last, mask)
    work = 0
    for order in range(len(images)):
        row = 0
        while row <= last and is_member[images[order, row] ^ mask] == is_member[row]:
            row += 1
        work += row + 4
        if row <= last and not is_member[row]:
            return False, work
    return True, work


def _is_first_by_members(
    images: Ints, parents: Ints, parent: int, is_member: Bools, last: int, mask: int
) -> tuple[bool, int]:
    """An image is earlier if, below its least row that the class lacks, it has all the rows of the class."""
    size = parents.shape[1] + 1
    for order in range(len(images)):
        least_new = len(is_member)
        for i in range(size):
            image = images[order, _member(parents, parent, last, i) ^ mask]
            if not is_member[image]:
                least_new = min(least_new, image)
        lacking = 0
        for i in range(size):
            member = _member(parents, parent, last, i)
            lacking += int(member < least_new) - int(images[order, member ^ mask] < least_new)
        if least_new < len(is_member) and lacking == 0:
            return False, 4 * size * (order + 1)
    return True, 4 * size * len(images)


def _member(parents: Ints, parent: int, last: int, place: int) -> int:
    return int(parents[parent, place]) if place < parents.shape[1] else last
