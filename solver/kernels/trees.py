"""Whether `pulls` pulls and one leaf suffice for a set of rows: depth first, with a transposition table.

Each depth sorts its stretch of one array of rows into the parts that its arm leaves. Each failure leaves a
hard set, as `hard_sets.py` describes, which strikes out arms wherever it is met again.
"""

from enum import IntEnum
from typing import NamedTuple

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.kernels import agreements, hard_sets
from banditdim.solver.kernels.hard_sets import Store, Strikes
from banditdim.solver.kernels.running import Outcome
from banditdim.solver.kernels.words import Words, bit

_FEW_ARMS_LEFT = 4
"""Once hard sets leave only one arm in so many, counting is not worth its pass over all of them."""
_COUNTED_CELLS = 10_000
"""On a set with so few cells, counting costs a proof's checker no more than a few cases do."""


class Verdict(IntEnum):
    OPEN = 0
    FITS = 1
    FAILS = 2
    FAILS_WITHIN_BEAM = 3
    """No tree was found, but some arms were not tried."""


class Table(NamedTuple):
    codes: Ints
    is_good: Bools
    salts: Ints
    """A random number for each row. A set's hash is their exclusive or."""
    ends_at_good: bool
    served: int
    """The most rows that one leaf serves."""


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
    """Whether the beam has kept an arm from being tried, here or below."""
    served: Ints
    """No leaf serves more of its rows."""


class TranspositionTable(NamedTuple):
    """Bounds on the pulls that sets of rows need. In a slot, a new set takes the place of the old one."""

    keys: Words
    hashes: Ints
    lower: Ints
    upper: Ints
    cut_pulls: Ints
    cut_beam_width: Ints
    """With `cut_pulls`, the last search that failed within its beam."""
    capacity: int
    """After so many sets have been stored, the kernel returns FULL, to be given a larger table."""


class Scratch(NamedTuple):
    for_hard_sets: hard_sets.Scratch
    codes: Ints
    rows: Ints
    splits: agreements.Splits
    largest_part: Ints
    removed: Ints
    key: Words


class Position(NamedTuple):
    pulls: int
    beam_width: int
    """How many arms a node may try."""
    depth: int
    of_part: int
    """The `Verdict` of the part that the search has come back from; OPEN, if the set at this depth is new."""
    stored: int


def fit(
    table: Table,
    frames: Frames,
    transpositions: TranspositionTable,
    store: Store,
    strikes: Strikes,
    scratch: Scratch,
    position: Position,
    steps: int,
) -> tuple[Outcome, int, Position]:
    """Search for a tree that fits the rows. On success, `frames.arm[0]` is its first pull."""
    root_pulls, beam_width, depth, of_part, stored = position
    chosen = scratch.for_hard_sets.chosen
    work = 0
    outcome = Outcome.PAUSED
    while work < steps:
        if stored > transpositions.capacity or hard_sets.is_full(store):
            outcome = Outcome.FULL
            break
        pulls = root_pulls - depth
        rows = frames.rows[frames.start[depth] : frames.end[depth]]
        verdict = Verdict.OPEN
        hard_size = 0
        if of_part == Verdict.OPEN and depth > 0:
            verdict, hard_size, spent = _quick_verdict(
                table, transpositions, scratch, rows, pulls, beam_width, frames.served[depth - 1]
            )
            work += spent

        if verdict == Verdict.OPEN:
            if of_part == Verdict.OPEN:
                work += _begin(table, frames, store, strikes, scratch, rows, depth, pulls)
            verdict, spent = _advance(table, frames, strikes, scratch, rows, depth, beam_width, of_part)
            work += spent
            if verdict == Verdict.OPEN:
                depth += 1
                of_part = Verdict.OPEN.value
                continue
            stored += _remember(table, transpositions, scratch.key, rows, pulls, beam_width, verdict)
            work += 30 + len(scratch.key) + len(rows)
            # If counting has ruled out some arms, it needs all the rows.
            if verdict == Verdict.FAILS and hard_sets.struck_count(strikes, depth) == table.codes.shape[1]:
                hard_size = hard_sets.choose_used_rows(strikes, depth, chosen)

        if verdict == Verdict.FAILS:
            hard = chosen[:hard_size] if hard_size > 0 else rows
            work += hard_sets.add(table.codes, store, scratch.for_hard_sets.agreeing, hard, pulls)
            if depth > 0:
                hard_sets.strike(store, strikes, depth - 1, store.size[0] - 1, frames.arm[depth - 1])
        of_part = verdict.value
        if depth == 0:
            outcome = Outcome.FOUND if verdict == Verdict.FITS else Outcome.EXHAUSTED
            break
        depth -= 1
    return outcome, work, Position(root_pulls, beam_width, depth, of_part, stored)


