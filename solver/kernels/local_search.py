"""Row-weighting local search for a smaller cover (Gao, Yao, Weise and Li, 2015)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.kernels.running import Outcome

_SAMPLE = 60
"""Of a large cover, only so many columns are looked at for each removal."""


class Lists(NamedTuple):
    """The list for i is `members[starts[i] : starts[i + 1]]`. Unsigned indices spare numba a test."""

    starts: NDArray[np.uint64]
    members: NDArray[np.uint32]


class Rows(NamedTuple):
    columns: Lists
    times_covered: Ints
    owner: Ints
    """The sum of a row's chosen columns, which names the column if there is only one."""
    weight: Ints
    """It rises while the row is uncovered."""
    uncovered: Ints
    place_in_uncovered: Ints


class Columns(NamedTuple):
    rows: Lists
    score: Ints
    """The weight of the rows that a column would newly cover; or covers alone, if it is chosen."""
    last_moved: Ints
    may_enter: Bools
    """A dropped column stays out until one of its rows changes."""
    chosen: Ints


class Position(NamedTuple):
    size: int
    uncovered: int
    move: int
    random: int


def improve(rows: Rows, columns: Columns, position: Position, steps: int) -> tuple[Outcome, int, Position]:
    """From a cover, drop a column. Then swap columns until all rows are covered again."""
    size, uncovered, move, random = position
    work = 0
    outcome = Outcome.PAUSED
    while work < steps:
        move += 1
        is_shrinking = uncovered == 0
        place, looks, random = _cheapest_place(columns, size, move, is_shrinking, random)
        dropped = columns.chosen[place]
        size -= 1
        columns.chosen[place] = columns.chosen[size]
        uncovered, spent = _drop(rows, columns, dropped, uncovered)
        columns.may_enter[dropped] = False
        columns.last_moved[dropped] = move
        work += looks + spent

        if not is_shrinking:
            random = _next_random(random)
            added = _best_column(rows, columns, rows.uncovered[_below(uncovered, random)])
            columns.chosen[size] = added
            size += 1
            columns.last_moved[added] = move
            uncovered, spent = _add(rows, columns, added, uncovered)
            work += spent + _raise_weights(rows, columns, uncovered)
        if uncovered == 0:
            outcome = Outcome.FOUND
            break
    return outcome, work, Position(size, uncovered, move, random)


def _next_random(random: int) -> int:
    """A linear congruential generator of 31 bits, which is the same interpreted and compiled."""
    return (random * 1103515245 + 12345) & 0x7FFFFFFF


def _below(count: int, random: int) -> int:
    return (random * count) >> 31


def _cheapest_place(
    columns: Columns, size: int, move: int, is_shrinking: bool, random: int
) -> tuple[int, int, int]:
    """Where the chosen column of least score stands, how many were looked at, and the random state."""
    looks = size if is_shrinking or size <= 2 * _SAMPLE else _SAMPLE
    has_tabu = not is_shrinking and size > 2
    best_place = 0
    best = -1
    for look in range(looks):
        place = look
        if looks < size:
            random = _next_random(random)
            place = _below(size, random)
        column = columns.chosen[place]
        if has_tabu and columns.last_moved[column] >= max(1, move - 2):
            continue
        if best < 0 or columns.score[column] < columns.score[best] or _wins_tie(columns, column, best):
            best_place = place
            best = column
    return best_place, looks, random


def _best_column(rows: Rows, columns: Columns, row: int) -> int:
    """Of a row's columns that may enter, the one of highest score."""
    starts, members = rows.columns
    best = -1
    for j in range(starts[row], starts[row + 1]):
        column = members[j]
        if not columns.may_enter[column]:
            continue
        if best < 0 or columns.score[column] > columns.score[best] or _wins_tie(columns, column, best):
            best = column
    if best < 0:
        best = members[starts[row]]
    return best


def _wins_tie(columns: Columns, column: int, other: int) -> bool:
    """Of two columns with one score, the one that has rested longer moves."""
    if columns.score[column] != columns.score[other]:
        return False
    return bool(columns.last_moved[column] < columns.last_moved[other])


def _drop(rows: Rows, columns: Columns, column: int, uncovered: int) -> tuple[int, int]:
    """Return the number of uncovered rows, and the work."""
    starts, members = columns.rows
    work = 0
    for i in range(starts[column], starts[column + 1]):
        row = members[i]
        rows.times_covered[row] -= 1
        rows.owner[row] -= column
        work += 1
        if rows.times_covered[row] == 1:
            columns.score[rows.owner[row]] += rows.weight[row]
        elif rows.times_covered[row] == 0:
            rows.uncovered[uncovered] = row
            rows.place_in_uncovered[row] = uncovered
            uncovered += 1
            columns.score[column] -= rows.weight[row]
            work += _change_scores(rows, columns, row, rows.weight[row])
    return uncovered, work


def _add(rows: Rows, columns: Columns, column: int, uncovered: int) -> tuple[int, int]:
    """Return the number of uncovered rows, and the work."""
    starts, members = columns.rows
    work = 0
    for i in range(starts[column], starts[column + 1]):
        row = members[i]
        work += 1
        if rows.times_covered[row] == 1:
            columns.score[rows.owner[row]] -= rows.weight[row]
        elif rows.times_covered[row] == 0:
            uncovered -= 1
            last = rows.uncovered[uncovered]
            place = rows.place_in_uncovered[row]
            rows.uncovered[place] = last
            rows.place_in_uncovered[last] = place
            columns.score[column] += rows.weight[row]
            work += _change_scores(rows, columns, row, -rows.weight[row])
        rows.times_covered[row] += 1
        rows.owner[row] += column
    return uncovered, work


def _change_scores(rows: Rows, columns: Columns, row: int, change: int) -> int:
    """Update the columns of a row that has just been covered or uncovered. Return the work."""
    starts, members = rows.columns
    work = 0
    for j in range(starts[row], starts[row + 1]):
        columns.score[members[j]] += change
        columns.may_enter[members[j]] = True
        work += 1
    return work


def _raise_weights(rows: Rows, columns: Columns, uncovered: int) -> int:
    """Return the work."""
    starts, members = rows.columns
    work = 0
    for place in range(uncovered):
        row = rows.uncovered[place]
        rows.weight[row] += 1
        for j in range(starts[row], starts[row + 1]):
            columns.score[members[j]] += 1
            work += 1
    return work
