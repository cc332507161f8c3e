"""Values alone, for 0/1 classes on few arms. A row is the bits of a number, and so is a set of arms."""

from banditdim.solver.kernels.words import EXHAUSTED, PAUSED, UNTIL, WORK, Cells, Numbers, popcount

PLACE, CLASSES, WIDTH, ARMS, METHOD, CEILING, PATIENCE, LIMIT = range(2, 10)
COVER, VC, STAR, TEACHING, RECURSIVE, EXTENDED, ELUDER, DISAGREEMENT, LITTLESTONE, MEMBERSHIP = range(10)
UNIT = 720_720
"""Values are in these parts of 1. Each radius up to 16 divides it."""


def evaluate(
    state: Numbers,
    rows: Numbers,
    sizes: Numbers,
    values: Numbers,
    sets: Numbers,
    starts: Numbers,
    seen: Cells,
    scratch: Cells,
) -> int:
    """`sets` has the sets of arms, and `starts` says where each size begins. `seen` is 0 between uses.

    A class that outlasts the patience gets −1. With a ceiling, vc and star say only on which side of it they
    are.
    """
    method = state[METHOD]
    while state[PLACE] < state[CLASSES]:
        if state[WORK] >= state[UNTIL]:
            return PAUSED
        first = state[PLACE] * state[WIDTH]
        end, value = first + sizes[state[PLACE]], 0
        state[WORK] += 10
        state[LIMIT] = state[WORK] + state[PATIENCE]
        if end == first:
            value = 0
        elif method == COVER:
            value = UNIT * _cover(state, rows, first, end, sets)
        elif method <= STAR:
            value = UNIT * _largest(state, rows, first, end, sets, starts, seen)
        elif method <= EXTENDED:
            value = UNIT * _teaching(state, rows, first, end, sets, starts, seen, scratch)
        elif method == ELUDER:
            value = UNIT * _eluder(state, rows, first, end, seen)
        elif method == DISAGREEMENT:
            value = _disagreement(state, rows, first, end, scratch)
        else:
            value = UNIT * _depth(state, rows, first, end, scratch)
        values[state[PLACE]] = value if state[WORK] <= state[LIMIT] else -1
        state[PLACE] += 1
    return EXHAUSTED


def _cover(state: Numbers, rows: Numbers, first: int, end: int, sets: Numbers) -> int:
    place, at = 0, first
    while at < end and state[WORK] <= state[LIMIT]:
        place, at = place + 1, first
        while at < end and (rows[at] & sets[place] or not rows[at]):
            at += 1
        state[WORK] += 2 + at - first
    return popcount(sets[place])


def _count(state: Numbers, rows: Numbers, first: int, end: int, arms: int, seen: Cells) -> int:
    """Count the rows with each pattern on the arms. Return the number of patterns."""
    patterns = 0
    for at in range(first, end):
        patterns += seen[rows[at] & arms] == 0
        seen[rows[at] & arms] += 1
    state[WORK] += 2 * (end - first)
    return patterns


def _clear(rows: Numbers, first: int, end: int, arms: int, seen: Cells) -> None:
    for at in range(first, end):
        seen[rows[at] & arms] = 0


def _largest(
    state: Numbers, rows: Numbers, first: int, end: int, sets: Numbers, starts: Numbers, seen: Cells
) -> int:
    """The most arms that are shattered, or that are a star. A part of such a set is one too."""
    size = max(state[CEILING], 0)
    while size < state[ARMS] and (state[CEILING] < 0 or size == state[CEILING]):
        if end - first < (2 << size if state[METHOD] == VC else size + 2):
            break
        place, is_found = starts[size + 1], False
        while place < starts[size + 2] and not is_found and state[WORK] <= state[LIMIT]:
            arms = sets[place]
            is_found = _count(state, rows, first, end, arms, seen) == 2 << size
            for at in range(first, end if state[METHOD] == STAR else first):
                left = arms
                while left and seen[(rows[at] & arms) ^ (left & -left)]:
                    left &= left - 1
                is_found = is_found or left == 0
            _clear(rows, first, end, arms, seen)
            place += 1
        if not is_found:
            break
        size += 1
    return size


