"""No subset: no set of rows has a larger haystack ratio.

A reply *leaves* the rows that give it and for which the arm is not good. It *settles* all others. A set G has
the ratio |G|/k, where k is the least number such that each arm has a reply that settles at most k of G.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.documents import steps
from banditdim.solver.verify.faults import Rejected, check_index, check_indices, check_same_length, require
from banditdim.solver.verify.rules import bitsets
from banditdim.solver.verify.rules.symmetries import orbit_of, orbits


class Haystack:
    """A reply is named by a row that gives it, and fits the `values` from that row's `lowest` to its own.

    Any other reply leaves no row that one of these does not. Where replies are exact, `lowest` is `values`.
    """

    def __init__(self, good: Bools, values: Ints, lowest: Ints) -> None:
        self.good = good
        self.values = values
        self.lowest = lowest
        self.count: int = good.shape[0]
        self.width: int = good.shape[1]
        # For each cell: how many rows its own reply leaves, and the most that any reply does which leaves it.
        self.left_count = np.zeros(good.shape, np.int32)
        self.largest_company = np.zeros(good.shape, np.int32)
        for arm in range(self.width):
            self._count_replies(arm)

    def _count_replies(self, arm: int) -> None:
        """With the rows in order of their values, what a reply leaves is a slice."""
        rows = np.flatnonzero(~self.good[:, arm])
        rows = rows[self.values[rows, arm].argsort()]
        ascending = self.values[rows, arm]
        starts = ascending.searchsorted(self.lowest[rows, arm])
        ends = ascending.searchsorted(ascending, "right")
        self.left_count[rows, arm] = ends - starts
        slices = set(zip(starts.tolist(), ends.tolist(), strict=True))
        for start, end in sorted(slices, key=lambda each: each[1] - each[0]):  # The longest is written last.
            self.largest_company[rows[start:end], arm] = end - start

    def left_by(self, arm: int, giver: int) -> Bools:
        values = self.values[:, arm]
        fits = (self.lowest[giver, arm] <= values) & (values <= values[giver])
        return np.asarray(fits & ~self.good[:, arm])

    def surely_settled(self) -> int:
        """k for the set of all the rows: what the best arm settles under its worst reply."""
        return self.count - int(self.left_count.max(axis=0).min())


@dataclass(frozen=True, slots=True)
class NoSubset:
    """For no k from `least` to `most` is there a set G of more than `ratio`·k rows, in which each arm has a
    reply that settles at most k.

    G holds the `taken` rows, and only `allowed` ones. For an arm that is `decided`, with a row, the reply is
    that row's. For any other it is none that is `banned`, which has pairs of an arm and a value.
    """

    table: Haystack = field(repr=False)
    ratio: Fraction
    least: int
    most: int
    allowed: int
    taken: int = 0
    decided: tuple[tuple[int, int], ...] = ()
    banned: frozenset[tuple[int, int]] = frozenset()

    @classmethod
    def at_start(cls, table: Haystack, ratio: Fraction) -> "NoSubset":
        """The ratio is at least 1. Each row has a good arm, so k is at least 1 too."""
        return cls(table, ratio, 1, table.count, bitsets.set_of_first(table.count))

    def needed(self, k: int) -> int:
        """The fewest rows that beat the ratio."""
        return self.ratio.numerator * k // self.ratio.denominator + 1

    def least_left(self) -> int:
        """A reply for G leaves at least `needed(k)` − k rows, and that does not fall as k rises."""
        return self.needed(self.least) - self.least

    def is_banned(self, arm: int) -> Bools:
        """For each row, whether its reply to the arm is banned."""
        values = [value for other, value in self.banned if other == arm]
        return np.isin(self.table.values[:, arm], values)

    def fixing(self, take: Iterable[int] = (), drop: Iterable[int] = ()) -> "NoSubset":
        taken = self.taken | bitsets.set_of(take)
        allowed = self.allowed & ~bitsets.set_of(drop)
        return replace(self, taken=taken, allowed=allowed)


@dataclass(frozen=True, slots=True)
class Account:
    """Each row's gain, the most that a set gains in `total`, and the `slack` at the k where it is largest."""

    gains: Ints
    total: int
    k: int
    slack: int


def weights(claim: NoSubset, step: steps.ArmWeights) -> list[NoSubset]:
    """Pay each row of G `unit`, and charge it the weight of each arm that is sure to settle it.

    No arm settles more than k rows of G. So unit·|G| is at most k times the weights, plus the gains of G's
    rows. The slack is how far that can exceed what a large enough G needs. If it is negative there is no G.
    Otherwise G has no row that loses more than the slack, and every row that gains more.
    """
    table = claim.table
    check_indices(step.arms, table.width, "arm")
    check_same_length(step.arms, step.weights, '"arms" and "weights"')
    if len(set(step.arms)) < len(step.arms):
        raise Rejected("an arm has two weights")
    account = account_of(claim, step)
    if step.drop is None or step.take is None:
        require(account.slack < 0, "the weights leave room for a larger set")
        return []
    check_indices(step.drop + step.take, table.count, "row")
    for row in step.drop:
        loses_too_much = -int(account.gains[row]) > account.slack
        is_free = not bitsets.contains(claim.taken, row)  # A taken row's loss is in the slack already.
        require(loses_too_much and is_free, "the weights leave room for a dropped row")
    for row in step.take:
        require(
            int(account.gains[row]) > account.slack, "the weights leave room for a set without a taken row"
        )
    return [claim.fixing(take=step.take, drop=step.drop)]


