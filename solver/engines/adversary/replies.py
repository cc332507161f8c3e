"""The adversary's replies: which rows each one leaves unsettled."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from banditdim.formulations.problems import Adversary
from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.instances.table.scale import MISSING
from banditdim.solver.search.budget import Budget
from banditdim.solver.symmetry import PermutationGroup, symmetries

_CELLS_AT_ONCE = 1_000_000

# The colours of cells, for finding symmetries. Those of the replies follow.
_GOOD = 0
_SETTLED_BY_DECISION = 1
_LEFT_BY_DECISION = 2


@dataclass(frozen=True)
class Decisions:
    """The replies of some arms, and the pairs of an arm and a reply that are banned.

    For `max_levels` more levels, symmetry is sought.
    """

    decided: dict[int, int]
    banned: tuple[tuple[int, int], ...]
    max_levels: int


class Replies:
    """A reply is named by a row that gives it. One is usable if it leaves at least `least` rows.

    `places` numbers each arm's cells by their order there, and a good cell gets −1. The reply of a row leaves
    the rows whose places lie from its `_first_place` to its own. The arrays are arms by rows.
    """

    def __init__(self, problem: Adversary, budget: Budget) -> None:
        self.count, self.arms = problem.good.shape
        self._budget = budget
        self._is_exact = problem.lowest is None
        kind = np.int16 if self.count < 32000 else np.int32
        self.places = np.empty((self.arms, self.count), dtype=kind)
        self._first_place = np.empty_like(self.places)
        self._rows_left = np.empty_like(self.places)
        for arm in range(self.arms):
            budget.check()
            is_good = problem.good[:, arm]
            own = problem.replies[:, arm]
            values = np.sort(own[~is_good])
            ends = values.searchsorted(own, "right")
            starts = values.searchsorted(own if problem.lowest is None else problem.lowest[own])
            self.places[arm] = np.where(is_good, -1, ends - 1)
            self._first_place[arm] = np.where(is_good, 0, starts)
            self._rows_left[arm] = np.where(is_good, 0, ends - starts)
        colours = problem.replies.astype(np.int32) - MISSING + _LEFT_BY_DECISION + 1
        self._colours = np.where(problem.good, _GOOD, colours)
        self._always_settled: dict[int, Bools] = {}

    def left_by(self, arm: int, reply: int) -> Bools:
        places = self.places[arm]
        return np.asarray((places >= self._first_place[arm, reply]) & (places <= places[reply]))

    def most_left(self, rows: Ints, weights: Floats | None = None, least: int = 0) -> Floats:
        """For each arm, the most weight of these rows that a reply of one of them leaves."""
        step = max(1, _CELLS_AT_ONCE // self.count)
        found = []
        for start in range(0, self.arms, step):
            self._budget.check()
            arms = slice(start, start + step)
            ends = self.places[arms][:, rows] + 1
            starts = self._first_place[arms][:, rows]
            # Each arm gets its own stretch of one array of running sums.
            stretch = self.count + 1
            offsets = np.arange(len(ends))[:, None] * stretch
            amounts = (ends > 0) * (1.0 if weights is None else weights)
            sums = np.bincount((ends + offsets).ravel(), amounts.ravel(), len(ends) * stretch)
            running = sums.reshape(len(ends), stretch).cumsum(axis=1).ravel()
            left = running[ends + offsets] - running[starts + offsets]
            if least > 0 and self._is_exact:
                left[self._rows_left[arms][:, rows] < least] = 0
            found.append(left.max(axis=1))
        return np.concatenate(found)

    def most_settled(self, rows: Ints) -> int:
        """k(G)."""
        return len(rows) - int(self.most_left(rows).min())

    def overloaded(self, shares: Floats, decided: Collection[int], least: int) -> int | None:
        """The arm on which these shares settle most above 1, under every usable reply; if there is one."""
        rows = np.flatnonzero(shares > 1e-9)
        loads = shares[rows].sum() - self.most_left(rows, shares[rows], least)
        loads[list(decided)] = 0
        return int(loads.argmax()) if loads.max() > 1 + 1e-6 else None

    def _usable(self, arm: int, least: int) -> Ints:
        """One name for each usable reply that is within no other."""
        rows = np.flatnonzero(self._rows_left[arm] >= least)
        widest_first = rows[(-self.places[arm, rows]).argsort(kind="stable")]
        firsts = np.unique(self._first_place[arm, widest_first], return_index=True)[1]
        return np.asarray(widest_first[firsts])

    def branches(
        self, decisions: Decisions, arm: int, shares: Floats, least: int
    ) -> tuple[list[Decisions], PermutationGroup | None]:
        """One branch for each usable reply, the likeliest first; and the symmetries that they rest on.

        If any arm of the orbit has a reply, so has this one. So the later branches ban it on all of them.
        """
        group = PermutationGroup.trivial(self.arms)
        max_levels = 0
        if decisions.max_levels > 0 and self._is_exact:
            group = symmetries(self._colours_after(decisions), self._budget)
            max_levels = (
                self._budget.strategy.max_levels_without_symmetry if group else decisions.max_levels - 1
            )
        orbit = np.flatnonzero(group.orbits == group.orbits[arm]).tolist()
        has_orbit = len(orbit) > 1

        banned = decisions.banned
        banned_here = {self._colours[reply, arm] for other, reply in banned if other == arm}
        replies = sorted(
            self._usable(arm, least).tolist(), key=lambda reply: shares[self.left_by(arm, reply)].sum()
        )
        branches = []
        for reply in reversed(replies):
            colour = self._colours[reply, arm]
            if colour in banned_here:
                continue
            branches.append(Decisions(decisions.decided | {arm: reply}, banned, max_levels))
            if has_orbit:
                banned += tuple((other, int((self._colours[:, other] == colour).argmax())) for other in orbit)
        return branches, group if has_orbit else None

    def _colours_after(self, decisions: Decisions) -> Ints:
        colours = self._colours.copy()
        for arm, reply in decisions.banned:
            colours[self.left_by(arm, reply), arm] = _GOOD
        for arm, reply in decisions.decided.items():
            colours[:, arm] = np.where(self.left_by(arm, reply), _LEFT_BY_DECISION, _SETTLED_BY_DECISION)
        return colours

    def settles(self, decisions: Decisions, least: int) -> Bools:
        """Rows by arms: those that the decided reply settles, or that every usable reply does."""
        if least not in self._always_settled:
            self._always_settled = {least: self._settled_by_every_reply(least)}
        settles = self._always_settled[least].copy()
        for arm, reply in decisions.banned:
            settles[arm] |= self.left_by(arm, reply)
        for arm, reply in decisions.decided.items():
            settles[arm] = ~self.left_by(arm, reply)
        return settles.T

    def _settled_by_every_reply(self, least: int) -> Bools:
        settled = self._rows_left < least
        if self._is_exact:  # Then only its own reply leaves a row.
            return settled
        for arm in range(self.arms):
            self._budget.check()
            replies = self._usable(arm, least)
            # Of the replies that begin at or before a row, the last one reaches furthest.
            begun = self._first_place[arm, replies].searchsorted(self.places[arm], "right")
            reach = np.append(-2, self.places[arm, replies])
            settled[arm] = self.places[arm] > reach[begun]
        return settled
