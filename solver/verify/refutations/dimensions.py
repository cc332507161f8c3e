"""No larger shattered set, star, eluder sequence or mistake tree; and no vector of labels that is harder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.solver.verify.faults import require
from banditdim.solver.verify.refutations.steps import Claim, Claims, Step, orbits, whole, wholes

Sides = Sequence[tuple[int, int]]
"""For each arm, the rows that are 0 and those that are 1; or those that agree with a centre, and
the others.
"""


@dataclass(frozen=True, eq=False)
class EachRow(Claim):
    """A claim holds for each of the `rows`. It depends only on their cells, so one of each orbit suffices."""

    rules = ("each",)

    cells: Ints
    rows: Ints
    claim: Callable[[int], Claim]

    def each(self, step: Step) -> Claims:
        listed = wholes(step["rows"], len(self.cells))
        orbit_of = orbits(lambda: self.cells[self.rows].T, self.rows, step.get("symmetries", []))
        require(set(orbit_of.values()) <= {orbit_of[row] for row in listed}, "a row is left out")
        return map(self.claim, listed)


@dataclass(frozen=True)
class NoMoreArms(Claim):
    """The arms that are `taken` cannot be joined by `more` of those that are `offered`."""

    rules = ("count",)

    sides: Sides = field(compare=False, repr=False)
    state: tuple[int, ...]
    offered: tuple[int, ...]
    more: int
    taken: tuple[int, ...] = field(default=(), compare=False)
    centre: int | None = None

    @classmethod
    def of(cls, sides: Sides, rows: int, more: int, centre: int | None = None) -> Self:
        """Arms that split the rows alike can stand for each other, and no set has two of them."""
        first = {frozenset(pair): arm for arm, pair in reversed(list(enumerate(sides)))}
        return cls(sides, (rows,), tuple(sorted(first.values())), min(more, len(sides) + 1), (), centre)

    def after(self, arm: int) -> tuple[int, ...] | None:
        """The state with one more arm; None if the property fails, or the others cannot follow."""
        raise NotImplementedError

    def room(self, arms: Sequence[int]) -> int:
        return len(arms)

    def count(self, step: Step) -> Claims:
        """Each listed arm is the first that joins, or none is."""
        usable = {arm: state for arm in self.offered if (state := self.after(arm))}
        for arm in wholes(step.get("arms", ())):
            yield self._joined(arm, usable.pop(arm), tuple(usable))
        require(self.room(list(usable)) < self.more, "counting leaves room for more arms")

    def _joined(self, arm: int, state: tuple[int, ...], offered: tuple[int, ...]) -> Self:
        return type(self)(self.sides, state, offered, self.more - 1, (*self.taken, arm), self.centre)


class NoShatteredSet(NoMoreArms):
    """The state has the rows that show each pattern. Each further arm halves them."""

    def after(self, arm: int) -> tuple[int, ...] | None:
        (zeros, ones), least, parts = self.sides[arm], 1 << max(self.more - 1, 0), list[int]()
        for rows in self.state:
            if (rows & zeros).bit_count() < least or (rows & ones).bit_count() < least:
                return None
            parts += rows & zeros, rows & ones
        return tuple(sorted(parts, key=int.bit_count))


class NoStar(NoMoreArms):
    """The state has the other rows that agree with the centre; then for each arm, those that differ on it
    alone.
    """

    def after(self, arm: int) -> tuple[int, ...] | None:
        agree, differ = self.sides[arm]
        own = (self.state[0] & differ, *(rows & agree for rows in self.state[1:]))
        return (
            (self.state[0] & agree, *own)
            if all(own) and (self.state[0] & agree).bit_count() >= self.more - 1
            else None
        )

    def room(self, arms: Sequence[int]) -> int:
        """An arm whose rows lie within another's has none of its own, so a chain of them gives one arm."""
        chains: list[int] = []
        for rows in sorted(
            {self.state[0] & self.sides[arm][1] for arm in arms}, key=lambda r: (r.bit_count(), r)
        ):
            place = next((place for place, last in enumerate(chains) if not last & ~rows), len(chains))
            chains[place : place + 1] = [rows]
        return min(len(chains), self.state[0].bit_count())


class NoEluder(NoMoreArms):
    """The state has the other rows that agree with the centre. The order matters, so every arm stays on
    offer.
    """

    def count(self, step: Step) -> Claims:
        require(self.more > 0, "the sequence is long enough already")
        listed = wholes(step.get("arms", ()), len(self.sides))
        left = {self.state[0] & agree for agree, _ in self.sides} - {self.state[0]}
        if min(len(left), self.state[0].bit_count()) >= self.more:
            done = [self.state[0] & self.sides[arm][0] for arm in listed]
            # Fewer rows allow no longer a sequence.
            require(
                all(any(not rows & ~other for other in done) for rows in left),
                "an arm that can come next is left out",
            )
        return (self._joined(arm, (self.state[0] & self.sides[arm][0],), ()) for arm in listed)


@dataclass(frozen=True)
class NoMistakeTree(Claim):
    """The `rows` fill no complete tree of this `depth`. It would need a different one at each leaf."""

    rules = ("count",)

    sides: Sides = field(compare=False, repr=False)
    rows: int
    depth: int

    def count(self, step: Step) -> Claims:
        arms, labels = wholes(step.get("arms", ()), len(self.sides)), wholes(step.get("labels", ()), 2)
        require(self.depth > 0 or not self.rows, "the tree is deep enough already")
        least = 1 << max(self.depth - 1, 0)
        even = {
            arm
            for arm, pair in enumerate(self.sides)
            if all((self.rows & s).bit_count() >= least for s in pair)
        }
        require(even <= set(arms), "an arm has room for a subtree on both sides, and is left out")
        for arm, label in zip(arms, labels, strict=True):
            yield replace(self, rows=self.rows & self.sides[arm][label], depth=max(self.depth - 1, 0))


@dataclass(frozen=True)
class Specified(Claim):
    """Each vector with these `labels` has `size` arms on which at most one row agrees with it."""

    rules = ("count", "label")

    cells: Ints = field(compare=False, repr=False)
    size: int
    labels: tuple[tuple[int, int], ...] = ()

    def count(self, step: Step) -> Claims:
        labels = dict(self.labels)
        arms = wholes(step.get("arms", labels))
        require(len(arms) <= self.size, "a vector takes too many arms")
        require(
            (self.cells[:, arms] == [labels[arm] for arm in arms]).all(axis=1).sum() <= 1,
            "two rows agree with a vector",
        )
        return ()

    def label(self, step: Step) -> Claims:
        """A label that no row has on the arm is specified by that arm alone."""
        arm = whole(step["arm"], self.cells.shape[1])
        return (
            replace(self, labels=(*self.labels, (arm, label)))
            for label in np.unique(self.cells[:, arm]).tolist()
        )


@dataclass(frozen=True, eq=False)
class NoWiderDispute(Claim):
    """Around this `centre`, no radius has more than `ratio` disputed arms to a unit."""

    rules = ("count",)

    cells: Ints
    centre: int
    ratio: Fraction

    def count(self, step: Step) -> Claims:
        differs = self.cells != self.cells[self.centre]
        distances = differs.sum(axis=1)
        nearest = np.where(differs, distances[:, None], distances.max()).min(axis=0)[differs.any(axis=0)]
        radii = enumerate(sorted(nearest.tolist()), 1)
        require(
            all(arms <= self.ratio * radius for arms, radius in radii), "a radius has more arms in dispute"
        )
        return ()
