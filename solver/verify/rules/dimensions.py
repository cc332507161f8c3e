"""The classical dimensions: no larger shattered set, star, eluder sequence or mistake tree, and so on.

Sets of rows are bitsets.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Never, TypeAlias

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.solver.documents import steps
from banditdim.solver.verify.faults import Rejected, check_index, check_indices, check_same_length, require
from banditdim.solver.verify.rules import bitsets
from banditdim.solver.verify.rules.covers import NoCover
from banditdim.solver.verify.rules.scales import NoIndependentSet
from banditdim.solver.verify.rules.symmetries import orbits

Sides: TypeAlias = Sequence[tuple[int, int]]
"""For each arm, two sets of rows: its 0s and its 1s, or those that agree with a centre and the others."""

Cuts: TypeAlias = Sequence[tuple[int, Fraction]]
NoLargerSet: TypeAlias = "NoShatteredSet | NoStar | NoIndependentSet"
ClaimAboutRow: TypeAlias = "NoCover | NoStar | NoEluderSequence | NoWiderDispute"


def sides_of(first: Bools, second: Bools) -> Sides:
    columns = zip(first.T, second.T, strict=True)
    return [(bitsets.set_of_marked(one), bitsets.set_of_marked(other)) for one, other in columns]


# For each row


@dataclass(frozen=True, eq=False)
class EachRow:
    """A claim holds for each of the `rows`. It depends on nothing but the `cells` of those rows."""

    cells: Ints
    rows: Ints
    claim_about: Callable[[int], ClaimAboutRow]


def each(claim: EachRow, step: steps.Each) -> Iterable[ClaimAboutRow]:
    """A symmetry of the rows only reorders the arms, so the claim is the same for all rows of an orbit."""
    rows = claim.rows.tolist()
    if not set(step.rows) <= set(rows):
        raise Rejected("a listed row is not among those of the claim")
    leader = orbits(claim.cells[rows].T, rows, step.symmetries)
    require(set(leader.values()) <= {leader[row] for row in step.rows}, "a row is left out")
    return map(claim.claim_about, step.rows)  # One at a time, as each is as large as the table.


# No more arms, in `vc`, `star` and the dimensions at a scale


@dataclass(frozen=True, slots=True)
class NoShatteredSet:
    """No shattered set has the `taken` arms and `more` of those that are `offered`.

    `patterns` has the rows that show each pattern on the taken arms. In `fat-shattering`, each of the arms
    here is one of the `cuts`: an arm of the table with a threshold.
    """

    sides: Sides = field(compare=False, repr=False)
    patterns: tuple[int, ...]
    offered: tuple[int, ...]
    more: int
    taken: tuple[int, ...] = field(default=(), compare=False)
    cuts: Cuts = field(default=(), compare=False, repr=False)

    @classmethod
    def at_start(cls, sides: Sides, count: int, size: int, cuts: Cuts = ()) -> "NoShatteredSet":
        everything = bitsets.set_of_first(count)
        return cls(sides, (everything,), _first_of_each_split(sides), _capped(size, sides), cuts=cuts)

    def rows_per_pattern(self) -> int:
        """Once another arm has joined, each pattern has to be split by all the arms that are to follow."""
        return 1 << max(self.more - 1, 0)

    def joined_by(self, arm: int) -> "NoShatteredSet | None":
        """The claim with one more arm taken, and none offered yet; or None if the arm is not usable."""
        least = self.rows_per_pattern()
        patterns = []
        for rows in self.patterns:
            for side in self.sides[arm]:
                part = rows & side
                if part.bit_count() < least:
                    return None
                patterns.append(part)
        patterns.sort(key=int.bit_count)  # The smallest is the likeliest to fail, so it is tried first.
        return NoShatteredSet(self.sides, tuple(patterns), (), self.more - 1, (*self.taken, arm), self.cuts)

    def room(self, arms: Sequence[int]) -> int:
        """The most of these arms that could join."""
        return len(arms)


@dataclass(frozen=True, slots=True)
class NoStar:
    """No star around the `centre` has the `taken` arms and `more` of those that are `offered`.

    `agreeing` has the other rows that agree with the centre on the taken arms. For each taken arm, `own` has
    the rows that differ from the centre on that one alone.
    """

    sides: Sides = field(compare=False, repr=False)
    centre: int
    agreeing: int
    own: tuple[int, ...]
    offered: tuple[int, ...]
    more: int
    taken: tuple[int, ...] = field(default=(), compare=False)

    @classmethod
    def at_start(cls, sides: Sides, count: int, centre: int, size: int) -> "NoStar":
        others = bitsets.set_of_first(count) & ~(1 << centre)
        return cls(sides, centre, others, (), _first_of_each_split(sides), _capped(size, sides))

    def joined_by(self, arm: int) -> "NoStar | None":
        """Each arm needs a row of its own, and each that is to follow finds it among those that agree."""
        agrees, differs = self.sides[arm]
        agreeing = self.agreeing & agrees
        own = (self.agreeing & differs, *(rows & agrees for rows in self.own))
        if not all(own) or agreeing.bit_count() < self.more - 1:
            return None
        return NoStar(self.sides, self.centre, agreeing, own, (), self.more - 1, (*self.taken, arm))

    def room(self, arms: Sequence[int]) -> int:
        """An arm whose differing rows lie within another's has none of its own, so a chain gives one arm."""
        differing = {self.agreeing & self.sides[arm][1] for arm in arms}
        ends_of_chains: list[int] = []
        for rows in sorted(differing, key=lambda rows: (rows.bit_count(), rows)):
            for place, end in enumerate(ends_of_chains):
                if bitsets.is_subset(end, rows):
                    ends_of_chains[place] = rows
                    break
            else:
                ends_of_chains.append(rows)
        return min(len(ends_of_chains), self.agreeing.bit_count())


