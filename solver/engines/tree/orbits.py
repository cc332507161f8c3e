"""The search for a tree, with one arm tried for each orbit. The kernel takes the sets that are quick, or have
no symmetry.
"""

import math
from dataclasses import dataclass

import numpy as np

from banditdim.formulations.problems import Goal
from banditdim.instances.arrays import Ints
from banditdim.solver.engines.tree.depth_limited import DepthLimited
from banditdim.solver.engines.tree.nodes import Builder, Node
from banditdim.solver.engines.tree.partitions import parts_of, split
from banditdim.solver.search.budget import Effort, Undecided
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.search.strategy import CALL
from banditdim.solver.symmetry import PermutationGroup, symmetries


@dataclass(frozen=True, eq=False)
class Choices:
    """The `distinct` arms are the first of each set of equal ones. `arms` has one of each orbit, the most
    even first.
    """

    distinct: Ints
    group: PermutationGroup
    arms: list[int]


class TreeSearch:
    def __init__(self, builder: Builder, deepest: int) -> None:
        self.builder, self.kernel, self._strategy = (
            builder,
            DepthLimited(builder, deepest),
            builder.budget.strategy,
        )
        self._width = builder.codes.shape[1]
        self._widths: dict[int, int] = {}
        self._choices: dict[bytes, Choices] = {}
        self._known: dict[tuple[bytes, int], int | None] = {}

    def within(self, depth: int, effort: Effort) -> Node | None:
        """A tree of at most this depth, or None if there is none.

        Trees are mostly found among each node's first few arms, so the number tried grows by steps.
        """
        builder, pulls = self.builder, depth - (self.builder.problem.goal is Goal.PULL)
        if pulls < 1 or builder.last_node(builder.rows):
            return builder.last_node(builder.rows) if pulls >= 0 else None
        width = self._widths.setdefault(pulls, self._strategy.first_width)
        while (arm := self._first_pull(builder.rows, pulls, width, effort)) is None:
            if width >= self._width or not self.kernel.was_cut:
                return None
            is_last = 8 * width >= self._width or (width > self._strategy.first_width and self.is_symmetric)
            width = self._widths[pulls] = self._width if is_last else 4 * width

        def choose(rows: Ints, made: int, _: int) -> int:
            found = None if made else arm
            for tried in (min(width, self._strategy.first_width), width, self._width):
                if found is None:
                    found = self._first_pull(rows, pulls - made, tried, Effort(math.inf, effort.budget))
            assert found is not None
            return found

        return builder.built(choose)

    @property
    def is_symmetric(self) -> bool:
        return bool(self.choices(self.builder.rows).group)

    def _first_pull(self, rows: Ints, pulls: int, width: int, effort: Effort) -> int | None:
        if width < self._width:
            return self.kernel.first_pull(rows, pulls, width, effort)
        return trampoline(self.fit(rows, pulls, effort))

    def fit(self, rows: Ints, pulls: int, effort: Effort) -> Recursion[int | None]:
        """The first arm of a tree with so many pulls before its last nodes, or None. Any, if one node
        suffices.
        """
        if not pulls or len(rows) == 1:
            return 0 if self.builder.last_node(rows) else None
        if (key := (rows.tobytes(), pulls)) not in self._known:
            if (
                len(self._known) * (300 + rows.nbytes) + len(self._choices) * 100 * self._width
                > self._strategy.cache_bytes / 4
            ):
                self._known, self._choices = {}, {}
            found = yield from self._search(rows, pulls, effort)
            self._known[key] = found
        return self._known[key]

    def _search(self, rows: Ints, pulls: int, effort: Effort) -> Recursion[int | None]:
        if rows.tobytes() not in self._choices:
            # The kernel first gets about as long as finding the symmetries would take.
            steps = self._strategy.before_symmetry * (2000 * CALL + 30 * len(rows) * self._width)
            effort.spend(steps)
            try:
                return self.kernel.first_pull(rows, pulls, self._width, trial := Effort(steps, effort.budget))
            except Undecided:
                pass
            finally:
                effort.steps += max(trial.steps, 0) - 30 * CALL
        if not (choices := self.choices(rows)).group:
            return self.kernel.first_pull(rows, pulls, self._width, effort)
        if self.builder.last_node(rows):
            return 0
        for arm in choices.arms:
            if (yield from self.obstacle(rows, arm, pulls, effort)) is None:
                return arm
        return None

    def obstacle(self, rows: Ints, arm: int, pulls: int, effort: Effort) -> Recursion[Ints | None]:
        """A part that the arm leaves and that does not fit, if there is one."""
        for part in parts_of(self.builder.codes[rows, arm], rows):
            if len(part) > pulls and (yield self.fit(part, pulls - 1, effort)) is None:
                return part
        return None

    def choices(self, rows: Ints) -> Choices:
        if (key := rows.tobytes()) not in self._choices:
            problem, budget, codes = self.builder.problem, self.builder.budget, self.builder.codes[rows]
            cells = (2 * (problem.replies[rows].astype(np.int32) + 2)) * (codes > 0) + problem.good[rows]
            first = {column.tobytes(): arm for arm, column in reversed(list(enumerate(cells.T.copy())))}
            distinct = np.array(sorted(first.values()))
            group = symmetries(cells[:, distinct], budget)
            arms = distinct[np.unique(group.orbits)] if group else distinct[:1]
            found = split(codes[:, arms], budget)
            order = found.squares.argsort(kind="stable")
            self._choices[key] = Choices(
                distinct, group, arms[order[found.largest[order] < len(rows)]].tolist()
            )
        return self._choices[key]
