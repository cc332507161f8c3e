"""Hard sets, which the search for a tree learns from its failures.

A set of rows is hard for p pulls if no tree with p pulls before its leaves serves it. Then so is each set
that holds it. An arm *keeps* a set if all its rows give one reply and none is done. So such an arm cannot
start a tree of p + 1 pulls for any larger set, and is struck out there.

Each reply has a code, and the code 0 marks a row that is done.
"""

from typing import NamedTuple

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.solver.kernels import agreements
from banditdim.solver.kernels.words import Words, bit, lowest, popcount

NONE = -1

_SAMPLE = 32
"""By how many arms the next row of an inseparable set is chosen."""
_FIRST_ROWS = 12
"""So many rows are compared across the arms. They leave few arms, which are then followed one by one."""
_BLOCK = 512
"""A search for one arm takes so many at a time."""


class Store(NamedTuple):
    """Set number i is `rows[starts[i] : starts[i + 1]]`.

    The sets with the same pulls and the same first row form a list, from the `latest` to ever `earlier` ones.
    """

    size: Ints
    """Its one item is the number of sets."""
    rows: Ints
    starts: Ints
    kept_by: Words
    earlier: Ints
    latest: Ints


class Strikes(NamedTuple):
    """For each depth, the arms that are `struck` out, and the rows of the hard sets that did it.

    For a proof, `root_sets` lists those sets at depth 0, and `root_arms` the arm that led to each, or NONE.
    The arms that are `root_counted` need no set, since counting rules them out there.
    """

    struck: Words
    used_rows: Words
    root_size: Ints
    root_sets: Ints
    root_arms: Ints
    root_counted: Words


class Scratch(NamedTuple):
    counts: Ints
    """For each code. It is all 0 between uses."""
    chosen: Ints
    """The rows of the hard set that is being made."""
    candidates: Ints
    scores: Ints
    arms: Ints
    agreeing: Whole
    pairs: Ints
    """For each arm, how many pairs of the rows at hand it leaves together."""


def is_full(store: Store) -> bool:
    """Whether one more set might not fit."""
    size = store.size[0]
    return bool(size == len(store.earlier) or store.starts[size] + store.latest.shape[1] > len(store.rows))


def add(codes: Ints, store: Store, agreeing: Whole, rows: Ints, pulls: int) -> int:
    """Store a hard set, which has two rows or more. Return the work."""
    number = store.size[0]
    store.size[0] += 1
    start = store.starts[number]
    store.starts[number + 1] = start + len(rows)
    for i in range(len(rows)):
        store.rows[start + i] = rows[i]
    store.earlier[number] = store.latest[pulls, rows[0]]
    store.latest[pulls, rows[0]] = number

    arms = codes.shape[1]
    compared = min(len(rows), _FIRST_ROWS)
    work = arms // 2 + agreements.count_agreeing(codes, rows[0], rows[1:compared], agreeing, 0)
    for index in range(store.kept_by.shape[1]):
        store.kept_by[number, index] = 0
    for arm in range(arms):
        if agreeing[arm] < compared - 1:
            continue
        alike = compared
        while alike < len(rows) and codes[rows[alike], arm] == codes[rows[0], arm]:
            alike += 1
        work += 2 + 2 * (alike - compared)
        if alike == len(rows):
            store.kept_by[number, arm >> 6] |= bit(arm)
    return int(work + len(rows))


def strike(store: Store, strikes: Strikes, depth: int, number: int, arm: int) -> None:
    """Strike out the arms that keep a set. It counts as used only if one of them is new."""
    is_new = False
    for index in range(store.kept_by.shape[1]):
        is_new |= (store.kept_by[number, index] & ~strikes.struck[depth, index]) != 0
        strikes.struck[depth, index] |= store.kept_by[number, index]
    if not is_new:
        return
    for i in range(store.starts[number], store.starts[number + 1]):
        row = store.rows[i]
        strikes.used_rows[depth, row >> 6] |= bit(row)
    if depth == 0:
        place = strikes.root_size[0]
        strikes.root_sets[place] = number
        strikes.root_arms[place] = arm
        strikes.root_size[0] += 1


def strike_by_known(
    store: Store, strikes: Strikes, depth: int, rows: Ints, members: Words, pulls: int
) -> int:
    """Begin a depth with the known sets within `rows` that are hard for so many pulls. Return the work.

    Only the latest sets of each row are looked at, so that this never costs much more than ranking the arms.
    """
    words = strikes.struck.shape[1]
    for index in range(words):
        strikes.struck[depth, index] = 0
    for index in range(len(members)):
        strikes.used_rows[depth, index] = 0
    work = 0
    for row in rows:
        number = store.latest[pulls, row]
        looks_left = len(strikes.root_sets) // 4
        while number != NONE and looks_left > 0:
            i = store.starts[number] + 1
            end = store.starts[number + 1]
            while i < end and members[store.rows[i] >> 6] & bit(store.rows[i]):
                i += 1
            work += 8
            if i == end:
                strike(store, strikes, depth, number, NONE)
                work += words + end - store.starts[number]
            number = store.earlier[number]
            looks_left -= 1
    return work


def struck_count(strikes: Strikes, depth: int) -> int:
    count = 0
    for index in range(strikes.struck.shape[1]):
        count += popcount(strikes.struck[depth, index])
    return count


def is_struck(strikes: Strikes, depth: int, arm: int) -> bool:
    return bool(strikes.struck[depth, arm >> 6] & bit(arm))


