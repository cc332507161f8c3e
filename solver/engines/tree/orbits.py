"""The search for a tree, with one arm tried for each orbit.

The kernel takes the sets that are quick, or have no symmetry.
"""

import math
from dataclasses import dataclass

import numpy as np

from banditdim.instances.arrays import Ints
from banditdim.instances.table.scale import MISSING, rank_type
from banditdim.solver.engines.tree.builder import Builder
from banditdim.solver.engines.tree.depth_limited import DepthLimited
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.engines.tree.partitions import SETTLED, split
from banditdim.solver.search.budget import Effort, Undecided
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.search.strategy import CALL
from banditdim.solver.symmetry import PermutationGroup, symmetries

_WIDENING = 4


@dataclass(frozen=True, eq=False)
class ArmOrbits:
    """On a set of rows. The `group` permutes the `distinct` arms, which are the first of each set of equals.

    `firsts` has one arm of each orbit, the most even first.
    """

    distinct: Ints
    group: PermutationGroup
    firsts: list[int]


class TreeSearch:
    def __init__(self, builder: Builder, deepest: int) -> None:
        self.builder = builder
        self.kernel = DepthLimited(builder, deepest)
        self._strategy = builder.budget.strategy
        self._all_arms = builder.arm_count
        self._beam_width_for: dict[int, int] = {}
        self._orbits: dict[bytes, ArmOrbits] = {}
        self._left_by: dict[bytes, tuple[ArmOrbits, int]] = {}
        self._known: dict[tuple[bytes, int], int | None] = {}

    def within(self, depth: int, effort: Effort) -> Node | None:
        """A tree of at most this depth, or None if there is none.

        Trees are mostly found among each node's first few arms, so the number tried grows by steps.
        """
        builder = self.builder
        pulls = builder.problem.pulls_before_last_node(depth)
        end = builder.last_node(builder.rows)
        if pulls < 1 or end is not None:
            return end if pulls >= 0 else None
        while True:
            beam_width = self._beam_width_for.setdefault(pulls, self._strategy.first_beam_width)
            arm = self._first_pull(builder.rows, pulls, beam_width, effort)
            if arm is not None:
                return self._built(arm, pulls, beam_width)
            if beam_width >= self._all_arms or not self.kernel.was_cut:
                return None
            self._beam_width_for[pulls] = self._wider(beam_width)

    def _wider(self, beam_width: int) -> int:
        if (
            2 * _WIDENING * beam_width >= self._all_arms
            or _WIDENING * beam_width > self._strategy.last_beam_width
        ):
            return self._all_arms
        if beam_width > self._strategy.first_beam_width and self.orbits(self.builder.rows).group:
            return self._all_arms  # Only the full search uses the symmetries.
        return _WIDENING * beam_width

    def _built(self, root: int, pulls: int, beam_width: int) -> Node:
        """The search keeps no trees, so it is asked again at each node, and mostly knows the answer."""
        effort = Effort(math.inf, self.builder.budget)

        def rule(rows: Ints, made: int, _: int) -> int:
            if made == 0:
                return root
            for tried in (min(beam_width, self._strategy.first_beam_width), beam_width, self._all_arms):
                arm = self._first_pull(rows, pulls - made, tried, effort)
                if arm is not None:
                    return arm
            raise AssertionError("a part of a set that fits has no tree")

        return self.builder.built(rule)

    def _first_pull(self, rows: Ints, pulls: int, beam_width: int, effort: Effort) -> int | None:
        if beam_width < self._all_arms:
            return self.kernel.first_pull(rows, pulls, beam_width, effort)
        return trampoline(self.fit(rows, pulls, effort))

    def fit(self, rows: Ints, pulls: int, effort: Effort) -> Recursion[int | None]:
        """The first arm of a tree with so many pulls before its leaves, or None.

        Any, if one node will do.
        """
        if pulls == 0 or len(rows) == 1:
            return 0 if self.builder.last_node(rows) else None
        key = (rows.tobytes(), pulls)
        if key not in self._known:
            held = len(self._known) * 2 * (300 + rows.nbytes) + len(self._orbits) * 100 * self._all_arms
            if held > self._strategy.cache_bytes / 4:
                self._known.clear()
                self._orbits.clear()
                self._left_by.clear()
            arm = yield from self._search(rows, pulls, effort)
            self._known[key] = arm
        return self._known[key]

    def trial_steps(self, rows: Ints) -> int:
        """The kernel first gets about as long as finding the symmetries would take."""
        return self._strategy.before_symmetry * (2000 * CALL + 30 * len(rows) * self._all_arms)

    def _search(self, rows: Ints, pulls: int, effort: Effort) -> Recursion[int | None]:
        if rows.tobytes() not in self._orbits:
            trial = Effort(self.trial_steps(rows), effort.budget)
            effort.spend(int(trial.steps) + 30 * CALL)
            try:
                return self.kernel.first_pull(rows, pulls, self._all_arms, trial)
            except Undecided:
                pass
            finally:
                effort.steps += max(trial.steps, 0)
        orbits = self.orbits(rows)
        if not orbits.group:
            return self.kernel.first_pull(rows, pulls, self._all_arms, effort)
        if self.builder.last_node(rows):
            return 0
        for arm in orbits.firsts:
            obstacle = yield from self.obstacle(rows, arm, pulls, effort)
            if obstacle is None:
                return arm
        return None

    def obstacle(self, rows: Ints, arm: int, pulls: int, effort: Effort) -> Recursion[Ints | None]:
        """A part that the arm leaves and that does not fit, if there is one."""
        orbits = self.orbits(rows)
        for part in self.builder.parts(rows, arm):
            if len(part) <= pulls:  # Each pull can be rid of one row.
                break
            self._left_by[part.tobytes()] = (orbits, arm)
            root = yield self.fit(part, pulls - 1, effort)
            if root is None:
                return part
        return None

    def orbits(self, rows: Ints) -> ArmOrbits:
        key = rows.tobytes()
        if key not in self._orbits:
            self._orbits[key] = self._find_orbits(rows)
        return self._orbits[key]

    def _find_orbits(self, rows: Ints) -> ArmOrbits:
        problem = self.builder.problem
        codes = self.builder.codes[rows]
        # Each arm has its own codes, so the symmetries are those of the replies themselves.
        cells = problem.replies[rows].astype(rank_type(2 * (int(problem.replies.max()) + 2 - MISSING)))
        cells += 1 - MISSING
        cells[codes == SETTLED] = 0
        cells *= 2
        cells += problem.good[rows]
        kinds: dict[bytes, int] = {}
        kind_of = np.array([kinds.setdefault(column.tobytes(), len(kinds)) for column in cells.T.copy()])
        distinct = np.unique(kind_of, return_index=True)[1]
        group = self._inherited(rows, distinct, kind_of) or symmetries(
            cells.take(distinct, axis=1), self.builder.budget
        )
        if not group:
            return ArmOrbits(distinct, group, [])
        firsts = distinct[np.unique(group.orbits)]
        splits = split(codes[:, firsts], self.builder.budget)
        order = splits.squares.argsort(kind="stable")
        useful = order[splits.largest[order] < len(rows)]
        return ArmOrbits(distinct, group, firsts[useful].tolist())

    def _inherited(self, rows: Ints, distinct: Ints, kind_of: Ints) -> PermutationGroup | None:
        """A symmetry that fixes the arm which was pulled keeps each of its parts."""
        if rows.tobytes() not in self._left_by:
            return None
        larger, arm = self._left_by[rows.tobytes()]
        stabiliser = larger.group.stabiliser(int(larger.distinct.searchsorted(arm)))
        images = larger.distinct[stabiliser.generators[:, larger.distinct.searchsorted(distinct)]]
        return PermutationGroup.of(kind_of[images])
