"""Is there a set of `size` columns that leaves rows of weight at most `max_uncovered`? Depth first."""

from typing import NamedTuple

from banditdim.instances.arrays import Ints, Whole
from banditdim.solver.kernels.running import Outcome
from banditdim.solver.kernels.words import Words, bit, lowest, popcount

_ROWS_TO_COMPARE = 64
"""The sparsest rows come first, so the one to branch on is sought only among so many."""


class Problem(NamedTuple):
    columns_of: Words
    rows_of: Words
    weights: Whole
    is_weighted: bool
    size: int
    max_uncovered: int


class Stack(NamedTuple):
    """For each depth: the `rows` left, how much of their weight is `needed`, and the usable `columns`.

    One of the `candidates` must be taken, and `chosen` is the one that is being tried.
    """

    rows: Words
    needed: Whole
    columns: Words
    gains: Whole
    candidates: Words
    chosen: Ints


class Scratch(NamedTuple):
    best_gains: Whole
    used_columns: Words


class Position(NamedTuple):
    depth: int
    is_new: bool
    """Whether the node has just been entered, and not come back to."""
    traced: int


def branch(
    problem: Problem, stack: Stack, scratch: Scratch, trace: Ints, position: Position, steps: int
) -> tuple[Outcome, int, Position]:
    """On success, `chosen` holds the columns down to the depth.

    If the `trace` has any room, it gets each branch's depth and column. The search then prunes only as a
    proof by counting does.
    """
    depth, is_new, traced = position
    is_tracing = len(trace) > 0
    work = 0
    outcome = Outcome.PAUSED
    while work < steps:
        if is_new:
            work += _count_gains(problem, stack, depth)
        slots = problem.size - depth
        most = _sum_best_gains(stack, depth, slots, scratch.best_gains)
        work += 2 * len(problem.rows_of)
        if scratch.best_gains[0] >= stack.needed[depth]:
            stack.chosen[depth] = _richest(stack.columns, stack.gains, depth)
            outcome = Outcome.FOUND
            break

        is_open = most >= stack.needed[depth]
        if is_open and is_new:
            # A column is of use only if it and the best of the others could cover enough.
            others = most - scratch.best_gains[slots - 1]
            _drop_columns_below(stack, depth, max(1, stack.needed[depth] - others))
            disjoint_rows, spent = _find_candidates(problem, stack, depth, scratch.used_columns)
            work += spent
            is_open = is_tracing or disjoint_rows <= slots + problem.max_uncovered
        column = _richest(stack.candidates, stack.gains, depth) if is_open else -1
        if column < 0:
            if depth == 0:
                outcome = Outcome.EXHAUSTED
                break
            depth -= 1
            is_new = False
            continue

        if is_tracing:
            if traced == len(trace):
                outcome = Outcome.FULL
                break
            trace[traced, 0] = depth
            trace[traced, 1] = column
            traced += 1
        work += _take(problem, stack, depth, column)
        depth += 1
        is_new = True
    return outcome, work, Position(depth, is_new, traced)


def _take(problem: Problem, stack: Stack, depth: int, column: int) -> int:
    """Set up the next depth. It tries all the sets with this column, so the later branches need none."""
    stack.chosen[depth] = column
    stack.candidates[depth, column >> 6] ^= bit(column)
    stack.columns[depth, column >> 6] ^= bit(column)
    for i in range(stack.columns.shape[1]):
        stack.columns[depth + 1, i] = stack.columns[depth, i]
    for i in range(stack.rows.shape[1]):
        stack.rows[depth + 1, i] = stack.rows[depth, i] & ~problem.rows_of[column, i]
    stack.needed[depth + 1] = stack.needed[depth] - stack.gains[depth, column]
    return int(stack.columns.shape[1] + stack.rows.shape[1])


