"""Decision trees over sets of rows: greedy ones, and a search for one within a given depth."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from banditdim.formulations.bitsets import bitsets, first
from banditdim.formulations.problems import Decision, Goal
from banditdim.instances.arrays import Ints
from banditdim.solver.budget import Budget
from banditdim.solver.engines.anytime import Effort, Nested, Undecided, unwound
from banditdim.solver.engines.cover_branching import Branching
from banditdim.solver.engines.partitions import Split, commonest, greedy_arm, parts_of, reply_codes, split

CACHE_BYTES = 400_000_000
_EVERY = 1 << 60


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Node:
    """A pull of the arm `choice`, with a subtree for each reply. At depth 0, the arm or row that is named."""

    choice: int
    depth: int = 0
    children: dict[int, "Node"] = field(default_factory=dict)


def pull(arm: int, children: dict[int, Node]) -> Node:
    return Node(arm, 1 + max((child.depth for child in children.values()), default=0), children)


@dataclass(slots=True)
class _Known:
    """What is known of a set of rows. `tried` is a depth that failed, and the width at which it did."""

    lower: int = 0
    tree: Node | None = None
    tried: tuple[int, int] = (0, 0)


class TreeSearch:
    def __init__(self, problem: Decision, budget: Budget) -> None:
        self._goal, self._replies, self._good, self._budget = (
            problem.goal,
            problem.replies,
            problem.good,
            budget,
        )
        self._codes = reply_codes(
            problem.replies, problem.good if problem.goal is Goal.PULL else None, budget
        )
        self._good_arms = bitsets(problem.good)
        self._rows, self._arms = (np.arange(size, dtype=np.int32) for size in problem.good.shape)
        self._cache: dict[bytes, _Known] = {}
        self._bytes = 0
        self._widths: dict[int, int] = {}
        self._was_cut = False

    def _end(self, rows: Ints) -> Node | None:
        """The last node, if these rows need no more."""
        if self._goal is Goal.IDENTIFY:
            return Node(int(rows[0])) if len(rows) == 1 else None
        common = -1
        for row in rows.tolist():
            if not (common := common & self._good_arms[row]):
                return None
        return Node(first(common), int(self._goal is Goal.PULL))

    def _built(self, rows: Ints, choose: Callable[[Ints, int], int], after: int = -1) -> Nested[Node]:
        self._budget.check()
        if end := self._end(rows):
            return end
        arm, children = choose(rows, after), {}
        for part in parts_of(self._codes[rows, arm], rows):
            children[int(self._replies[part[0], arm])] = yield self._built(part, choose, arm)
        return pull(arm, children)

    def along(self, cover: Sequence[int]) -> Node:
        """A tree that pulls the arms of a cover in order, passing over those that tell or serve nothing."""
        arms = sorted(cover)

        def choose(rows: Ints, after: int) -> int:
            later = arms[bisect_right(arms, after) :]
            if self._goal is Goal.PULL:
                return next(arm for arm in later if self._good[rows, arm].any())
            return next(arm for arm in later if np.ptp(self._codes[rows, arm]))

        return unwound(self._built(self._rows, choose))

    def greedy(self) -> Node:
        return unwound(self._built(self._rows, lambda rows, _: greedy_arm(self._codes[rows], self._budget)))

    def floor(self) -> int:
        """A depth below which no tree has room for all the rows."""
        if end := self._end(self._rows):
            return end.depth
        found, served = split(self._codes, self._budget), self._served(self._rows)
        return self._floor(len(self._rows), found, served)

    def _served(self, rows: Ints) -> int:
        """The most of these rows that one last node serves."""
        if self._goal is Goal.IDENTIFY:
            return 1
        return int(self._good[rows].sum(axis=0, dtype=np.int32).max())

    def _capacity(self, depth: int, replies: int, served: int) -> int:
        if replies > 1:
            depth = min(depth, 40)
        if self._goal is not Goal.PULL:
            return int(served * replies**depth)
        return served * (depth if replies == 1 else (replies**depth - 1) // (replies - 1))

    def _floor(self, rows: int, found: Split, served: int) -> int:
        replies = int(found.parts.max())
        roomy = next(depth for depth in count(1) if self._capacity(depth, replies, served) >= rows)
        # Against its commonest reply, each arm removes the same rows whenever it is pulled.
        removed = np.sort(rows - found.largest.astype(np.int64))[::-1].cumsum()
        return max(roomy, 1 + int(removed.searchsorted(rows - (0 if self._goal is Goal.PULL else served))))

    def within(self, depth: int, effort: Effort) -> Node | None:
        """A tree of at most this depth, or None if there is none.

        Trees are mostly found among each node's first few arms, so the number tried grows by steps.
        """
        while True:
            width, self._was_cut = self._widths.setdefault(depth, 2), False
            tree = unwound(self._fit(self._rows, self._arms, depth, width, effort))
            if tree or not self._was_cut:
                return tree
            self._widths[depth] = width * 4 if width < len(self._arms) // 8 else _EVERY

    def _known(self, rows: Ints) -> _Known:
        key = rows.tobytes()
        if key not in self._cache:
            self._bytes += len(key) + 700
            if self._bytes > CACHE_BYTES:
                self._cache, self._bytes = {}, 0
            self._cache[key] = _Known()
        return self._cache[key]

    def _fit(self, rows: Ints, arms: Ints, depth: int, width: int, effort: Effort) -> Nested[Node | None]:
        if end := self._end(rows):
            return end if end.depth <= depth else None
        if depth <= (self._goal is Goal.PULL):
            return None
        known = self._known(rows)
        if known.lower > depth or (known.tree and known.tree.depth <= depth):
            return None if known.lower > depth else known.tree
        if known.tried[0] >= depth and known.tried[1] >= width:
            self._was_cut = True
            return None
        effort.spend(0.003 + len(rows) * len(arms) / 3e6)
        codes = self._codes[rows] if arms is self._arms else self._codes[rows][:, arms]
        found, served = split(codes, self._budget), self._served(rows)
        known.lower = self._floor(len(rows), found, served)
        if known.lower > depth or self._is_outlasted(codes, depth, served):
            known.lower = max(known.lower, depth + 1)
            return None
        fitting = found.largest <= min(
            self._capacity(depth - 1, int(found.parts.max()), served), len(rows) - 1
        )
        order = np.flatnonzero(fitting)[np.lexsort((found.largest[fitting], found.squares[fitting]))]
        useful = found.largest < len(rows)
        onward = arms[useful] if 2 * np.count_nonzero(useful) < len(arms) else arms
        cut_before, self._was_cut = self._was_cut, False
        seen: set[bytes] = set()
        for arm in arms[order].tolist():
            effort.spend(0.0005)
            parts = parts_of(self._codes[rows, arm], rows)
            if (shape := b"\xff\xff\xff\xff".join(sorted(part.tobytes() for part in parts))) in seen:
                continue
            if len(seen) >= width:
                self._was_cut = True
                break
            seen.add(shape)
            children = {}
            for part in parts:
                child = yield self._fit(part, onward, depth - 1, width, effort)
                if child is None:
                    break
                children[int(self._replies[part[0], arm])] = child
            else:
                known.tree, self._was_cut = pull(arm, children), cut_before
                return known.tree
        if self._was_cut:
            known.tried = (depth, width)
        else:
            known.lower = depth + 1
        self._was_cut |= cut_before
        return None

    def _is_outlasted(self, codes: Ints, depth: int, served: int) -> bool:
        """Whether the commonest replies keep some rows possible through any `depth` pulls."""
        if depth < 3 or codes.size > 50_000:
            return False
        removes = codes != commonest(codes, self._budget)
        spare = 0 if self._goal is Goal.PULL else served
        with suppress(Undecided):
            return Branching(removes).within(depth, Effort(3000, self._budget), spare) is None
        return False