def _advance(
    table: Table,
    frames: Frames,
    strikes: Strikes,
    scratch: Scratch,
    rows: Ints,
    depth: int,
    beam_width: int,
    of_part: int,
) -> tuple[Verdict, int]:
    """Enter this arm's next part, or take the next arm if a part has failed. Return the verdict and the work.

    The verdict is OPEN if a part has been entered.
    """
    is_new = of_part == Verdict.OPEN
    if is_new and frames.served[depth] == len(rows) and hard_sets.struck_count(strikes, depth) == 0:
        return Verdict.FITS, 0
    if of_part == Verdict.FAILS_WITHIN_BEAM:
        frames.is_cut[depth] = True
    work = 0
    if of_part != Verdict.FITS:
        if not _take_next_arm(frames, strikes, depth, beam_width):
            return (Verdict.FAILS_WITHIN_BEAM if frames.is_cut[depth] else Verdict.FAILS), 0
        work = _sort_into_parts(table, scratch, rows, frames.arm[depth])
    return (Verdict.OPEN if _enter_next_part(table, frames, depth) else Verdict.FITS), work


def capacity(served: int, settled: int, replies: int, removed: Ints, pulls: int, count: int) -> int:
    """The most of `count` rows that a tree can hold. `removed` has the most that arms remove, falling.

    A leaf serves at most `served` rows, a pull ends the search of `settled`, and it has so many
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
    table: Table,
    transpositions: TranspositionTable,
    scratch: Scratch,
    rows: Ints,
    pulls: int,
    beam_width: int,
    served: int,
) -> tuple[Verdict, int, int]:
    """The verdict if it takes no search; the size of a smaller hard set, if one was chosen; and the work."""
    if len(rows) <= pulls + 1:  # Each pull can be rid of one row.
        return Verdict.FITS, 0, 0
    own = scratch.for_hard_sets
    if pulls == 0:
        if served == 1:
            return Verdict.FAILS, 0, 0
        hard_size, work = hard_sets.choose_without_common_good_arm(table.is_good, rows, own.chosen)
        return (Verdict.FAILS if hard_size > 0 else Verdict.FITS), hard_size, work

    work = 30 + len(scratch.key) + len(rows)
    _, slot, is_there = _look_up(table, transpositions, scratch.key, rows)
    if is_there:
        if pulls < transpositions.lower[slot]:
            return Verdict.FAILS, 0, work
        if pulls >= transpositions.upper[slot]:
            return Verdict.FITS, 0, work
        if pulls <= transpositions.cut_pulls[slot] and beam_width <= transpositions.cut_beam_width[slot]:
            return Verdict.FAILS_WITHIN_BEAM, 0, work
    if pulls > 1 or served > 1:
        return Verdict.OPEN, 0, work

    # A leaf serves one row, so the last pull must tell all apart.
    can_separate, spent = hard_sets.can_separate(table.codes, rows, own)
    if can_separate:
        return Verdict.FITS, 0, work + spent
    hard_size, shrinking = hard_sets.choose_inseparable(table.codes, rows, own)
    return Verdict.FAILS, hard_size, work + spent + shrinking


def _put_in_key(key: Words, rows: Ints) -> None:
    for i in range(len(key)):
        key[i] = 0
    for row in rows:
        key[row >> 6] |= bit(row)


def _look_up(
    table: Table, transpositions: TranspositionTable, key: Words, rows: Ints
) -> tuple[int, int, bool]:
    """The hash of these rows, their slot, and whether it holds them. `key` gets their set."""
    _put_in_key(key, rows)
    hashed = 0
    for row in rows:
        hashed ^= table.salts[row]
    slot = hashed % len(transpositions.hashes)
    same = 0
    while same < len(key) and key[same] == transpositions.keys[slot, same]:
        same += 1
    return hashed, slot, same == len(key)


def _remember(
    table: Table,
    transpositions: TranspositionTable,
    key: Words,
    rows: Ints,
    pulls: int,
    beam_width: int,
    verdict: int,
) -> int:
    """Store the verdict on these rows, and return how many sets that adds to the table."""
    hashed, slot, is_there = _look_up(table, transpositions, key, rows)
    if not is_there:
        for i in range(len(key)):
            transpositions.keys[slot, i] = key[i]
        transpositions.hashes[slot] = hashed
        transpositions.lower[slot] = 0
        transpositions.upper[slot] = len(rows)
        transpositions.cut_pulls[slot] = 0
    if verdict == Verdict.FITS:
        transpositions.upper[slot] = pulls
    elif verdict == Verdict.FAILS:
        transpositions.lower[slot] = max(transpositions.lower[slot], pulls + 1)
    else:
        transpositions.cut_pulls[slot] = pulls
        transpositions.cut_beam_width[slot] = beam_width
    return 0 if is_there else 1


def _begin(
    table: Table,
    frames: Frames,
    store: Store,
    strikes: Strikes,
    scratch: Scratch,
    rows: Ints,
    depth: int,
    pulls: int,
) -> int:
    """Set up a frame, with a heap of the arms that may start a tree, the most even first. Return the work."""
    arms = table.codes.shape[1]
    frames.tried[depth] = 0
    frames.last_squares[depth] = -1
    frames.is_cut[depth] = False
    _put_in_key(scratch.key, rows)
    work = hard_sets.strike_by_known(store, strikes, depth, rows, scratch.key, pulls - 1)
    arms_left = arms - hard_sets.struck_count(strikes, depth)
    counts_for_proof = depth == 0 and len(rows) * arms <= _COUNTED_CELLS
    if arms_left * _FEW_ARMS_LEFT <= arms and not counts_for_proof:
        _list_arms_left(table, frames, strikes, scratch, rows, depth)
        work += arms + arms_left * (4 + 2 * len(rows))
    else:
        work += _list_arms_with_room(table, frames, scratch, rows, depth, pulls)
    if counts_for_proof:
        _mark_counted_arms(frames, strikes.root_counted)
    size = frames.heap_size[depth]
    for place in range(size // 2, -1, -1):
        _sift_down(frames.heap, depth, size, place)
    return int(work)


def _mark_counted_arms(frames: Frames, counted: Words) -> None:
    """Mark the arms that counting has ruled out at the root, which are those that are not on its heap."""
    arms = frames.heap.shape[1]
    for arm in range(arms):
        counted[arm >> 6] |= bit(arm)
    for place in range(frames.heap_size[0]):
        arm = frames.heap[0, place] % arms
        counted[arm >> 6] ^= bit(arm)


def _list_arms_left(
    table: Table, frames: Frames, strikes: Strikes, scratch: Scratch, rows: Ints, depth: int
) -> None:
    arms = table.codes.shape[1]
    size = 0
    for arm in range(arms):
        if not hard_sets.is_struck(strikes, depth, arm):
            _, _, squares = _split(table, scratch.for_hard_sets.counts, rows, arm)
            frames.heap[depth, size] = squares * arms + arm
            size += 1
    frames.heap_size[depth] = size
    frames.served[depth] = table.served if depth == 0 else frames.served[depth - 1]


def _list_arms_with_room(
    table: Table, frames: Frames, scratch: Scratch, rows: Ints, depth: int, pulls: int
) -> int:
    """Counting has to look at every arm, even at those that are struck out. Return the work."""
    arms = table.codes.shape[1]
    count = len(rows)
    for place in range(pulls):
        scratch.removed[place] = 0
    splits = scratch.splits
    is_small = agreements.is_quicker(count, arms, arms)
    work = 6 * arms + (agreements.split(table.codes, rows, splits) if is_small else 2 * count * arms)
    served = 1 if table.served == 1 else _most_served(table, scratch.for_hard_sets.pairs, rows)
    replies = 1
    for arm in range(arms):
        if is_small:
            parts = int(splits.parts[arm])
            largest = int(splits.largest[arm])
            squares = 2 * int(splits.place_sums[arm]) - (count - int(splits.done[arm]))
        else:
            parts, largest, squares = _split(table, scratch.for_hard_sets.counts, rows, arm)
        frames.heap[depth, arm] = squares * arms + arm
        scratch.largest_part[arm] = largest
        replies = max(replies, parts)
        _insert_among_largest(scratch.removed, pulls, count - largest)

    settled = served if table.ends_at_good else 0
    size = 0
    if capacity(served, settled, replies, scratch.removed, pulls, count) >= count:
        allowed = min(count - 1, capacity(served, settled, replies, scratch.removed, pulls - 1, count))
        for arm in range(arms):
            if scratch.largest_part[arm] <= allowed:
                frames.heap[depth, size] = frames.heap[depth, arm]
                size += 1
    frames.heap_size[depth] = size
    frames.served[depth] = served
    return int(work)


def _most_served(table: Table, counts: Ints, rows: Ints) -> int:
    """The most of these rows that a single leaf serves."""
    arms = table.codes.shape[1]
    for arm in range(arms):
        counts[arm] = 0
    for row in rows:
        for arm in range(arms):
            counts[arm] += table.is_good[row, arm]
    served = 1
    for arm in range(arms):
        served = max(served, counts[arm])
    return served


def _split(table: Table, counts: Ints, rows: Ints, arm: int) -> tuple[int, int, int]:
    """The number of an arm's parts, the largest, and their sum of squares."""
    for row in rows:
        counts[table.codes[row, arm]] += 1
    counts[0] = 0
    parts = 0
    largest = 0
    squares = 0
    for row in rows:
        code = table.codes[row, arm]
        size = counts[code]
        counts[code] = 0
        parts += size > 0
        largest = max(largest, size)
        squares += size * size
    return parts, largest, squares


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


