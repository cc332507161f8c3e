"""Values alone, for 0/1 classes on few arms. A row is the bits of a number, and so is a set of arms.

Each measure returns its value and its work. Past its `work_limit` it gives up, and the value means nothing.
"""

from enum import IntEnum
from typing import NamedTuple

from banditdim.instances.arrays import Ints
from banditdim.solver.kernels.running import Outcome
from banditdim.solver.kernels.words import popcount

UNIT = 720_720
"""Values are in these parts of 1. Each radius up to 16 divides it."""

UNKNOWN = -1


class Method(IntEnum):
    COVER = 0
    VC = 1
    STAR = 2
    TEACHING = 3
    RECURSIVE_TEACHING = 4
    EXTENDED_TEACHING = 5
    ELUDER = 6
    DISAGREEMENT = 7
    LITTLESTONE = 8
    MEMBERSHIP_QUERIES = 9


class Question(NamedTuple):
    method: Method
    arms: int
    threshold: int
    """Unless it is UNKNOWN, vc and star say only whether they are above it."""
    work_limit: int


class Classes(NamedTuple):
    """Each line of `rows` has a class in its first `sizes` places."""

    rows: Ints
    sizes: Ints
    values: Ints


class ArmSets(NamedTuple):
    """The sets of each size k are `sets[starts[k] : starts[k + 1]]`."""

    sets: Ints
    starts: Ints


class Scratch(NamedTuple):
    rows: Ints
    counts: Ints
    """For each pattern on some arms. It is all 0 between uses."""
    table: Ints


def evaluate(
    question: Question, classes: Classes, arm_sets: ArmSets, scratch: Scratch, place: int, steps: int
) -> tuple[Outcome, int, int]:
    """Give each class its value; or UNKNOWN, if it passes the work limit."""
    work = 0
    while place < len(classes.sizes) and work < steps:
        size = classes.sizes[place]
        for i in range(size):
            scratch.rows[i] = classes.rows[place, i]
        value, spent = _value(question, scratch.rows[:size], arm_sets, scratch)
        classes.values[place] = value if spent <= question.work_limit else UNKNOWN
        work += 10 + spent
        place += 1
    outcome = Outcome.PAUSED if place < len(classes.sizes) else Outcome.EXHAUSTED
    return outcome, work, place


def _value(question: Question, rows: Ints, arm_sets: ArmSets, scratch: Scratch) -> tuple[int, int]:
    method = question.method
    if len(rows) == 0:
        return 0, 0
    if method == Method.DISAGREEMENT:
        return _disagreement(question, rows, scratch.table)
    if method == Method.COVER:
        value, work = _cover(question, rows, arm_sets.sets)
    elif method in (Method.VC, Method.STAR):
        value, work = _largest_set(question, rows, arm_sets, scratch.counts)
    elif method in (Method.TEACHING, Method.RECURSIVE_TEACHING, Method.EXTENDED_TEACHING):
        value, work = _teaching(question, rows, arm_sets, scratch)
    elif method == Method.ELUDER:
        value, work = _eluder(question, rows, scratch.counts)
    else:
        value, work = _tree_depth(question, rows, scratch.table)
    return UNIT * value, work


def _cover(question: Question, rows: Ints, sets: Ints) -> tuple[int, int]:
    work = 0
    for place in range(1, len(sets)):
        covered = 0
        while covered < len(rows) and (rows[covered] == 0 or rows[covered] & sets[place]):
            covered += 1
        work += 2 + covered
        if covered == len(rows) or work > question.work_limit:
            return popcount(sets[place]), work
    return question.arms, work


def _count_patterns(rows: Ints, arms: int, counts: Ints) -> int:
    """Count the rows with each pattern on the arms. Return the number of patterns."""
    patterns = 0
    for row in rows:
        patterns += counts[row & arms] == 0
        counts[row & arms] += 1
    return patterns


def _clear_patterns(rows: Ints, arms: int, counts: Ints) -> None:
    for row in rows:
        counts[row & arms] = 0


def _has_centre(rows: Ints, arms: int, counts: Ints) -> bool:
    """Whether some row's pattern occurs with each one of the arms flipped."""
    for row in rows:
        left = arms
        while left and counts[(row & arms) ^ (left & -left)]:
            left &= left - 1
        if left == 0:
            return True
    return False


def _largest_set(question: Question, rows: Ints, arm_sets: ArmSets, counts: Ints) -> tuple[int, int]:
    """The most arms that are shattered, or that are a star. A part of such a set is one too."""
    is_vc = question.method == Method.VC
    first = 1
    last = question.arms
    if question.threshold != UNKNOWN:
        first = question.threshold + 1
        last = min(last, first)
    largest = first - 1
    work = 0
    for size in range(first, last + 1):
        if len(rows) < (1 << size if is_vc else size + 1):
            break
        for place in range(arm_sets.starts[size], arm_sets.starts[size + 1]):
            arms = arm_sets.sets[place]
            patterns = _count_patterns(rows, arms, counts)
            if patterns == 1 << size or (not is_vc and _has_centre(rows, arms, counts)):
                largest = size
            _clear_patterns(rows, arms, counts)
            work += 2 * len(rows)
            if largest == size or work > question.work_limit:
                break
        if largest < size:
            break
    return largest, work


