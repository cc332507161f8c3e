"""No set of rows has a larger haystack ratio."""

from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Ints, Whole
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.refutations.steps import (
    Claim,
    Claims,
    Step,
    members,
    orbits,
    whole,
    wholes,
)


class Haystack:
    """A reply is named by a row that gives it. It leaves the rows for which the arm is not good, and whose
    value lies from that row's `lowest` to its own. Any other reply leaves no more than one of these does.
    """

    def __init__(self, good: Bools, values: Ints, lowest: Ints, ratio: Fraction) -> None:
        self.good, self.values, self.lowest, self.ratio = good, values, lowest, ratio
        self.count, self.width = good.shape
        # For each cell: the rows that its reply leaves; and the most that any reply which leaves it does.
        self.sizes, self.company = np.zeros((2, *good.shape), np.int32)
        for arm in range(self.width):
            rows = np.flatnonzero(~good[:, arm])
            rows = rows[values[rows, arm].argsort()]
            own = values[rows, arm]
            starts, ends = own.searchsorted(lowest[rows, arm]), own.searchsorted(own, "right")
            self.sizes[rows, arm] = ends - starts
            for start, end in sorted(
                set(zip(starts.tolist(), ends.tolist(), strict=True)), key=lambda w: w[1] - w[0]
            ):
                self.company[rows[start:end], arm] = end - start

    def left_by(self, arm: int, giver: int) -> Bools:
        own = self.values[:, arm]
        left: Bools = ~self.good[:, arm] & (self.lowest[giver, arm] <= own) & (own <= own[giver])
        return left

    def needed(self, k: int) -> int:
        """The fewest rows that beat the ratio."""
        return self.ratio.numerator * k // self.ratio.denominator + 1


@dataclass(frozen=True)
class NoSubset(Claim):
    """For no k from `least` to `most` is there a set of `needed(k)` rows, between `taken` and `allowed`, such
    that each arm has a reply that settles at most k of them; for an arm that is `decided`, that reply.
    """

    rules = ("weights", "range", "replies", "branch")

    table: Haystack = field(repr=False)
    least: int
    most: int
    allowed: int
    taken: int = 0
    decided: tuple[tuple[int, int], ...] = ()
    banned: frozenset[tuple[int, int]] = frozenset()
    """Pairs of an arm, and a value that is not that reply."""

    @property
    def _unsettled(self) -> int:
        """Each of those replies leaves at least so many rows. It does not fall as k rises."""
        return self.table.needed(self.least) - self.least

    def _marks(self, rows: int) -> Bools:
        return np.bincount(members(rows), minlength=self.table.count) > 0

    def weights(self, step: Step) -> Claims:
        """Give each row `unit`, and charge it the weights of the arms that settle it. No arm
        charges over k.
        """
        table, unit = self.table, whole(step["unit"])
        arms, weights = wholes(step["arms"], table.width), wholes(step["weights"])
        settles, decided = table.company[:, arms] < self._unsettled, dict(self.decided)
        for place, arm in enumerate(arms):
            if arm in decided:
                settles[:, place] = ~table.left_by(arm, decided[arm])
            elif self.banned:
                settles[:, place] |= self._is_banned(arm)
        gains = (unit - settles @ np.array(weights, np.int64)) * self._marks(self.allowed)
        is_taken = self._marks(self.taken)
        rest = sum(gains[is_taken | (gains > 0)].tolist())
        slack = max(
            k * sum(weights) + rest - unit * table.needed(k) for k in range(self.least, self.most + 1)
        )
        if "drop" not in step:
            require(slack < 0, "the weights leave room for a larger set")
            return
        dropped, kept = wholes(step["drop"], table.count), wholes(step["take"], table.count)
        require(
            all(not is_taken[r] and -gains[r] > slack for r in dropped),
            "the weights leave room for a dropped row",
        )
        require(
            all(gains[row] > slack for row in kept), "the weights leave room for a set without a taken row"
        )
        yield self._with(set(kept), set(dropped))

    def _with(self, taken: set[int], dropped: set[int]) -> "NoSubset":
        allowed = self.allowed & ~sum(1 << row for row in dropped)
        return replace(self, allowed=allowed, taken=self.taken | sum(1 << row for row in taken))

    def range(self, step: Step) -> Claims:
        k = self.least + whole(whole(step["at"]) - self.least, self.most - self.least)
        return replace(self, most=k), replace(self, least=k + 1)

    def replies(self, step: Step) -> Claims:
        """If any arm of an orbit has a reply, a symmetry moves it to this one. So later cases ban it on them
        all.
        """
        table, arm, banned = self.table, whole(step["arm"], self.table.width), self.banned
        givers, own = wholes(step["replies"], table.count), table.values[:, arm]
        usable = np.flatnonzero((table.sizes[:, arm] >= self._unsettled) & ~self._is_banned(arm))
        starts, is_within = (
            np.sort(own[~table.good[:, arm]]).searchsorted(table.lowest[:, arm]),
            np.zeros(len(usable), bool),
        )
        for giver in givers:
            is_within |= (starts[giver] <= starts[usable]) & (own[usable] <= own[giver])
        require(is_within.all(), "a reply is left out")
        if arm in dict(self.decided):
            raise Rejected("an arm is decided twice")
        orbit: list[int] = []
        if "symmetries" in step:
            if not np.array_equal(table.lowest, table.values):
                raise Rejected("only exact replies can be banned")
            orbit_of = orbits(self._cells, np.arange(table.width + 1), step["symmetries"])
            orbit = [other for other in orbit_of if orbit_of[other] == orbit_of[arm]]
        for giver in givers:
            yield replace(self, decided=(*self.decided, (arm, giver)), banned=banned)
            banned = banned | {(other, int(own[giver])) for other in orbit}

    def branch(self, step: Step) -> Claims:
        row = whole(step["row"], self.table.count)
        return self._with({row}, set()), self._with(set(), {row})

    def _is_banned(self, arm: int) -> Bools:
        return np.isin(self.table.values[:, arm], [value for other, value in self.banned if other == arm])

    def _cells(self) -> Whole:
        """0 for a cell that is always settled, 1 and 2 on a decided arm, and above those, the replies.

        A last column, which no symmetry can move, has the standing of each row.
        """
        cells: Whole = np.where(self.table.good, 0, self.table.values.astype(np.int64) + 4)
        for arm in {arm for arm, _ in self.banned}:
            cells[self._is_banned(arm), arm] = 0
        for arm, giver in self.decided:
            cells[:, arm] = 1 + self.table.left_by(arm, giver)
        return np.column_stack([cells, -1 - self._marks(self.allowed) - 2 * self._marks(self.taken)])
