"""The bandit measures of classes with few rows, whatever their values. A set of rows is the bits of a number.

A row is a number with a digit for each arm, the rank of its reward there. Each measure returns a fraction and
its work. Past its `work_limit` it gives up, and the fraction means nothing.
"""

from enum import IntEnum
from typing import NamedTuple

from banditdim.instances.arrays import Ints
from banditdim.solver.kernels.running import Outcome
from banditdim.solver.kernels.words import popcount

MOST_ROWS = 62
MOST_ARMS = 16
"""Up to here, each number in the simplex tableau is a minor of a 0/1 matrix, and far below 2^31."""

_SPREAD = 1_000_003
"""A prime, which spreads sets over the cache."""


class Method(IntEnum):
    COVER = 0
    PULLING_TREE = 1
    NAMING_TREE = 2
    IDENTIFYING_TREE = 3
    HAYSTACK = 4
    VOLUME = 5


class Question(NamedTuple):
    """If it is `by_levels`, the value is the largest over the levels.

    A rank is within the tolerance of the rank r if it is at least `floors[r]`.
    """

    method: Method
    by_levels: bool
    arms: int
    floors: Ints
    work_limit: int


class Classes(NamedTuple):
    """Each line of `rows` has a class in its first `sizes` places. A denominator of 0 means no value."""

    rows: Ints
    sizes: Ints
    numerators: Ints
    denominators: Ints


class Sets(NamedTuple):
    """Of one class. `parts[arm, :part_counts[arm]]` are the rows that a pull can leave."""

    with_rank: Ints
    with_top: Ints
    good: Ints
    parts: Ints
    part_counts: Ints


class Stack(NamedTuple):
    """For each number of pulls left: the rows, and the arm and the part that are being tried."""

    rows: Ints
    arm: Ints
    part: Ints


class Cache(NamedTuple):
    """A set's least depth is above `too_few` and at most `enough`. Only entries of this `era` are valid."""

    era: Ints
    eras: Ints
    rows: Ints
    too_few: Ints
    enough: Ints


class Scratch(NamedTuple):
    sets: Sets
    stack: Stack
    cache: Cache
    tableau: Ints
    variables: Ints


def evaluate(
    question: Question, classes: Classes, scratch: Scratch, place: int, steps: int
) -> tuple[Outcome, int, int]:
    work = 0
    while place < len(classes.sizes) and work < steps:
        size = classes.sizes[place]
        _find_sets(question, classes, place, scratch.sets)
        numerator, denominator, spent = _value(question, size, scratch)
        classes.numerators[place] = numerator
        classes.denominators[place] = denominator if spent <= question.work_limit else 0
        work += 8 * question.arms * (size + len(question.floors)) + spent
        place += 1
    outcome = Outcome.PAUSED if place < len(classes.sizes) else Outcome.EXHAUSTED
    return outcome, work, place


def _find_sets(question: Question, classes: Classes, place: int, sets: Sets) -> None:
    base = len(question.floors)
    for rank in range(base):
        sets.with_top[rank] = 0
        for arm in range(question.arms):
            sets.with_rank[arm, rank] = 0
    for row in range(classes.sizes[place]):
        digits = classes.rows[place, row]
        top = 0
        for arm in range(question.arms):
            digits, rank = divmod(digits, base)
            sets.with_rank[arm, rank] |= 1 << row
            top = max(top, rank)
        sets.with_top[top] |= 1 << row


def _find_parts(question: Question, level: int, sets: Sets) -> None:
    """An arm is good if it is near the level, or with a level of −1, near the row's own top."""
    base = len(question.floors)
    method = question.method
    for arm in range(question.arms):
        good = 0
        for top in range(base):
            for rank in range(question.floors[top if level < 0 else level], base):
                good |= sets.with_rank[arm, rank] & sets.with_top[top]
        sets.good[arm] = good
        ends_at_good = method != Method.NAMING_TREE and method != Method.IDENTIFYING_TREE
        count = 0
        for rank in range(base):
            part = sets.with_rank[arm, rank] & ~good if ends_at_good else sets.with_rank[arm, rank]
            if part and method == Method.COVER and count > 0:  # A cover is a tree that never sees a reply.
                sets.parts[arm, 0] |= part
            elif part:
                sets.parts[arm, count] = part
                count += 1
        sets.part_counts[arm] = count


def _value(question: Question, size: int, scratch: Scratch) -> tuple[int, int, int]:
    sets = scratch.sets
    rows = (1 << size) - 1
    numerator = 0
    denominator = 1
    work = 0
    for level in range(len(question.floors) if question.by_levels else 1):
        if question.by_levels and sets.with_top[level] == 0:
            continue
        _find_parts(question, level if question.by_levels else -1, sets)
        if question.method == Method.HAYSTACK:
            numerator, denominator, work = _haystack(question, size, sets)
        elif question.method == Method.VOLUME:
            numerator, denominator, work = _volume(question, size, scratch)
        else:
            numerator, work = _least_depth(question, rows, numerator, work, scratch)
        rows &= ~sets.with_top[level]
    return numerator, denominator, work


def _haystack(question: Question, size: int, sets: Sets) -> tuple[int, int, int]:
    """Every set of rows is tried, until some arm settles too many of it."""
    best_size = 1
    best_settled = 1
    work = 0
    if 1 << size > question.work_limit:
        return 0, 1, question.work_limit + 1
    for rows in range((1 << size) - 1, 0, -1):
        count = popcount(rows)
        settled = 1
        arm = 0
        while arm < question.arms and count * best_settled > best_size * settled:
            left = 0
            for part in range(sets.part_counts[arm]):
                left = max(left, popcount(rows & sets.parts[arm, part]))
            settled = max(settled, count - left)
            arm += 1
        work += 1 + 2 * arm
        if count * best_settled > best_size * settled:
            best_size = count
            best_settled = settled
        if work > question.work_limit:
            break
    return best_size, best_settled, work