def _first_of_each_split(sides: Sides) -> tuple[int, ...]:
    """Arms that split the rows alike can stand for each other, and no set has two of them."""
    first_with: dict[frozenset[int], int] = {}
    for arm, pair in enumerate(sides):
        first_with.setdefault(frozenset(pair), arm)
    return tuple(first_with.values())


def _capped(size: int, sides: Sides) -> int:
    """A claim about more arms than there are follows from that about one more than there are."""
    return min(size, len(sides) + 1)


def usable_arms(claim: NoLargerSet) -> dict[int, NoLargerSet]:
    usable: dict[int, NoLargerSet] = {}
    for arm in claim.offered:
        joined = claim.joined_by(arm)
        if joined is not None:
            usable[arm] = joined
    return usable


def count_arms(claim: NoLargerSet, step: steps.Count) -> list[NoLargerSet]:
    """Any part of such a set is one too, so a set has only arms that are usable now.

    A set that has one of the listed arms has a first one, which is that arm's case. That leaves the sets
    with none of them, for which there must be too little room.
    """
    usable = usable_arms(claim)
    cases = []
    for arm in step.arms or ():
        if arm not in usable:
            raise Rejected(f"arm {arm} is not usable, or is listed twice")
        joined = usable.pop(arm)
        cases.append(replace(joined, offered=tuple(usable)))
    require(claim.room(list(usable)) < claim.more, "counting leaves room for more arms")
    return cases


# No more arms, in `eluder`


@dataclass(frozen=True, slots=True)
class NoEluderSequence:
    """No `more` arms can follow those that are `taken`, after which the rows `agreeing` are left."""

    sides: Sides = field(compare=False, repr=False)
    centre: int
    agreeing: int
    more: int
    taken: tuple[int, ...] = field(default=(), compare=False)

    @classmethod
    def at_start(cls, sides: Sides, count: int, centre: int, length: int) -> "NoEluderSequence":
        return cls(sides, centre, bitsets.set_of_first(count) & ~(1 << centre), _capped(length, sides))

    def followed_by(self, arm: int) -> "NoEluderSequence":
        agreeing = self.agreeing & self.sides[arm][0]
        return NoEluderSequence(self.sides, self.centre, agreeing, self.more - 1, (*self.taken, arm))

    def splits(self) -> set[int]:
        """The different sets of rows that an arm which can come next leaves."""
        return {self.agreeing & agrees for agrees, _ in self.sides} - {self.agreeing}


def count_sequences(claim: NoEluderSequence, step: steps.Count) -> list[NoEluderSequence]:
    """Each arm of a sequence removes a row, and splits the rows in a way of its own.

    If there are enough of both, some arm comes next. Fewer rows allow no longer a sequence, so an arm needs
    no case if a listed arm leaves all the rows that it does.
    """
    listed = step.arms or ()
    check_indices(listed, len(claim.sides), "arm")
    require(claim.more > 0, "the sequence is long enough already")
    cases = [claim.followed_by(arm) for arm in listed]
    splits = claim.splits()
    if len(splits) >= claim.more and claim.agreeing.bit_count() >= claim.more:
        for rows in splits:
            has_a_case = any(bitsets.is_subset(rows, case.agreeing) for case in cases)
            require(has_a_case, "an arm that can come next is left out")
    return cases


