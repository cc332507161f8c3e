"""Comparing a few rows across all the arms at once.

Sorting n rows by their replies takes n steps for each arm, and comparing each two of them takes n²/2. But
each loop here runs along a row of the table, and the processor takes many arms in one instruction. So on a
small set, comparing is several times quicker. The code 0 marks a row that is done, and agrees with nothing.
"""

from typing import NamedTuple

from banditdim.instances.arrays import Ints, Whole

MOST_ROWS = 64
"""Past this, sorting is quicker even with the most arms."""

LANES = 16
"""How many codes of 16 bits one instruction takes, on most processors."""


class Splits(NamedTuple):
    """How each arm splits the rows at hand."""

    places: Whole
    """For the i-th row and each arm, its place in its part, from 1; or 0, if it is done."""
    parts: Whole
    largest: Whole
    place_sums: Whole
    done: Whole
    agreeing: Whole
    """Scratch."""


def work_of(passes: int, arms: int) -> int:
    return passes * (min(arms, LANES) + arms // LANES)


def is_quicker(rows: int, arms: int, sorted_arms: int) -> bool:
    """Than sorting for only some of the arms. Each row takes a pass for each earlier one, and ten more."""
    return rows <= MOST_ROWS and work_of(rows // 2 + 10, arms) < 3 * sorted_arms


def count_agreeing(codes: Ints, row: int, others: Ints, agreeing: Whole, first_arm: int) -> int:
    """For each arm from the first on, how many of the others it leaves with this row. Return the work."""
    first_arm = max(0, first_arm)  # The compiler then knows that no index counts from the end.
    for i in range(len(agreeing)):
        agreeing[i] = 0
    for other in others:
        for i in range(len(agreeing)):
            code = codes[row, first_arm + i]
            agreeing[i] += (code == codes[other, first_arm + i]) & (code != 0)
    return work_of(1 + len(others), len(agreeing))


def split(codes: Ints, rows: Ints, splits: Splits) -> int:
    """Fill in how each arm splits these rows, which are at most `MOST_ROWS`. Return the work."""
    arms = codes.shape[1]
    for arm in range(arms):
        splits.parts[arm] = 0
        splits.largest[arm] = 0
        splits.place_sums[arm] = 0
        splits.done[arm] = 0
    work = 0
    for i in range(len(rows)):
        row = rows[i]
        work += count_agreeing(codes, row, rows[:i], splits.agreeing, 0)
        for arm in range(arms):
            splits.places[i, arm] = splits.agreeing[arm] + (codes[row, arm] != 0)
        for arm in range(arms):
            splits.parts[arm] += splits.places[i, arm] == 1
            splits.done[arm] += splits.places[i, arm] == 0
        for arm in range(arms):
            splits.largest[arm] = max(splits.largest[arm], splits.places[i, arm])
            splits.place_sums[arm] += splits.places[i, arm]
    return work + work_of(6 * len(rows), arms)
