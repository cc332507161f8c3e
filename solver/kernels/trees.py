"""Do `pulls` pulls and one last node suffice for a set of rows? Depth first, with a cache of bounds on sets.

A cell is twice its reply's code, plus 1 if the arm is good. The code 0 marks a row that needs no further
pull.
"""

from banditdim.solver.kernels.words import (
    EXHAUSTED,
    FOUND,
    FULL,
    PAUSED,
    UNTIL,
    WORK,
    Cells,
    Numbers,
    Words,
    bit,
)

DEPTH, EVENT, PULLS, WIDTH, ARMS, ROW_WORDS, SLOTS, STORED, IS_PULLED, IS_NAMED, STATE = range(2, 13)
# A frame: its rows' span, the arm that is being tried, where its next part starts, the arms left and tried,
# the
# key of the last one, whether the width has cut anything off below, and the most rows that one last node
# serves.
START, END, ARM, NEXT, LEFT, TRIED, KEY, IS_CUT, SERVED, FRAME = range(10)
# An entry of the cache: the least pulls that may do; the most that are needed, plus 1; and a failure at a
# width.
HASH, LOWER, UPPER, CUT_PULLS, CUT_WIDTH, ENTRY = range(6)
ENTERED, FITTED, FAILED, CUT = range(4)


def fit(
    state: Numbers,
    cells: Cells,
    salts: Numbers,
    rows: Numbers,
    frames: Numbers,
    heaps: Numbers,
    entries: Numbers,
    keys: Words,
    counts: Numbers,
    scratch: Numbers,
    removed: Numbers,
    obstacles: Numbers,
) -> int:
    """Each depth sorts its span of `rows` into parts. For each arm that fails at the root, `obstacles` gets a
    row of the part that does not fit. The first key is that of the set at hand, so the slots start at 1.
    """
    while state[WORK] < state[UNTIL]:
        if state[STORED] > state[SLOTS] // 2:
            return FULL
        depth, event = state[DEPTH], state[EVENT]
        at, pulls = depth * FRAME, state[PULLS] - depth
        start, end = frames[at + START], frames[at + END]
        if event == ENTERED:
            event = _known(state, cells, salts, rows, entries, keys, start, end, pulls) if depth else ENTERED
            if event == ENTERED and depth and pulls == 1 and frames[at - FRAME + SERVED] == 1:
                event = _separated(state, cells, rows, counts, start, end)
            if event != ENTERED:
                state[DEPTH], state[EVENT] = depth - 1, event
                continue
            frames[at + TRIED], frames[at + KEY], frames[at + IS_CUT] = 0, -1, 0
            frames[at + LEFT] = _rank_arms(state, cells, rows, frames, heaps, counts, scratch, removed)
            if frames[at + LEFT] < 0:  # One last node serves them all.
                frames[at + NEXT], event = end, FITTED
        elif event != FITTED:
            frames[at + IS_CUT] |= event == CUT
            if depth == 0:
                obstacles[frames[at + ARM]] = rows[frames[FRAME + START]]
        if event != FITTED and not _next_arm(state, cells, rows, frames, heaps, counts, scratch):
            event = CUT if frames[at + IS_CUT] else FAILED
        else:
            stop = _part_end(state, cells, rows, frames[at + ARM], frames[at + NEXT], end)
            if stop > frames[at + NEXT]:
                frames[at + FRAME + START], frames[at + FRAME + END] = frames[at + NEXT], stop
                frames[at + NEXT], state[DEPTH], state[EVENT] = stop, depth + 1, ENTERED
                continue
            event = FITTED
        _remember(state, salts, rows, entries, keys, start, end, pulls, event)
        if depth == 0:
            state[EVENT] = event
            return FOUND if event == FITTED else EXHAUSTED
        state[DEPTH], state[EVENT] = depth - 1, event
    return PAUSED


def room(served: int, settled: int, replies: int, removed: Numbers, pulls: int, count: int) -> int:
    """The most of `count` rows that a tree can hold, if its pulls remove at most these many, in falling
    order.

    A last node serves at most `served` rows, a pull ends the search of `settled`, and it has so many
    `replies`. Follow each arm's commonest reply. What a pull removes must also fit in its other subtrees,
    which are small near the end; so the most is held if the arms that remove least come last.
    """
    held = subtree = served
    for place in range(pulls - 1, -1, -1):
        aside = settled + (replies - 1) * subtree
        held, subtree = held + min(removed[place], aside), min(count, subtree + aside)
    return held


