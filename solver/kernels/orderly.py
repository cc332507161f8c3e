"""Orderly generation: of the classes in one orbit, the one whose sorted rows come first is kept.

Without its last row, such a class is again the first of its orbit. So each is met once, from its parent.
"""

from banditdim.solver.kernels.words import EXHAUSTED, PAUSED, UNTIL, WORK, Cells, Numbers

PLACE, PARENTS, SIZE, ROWS, ORDERS, SWAPS = range(2, 8)


def extend(state: Numbers, parents: Cells, images: Cells, has: Cells, is_kept: Cells) -> int:
    """For each parent and each row after its last, whether the two make the first class of an orbit."""
    size, rows = state[SIZE], state[ROWS]
    while state[PLACE] < state[PARENTS] * rows:
        if state[WORK] >= state[UNTIL]:
            return PAUSED
        first, row = state[PLACE] // rows * size, state[PLACE] % rows
        state[WORK] += 1
        if size == 0 or row > parents[first + size - 1]:
            for i in range(first, first + size):
                has[parents[i]] = 1
            has[row] = 1
            # Labels are swapped so that one of the rows becomes 0, as one must in a first class.
            kept = _is_first(state, images, has, row, row * state[SWAPS])
            for i in range(first, first + size * state[SWAPS]):
                if kept:
                    kept = _is_first(state, images, has, row, int(parents[i]))
            for i in range(first, first + size):
                has[parents[i]] = 0
            has[row], is_kept[state[PLACE]] = 0, kept
        state[PLACE] += 1
    return EXHAUSTED


def _is_first(state: Numbers, images: Cells, has: Cells, last: int, swapped: int) -> int:
    """Whether no order of the arms, with these labels swapped, gives a class that comes sooner."""
    rows, work, is_first = state[ROWS], 0, 1
    for order in range(state[ORDERS]):
        row = 0
        while row <= last and has[images[order * rows + row] ^ swapped] == has[row]:
            row += 1
        work += row + 4
        if row <= last and not has[row]:
            is_first = 0
            break
    state[WORK] += work
    return is_first


KERNEL = extend