def account_of(claim: NoSubset, step: steps.ArmWeights) -> Account:
    count = claim.table.count
    charges = _sure_to_settle(claim, step.arms) @ np.array(step.weights, np.int64)
    gains = np.where(bitsets.marks_of(claim.allowed, count), step.unit - charges, 0)
    is_counted = bitsets.marks_of(claim.taken, count) | (gains > 0)
    total = sum(gains[is_counted].tolist())
    weight = sum(step.weights)

    def slack_at(k: int) -> int:
        return int(k * weight + total - step.unit * claim.needed(k))

    k = max(range(claim.least, claim.most + 1), key=slack_at)
    return Account(gains, total, k, slack_at(k))


def _sure_to_settle(claim: NoSubset, arms: tuple[int, ...]) -> Bools:
    """For each row and each of the arms, whether every reply that the arm may have for G settles the row."""
    settles: Bools = claim.table.largest_company[:, list(arms)] < claim.least_left()
    giver_of = dict(claim.decided)
    for place, arm in enumerate(arms):
        if arm in giver_of:
            settles[:, place] = ~claim.table.left_by(arm, giver_of[arm])
        elif claim.banned:  # Replies are then exact, so only a row's own reply leaves it.
            settles[:, place] |= claim.is_banned(arm)
    return settles


def split_range(claim: NoSubset, step: steps.Range) -> list[NoSubset]:
    """The rule `range`: k is at most `at`, or above it."""
    if not claim.least <= step.at < claim.most:
        raise Rejected(f"{step.at} does not split the range from {claim.least} to {claim.most}")
    return [replace(claim, most=step.at), replace(claim, least=step.at + 1)]


def replies(claim: NoSubset, step: steps.Replies) -> list[NoSubset]:
    """The arm has some usable reply for G, and a reply that leaves all the same rows does as well.

    If any arm of the orbit has a reply for G, a symmetry maps G to a set for which this arm has it. So once
    a reply has had its case, the later cases may ban it on the whole orbit.
    """
    table = claim.table
    arm = step.arm
    check_index(arm, table.width, "arm")
    check_indices(step.replies, table.count, "row")
    if arm in dict(claim.decided):
        raise Rejected("an arm is decided twice")
    require(_are_all_listed(table, arm, usable_replies(claim, arm), step.replies), "a reply is left out")
    orbit = banning_orbit(claim, step)
    cases = []
    banned = claim.banned
    for giver in step.replies:
        cases.append(replace(claim, decided=(*claim.decided, (arm, giver)), banned=banned))
        value = int(table.values[giver, arm])
        banned = banned | {(other, value) for other in orbit}
    return cases


def usable_replies(claim: NoSubset, arm: int) -> Ints:
    """The rows whose reply to the arm leaves enough rows, and is not banned."""
    leaves_enough = claim.table.left_count[:, arm] >= claim.least_left()
    return np.flatnonzero(leaves_enough & ~claim.is_banned(arm))


def _are_all_listed(table: Haystack, arm: int, usable: Ints, listed: tuple[int, ...]) -> bool:
    """Whether each usable reply leaves a part of the slice of rows that a listed one leaves."""
    values = table.values[:, arm]
    ascending = np.sort(values[~table.good[:, arm]])
    starts = ascending.searchsorted(table.lowest[:, arm])
    is_within = np.zeros(len(usable), bool)
    for giver in listed:
        is_within |= (starts[giver] <= starts[usable]) & (values[usable] <= values[giver])
    return bool(is_within.all())


def banning_orbit(claim: NoSubset, step: steps.Replies) -> list[int]:
    """The arms on which a reply is banned once it has had its case."""
    table = claim.table
    if step.symmetries is None:
        return []
    if not np.array_equal(table.lowest, table.values):
        raise Rejected("only exact replies can be banned")
    leaders = orbits(_cells_left(claim), range(table.width + 1), step.symmetries)
    return orbit_of(step.arm, leaders)


def _cells_left(claim: NoSubset) -> Ints:
    """A code for each cell, such that a symmetry of the codes keeps all that the claim speaks of.

    On an open arm, a cell has 0 if it is always settled, and otherwise 3 or more for its reply. On a decided
    arm it has 1 if it is settled, and 2 if it is left. A last column says whether the row is allowed and
    whether it is taken. Its codes alone are negative, so no symmetry moves it.
    """
    table = claim.table
    codes = np.where(table.good, 0, table.values.astype(np.int64) + 4)
    for arm in {arm for arm, _ in claim.banned}:
        codes[claim.is_banned(arm), arm] = 0
    for arm, giver in claim.decided:
        codes[:, arm] = np.where(table.left_by(arm, giver), 2, 1)
    standing = np.where(bitsets.marks_of(claim.allowed, table.count), -2, -1)
    standing[bitsets.marks_of(claim.taken, table.count)] -= 2
    return np.column_stack([codes, standing])


def branch(claim: NoSubset, step: steps.BranchOnRow) -> list[NoSubset]:
    """G has the row, or it does not."""
    check_index(step.row, claim.table.count, "row")
    return [claim.fixing(take=[step.row]), claim.fixing(drop=[step.row])]
