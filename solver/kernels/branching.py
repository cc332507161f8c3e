"""Is there a set of `size` columns that misses rows of weight at most `spare`? Depth first, over bitsets."""

from banditdim.solver.kernels.words import (
    EXHAUSTED,
    FOUND,
    FULL,
    PAUSED,
    UNTIL,
    WORK,
    Numbers,
    Words,
    bit,
    lowest,
    popcount,
)

DEPTH, IS_NEW, SIZE, SPARE, ROW_WORDS, COLUMN_WORDS, COLUMNS, IS_WEIGHTED, ROOM, STATE = range(2, 12)
_NARROW_ROWS = 64


def branch(
    state: Numbers,
    of_row: Words,
    of_column: Words,
    weights: Numbers,
    rows: Words,
    columns: Words,
    candidates: Words,
    gains: Numbers,
    needed: Numbers,
    best: Numbers,
    chosen: Numbers,
    trace: Numbers,
) -> int:
    """For each depth: the `rows` left, the weight of them that is `needed`, and the usable `columns`.

    One of the `candidates` must be taken. On success, `chosen` holds the columns up to the depth.
    If there is `ROOM` for a trace, each branch's depth and column are put in it from the end, and the search
    prunes only as a proof by counting does.
    """
    span, reach, width = state[ROW_WORDS], state[COLUMN_WORDS], state[COLUMNS]
    while state[WORK] < state[UNTIL]:
        depth = state[DEPTH]
        size, at = state[SIZE] - depth, depth * reach
        if state[IS_NEW]:
            _count_gains(state, of_column, weights, rows, columns, gains, needed)
        most, others = _best_gains(state, columns, gains, best)
        if most >= needed[depth] and best[0] >= needed[depth]:
            chosen[depth] = _richest(state, columns, gains)
            return FOUND
        if most >= needed[depth] and state[IS_NEW]:
            # A column is of use only if it and the best of the others could hit enough.
            for column in range(width):
                if gains[depth * width + column] < max(1, needed[depth] - others):
                    columns[at + (column >> 6)] &= ~bit(column)
            disjoint = _find_candidates(state, of_row, weights, rows, columns, candidates)
            most = 0 if disjoint > size + state[SPARE] and state[ROOM] < 0 else most
        column = _richest(state, candidates, gains) if most >= needed[depth] else -1
        if column < 0:
            if depth == 0:
                return EXHAUSTED
            state[DEPTH], state[IS_NEW] = depth - 1, 0
            continue
        if state[ROOM] == 0:
            return FULL
        if state[ROOM] > 0:
            state[ROOM] -= 1
            trace[2 * state[ROOM]], trace[2 * state[ROOM] + 1] = depth, column
        # The later branches need not use the column: this one tries all the sets that do.
        candidates[at + (column >> 6)] ^= bit(column)
        columns[at + (column >> 6)] ^= bit(column)
        for i in range(reach):
            columns[at + reach + i] = columns[at + i]
        for i in range(span):
            rows[(depth + 1) * span + i] = rows[depth * span + i] & ~of_column[column * span + i]
        chosen[depth], needed[depth + 1] = column, needed[depth] - gains[depth * width + column]
        state[DEPTH], state[IS_NEW] = depth + 1, 1
        state[WORK] += span + reach
    return PAUSED


def _weight(state: Numbers, weights: Numbers, index: int, word: int) -> int:
    if not state[IS_WEIGHTED]:
        return popcount(word)
    total = 0
    while word:
        total += weights[64 * index + lowest(word)]
        word ^= bit(lowest(word))
        state[WORK] += 1
    return total


