"""Whether so many pulls leave no two possible rows in conflict, where an arm's parts may overlap.

It goes depth first, on bitsets. Each failure leaves a *hard set*: some of its rows that alone need more
pulls. An arm *keeps* a set if all its rows may show one label. It cannot start a tree with one pull more, so
it is struck out. Once all are, the union of the sets that struck them is hard in turn. Those sets are the
proof.
"""

from typing import NamedTuple

from banditdim.instances.arrays import Ints
from banditdim.solver.kernels import words
from banditdim.solver.kernels.running import Outcome
from banditdim.solver.kernels.words import Words

NONE = -1
FITS = -2
OPEN = -3
"""A verdict is one of these two, or else the place of a hard set in the store."""

SETS, CASES = range(2)
"""The places in a store's `sizes`."""

_SAMPLED_PAIRS = 128
_PAIRS_TO_CHOOSE_FROM = 24


class Table(NamedTuple):
    """An arm's labels are numbered from 0."""

    conflicts: Words
    """For each row, a set of rows."""
    rows_with: Words
    """For each arm and label, a set of rows."""
    arms_with: Words
    """For each row and label, a set of arms."""
    all_arms: Words


class Frames(NamedTuple):
    """For each depth."""

    rows: Words
    open_arms: Words
    scores: Ints
    worst_labels: Ints
    """These two are for each arm."""
    arm: Ints
    parts_done: Ints
    cases: Ints
    case_count: Ints
    """The hard sets that have struck out an arm."""


class Store(NamedTuple):
    sizes: Ints
    # For each hard set:
    rows: Words
    keeping_arms: Words
    case_starts: Ints
    cases: Ints
    """A set with no case is a clique, or else is hard for one pull."""
    # For each number of pulls, a ring of the latest hard sets:
    stored: Ints
    recent: Ints
    recent_rows: Words


class Scratch(NamedTuple):
    members: Ints
    chosen: Words
    part: Words
    arms: Words
    pairs_together: Ints
    """For each arm and label."""


class Position(NamedTuple):
    pulls: int
    depth: int
    verdict: int
    """Of the part that the search has come back from; OPEN, if the set at this depth is new."""


def fit(
    table: Table, frames: Frames, store: Store, scratch: Scratch, position: Position, steps: int
) -> tuple[Outcome, int, Position]:
    """Search for a key to `frames.rows[0]`. If it needs a pull, `frames.arm[0]` is the first."""
    root_pulls, depth, of_part = position
    work = 0
    while work < steps:
        if store.sizes[SETS] + 1 >= len(store.rows) or store.sizes[CASES] + len(table.rows_with) > len(
            store.cases
        ):
            return Outcome.FULL, work, Position(root_pulls, depth, of_part)
        pulls = root_pulls - depth
        verdict = OPEN
        if of_part == OPEN:
            verdict, spent = _begin(table, frames, store, scratch, depth, pulls)
            work += spent
        elif of_part != FITS:
            _strike(frames, store, depth, of_part)
        if verdict == OPEN:
            work += len(table.rows_with) + 4 * frames.rows.shape[1]
            if of_part != FITS and not _take_next_arm(frames, depth):
                verdict = _store_union(table, frames, store, scratch, depth, pulls)
            elif _enter_next_part(table, frames, depth):
                depth += 1
                of_part = OPEN
                continue
            else:
                verdict = FITS
        if depth == 0:
            outcome = Outcome.FOUND if verdict == FITS else Outcome.EXHAUSTED
            return outcome, work, Position(root_pulls, 0, verdict)
        depth -= 1
        of_part = verdict
    return Outcome.PAUSED, work, Position(root_pulls, depth, of_part)


def pick_greedily(
    table: Table, frames: Frames, scratch: Scratch, position: Position, steps: int
) -> tuple[Outcome, int, Position]:
    """Put the most promising arm for `frames.rows[0]` into `frames.arm[0]`, or NONE if they need no pull."""
    count = _drop_rows_without_conflict(table, frames, scratch, 0)
    frames.arm[0] = NONE
    work = 4 * count
    if count > 0:
        _open_all_arms(table, frames, 0)
        work += _score_arms(table, frames, scratch, 0, count)
        _take_next_arm(frames, 0)
    return Outcome.FOUND, work, position