def choose_used_rows(strikes: Strikes, depth: int, chosen: Ints) -> int:
    """Once every arm is struck out, the sets that did it are hard together. Return their number of rows."""
    size = 0
    for index in range(strikes.used_rows.shape[1]):
        word = strikes.used_rows[depth, index]
        while word:
            chosen[size] = 64 * index + lowest(word)
            word ^= bit(lowest(word))
            size += 1
    return size


def choose_without_common_good_arm(is_good: Bools, rows: Ints, chosen: Ints) -> tuple[int, int]:
    """The size of a few rows for which no one arm is good; or 0, if one is good for all. Then the work."""
    chosen[0] = rows[0]
    size = 1
    work = is_good.shape[1]
    for arm in range(is_good.shape[1]):
        if _good_for(is_good, chosen[:size], arm) < size:
            continue
        good = _good_for(is_good, rows, arm)
        work += size + good
        if good == len(rows):
            return 0, work
        chosen[size] = rows[good]
        size += 1
    return size, work


def _good_for(is_good: Bools, rows: Ints, arm: int) -> int:
    """The number of rows, from the first on, for which the arm is good."""
    good = 0
    while good < len(rows) and is_good[rows[good], arm]:
        good += 1
    return good


def can_separate(codes: Ints, rows: Ints, scratch: Scratch) -> tuple[bool, int]:
    """Whether an arm leaves no two rows together, and the work."""
    arms = codes.shape[1]
    work = 0
    for start in range(0, arms, _BLOCK):
        pairs = scratch.pairs[: min(_BLOCK, arms - start)]
        _clear(pairs)
        for i in range(1, min(len(rows), _FIRST_ROWS)):
            work += _add_pairs(codes, rows[i], rows[:i], scratch.agreeing, pairs, start)
        work += len(pairs) // 2
        for i in range(len(pairs)):
            if pairs[i] == 0:
                apart = _rows_apart(codes, scratch.counts, rows, start + i)
                work += 2 * apart
                if apart == len(rows):
                    return True, work
    return False, work


def _clear(counts: Ints) -> None:
    for i in range(len(counts)):
        counts[i] = 0


def _add_pairs(codes: Ints, row: int, others: Ints, agreeing: Whole, pairs: Ints, first_arm: int) -> int:
    work = agreements.count_agreeing(codes, row, others, agreeing[: len(pairs)], first_arm)
    for i in range(len(pairs)):
        pairs[i] += agreeing[i]
    return work + agreements.work_of(2, len(pairs))


def _rows_apart(codes: Ints, is_seen: Ints, rows: Ints, arm: int) -> int:
    """How many of the first rows the arm tells apart."""
    apart = 0
    while apart < len(rows) and not is_seen[codes[rows[apart], arm]]:
        code = codes[rows[apart], arm]
        is_seen[code] = code  # The code 0 may repeat.
        apart += 1
    for i in range(apart):
        is_seen[codes[rows[i], arm]] = 0
    return apart


def choose_inseparable(codes: Ints, rows: Ints, scratch: Scratch) -> tuple[int, int]:
    """The size of a few of these rows that no arm separates either, and the work.

    The set grows by the row that agrees with it on most of the arms that still separate it. Then it drops
    each row that it does not need.
    """
    chosen = scratch.chosen
    arms = codes.shape[1]
    _clear(scratch.pairs)
    separating = arms
    for arm in range(arms):
        scratch.arms[arm] = arm
    left = len(rows)
    for i in range(left):
        scratch.candidates[i] = rows[i]
    size = 0
    work = 0
    while separating > 0:
        place = _most_agreeing(codes, scratch, size, left, separating)
        chosen[size] = scratch.candidates[place]
        left -= 1
        scratch.candidates[place] = scratch.candidates[left]
        work += 3 * min(_SAMPLE, separating) * len(rows) + separating
        work += _add_pairs(codes, chosen[size], chosen[:size], scratch.agreeing, scratch.pairs, 0)
        separating = _keep_separating(scratch.arms[:separating], scratch.pairs)
        size += 1

    for place in range(size - 2, -1, -1):  # The last row was needed.
        chosen[place], chosen[size - 1] = chosen[size - 1], chosen[place]
        own = scratch.agreeing
        work += 2 * agreements.count_agreeing(codes, chosen[size - 1], chosen[: size - 1], own, 0)
        is_needed = False
        for arm in range(arms):
            is_needed |= scratch.pairs[arm] == own[arm]
        if not is_needed:
            size -= 1
            for arm in range(arms):
                scratch.pairs[arm] -= own[arm]
    return size, work


def _most_agreeing(codes: Ints, scratch: Scratch, size: int, left: int, separating: int) -> int:
    """The place of a candidate. Agreeing with the other candidates breaks ties."""
    counts = scratch.counts
    candidates = scratch.candidates[:left]
    for place in range(left):
        scratch.scores[place] = 0
    for i in range(0, separating, 1 + separating // _SAMPLE):
        arm = scratch.arms[i]
        for row in scratch.chosen[:size]:
            counts[codes[row, arm]] = left
        for row in candidates:
            counts[codes[row, arm]] += 1
        counts[0] = 0
        for place in range(left):
            scratch.scores[place] += counts[codes[candidates[place], arm]]
        for row in candidates:
            counts[codes[row, arm]] = 0
        for row in scratch.chosen[:size]:
            counts[codes[row, arm]] = 0
    best = 0
    for place in range(left):
        if scratch.scores[place] > scratch.scores[best]:
            best = place
    return best


def _keep_separating(arms: Ints, pairs: Ints) -> int:
    """Move to the front the arms that leave no pair together. Return their number."""
    kept = 0
    for arm in arms:
        arms[kept] = arm
        kept += pairs[arm] == 0
    return kept