def _count_gains(
    state: Numbers,
    of_column: Words,
    weights: Numbers,
    rows: Words,
    columns: Words,
    gains: Numbers,
    needed: Numbers,
) -> None:
    depth, span, width = state[DEPTH], state[ROW_WORDS], state[COLUMNS]
    for column in range(width):
        missed, i = 0, 0
        if not columns[depth * state[COLUMN_WORDS] + (column >> 6)] & bit(column):
            missed = needed[depth] + state[SPARE]
        elif depth + 1 == state[SIZE]:  # The last column has to do it all, and most fail at the first word.
            while i < span and missed <= state[SPARE]:
                missed += _weight(state, weights, i, rows[depth * span + i] & ~of_column[column * span + i])
                i += 1
        elif state[IS_WEIGHTED]:
            for i in range(span):
                missed += _weight(state, weights, i, rows[depth * span + i] & ~of_column[column * span + i])
        else:
            for i in range(span):
                missed += popcount(rows[depth * span + i] & ~of_column[column * span + i])
        gains[depth * width + column] = needed[depth] + state[SPARE] - missed
        state[WORK] += 1 + i


def _best_gains(state: Numbers, columns: Words, gains: Numbers, best: Numbers) -> tuple[int, int]:
    """What the columns that are still allowed could hit at most; and the same with one column fewer."""
    depth, size, total = state[DEPTH], state[SIZE] - state[DEPTH], 0
    for place in range(size):
        best[place] = 0
    for column in range(state[COLUMNS]):
        gain, place = gains[depth * state[COLUMNS] + column], size - 1
        if gain > best[place] and columns[depth * state[COLUMN_WORDS] + (column >> 6)] & bit(column):
            total += gain - best[place]
            while place and best[place - 1] < gain:
                best[place], place = best[place - 1], place - 1
            best[place] = gain
    state[WORK] += 2 * state[COLUMNS]
    return total, total - best[size - 1]


def _richest(state: Numbers, among: Words, gains: Numbers) -> int:
    found, first = -1, state[DEPTH] * state[COLUMNS]
    for i in range(state[COLUMN_WORDS]):
        word = among[state[DEPTH] * state[COLUMN_WORDS] + i]
        while word:
            column = 64 * i + lowest(word)
            word ^= bit(column)
            if found < 0 or gains[first + column] > gains[first + found]:
                found = column
    return found


def _find_candidates(
    state: Numbers, of_row: Words, weights: Numbers, rows: Words, columns: Words, candidates: Words
) -> int:
    """Take the columns of rows that weigh more than can be spared, the narrowest first.

    Return the number of some rows that share no column. The sparsest rows come first, so only those are
    looked at.
    """
    span, reach = state[ROW_WORDS], state[COLUMN_WORDS]
    at, used = state[DEPTH] * reach, (state[DEPTH] + 1) * reach  # The next depth's place is free for now.
    narrowest, fewest, disjoint, seen, taken = 0, state[COLUMNS] + 1, 0, 0, 0
    for j in range(reach):
        candidates[at + j] = candidates[used + j] = 0
    for i in range(span):
        word = rows[state[DEPTH] * span + i]
        while word and (seen < _NARROW_ROWS or taken <= state[SPARE]):
            row, count, shared, seen = 64 * i + lowest(word), 0, 0, seen + 1
            word ^= bit(row)
            for j in range(reach):
                count += popcount(of_row[row * reach + j] & columns[at + j])
                shared += popcount(of_row[row * reach + j] & candidates[used + j])
            for j in range(reach if taken <= state[SPARE] else 0):
                candidates[at + j] |= of_row[row * reach + j] & columns[at + j]
            for j in range(0 if shared else reach):
                candidates[used + j] |= of_row[row * reach + j] & columns[at + j]
            taken, disjoint = taken + weights[row], disjoint + (shared == 0)
            if count < fewest and weights[row] > state[SPARE]:
                narrowest, fewest = row, count
    for j in range(reach if fewest <= state[COLUMNS] else 0):
        candidates[at + j] = of_row[narrowest * reach + j] & columns[at + j]
    state[WORK] += 4 * seen * reach
    return disjoint


KERNEL = branch