def _begin(
    table: Table, frames: Frames, store: Store, scratch: Scratch, depth: int, pulls: int
) -> tuple[int, int]:
    """The verdict on a new set if it takes no search, and the work. Otherwise its frame is set up."""
    frames.arm[depth] = NONE
    frames.case_count[depth] = 0
    if pulls == 1:
        return _with_one_pull(table, frames, store, scratch, depth)
    count = _drop_rows_without_conflict(table, frames, scratch, depth)
    if count == 0:
        return FITS, 100
    work = 100 + 4 * count
    if _has_large_clique(table, frames, scratch, depth, count, pulls):
        return _store(table, frames, store, scratch, depth, pulls), work

    ring = store.recent.shape[1]
    for place in range(min(store.stored[pulls], ring)):
        if _is_within(store, pulls, place, frames, depth):
            return store.recent[pulls, place], work + 4 * place
    _open_all_arms(table, frames, depth)
    for place in range(min(store.stored[pulls - 1], ring)):
        if _is_within(store, pulls - 1, place, frames, depth):
            _strike(frames, store, depth, store.recent[pulls - 1, place])
    work += 4 * (min(store.stored[pulls], ring) + min(store.stored[pulls - 1], ring))
    return OPEN, work + _score_arms(table, frames, scratch, depth, count)


def _drop_rows_without_conflict(table: Table, frames: Frames, scratch: Scratch, depth: int) -> int:
    """List those that stay as the `members`, and return their number."""
    size = frames.rows.shape[1]
    count = 0
    for place in range(size):
        word = frames.rows[depth, place]
        while word:
            row = 64 * place + words.lowest(word)
            word ^= words.bit(row)
            other = 0
            while other < size and not table.conflicts[row, other] & frames.rows[depth, other]:
                other += 1
            if other < size:
                scratch.members[count] = row
                count += 1
            else:
                frames.rows[depth, place] ^= words.bit(row)
    return count


def _has_large_clique(
    table: Table, frames: Frames, scratch: Scratch, depth: int, count: int, pulls: int
) -> bool:
    """Whether more rows conflict pairwise than a tree has leaves. They are then `chosen`."""
    leaves = 1
    for _ in range(pulls):
        leaves = min(count, leaves * table.rows_with.shape[1])
    for place in range(len(scratch.chosen)):
        scratch.chosen[place] = 0
        scratch.part[place] = frames.rows[depth, place]
    size = 0
    for member in range(count if leaves < count else 0):
        row = scratch.members[member]
        if scratch.part[row >> 6] & words.bit(row):
            scratch.chosen[row >> 6] |= words.bit(row)
            size += 1
            if size > leaves:
                return True
            for place in range(len(scratch.part)):
                scratch.part[place] &= table.conflicts[row, place]
    return False


def _with_one_pull(
    table: Table, frames: Frames, store: Store, scratch: Scratch, depth: int
) -> tuple[int, int]:
    """The arm has to separate every conflict. Each pair that one misses strikes out all that miss it."""
    _open_all_arms(table, frames, depth)
    for place in range(len(scratch.chosen)):
        scratch.chosen[place] = 0
    work = 0
    for place in range(frames.open_arms.shape[1]):
        while frames.open_arms[depth, place]:
            arm = 64 * place + words.lowest(frames.open_arms[depth, place])
            work += 100 + 8 * table.arms_with.shape[1] * (len(scratch.part) + 10 * len(scratch.arms))
            one, other = _closest_pair(table, frames, scratch, depth, arm)
            if one == NONE:
                frames.arm[depth] = arm
                return FITS, work
            scratch.chosen[one >> 6] |= words.bit(one)
            scratch.chosen[other >> 6] |= words.bit(other)
            for word in range(frames.open_arms.shape[1]):
                frames.open_arms[depth, word] &= ~_keeping_both(table, one, other, word)
    return _store(table, frames, store, scratch, depth, 1), work


