"""Do `pulls` pulls and one last node suffice for a set of rows? Depth first, with a cache of bounds on sets.

Each depth sorts its stretch of one array of rows into the parts that its arm leaves.
"""

from enum import IntEnum
from typing import NamedTuple

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.kernels.running import Outcome
from banditdim.solver.kernels.words import Words, bit


class Verdict(IntEnum):
    OPEN = 0
    FITS = 1
    FAILS = 2
    FAILS_WITHIN_WIDTH = 3
    """No tree was found, but some arms were not tried."""


class Table(NamedTuple):
    cells: Ints
    """Twice the reply's code, plus 1 if the arm is good.

    The code 0 marks a row that needs no further pull.
    """
    salts: Ints
    """A random number for each row. A set's hash is their exclusive or."""
    ends_at_good: bool
    has_good_arms: bool


class Frames(NamedTuple):
    """For each depth. Its set is `rows[start:end]`, and the next part of its `arm` begins at `next_part`."""

    rows: Ints
    start: Ints
    end: Ints
    arm: Ints
    next_part: Ints
    heap: Ints
    """The arms that are still to be tried, each as its sum of squares × the number of arms + itself."""
    heap_size: Ints
    tried: Ints
    last_squares: Ints
    is_cut: Bools
    """Whether the width has kept an arm from being tried, here or below."""
    served: Ints
    """The most rows that one last node serves."""


class Cache(NamedTuple):
    """A hash table in which a new set takes the place of an old one.

    The pulls needed lie within its bounds.
    """

    keys: Words
    hashes: Ints
    lower: Ints
    upper: Ints
    cut_pulls: Ints
    cut_width: Ints
    """With `cut_pulls`, the last search that failed within its width."""
    capacity: int
    """After so many sets have been stored, the kernel returns FULL, to be given a larger cache."""


class Scratch(NamedTuple):
    counts: Ints
    """For each code. It is all 0 between uses."""
    codes: Ints
    rows: Ints
    largest_part: Ints
    removed: Ints
    key: Words


class Position(NamedTuple):
    pulls: int
    width: int
    """How many arms a node may try."""
    depth: int
    verdict: Verdict
    """Of the part that the search has come back from; OPEN, if the set at this depth is new."""
    stored: int


def fit(
    table: Table,
    frames: Frames,
    cache: Cache,
    scratch: Scratch,
    obstacles: Ints,
    position: Position,
    steps: int,
) -> tuple[Outcome, int, Position]:
    """For each arm that fails at the root, `obstacles` gets a row of the part that does not fit."""
    root_pulls, width, depth, verdict, stored = position
    work = 0
    outcome = Outcome.PAUSED
    while work < steps:
        if stored > cache.capacity:
            outcome = Outcome.FULL
            break
        pulls = root_pulls - depth
        rows = frames.rows[frames.start[depth] : frames.end[depth]]
        if verdict == Verdict.OPEN and depth > 0:
            verdict, spent = _quick_verdict(
                table, cache, scratch, rows, pulls, width, frames.served[depth - 1]
            )
            work += spent
            if verdict != Verdict.OPEN:
                depth -= 1
                continue

        if verdict == Verdict.OPEN:
            work += table.cells.shape[1] * (4 + 2 * len(rows))
            _rank_arms(table, frames, scratch, rows, depth, pulls)
            if frames.served[depth] == len(rows):
                frames.next_part[depth] = frames.end[depth]
                verdict = Verdict.FITS
        elif verdict != Verdict.FITS:
            if verdict == Verdict.FAILS_WITHIN_WIDTH:
                frames.is_cut[depth] = True
            if depth == 0:
                obstacles[frames.arm[0]] = frames.rows[frames.start[1]]

        if verdict != Verdict.FITS:
            if _take_next_arm(frames, depth, width):
                work += _sort_into_parts(table, scratch, rows, frames.arm[depth])
                verdict = Verdict.FITS  # So far.
            else:
                verdict = Verdict.FAILS_WITHIN_WIDTH if frames.is_cut[depth] else Verdict.FAILS
        if verdict == Verdict.FITS and _enter_next_part(table, frames, depth):
            depth += 1
            verdict = Verdict.OPEN
            continue

        stored += _remember(table, cache, scratch.key, rows, pulls, width, verdict)
        work += 30 + len(scratch.key) + len(rows)
        if depth == 0:
            outcome = Outcome.FOUND if verdict == Verdict.FITS else Outcome.EXHAUSTED
            break
        depth -= 1
    return outcome, work, Position(root_pulls, width, depth, verdict, stored)