def _is_done(question: Question, rows: int, sets: Sets) -> bool:
    if question.method == Method.IDENTIFYING_TREE:
        return rows & (rows - 1) == 0
    if question.method == Method.NAMING_TREE:
        for arm in range(question.arms):
            if rows & ~sets.good[arm] == 0:
                return True
    return rows == 0


def _least_depth(question: Question, rows: int, depth: int, work: int, scratch: Scratch) -> tuple[int, int]:
    """The least from this depth up, and the work with that so far."""
    scratch.cache.era[0] += 1
    while work <= question.work_limit:
        fits, spent = _fits(question, rows, depth, scratch)
        work += spent
        if fits:
            break
        depth += 1
    return depth, work


def _slot(cache: Cache, rows: int) -> int:
    """Where the cache has these rows. It may forget others to make room."""
    slot = rows % _SPREAD % len(cache.rows)
    if cache.eras[slot] != cache.era[0] or cache.rows[slot] != rows:
        cache.eras[slot] = cache.era[0]
        cache.rows[slot] = rows
        cache.too_few[slot] = 0
        cache.enough[slot] = popcount(rows)  # Each pull can be rid of a row.
    return slot


def _fits(question: Question, all_rows: int, depth: int, scratch: Scratch) -> tuple[bool, int]:
    """Whether a tree of this depth serves the rows: some arm has only parts that one less pull serves."""
    sets = scratch.sets
    stack = scratch.stack
    cache = scratch.cache
    pulls = depth
    stack.rows[pulls] = all_rows
    stack.arm[pulls] = -1
    work = 0
    while work <= question.work_limit:
        work += 8
        rows = stack.rows[pulls]
        arm = stack.arm[pulls]
        if arm < 0:  # These rows are new.
            fits = _is_done(question, rows, sets)
            if not fits and pulls > 0:
                slot = _slot(cache, rows)
                fits = cache.enough[slot] <= pulls
                if not fits and cache.too_few[slot] < pulls:
                    stack.arm[pulls] = 0
                    stack.part[pulls] = 0
                    continue
        elif arm == question.arms:
            fits = False
            cache.too_few[_slot(cache, rows)] = pulls
        elif stack.part[pulls] == sets.part_counts[arm]:
            fits = True
            cache.enough[_slot(cache, rows)] = pulls
        else:
            part = rows & sets.parts[arm, stack.part[pulls]]
            fits = False
            if part != rows:
                pulls -= 1
                stack.rows[pulls] = part
                stack.arm[pulls] = -1
                continue
            pulls -= 1  # A pull that may leave all the rows is of no use, as if its part had failed.

        if pulls == depth:
            return fits, work
        pulls += 1
        if fits:
            stack.part[pulls] += 1
        else:
            stack.arm[pulls] += 1
            stack.part[pulls] = 0
    return False, work


def _volume(question: Question, size: int, scratch: Scratch) -> tuple[int, int, int]:
    """1 over the most weight on the rows that puts at most 1 on those for which any one arm is good.

    It is the simplex method in whole numbers, by Bland's rule. The tableau has a line for each arm and then
    the objective, and a column for each row and then the right side. `variables` names the columns' and then
    the lines'. `backends/exact.py` has the same method for numbers of any size, which no kernel can hold.
    """
    tableau = scratch.tableau
    variables = scratch.variables
    arms = question.arms
    for line in range(arms + 1):
        for column in range(size):
            tableau[line, column] = scratch.sets.good[line] >> column & 1 if line < arms else -1
        tableau[line, size] = 1 if line < arms else 0
    for place in range(size + arms):
        variables[place] = place

    divisor = 1
    work = 0
    while work <= question.work_limit:
        entering = -1
        for column in range(size):
            if tableau[arms, column] < 0 and (entering < 0 or variables[column] < variables[entering]):
                entering = column
        if entering < 0:
            break
        leaving = _leaving(tableau, variables, entering, arms, size)
        divisor = _pivot(tableau, leaving, entering, divisor, arms, size)
        variables[entering], variables[size + leaving] = variables[size + leaving], variables[entering]
        work += 8 * arms * size
    return divisor, tableau[arms, size], work


def _leaving(tableau: Ints, variables: Ints, entering: int, arms: int, size: int) -> int:
    """The line with the least ratio. Each row has a good arm, so there is one."""
    best = -1
    for line in range(arms):
        if tableau[line, entering] <= 0:
            continue
        if best < 0:
            best = line
            continue
        lead = tableau[best, size] * tableau[line, entering] - tableau[line, size] * tableau[best, entering]
        if lead > 0 or (lead == 0 and variables[size + line] < variables[size + best]):
            best = line
    return best


def _pivot(tableau: Ints, leaving: int, entering: int, divisor: int, arms: int, size: int) -> int:
    """Each division by the last pivot is exact. Return the new pivot."""
    pivot: int = tableau[leaving, entering]
    for line in range(arms + 1):
        if line == leaving:
            continue
        factor = tableau[line, entering]
        for column in range(size + 1):
            tableau[line, column] = (
                tableau[line, column] * pivot - factor * tableau[leaving, column]
            ) // divisor
        tableau[line, entering] = -factor
    tableau[leaving, entering] = divisor
    return pivot
