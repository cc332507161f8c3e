"""No subset: no set of rows has a larger haystack ratio.

A reply *leaves* the rows that give it and for which the arm is not good. It *settles* all others. A set G has
the ratio |G|/k, where k is the least number such that each arm has a reply that settles at most k of G.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.documents import steps
from banditdim.solver.verify.faults import Rejected, check_index, check_indices, check_same_length, require
from banditdim.solver.verify.rules import bitsets
from banditdim.solver.verify.rules.symmetries import orbit_of, orbits

_REMEMBERED_CELLS = 5_000_000


@dataclass(frozen=True)
class Replies:
    """Of one arm. The reply of a row leaves the sorted `rows` from that row's `starts` up to its `ends`."""

    rows: Ints
    starts: Ints
    ends: Ints
    left_count: Ints
    """How many that is, or 0 if the arm is good for the row."""

    def left_by(self, giver: int) -> Ints:
        return self.rows[self.starts[giver] : self.ends[giver]]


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
        # A proof speaks of the same few arms again and again.
        self.replies_to = lru_cache(_REMEMBERED_CELLS // self.count + 1)(self._replies_to)

    def _replies_to(self, arm: int) -> Replies:
        """With the rows in order of their values, what a reply leaves is a slice."""
        values = self.values[:, arm]
        rows = np.flatnonzero(~self.good[:, arm])
        rows = rows[values[rows].argsort(kind="stable")]
        ascending = values[rows]
        starts = ascending.searchsorted(self.lowest[:, arm])
        ends = ascending.searchsorted(values, "right")
        return Replies(rows, starts, ends, np.where(self.good[:, arm], 0, ends - starts))

    @cached_property
    def is_exact(self) -> bool:
        return np.array_equal(self.lowest, self.values)

    @cached_property
    def codes(self) -> Ints:
        """0 for a good cell, and otherwise 3 or more for its value."""
        shifted = self.values.astype(np.min_scalar_type(-int(self.values.max()) - 5)) + 4
        return np.where(self.good, 0, shifted)

    def surely_settled(self) -> int:
        """k for the set of all the rows: what the best arm settles under its worst reply."""
        return self.count - min(int(self.replies_to(arm).left_count.max()) for arm in range(self.width))


@dataclass(frozen=True, slots=True)
class NoSubset:
    """For no k from `least` to `most` is there a set G of more than `ratio`·k rows, in which each arm has a
    reply that settles at most k.

    G holds the `taken` rows, and only `allowed` ones. For an arm that is `decided`, with a row, the reply is
    that row's. For any other it is none that is `banned`, which has pairs of some arms and a value.
    """

    table: Haystack = field(repr=False)
    ratio: Fraction
    least: int
    most: int
    allowed: int
    taken: int = 0
    decided: Mapping[int, int] = field(default_factory=dict)
    banned: tuple[tuple[frozenset[int], int], ...] = ()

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
        values = [value for arms, value in self.banned if arm in arms]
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
    weight = sum(step.weights)
    # Charge every row for every arm, and give it back where the arm may leave the row.
    gains = np.full(count, step.unit - weight, np.int64)
    for arm, own_weight in zip(step.arms, step.weights, strict=True):
        gains[_may_be_left(claim, arm)] += own_weight
    counted = np.maximum(gains, 0)
    if claim.taken or claim.allowed.bit_count() < count:
        gains[~bitsets.marks_of(claim.allowed, count)] = 0
        counted = np.where(bitsets.marks_of(claim.taken, count), gains, np.maximum(gains, 0))
    total = sum(counted[counted != 0].tolist())

    def slack_at(k: int) -> int:
        return k * weight + total - step.unit * claim.needed(k)

    # Each time that k rises by the ratio's denominator, the slack changes by the same amount. So it is
    # largest among the first or the last so many values.
    ks = range(claim.least, claim.most + 1)
    period = claim.ratio.denominator
    k = max((*ks[:period], *ks[-period:]), key=slack_at)
    return Account(gains, total, k, slack_at(k))


def _may_be_left(claim: NoSubset, arm: int) -> Ints:
    """The rows that some reply leaves which the arm may have for G. It is sure to settle all others."""
    replies: Replies = claim.table.replies_to(arm)
    if arm in claim.decided:
        return replies.left_by(claim.decided[arm])
    usable = usable_replies(claim, arm)
    # A sorted row is in a slice if more slices have begun by then than have ended.
    places = len(replies.rows) + 1
    begun = np.bincount(replies.starts[usable], minlength=places).cumsum()
    ended = np.bincount(replies.ends[usable], minlength=places).cumsum()
    return replies.rows[np.flatnonzero(begun > ended)]


def split_range(claim: NoSubset, step: steps.Range) -> list[NoSubset]:
    """The rule `range`: k is at most `at`, or above it."""
    if not claim.least <= step.at < claim.most:
        raise Rejected(f"{step.at} does not split the range from {claim.least} to {claim.most}")
    return [replace(claim, most=step.at), replace(claim, least=step.at + 1)]


def replies(claim: NoSubset, step: steps.Replies) -> Iterator[NoSubset]:
    """The arm has some usable reply for G, and a reply that leaves all the same rows does as well.

    If any arm of the orbit has a reply for G, a symmetry maps G to a set for which this arm has it. So once
    a reply has had its case, the later cases may ban it on the whole orbit.
    """
    table = claim.table
    arm = step.arm
    check_index(arm, table.width, "arm")
    check_indices(step.replies, table.count, "row")
    if arm in claim.decided:
        raise Rejected("an arm is decided twice")
    require(_are_all_listed(table, arm, usable_replies(claim, arm), step.replies), "a reply is left out")
    orbit = banning_orbit(claim, step)
    banned = claim.banned
    for giver in step.replies:
        yield replace(claim, decided={**claim.decided, arm: giver}, banned=banned)
        if orbit:
            banned += ((orbit, int(table.values[giver, arm])),)


def usable_replies(claim: NoSubset, arm: int) -> Ints:
    """The rows whose reply to the arm leaves enough rows, and is not banned."""
    leaves_enough = claim.table.replies_to(arm).left_count >= claim.least_left()
    return np.flatnonzero(leaves_enough & ~claim.is_banned(arm))


def _are_all_listed(table: Haystack, arm: int, usable: Ints, listed: tuple[int, ...]) -> bool:
    """Whether each usable reply leaves a part of the slice of rows that a listed one leaves."""
    replies = table.replies_to(arm)
    givers = np.array(listed, np.intp)
    # For each place, the furthest end of a listed slice that starts there or before.
    reach = np.zeros(len(replies.rows) + 1, np.intp)
    np.maximum.at(reach, replies.starts[givers], replies.ends[givers])
    reach = np.maximum.accumulate(reach)
    return bool((replies.ends[usable] <= reach[replies.starts[usable]]).all())


def banning_orbit(claim: NoSubset, step: steps.Replies) -> frozenset[int]:
    """The arms on which a reply is banned once it has had its case."""
    table = claim.table
    if step.symmetries is None:
        return frozenset()
    if not table.is_exact:
        raise Rejected("only exact replies can be banned")
    leaders = orbits(_cells_left(claim), range(table.width + 1), step.symmetries)
    return frozenset(orbit_of(step.arm, leaders))


def _cells_left(claim: NoSubset) -> Ints:
    """A code for each cell, such that a symmetry of the codes keeps all that the claim speaks of.

    On an open arm, a cell has 0 if it is always settled, and otherwise 3 or more for its reply. On a decided
    arm it has 1 if it is settled, and 2 if it is left. A last column says whether the row is allowed and
    whether it is taken. Its codes alone are negative, so no symmetry moves it.
    """
    table = claim.table
    codes = table.codes.copy()
    for arms in {arms for arms, _ in claim.banned}:
        columns = sorted(arms)
        values = [value for own_arms, value in claim.banned if own_arms == arms]
        is_banned = np.isin(table.values[:, columns], values, kind="table")
        codes[:, columns] = np.where(is_banned, 0, codes[:, columns])
    for arm, giver in claim.decided.items():
        codes[:, arm] = 1
        codes[table.replies_to(arm).left_by(giver), arm] = 2
    standing = np.where(bitsets.marks_of(claim.allowed, table.count), -2, -1).astype(codes.dtype)
    standing[bitsets.marks_of(claim.taken, table.count)] -= 2
    return np.column_stack([codes, standing])


def branch(claim: NoSubset, step: steps.BranchOnRow) -> list[NoSubset]:
    """G has the row, or it does not."""
    check_index(step.row, claim.table.count, "row")
    return [claim.fixing(take=[step.row]), claim.fixing(drop=[step.row])]