def capacity(served: int, settled: int, replies: int, removed: Ints, pulls: int, count: int) -> int:
    """The most of `count` rows that a tree can hold. `removed` has the most that arms remove, falling.

    A last node serves at most `served` rows, a pull ends the search of `settled`, and it has so many
    `replies`. Follow each arm's commonest reply. What a pull removes must also fit in its other subtrees,
    which are small near the end; so the most is held if the arms that remove least come last.
    """
    held = served
    in_a_subtree = served
    for place in range(pulls - 1, -1, -1):
        aside = settled + (replies - 1) * in_a_subtree
        held += min(removed[place], aside)
        in_a_subtree = min(count, in_a_subtree + aside)
    return held


def _quick_verdict(
    table: Table, cache: Cache, scratch: Scratch, rows: Ints, pulls: int, width: int, served: int
) -> tuple[Verdict, int]:
    """The verdict on these rows if it takes no search, and the work."""
    if len(rows) <= pulls + 1:  # Each pull can be rid of one row.
        return Verdict.FITS, 0
    if pulls == 0:
        return _share_a_good_arm(table, rows)
    work = 30 + len(scratch.key) + len(rows)
    _, slot, is_there = _look_up(table, cache, scratch.key, rows)
    if is_there:
        if pulls < cache.lower[slot]:
            return Verdict.FAILS, work
        if pulls >= cache.upper[slot]:
            return Verdict.FITS, work
        if pulls <= cache.cut_pulls[slot] and width <= cache.cut_width[slot]:
            return Verdict.FAILS_WITHIN_WIDTH, work
    if pulls == 1 and served == 1:
        verdict, spent = _are_separated(table, scratch.counts, rows)
        return verdict, work + spent
    return Verdict.OPEN, work


def _share_a_good_arm(table: Table, rows: Ints) -> tuple[Verdict, int]:
    work = 0
    if table.has_good_arms:
        for arm in range(table.cells.shape[1]):
            good = 0
            while good < len(rows) and table.cells[rows[good], arm] & 1:
                good += 1
            work += 1 + good
            if good == len(rows):
                return Verdict.FITS, work
    return Verdict.FAILS, work


def _are_separated(table: Table, is_seen: Ints, rows: Ints) -> tuple[Verdict, int]:
    """Where a last node serves one row, the last pull must tell all apart.

    Most arms fail within a few rows.
    """
    work = 0
    for arm in range(table.cells.shape[1]):
        apart = 0
        while apart < len(rows):
            code = table.cells[rows[apart], arm] >> 1
            if is_seen[code]:
                break
            is_seen[code] = code  # The code 0 may repeat.
            apart += 1
        for i in range(apart):
            is_seen[table.cells[rows[i], arm] >> 1] = 0
        work += 2 + 2 * apart
        if apart == len(rows):
            return Verdict.FITS, work
    return Verdict.FAILS, work


def _look_up(table: Table, cache: Cache, key: Words, rows: Ints) -> tuple[int, int, bool]:
    """The hash of these rows, their slot, and whether it holds them. `key` gets their set."""
    for i in range(len(key)):
        key[i] = 0
    hashed = 0
    for row in rows:
        key[row >> 6] |= bit(row)
        hashed ^= table.salts[row]
    slot = hashed % len(cache.hashes)
    same = 0
    while same < len(key) and key[same] == cache.keys[slot, same]:
        same += 1
    return hashed, slot, same == len(key)


def _remember(
    table: Table, cache: Cache, key: Words, rows: Ints, pulls: int, width: int, verdict: Verdict
) -> int:
    """Return how many sets that adds to the cache."""
    hashed, slot, is_there = _look_up(table, cache, key, rows)
    if not is_there:
        for i in range(len(key)):
            cache.keys[slot, i] = key[i]
        cache.hashes[slot] = hashed
        cache.lower[slot] = 0
        cache.upper[slot] = len(rows)
        cache.cut_pulls[slot] = 0
    if verdict == Verdict.FITS:
        cache.upper[slot] = pulls
    elif verdict == Verdict.FAILS:
        cache.lower[slot] = max(cache.lower[slot], pulls + 1)
    else:
        cache.cut_pulls[slot] = pulls
        cache.cut_width[slot] = width
    return 0 if is_there else 1