def _teaching(
    state: Numbers,
    rows: Numbers,
    first: int,
    end: int,
    sets: Numbers,
    starts: Numbers,
    seen: Cells,
    left: Cells,
) -> int:
    """`left` has the rows, or labellings, that no set has yet told from the rest. Recursively, only those
    are rivals.
    """
    method, size = state[METHOD], -1
    count = 1 << state[ARMS] if method == EXTENDED else end - first
    for i in range(count):
        left[i] = i if method == EXTENDED else rows[first + i]
    while count and state[WORK] <= state[LIMIT]:
        size += 1
        place, idle = starts[size], 0
        while count and idle < starts[size + 1] - starts[size] and state[WORK] <= state[LIMIT]:
            arms, before = sets[place], count
            if method == RECURSIVE:
                for i in range(before):
                    seen[left[i] & arms] += 1
            else:
                _count(state, rows, first, end, arms, seen)
            for i in range(before - 1, -1, -1):
                if seen[left[i] & arms] <= 1:
                    count -= 1
                    left[i], left[count] = left[count], left[i]
            if method == RECURSIVE:
                for i in range(before):
                    seen[left[i] & arms] = 0
            else:
                _clear(rows, first, end, arms, seen)
            state[WORK] += 3 * before
            idle = 0 if method == RECURSIVE and count < before else idle + 1
            place = place + 1 if place + 1 < starts[size + 1] else starts[size]
    return size


def _eluder(state: Numbers, rows: Numbers, first: int, end: int, is_reached: Cells) -> int:
    best = 0
    for centre in range(first, end):
        if best == state[ARMS] or state[WORK] > state[LIMIT]:
            break
        is_reached[0] = 1
        state[WORK] += 1 << state[ARMS]
        for arms in range(1 << state[ARMS]):
            if is_reached[arms]:
                is_reached[arms], best, surprising = 0, max(best, popcount(arms)), 0
                for at in range(first, end):
                    if not (rows[at] ^ rows[centre]) & arms:
                        surprising |= rows[at] ^ rows[centre]
                while surprising:
                    is_reached[arms | surprising & -surprising] = 1
                    surprising &= surprising - 1
                state[WORK] += end - first
    return best


def _disagreement(state: Numbers, rows: Numbers, first: int, end: int, at_distance: Cells) -> int:
    best = 0
    for centre in range(first, end):
        for radius in range(state[ARMS] + 1):
            at_distance[radius] = 0
        for at in range(first, end):
            at_distance[popcount(rows[at] ^ rows[centre])] |= rows[at] ^ rows[centre]
        disputed = 0
        for radius in range(1, state[ARMS] + 1):
            disputed |= at_distance[radius]
            best = max(best, popcount(disputed) * UNIT // radius)
        state[WORK] += end - first + state[ARMS]
    return best


def _depth(state: Numbers, rows: Numbers, first: int, end: int, depths: Cells) -> int:
    """For each set of arms and labels on them, the depth for the rows that agree; −1 if none does."""
    width = state[ARMS]
    every = (1 << width) - 1
    for labels in range(every + 1):
        depths[every << width | labels] = -1
    for at in range(first, end):
        depths[every << width | rows[at]] = 0
    for arms in range(every - 1, -1, -1):
        labels = arms
        while labels >= 0:
            free, best = every ^ arms, -2
            while free:
                arm = free & -free
                below = (arms | arm) << width | labels
                low, high = min(depths[below], depths[below | arm]), max(depths[below], depths[below | arm])
                if state[METHOD] == LITTLESTONE:
                    best = max(best, high if low < 0 else low + 1)
                elif best == -2 or high + (low >= 0) < best:
                    best = high + (low >= 0)
                free ^= arm
                state[WORK] += 3
            depths[arms << width | labels] = best
            labels = (labels - 1) & arms if labels else -1
    return int(depths[0])


KERNEL = evaluate