def _slot(
    state: Numbers, salts: Numbers, rows: Numbers, keys: Words, start: int, end: int
) -> tuple[int, int, bool]:
    """The hash of these rows, their slot, and whether it holds them."""
    span, code = state[ROW_WORDS], 0
    for i in range(span):
        keys[i] = 0
    for i in range(start, end):
        keys[rows[i] >> 6] |= bit(rows[i])
        code ^= salts[rows[i]]
    slot, same = 1 + code % state[SLOTS], 0
    while same < span and keys[same] == keys[slot * span + same]:
        same += 1
    state[WORK] += 30 + span + end - start
    return code, slot, same == span


def _known(
    state: Numbers,
    cells: Cells,
    salts: Numbers,
    rows: Numbers,
    entries: Numbers,
    keys: Words,
    start: int,
    end: int,
    pulls: int,
) -> int:
    """The answer for these rows, if it takes no search."""
    if end - start <= pulls + 1:  # Each pull can be rid of one row.
        return FITTED
    if pulls == 0:
        for arm in range(state[ARMS] if state[IS_PULLED] or state[IS_NAMED] else 0):
            i = start
            while i < end and cells[rows[i] * state[ARMS] + arm] & 1:
                i += 1
            state[WORK] += 1 + i - start
            if i == end:
                return FITTED
        return FAILED
    _, slot, is_there = _slot(state, salts, rows, keys, start, end)
    if is_there and entries[slot * ENTRY + LOWER] > pulls:
        return FAILED
    if is_there and 0 < entries[slot * ENTRY + UPPER] <= pulls + 1:
        return FITTED
    if (
        is_there
        and entries[slot * ENTRY + CUT_PULLS] >= pulls
        and entries[slot * ENTRY + CUT_WIDTH] >= state[WIDTH]
    ):
        return CUT
    return ENTERED


def _separated(state: Numbers, cells: Cells, rows: Numbers, counts: Numbers, start: int, end: int) -> int:
    """Where a last node serves one row, the last pull must tell all apart. Most arms fail within a
    few rows.
    """
    arms = state[ARMS]
    for arm in range(arms):
        stop = start
        while stop < end and not counts[cells[rows[stop] * arms + arm] >> 1]:
            code = cells[rows[stop] * arms + arm] >> 1
            counts[code], stop = code, stop + 1
        for i in range(start, stop):
            counts[cells[rows[i] * arms + arm] >> 1] = 0
        state[WORK] += 2 + 2 * (stop - start)
        if stop == end:
            return FITTED
    return FAILED


def _remember(
    state: Numbers,
    salts: Numbers,
    rows: Numbers,
    entries: Numbers,
    keys: Words,
    start: int,
    end: int,
    pulls: int,
    event: int,
) -> None:
    code, slot, is_there = _slot(state, salts, rows, keys, start, end)
    at = slot * ENTRY
    if not is_there:
        for i in range(state[ROW_WORDS]):
            keys[slot * state[ROW_WORDS] + i] = keys[i]
        for i in range(ENTRY):
            entries[at + i] = 0
        entries[at + HASH] = code
        state[STORED] += 1
    if event == FITTED:
        entries[at + UPPER] = pulls + 1
    elif event == FAILED:
        entries[at + LOWER] = max(entries[at + LOWER], pulls + 1)
    else:
        entries[at + CUT_PULLS], entries[at + CUT_WIDTH] = pulls, state[WIDTH]