# No mistake tree


@dataclass(frozen=True, slots=True)
class NoMistakeTree:
    """The `rows` fill no complete tree of this `depth`, which would need a different one at each leaf."""

    sides: Sides = field(compare=False, repr=False)
    rows: int
    depth: int

    def rows_per_side(self) -> int:
        return 1 << max(self.depth - 1, 0)

    def possible_roots(self) -> list[int]:
        least = self.rows_per_side()
        return [
            arm
            for arm, (zeros, ones) in enumerate(self.sides)
            if (self.rows & zeros).bit_count() >= least and (self.rows & ones).bit_count() >= least
        ]


def count_leaves(claim: NoMistakeTree, step: steps.Count) -> list[NoMistakeTree]:
    """The root's arm has a complete subtree on both sides. So for each arm, one side without will do."""
    arms = step.arms or ()
    labels = step.labels or ()
    check_indices(arms, len(claim.sides), "arm")
    check_indices(labels, 2, "label")
    check_same_length(arms, labels, '"arms" and "labels"')
    require(claim.depth > 0 or claim.rows == 0, "the tree is deep enough already")
    require(
        set(claim.possible_roots()) <= set(arms),
        "an arm has room for a subtree on both sides, and is left out",
    )
    depth = max(claim.depth - 1, 0)
    sides = [claim.sides[arm][label] for arm, label in zip(arms, labels, strict=True)]
    return [NoMistakeTree(claim.sides, claim.rows & side, depth) for side in sides]


# Specified by so many arms


@dataclass(frozen=True, slots=True)
class Specified:
    """Each vector with these `labels` has `size` arms on which at most one row agrees with it.

    A label is a pair of an arm and a rank.
    """

    cells: Ints = field(compare=False, repr=False)
    size: int
    labels: tuple[tuple[int, int], ...] = ()


def label(claim: Specified, step: steps.Label) -> list[Specified]:
    """A vector has some label on the arm. If no row has that label there, the arm alone specifies it."""
    check_index(step.arm, claim.cells.shape[1], "arm")
    ranks = np.unique(claim.cells[:, step.arm]).tolist()
    return [replace(claim, labels=(*claim.labels, (step.arm, rank))) for rank in ranks]


def specifying_arms(claim: Specified, step: steps.Count) -> list[int]:
    return list(dict(claim.labels) if step.arms is None else step.arms)


def agreeing_rows(claim: Specified, arms: list[int]) -> Ints:
    label_of = dict(claim.labels)
    if not set(arms) <= label_of.keys():
        raise Rejected("a listed arm has no label yet")
    agrees = claim.cells[:, arms] == [label_of[arm] for arm in arms]
    return np.flatnonzero(agrees.all(axis=1))


def count_agreeing(claim: Specified, step: steps.Count) -> list[Never]:
    """The same arms specify every vector that has these labels on them."""
    arms = specifying_arms(claim, step)
    require(len(arms) <= claim.size, "a vector takes too many arms")
    require(len(agreeing_rows(claim, arms)) <= 1, "two rows agree with a vector")
    return []


# No wider dispute


@dataclass(frozen=True, eq=False)
class NoWiderDispute:
    """Around the `centre`, no radius r has more than `ratio`·r arms in dispute."""

    cells: Ints
    centre: int
    ratio: Fraction


def widest_dispute(claim: NoWiderDispute) -> tuple[int, int]:
    """The number of arms in dispute and the radius, where their ratio is largest."""
    differs = claim.cells != claim.cells[claim.centre]
    distances = differs.sum(axis=1)
    # An arm comes into dispute at the distance of the nearest row that differs on it.
    radii = [int(distances[column].min()) for column in differs.T if column.any()]
    disputes = enumerate(sorted(radii), 1)
    return max(disputes, key=lambda dispute: Fraction(*dispute), default=(0, 1))


def count_disputes(claim: NoWiderDispute) -> list[Never]:
    """The ratio rises only where an arm comes into dispute, so those radii are all that need be tried."""
    arms, radius = widest_dispute(claim)
    require(arms <= claim.ratio * radius, "a radius has more arms in dispute")
    return []