def _count_gains(problem: Problem, stack: Stack, depth: int) -> int:
    """For each usable column, the weight that it covers of the rows left. Return the work."""
    rows = stack.rows
    rows_of = problem.rows_of
    words = rows.shape[1]
    weight_left = stack.needed[depth] + problem.max_uncovered
    is_last = depth + 1 == problem.size
    work = len(rows_of)
    for column in range(len(rows_of)):
        if not stack.columns[depth, column >> 6] & bit(column):
            stack.gains[depth, column] = 0
            continue
        missed = 0
        if problem.is_weighted:
            for i in range(words):
                word = rows[depth, i] & ~rows_of[column, i]
                missed += _weight(problem.weights, i, word)
                work += 1 + popcount(word)
                if is_last and missed > problem.max_uncovered:
                    break
        elif is_last:  # The last column has to do it all, and most fail at the first word.
            for i in range(words):
                missed += popcount(rows[depth, i] & ~rows_of[column, i])
                work += 1
                if missed > problem.max_uncovered:
                    break
        else:
            for i in range(words):
                missed += popcount(rows[depth, i] & ~rows_of[column, i])
            work += words
        stack.gains[depth, column] = weight_left - missed
    return work


def _weight(weights: Whole, index: int, word: int) -> int:
    total = 0
    while word:
        place = lowest(word)
        total += weights[64 * index + place]
        word ^= bit(place)
    return total


def _sum_best_gains(stack: Stack, depth: int, slots: int, best: Whole) -> int:
    """The most that so many usable columns could cover. `best` gets their gains, in falling order."""
    for place in range(slots):
        best[place] = 0
    total = 0
    for column in range(stack.gains.shape[1]):
        gain = stack.gains[depth, column]
        place = slots - 1
        if gain > best[place] and stack.columns[depth, column >> 6] & bit(column):
            total += gain - best[place]
            while place > 0 and best[place - 1] < gain:
                best[place] = best[place - 1]
                place -= 1
            best[place] = gain
    return total


def _drop_columns_below(stack: Stack, depth: int, least_gain: int) -> None:
    for column in range(stack.gains.shape[1]):
        if stack.gains[depth, column] < least_gain:
            stack.columns[depth, column >> 6] &= ~bit(column)


def _richest(among: Words, gains: Whole, depth: int) -> int:
    """The column with the highest gain; −1 if there is none."""
    found = -1
    for i in range(among.shape[1]):
        word = among[depth, i]
        while word:
            column = 64 * i + lowest(word)
            word ^= bit(column)
            if found < 0 or gains[depth, column] > gains[depth, found]:
                found = column
    return found


def _find_candidates(problem: Problem, stack: Stack, depth: int, used: Words) -> tuple[int, int]:
    """Take the columns of rows that weigh too much to be left: of one narrow row, or else of the first few.

    Return the number of some rows that share no column, and the work.
    """
    columns_of = problem.columns_of
    words = columns_of.shape[1]
    for j in range(words):
        stack.candidates[depth, j] = 0
        used[j] = 0
    narrowest = -1
    fewest = len(problem.rows_of) + 1
    disjoint_rows = 0
    seen = 0
    weight_seen = 0
    for i in range(stack.rows.shape[1]):
        word = stack.rows[depth, i]
        while word and (seen < _ROWS_TO_COMPARE or weight_seen <= problem.max_uncovered):
            row = 64 * i + lowest(word)
            word ^= bit(row)
            width = 0
            shared = 0
            for j in range(words):
                width += popcount(columns_of[row, j] & stack.columns[depth, j])
                shared += popcount(columns_of[row, j] & used[j])
            if weight_seen <= problem.max_uncovered:
                for j in range(words):
                    stack.candidates[depth, j] |= columns_of[row, j] & stack.columns[depth, j]
            if shared == 0:
                disjoint_rows += 1
                for j in range(words):
                    used[j] |= columns_of[row, j] & stack.columns[depth, j]
            if width < fewest and problem.weights[row] > problem.max_uncovered:
                narrowest = row
                fewest = width
            seen += 1
            weight_seen += problem.weights[row]
    if narrowest >= 0:
        for j in range(words):
            stack.candidates[depth, j] = columns_of[narrowest, j] & stack.columns[depth, j]
    return disjoint_rows, 4 * seen * words