def _rank_arms(
    state: Numbers,
    cells: Cells,
    rows: Numbers,
    frames: Numbers,
    heaps: Numbers,
    counts: Numbers,
    largest: Numbers,
    removed: Numbers,
) -> int:
    """Make a heap of the arms whose parts there may be room for, the most even first. Return its size;
    −1 if no pull is needed.
    """
    start, end = frames[state[DEPTH] * FRAME + START], frames[state[DEPTH] * FRAME + END]
    arms, count, pulls = state[ARMS], end - start, state[PULLS] - state[DEPTH]
    base, served, replies = state[DEPTH] * arms, 1, 1
    for place in range(pulls):
        removed[place] = 0
    for arm in range(arms):
        good = squares = parts = most = 0
        for i in range(start, end):
            cell = cells[rows[i] * arms + arm]
            good += cell & 1
            counts[cell >> 1] += 1
        counts[0] = 0
        for i in range(start, end):
            code = cells[rows[i] * arms + arm] >> 1
            size, counts[code] = counts[code], 0
            squares, parts, most = squares + size * size, parts + (size > 0), max(most, size)
        heaps[base + arm], largest[arm] = squares * arms + arm, most
        served, replies, place = max(served, good), max(replies, parts), pulls
        while place and removed[place - 1] < count - most:
            removed[place], place = removed[place - 1], place - 1
        removed[place] = count - most
    state[WORK] += arms * (4 + 2 * count)
    settled, left, frames[state[DEPTH] * FRAME + SERVED] = served * state[IS_PULLED], 0, served
    if served == count or room(served, settled, replies, removed, pulls, count) < count:
        return -1 if served == count else 0
    allowed = min(count - 1, room(served, settled, replies, removed, pulls - 1, count))
    for arm in range(arms):
        if largest[arm] <= allowed:
            heaps[base + left], left = heaps[base + arm], left + 1
    for place in range(left // 2, -1, -1):
        _sink(heaps, base, left, place)
    return left


def _sink(heaps: Numbers, base: int, size: int, place: int) -> None:
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and heaps[base + child + 1] < heaps[base + child]:
            child += 1
        if heaps[base + place] <= heaps[base + child]:
            return
        heaps[base + place], heaps[base + child], place = heaps[base + child], heaps[base + place], child


def _next_arm(
    state: Numbers,
    cells: Cells,
    rows: Numbers,
    frames: Numbers,
    heaps: Numbers,
    counts: Numbers,
    scratch: Numbers,
) -> bool:
    """Take the next arm from the heap, and sort the rows into its parts."""
    at, arms = state[DEPTH] * FRAME, state[ARMS]
    base = state[DEPTH] * arms
    while frames[at + LEFT]:
        key, left = heaps[base], frames[at + LEFT] - 1
        heaps[base], frames[at + LEFT] = heaps[base + left], left
        _sink(heaps, base, left, 0)
        # Within a narrow width, arms that split alike would crowd out the others.
        if state[WIDTH] < arms and (frames[at + TRIED] == state[WIDTH] or key // arms == frames[at + KEY]):
            frames[at + IS_CUT] = 1
            frames[at + LEFT] *= frames[at + TRIED] < state[WIDTH]
            continue
        frames[at + ARM], frames[at + KEY], frames[at + NEXT] = key % arms, key // arms, frames[at + START]
        frames[at + TRIED] += 1
        _sort_into_parts(
            state, cells, rows, counts, scratch, key % arms, frames[at + START], frames[at + END]
        )
        return True
    return False


def _sort_into_parts(
    state: Numbers,
    cells: Cells,
    rows: Numbers,
    counts: Numbers,
    scratch: Numbers,
    arm: int,
    start: int,
    end: int,
) -> None:
    """The largest part is the likeliest not to fit, so it comes first. The settled rows come last."""
    count, parts = end - start, 0
    for i in range(count):
        scratch[i] = rows[start + i]
        code = cells[scratch[i] * state[ARMS] + arm] >> 1
        counts[code] += 1
        if code and counts[code] == 1:
            scratch[count + parts], parts = code, parts + 1
    for i in range(1, parts):
        code, place = scratch[count + i], count + i
        while place > count and counts[scratch[place - 1]] < counts[code]:
            scratch[place], place = scratch[place - 1], place - 1
        scratch[place] = code
    scratch[count + parts], place = 0, start
    for i in range(count, count + parts + 1):
        counts[scratch[i]], place = place, place + counts[scratch[i]]
    for i in range(count):
        code = cells[scratch[i] * state[ARMS] + arm] >> 1
        rows[counts[code]] = scratch[i]
        counts[code] += 1
    for i in range(count, count + parts + 1):
        counts[scratch[i]] = 0
    state[WORK] += 20 + 4 * count


def _part_end(state: Numbers, cells: Cells, rows: Numbers, arm: int, start: int, end: int) -> int:
    """Where the part that starts here ends; at once, if no part is left."""
    stop, code = start, cells[rows[start] * state[ARMS] + arm] >> 1 if start < end else 0
    while code and stop < end and cells[rows[stop] * state[ARMS] + arm] >> 1 == code:
        stop += 1
    return stop


KERNEL = fit