def _rank_arms(table: Table, frames: Frames, scratch: Scratch, rows: Ints, depth: int, pulls: int) -> None:
    """Begin a frame. Its heap gets the arms whose parts there may be room for, the most even first."""
    arms = table.cells.shape[1]
    count = len(rows)
    for place in range(pulls):
        scratch.removed[place] = 0
    served = 1
    replies = 1
    for arm in range(arms):
        good, parts, largest, squares = _split(table, scratch.counts, rows, arm)
        frames.heap[depth, arm] = squares * arms + arm
        scratch.largest_part[arm] = largest
        served = max(served, good)
        replies = max(replies, parts)
        _insert_among_largest(scratch.removed, pulls, count - largest)

    frames.served[depth] = served
    frames.tried[depth] = 0
    frames.last_squares[depth] = -1
    frames.is_cut[depth] = False
    settled = served if table.ends_at_good else 0
    size = 0
    if capacity(served, settled, replies, scratch.removed, pulls, count) >= count:
        allowed = min(count - 1, capacity(served, settled, replies, scratch.removed, pulls - 1, count))
        for arm in range(arms):
            if scratch.largest_part[arm] <= allowed:
                frames.heap[depth, size] = frames.heap[depth, arm]
                size += 1
    frames.heap_size[depth] = size
    for place in range(size // 2, -1, -1):
        _sift_down(frames.heap, depth, size, place)


def _split(table: Table, counts: Ints, rows: Ints, arm: int) -> tuple[int, int, int, int]:
    """The rows that the arm is good for, the number of its parts, the largest, and their sum of squares."""
    good = 0
    for row in rows:
        cell = table.cells[row, arm]
        good += cell & 1
        counts[cell >> 1] += 1
    counts[0] = 0
    parts = 0
    largest = 0
    squares = 0
    for row in rows:
        code = table.cells[row, arm] >> 1
        size = counts[code]
        counts[code] = 0
        parts += size > 0
        largest = max(largest, size)
        squares += size * size
    return good, parts, largest, squares


def _insert_among_largest(largest: Ints, kept: int, value: int) -> None:
    place = kept
    while place > 0 and largest[place - 1] < value:
        largest[place] = largest[place - 1]
        place -= 1
    largest[place] = value


def _sift_down(heap: Ints, depth: int, size: int, place: int) -> None:
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and heap[depth, child + 1] < heap[depth, child]:
            child += 1
        if heap[depth, place] <= heap[depth, child]:
            return
        heap[depth, place], heap[depth, child] = heap[depth, child], heap[depth, place]
        place = child


def _take_next_arm(frames: Frames, depth: int, width: int) -> bool:
    """Whether there was one."""
    arms = frames.heap.shape[1]
    is_narrow = width < arms
    while frames.heap_size[depth] > 0:
        if frames.tried[depth] == width:
            frames.is_cut[depth] = True
            return False
        squares, arm = divmod(frames.heap[depth, 0], arms)
        frames.heap_size[depth] -= 1
        frames.heap[depth, 0] = frames.heap[depth, frames.heap_size[depth]]
        _sift_down(frames.heap, depth, frames.heap_size[depth], 0)
        if is_narrow and squares == frames.last_squares[depth]:
            frames.is_cut[depth] = True  # Arms that split alike would crowd out the others.
            continue
        frames.arm[depth] = arm
        frames.last_squares[depth] = squares
        frames.next_part[depth] = frames.start[depth]
        frames.tried[depth] += 1
        return True
    return False


def _sort_into_parts(table: Table, scratch: Scratch, rows: Ints, arm: int) -> int:
    """A counting sort. The largest part is the likeliest not to fit, so it comes first. Return the work."""
    counts = scratch.counts
    codes = scratch.codes
    parts = 0
    for i in range(len(rows)):
        scratch.rows[i] = rows[i]
        code = table.cells[rows[i], arm] >> 1
        counts[code] += 1
        if code != 0 and counts[code] == 1:
            codes[parts] = code
            parts += 1
    for i in range(1, parts):
        moving = codes[i]
        place = i
        while place > 0 and counts[codes[place - 1]] < counts[moving]:
            codes[place] = codes[place - 1]
            place -= 1
        codes[place] = moving
    codes[parts] = 0  # The rows that need no further pull come last.

    start = 0
    for i in range(parts + 1):
        size = counts[codes[i]]
        counts[codes[i]] = start
        start += size
    for i in range(len(rows)):
        code = table.cells[scratch.rows[i], arm] >> 1
        rows[counts[code]] = scratch.rows[i]
        counts[code] += 1
    for i in range(parts + 1):
        counts[codes[i]] = 0
    return 20 + 4 * len(rows)


def _enter_next_part(table: Table, frames: Frames, depth: int) -> bool:
    """Make it the set of the next depth, if a part is left."""
    arm = frames.arm[depth]
    start = frames.next_part[depth]
    if start == frames.end[depth]:
        return False
    code = table.cells[frames.rows[start], arm] >> 1
    if code == 0:
        return False
    end = start + 1
    while end < frames.end[depth] and table.cells[frames.rows[end], arm] >> 1 == code:
        end += 1
    frames.start[depth + 1] = start
    frames.end[depth + 1] = end
    frames.next_part[depth] = end
    return True
