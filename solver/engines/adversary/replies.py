"""The adversary's replies: which rows each one leaves unsettled."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from banditdim.formulations.problems import Adversary
from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.solver.search.budget import Budget
from banditdim.solver.symmetry import PermutationGroup, symmetries

_GREEDY_CELLS = 30_000_000


@dataclass(frozen=True)
class Given:
    """The replies of some arms, and those that others cannot give. For `patience` more levels, symmetry is
    sought.
    """

    decided: dict[int, int]
    banned: tuple[tuple[int, int], ...]
    patience: int


class Replies:
    """A reply is named by a row that gives it.

    Each arm's cells are numbered by their order there. The reply of row r leaves the rows whose numbers lie
    from `_from[r]` to `_to[r]`. A good cell is −1, and so in no such range.
    """

    def __init__(self, problem: Adversary, budget: Budget) -> None:
        self.count, arms = problem.good.shape
        self._budget, self._is_exact = budget, problem.lowest is None
        kind = np.int16 if self.count < 32000 else np.int32
        self._to, self._from, self._sizes = (np.empty((arms, self.count), dtype=kind) for _ in range(3))
        for arm in range(arms):
            budget.check()
            good, own = problem.good[:, arm], problem.replies[:, arm]
            values = np.sort(own[~good])
            ends = values.searchsorted(own, "right")
            starts = values.searchsorted(own if problem.lowest is None else problem.lowest[own])
            self._to[arm], self._from[arm] = np.where(good, -1, ends - 1), np.where(good, 0, starts)
            self._sizes[arm] = np.where(good, 0, ends - starts)
        self._cells = np.where(problem.good, 0, problem.replies.astype(np.int32) + 4)
        self._certain: tuple[int, Bools] | None = None

    def left_by(self, arm: int, reply: int) -> Bools:
        left: Bools = (self._to[arm] >= self._from[arm, reply]) & (self._to[arm] <= self._to[arm, reply])
        return left

    def heaviest(self, rows: Ints, weights: Floats | None = None, least: int = 0) -> tuple[Floats, Ints]:
        """For each arm, the most weight that a reply of one of these rows leaves, and that reply.

        With exact replies, one that leaves fewer than `least` rows of the whole table is passed over.
        """
        width, found = max(1, 1_000_000 // self.count), []
        for start in range(0, len(self._to), width):
            self._budget.check()
            block = slice(start, start + width)
            to, since = self._to[block][:, rows] + 1, self._from[block][:, rows]
            offsets = np.arange(len(to))[:, None] * (self.count + 1)
            amounts = (to > 0) * (1.0 if weights is None else weights)
            sums = np.bincount((to + offsets).ravel(), amounts.ravel(), len(to) * (self.count + 1))
            sums = sums.reshape(len(to), -1).cumsum(axis=1).ravel()
            left = sums[to + offsets] - sums[since + offsets]
            if least and self._is_exact:
                left *= self._sizes[block][:, rows] >= least
            found.append((left.max(axis=1), rows[left.argmax(axis=1)]))
        return np.concatenate([most for most, _ in found]), np.concatenate([reply for _, reply in found])

    def settled(self, rows: Ints) -> int:
        """k(G)."""
        return len(rows) - int(self.heaviest(rows)[0].min())

    def overloaded(self, shares: Floats, decided: Collection[int], least: int) -> int | None:
        """The arm on which these shares settle most above 1, under every usable reply; if there is one."""
        rows = np.flatnonzero(shares > 1e-9)
        loads = shares[rows].sum() - self.heaviest(rows, shares[rows], least)[0]
        loads[list(decided)] = 0
        return int(loads.argmax()) if loads.max() > 1 + 1e-6 else None

    def _usable(self, arm: int, least: int) -> Ints:
        """One name for each reply that leaves at least that many rows, and is within no other."""
        rows = np.flatnonzero(self._sizes[arm] >= least)
        rows = rows[(-self._to[arm, rows]).argsort(kind="stable")]
        usable: Ints = rows[np.unique(self._from[arm, rows], return_index=True)[1]]
        return usable

    def _ranked(self, arm: int, shares: Floats, least: int) -> list[int]:
        """The usable replies, with the one that leaves most of the shares last."""
        return sorted(
            self._usable(arm, least).tolist(), key=lambda reply: shares[self.left_by(arm, reply)].sum()
        )

    def branches(
        self, given: Given, arm: int, shares: Floats, least: int
    ) -> tuple[list[Given], PermutationGroup | None]:
        """One branch for each usable reply, the likeliest first; and the symmetries that they rest on.

        If any arm of the orbit has a reply, so has this one. So the later branches ban it on all of them.
        """
        group, patience, banned = None, 0, given.banned
        if given.patience and self._is_exact:
            cells = self._cells.copy()
            for other, reply in given.decided.items():
                cells[:, other] = 1 + self.left_by(other, reply)
            for other, reply in banned:
                cells[self.left_by(other, reply) & (other not in given.decided), other] = 0
            group = symmetries(cells, self._budget)
            patience = self._budget.strategy.symmetry_patience if group else given.patience - 1
        orbit = np.flatnonzero(group.orbits == group.orbits[arm]).tolist() if group else []
        orbit *= len(orbit) > 1
        branches, gone = [], {int(self._cells[reply, arm]) for other, reply in banned if other == arm}
        for reply in reversed(self._ranked(arm, shares, least)):
            if (value := int(self._cells[reply, arm])) not in gone:
                branches.append(Given(given.decided | {arm: reply}, banned, patience))
                banned += tuple((other, int((self._cells[:, other] == value).argmax())) for other in orbit)
        return branches, group if orbit else None

    def settles(self, given: Given, least: int) -> Bools:
        """Rows by arms: those that the decided reply settles, or that every usable reply does."""
        if self._certain is None or self._certain[0] != least:
            certain = self._sizes < least
            for arm in range(0 if self._is_exact else len(certain)):
                self._budget.check()
                replies = self._usable(arm, least)
                opened = self._from[arm, replies].searchsorted(self._to[arm], "right")
                certain[arm] = self._to[arm] > np.append(-2, self._to[arm, replies])[opened]
            self._certain = least, certain
        settles = self._certain[1].copy()
        for arm, reply in given.banned:
            settles[arm] |= self.left_by(arm, reply)
        for arm, reply in given.decided.items():
            settles[arm] = ~self.left_by(arm, reply)
        return settles.T

    def greedy_sets(self) -> Iterator[Ints]:
        """From a few random starts, add the row that keeps k lowest, and keep the best stage."""
        random = np.random.RandomState(0)
        steps = max(3, _GREEDY_CELLS // self._to.size)
        for _ in range(min(1 + self.count // 5, 12)):
            if steps <= 0:
                return
            alike = np.zeros(self._to.shape, dtype=self._to.dtype)
            left, live = np.zeros((len(alike), 1), dtype=alike.dtype), self._to >= 0
            free, taken, best = random.rand(self.count), [int(random.randint(self.count))], (1.0, 1)
            while len(taken) < min(self.count, 2 * best[1] + 8) and (steps := steps - 1) >= 0:
                self._budget.check()
                row = taken[-1]
                alike += (self._to == self._to[:, row, None]) & live
                left, free[row] = np.maximum(left, alike[:, row, None]), np.inf
                after = np.maximum(left, alike + live)
                least = after.min(axis=0)
                crowding = (after == least).sum(axis=0) + (~live).sum(axis=0) + free
                taken.append(int(np.lexsort((crowding, np.where(free < 1, -least, 1)))[0]))
                ratio = len(taken) / (len(taken) - int(least[taken[-1]]))
                best = (ratio, len(taken)) if ratio > best[0] else best
            yield np.array(taken[: best[1]])