def _closest_pair(table: Table, frames: Frames, scratch: Scratch, depth: int, arm: int) -> tuple[int, int]:
    """Of the first few conflicts that the arm keeps, the one that the most open arms keep; or NONE twice."""
    size = len(scratch.part)
    best_one = best_other = NONE
    most_kept = 0
    tried = 0
    for label in range(table.rows_with.shape[1]):
        for place in range(size):
            scratch.part[place] = frames.rows[depth, place] & table.rows_with[arm, label, place]
        for place in range(size):
            while scratch.part[place] and tried < _PAIRS_TO_CHOOSE_FROM:
                one = 64 * place + words.lowest(scratch.part[place])
                scratch.part[place] ^= words.bit(one)
                for other_place in range(place, size):
                    partners = table.conflicts[one, other_place] & scratch.part[other_place]
                    if not partners:
                        continue
                    other = 64 * other_place + words.lowest(partners)
                    kept = 0
                    for word in range(frames.open_arms.shape[1]):
                        kept += words.popcount(
                            frames.open_arms[depth, word] & _keeping_both(table, one, other, word)
                        )
                    tried += 1
                    if kept > most_kept:
                        best_one, best_other, most_kept = one, other, kept
    return best_one, best_other


def _keeping_both(table: Table, one: int, other: int, word: int) -> int:
    """One word of the set of the arms that do not separate two rows."""
    arms = table.arms_with[one, 0, word] & table.arms_with[other, 0, word]
    for label in range(1, table.arms_with.shape[1]):
        arms |= table.arms_with[one, label, word] & table.arms_with[other, label, word]
    return arms  # type: ignore[no-any-return]


def _open_all_arms(table: Table, frames: Frames, depth: int) -> None:
    for word in range(len(table.all_arms)):
        frames.open_arms[depth, word] = table.all_arms[word]


def _is_within(store: Store, pulls: int, place: int, frames: Frames, depth: int) -> bool:
    for word in range(frames.rows.shape[1]):
        if store.recent_rows[pulls, place, word] & ~frames.rows[depth, word]:
            return False
    return True


def _strike(frames: Frames, store: Store, depth: int, hard: int) -> None:
    """The set becomes a case, if it strikes out an arm that was open."""
    is_of_use = False
    for word in range(frames.open_arms.shape[1]):
        if frames.open_arms[depth, word] & store.keeping_arms[hard, word]:
            is_of_use = True
            frames.open_arms[depth, word] &= ~store.keeping_arms[hard, word]
    if is_of_use:
        frames.cases[depth, frames.case_count[depth]] = hard
        frames.case_count[depth] += 1


def _score_arms(table: Table, frames: Frames, scratch: Scratch, depth: int, count: int) -> int:
    """By the conflicts that stay in an arm's worst part, and then in all its parts, of a sample.

    Return the work.
    """
    arms, labels, _ = table.rows_with.shape
    for arm in range(arms):
        for label in range(labels):
            scratch.pairs_together[arm, label] = 0
    # The first member has a partner, so that the sample is never empty.
    first = scratch.members[0]
    partner = 1
    while not table.conflicts[first, scratch.members[partner] >> 6] & words.bit(scratch.members[partner]):
        partner += 1
    _count_together(table, frames, scratch, depth, first, scratch.members[partner])
    sampled = 1
    state = count
    for _ in range(min(8 * _SAMPLED_PAIRS, 2 * count * count)):
        state = (state * 1103515245 + 12345) & 0x7FFFFFFF
        one = scratch.members[(state >> 16) * count >> 15]
        state = (state * 1103515245 + 12345) & 0x7FFFFFFF
        other = scratch.members[(state >> 16) * count >> 15]
        if table.conflicts[one, other >> 6] & words.bit(other):
            _count_together(table, frames, scratch, depth, one, other)
            sampled += 1
            if sampled == _SAMPLED_PAIRS:
                break
    for arm in range(arms):
        worst = 0
        total = 0
        for label in range(labels):
            total += scratch.pairs_together[arm, label]
            if scratch.pairs_together[arm, label] > scratch.pairs_together[arm, worst]:
                worst = label
        frames.worst_labels[depth, arm] = worst
        frames.scores[depth, arm] = scratch.pairs_together[arm, worst] * _SAMPLED_PAIRS * labels + total
    return int(sampled * (10 + arms + labels * len(scratch.arms)) + 2 * arms * labels)