def _take_next_arm(frames: Frames, strikes: Strikes, depth: int, beam_width: int) -> bool:
    """Take the most even arm that is not struck out, and return whether there was one."""
    arms = frames.heap.shape[1]
    is_narrow = beam_width < arms
    while frames.heap_size[depth] > 0:
        squares, arm = divmod(frames.heap[depth, 0], arms)
        frames.heap_size[depth] -= 1
        frames.heap[depth, 0] = frames.heap[depth, frames.heap_size[depth]]
        _sift_down(frames.heap, depth, frames.heap_size[depth], 0)
        if hard_sets.is_struck(strikes, depth, arm):
            continue
        if frames.tried[depth] == beam_width:
            frames.is_cut[depth] = True
            return False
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
    counts = scratch.for_hard_sets.counts
    codes = scratch.codes
    parts = 0
    for i in range(len(rows)):
        scratch.rows[i] = rows[i]
        code = table.codes[rows[i], arm]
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
        code = table.codes[scratch.rows[i], arm]
        rows[counts[code]] = scratch.rows[i]
        counts[code] += 1
    for i in range(parts + 1):
        counts[codes[i]] = 0
    return 20 + 4 * len(rows)


def _enter_next_part(table: Table, frames: Frames, depth: int) -> bool:
    """Make the arm's next part the set of the next depth, and return whether one was left."""
    arm = frames.arm[depth]
    start = frames.next_part[depth]
    if start == frames.end[depth]:
        return False
    code = table.codes[frames.rows[start], arm]
    if code == 0:
        return False
    end = start + 1
    while end < frames.end[depth] and table.codes[frames.rows[end], arm] == code:
        end += 1
    frames.start[depth + 1] = start
    frames.end[depth + 1] = end
    frames.next_part[depth] = end
    return True