def _teaching(question: Question, rows: Ints, arm_sets: ArmSets, scratch: Scratch) -> tuple[int, int]:
    """Sets of rising size teach the targets, which are the rows or, if extended, all the vectors of labels.

    Recursively, only the untaught rows are rivals, so the sets of a size go round until none teaches more.
    """
    is_recursive = question.method == Method.RECURSIVE_TEACHING
    is_extended = question.method == Method.EXTENDED_TEACHING
    targets = scratch.table
    untaught = 1 << question.arms if is_extended else len(rows)
    for i in range(untaught):
        targets[i] = i if is_extended else rows[i]
    size = -1
    work = 0
    while untaught > 0 and work <= question.work_limit:
        size += 1
        start = arm_sets.starts[size]
        end = arm_sets.starts[size + 1]
        place = start
        sets_to_try = end - start
        while untaught > 0 and sets_to_try > 0 and work <= question.work_limit:
            arms = arm_sets.sets[place]
            before = untaught
            rivals = targets[:before] if is_recursive else rows
            _count_patterns(rivals, arms, scratch.counts)
            untaught = _keep_untaught(targets, before, arms, scratch.counts)
            _clear_patterns(rivals, arms, scratch.counts)
            work += 2 * len(rivals) + before
            sets_to_try = end - start if is_recursive and untaught < before else sets_to_try - 1
            place = place + 1 if place + 1 < end else start
    return size, work


def _keep_untaught(targets: Ints, untaught: int, arms: int, counts: Ints) -> int:
    """Move behind the others each target that at most one rival agrees with. Return how many are left."""
    for i in range(untaught - 1, -1, -1):
        if counts[targets[i] & arms] <= 1:
            untaught -= 1
            targets[i], targets[untaught] = targets[untaught], targets[i]
    return untaught


def _eluder(question: Question, rows: Ints, is_reached: Ints) -> tuple[int, int]:
    """A set of arms is reached if some order of it surprises at each step.

    It leads only to larger numbers.
    """
    longest = 0
    work = 0
    for centre in rows:
        if longest == question.arms or work > question.work_limit:
            break
        is_reached[0] = 1
        work += 1 << question.arms
        for arms in range(1 << question.arms):
            if not is_reached[arms]:
                continue
            is_reached[arms] = 0
            longest = max(longest, popcount(arms))
            surprising = 0
            for row in rows:
                if (row ^ centre) & arms == 0:
                    surprising |= row ^ centre
            while surprising:
                is_reached[arms | (surprising & -surprising)] = 1
                surprising &= surprising - 1
            work += len(rows)
    return longest, work


def _disagreement(question: Question, rows: Ints, disputed_at: Ints) -> tuple[int, int]:
    """The disagreement coefficient times `UNIT`, and the work."""
    largest = 0
    for centre in rows:
        for radius in range(question.arms + 1):
            disputed_at[radius] = 0
        for row in rows:
            disputed_at[popcount(row ^ centre)] |= row ^ centre
        disputed = 0
        for radius in range(1, question.arms + 1):
            disputed |= disputed_at[radius]
            largest = max(largest, popcount(disputed) * UNIT // radius)
    return largest, len(rows) * (len(rows) + question.arms)


def _tree_depth(question: Question, rows: Ints, depths: Ints) -> tuple[int, int]:
    """For each set of arms and labels on them, `depths` gets the value of the rows that agree, or −1."""
    width = question.arms
    every_arm = (1 << width) - 1
    for labels in range(every_arm + 1):
        depths[(every_arm << width) | labels] = -1
    for row in rows:
        depths[(every_arm << width) | row] = 0
    work = 0
    for arms in range(every_arm - 1, -1, -1):
        labels = arms
        while True:
            depths[(arms << width) | labels] = _depth_given(question, arms, labels, depths)
            work += 3 * (width - popcount(arms))
            if labels == 0:
                break
            labels = (labels - 1) & arms
    return depths[0], work


def _depth_given(question: Question, arms: int, labels: int, depths: Ints) -> int:
    width = question.arms
    is_littlestone = question.method == Method.LITTLESTONE
    best = -1 if is_littlestone else width
    free = ((1 << width) - 1) ^ arms
    while free:
        arm = free & -free
        free ^= arm
        if_zero = ((arms | arm) << width) | labels
        low = min(depths[if_zero], depths[if_zero | arm])
        high = max(depths[if_zero], depths[if_zero | arm])
        if low < 0:  # The rows agree on this arm, so fixing it changes nothing.
            return int(high)
        best = max(best, low + 1) if is_littlestone else min(best, high + 1)
    return best