def _count_together(table: Table, frames: Frames, scratch: Scratch, depth: int, one: int, other: int) -> None:
    for label in range(table.arms_with.shape[1]):
        for word in range(frames.open_arms.shape[1]):
            arms = table.arms_with[one, label, word] & table.arms_with[other, label, word]
            arms &= frames.open_arms[depth, word]
            while arms:
                arm = words.lowest(arms)
                arms ^= words.bit(arm)
                scratch.pairs_together[64 * word + arm, label] += 1


def _take_next_arm(frames: Frames, depth: int) -> bool:
    """The open arm with the least score. Return whether there was one."""
    best = NONE
    for word in range(frames.open_arms.shape[1]):
        arms = frames.open_arms[depth, word]
        while arms:
            arm = 64 * word + words.lowest(arms)
            arms ^= words.bit(arm)
            if best == NONE or frames.scores[depth, arm] < frames.scores[depth, best]:
                best = arm
    frames.arm[depth] = best
    frames.parts_done[depth] = 0
    return best != NONE


def _enter_next_part(table: Table, frames: Frames, depth: int) -> bool:
    """Make it the set of the next depth. The worst comes first. Return whether one was left."""
    arm = frames.arm[depth]
    labels = table.rows_with.shape[1]
    while frames.parts_done[depth] < labels:
        label = (frames.worst_labels[depth, arm] + frames.parts_done[depth]) % labels
        frames.parts_done[depth] += 1
        count = 0
        for word in range(frames.rows.shape[1]):
            frames.rows[depth + 1, word] = frames.rows[depth, word] & table.rows_with[arm, label, word]
            count += words.popcount(frames.rows[depth + 1, word])
        if count > 1:
            return True
    return False


def _store_union(table: Table, frames: Frames, store: Store, scratch: Scratch, depth: int, pulls: int) -> int:
    for word in range(len(scratch.chosen)):
        scratch.chosen[word] = 0
    for case in range(frames.case_count[depth]):
        for word in range(len(scratch.chosen)):
            scratch.chosen[word] |= store.rows[frames.cases[depth, case], word]
    return _store(table, frames, store, scratch, depth, pulls)


def _store(table: Table, frames: Frames, store: Store, scratch: Scratch, depth: int, pulls: int) -> int:
    """The `chosen` rows are hard for so many pulls, by this depth's cases. Return their place."""
    hard: int = store.sizes[SETS]
    store.sizes[SETS] += 1
    for case in range(frames.case_count[depth]):
        store.cases[store.sizes[CASES]] = frames.cases[depth, case]
        store.sizes[CASES] += 1
    store.case_starts[hard + 1] = store.sizes[CASES]
    in_ring = store.stored[pulls] % store.recent.shape[1]
    store.stored[pulls] += 1
    store.recent[pulls, in_ring] = hard
    for word in range(len(scratch.chosen)):
        store.rows[hard, word] = scratch.chosen[word]
        store.recent_rows[pulls, in_ring, word] = scratch.chosen[word]

    for word in range(len(scratch.arms)):
        store.keeping_arms[hard, word] = 0
        for label in range(table.arms_with.shape[1]):
            arms = table.all_arms[word]
            for place in range(len(scratch.chosen)):
                rows = scratch.chosen[place]
                while rows and arms:
                    row = words.lowest(rows)
                    rows ^= words.bit(row)
                    arms &= table.arms_with[64 * place + row, label, word]
            store.keeping_arms[hard, word] |= arms
    return hard
