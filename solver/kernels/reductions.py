"""Reductions of a cover, on a work queue. Rows and then columns are the vertices of one graph.

Only a vertex that has just lost a neighbour can newly lie within another, so only those are looked at again.
"""

from banditdim.solver.kernels.words import EXHAUSTED, PAUSED, UNTIL, WORK, Cells, Numbers

ROWS, VERTICES, HEAD, WAITING, MOVES, DROPS_ROWS, TAKES, STATE = range(2, 10)
ROW, COLUMN, TAKE = range(3)
GONE = -1


def reduce(
    state: Numbers,
    starts: Numbers,
    neighbours: Cells,
    degrees: Numbers,
    queue: Numbers,
    is_queued: Numbers,
    moves: Numbers,
) -> int:
    """A vertex's `neighbours` are in order, and its degree counts those that are left. A move is three
    numbers.
    """
    while state[WAITING] and state[WORK] < state[UNTIL]:
        one = queue[state[HEAD]]
        state[HEAD], state[WAITING], is_queued[one] = (
            (state[HEAD] + 1) % state[VERTICES],
            state[WAITING] - 1,
            0,
        )
        is_row, rarest = one < state[ROWS], -1
        for i in range(starts[one], starts[one + 1] if degrees[one] > 0 else 0):
            if degrees[neighbours[i]] != GONE and (rarest < 0 or degrees[neighbours[i]] < degrees[rarest]):
                rarest = neighbours[i]
        state[WORK] += 10 + starts[one + 1] - starts[one]
        if rarest < 0:
            degrees[one] = GONE
        elif is_row and degrees[one] == 1 and state[TAKES]:
            _record(state, moves, TAKE, one, rarest)
            for i in range(starts[rarest], starts[rarest + 1]):
                _remove(state, starts, neighbours, degrees, queue, is_queued, neighbours[i])
        elif state[DROPS_ROWS] or not is_row:
            # Hitting a row hits those that contain it; and a column within another is never needed.
            for i in range(starts[rarest], starts[rarest + 1]):
                other = neighbours[i]
                state[WORK] += 1
                if (
                    other != one
                    and degrees[other] >= degrees[one]
                    and _lies_within(state, starts, neighbours, degrees, one, other)
                ):
                    _record(state, moves, ROW if is_row else COLUMN, other if is_row else one, other)
                    _remove(state, starts, neighbours, degrees, queue, is_queued, other if is_row else one)
                    if not is_row:
                        break
    return PAUSED if state[WAITING] else EXHAUSTED


def _record(state: Numbers, moves: Numbers, kind: int, one: int, other: int) -> None:
    at = 3 * state[MOVES]
    moves[at], moves[at + 1], moves[at + 2], state[MOVES] = kind, one, other, state[MOVES] + 1


def _remove(
    state: Numbers,
    starts: Numbers,
    neighbours: Cells,
    degrees: Numbers,
    queue: Numbers,
    is_queued: Numbers,
    one: int,
) -> None:
    if degrees[one] == GONE:
        return
    degrees[one] = GONE
    for i in range(starts[one], starts[one + 1]):
        other = neighbours[i]
        if degrees[other] != GONE:
            degrees[other] -= 1
            if not is_queued[other]:
                queue[(state[HEAD] + state[WAITING]) % state[VERTICES]], is_queued[other] = other, 1
                state[WAITING] += 1
    state[WORK] += starts[one + 1] - starts[one]


def _lies_within(
    state: Numbers, starts: Numbers, neighbours: Cells, degrees: Numbers, one: int, other: int
) -> bool:
    """Both lists are in order, so each neighbour is sought from the last, in doubling steps."""
    at, end = starts[other], starts[other + 1]
    for i in range(starts[one], starts[one + 1]):
        state[WORK] += 3
        if degrees[neighbours[i]] != GONE:
            while at < end and neighbours[at] < neighbours[i]:
                step = 1
                while at + 2 * step < end and neighbours[at + 2 * step] < neighbours[i]:
                    step *= 2
                at += step
            if at == end or neighbours[at] != neighbours[i]:
                return False
    return True


KERNEL = reduce
