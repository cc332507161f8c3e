"""A proof that no tree is so shallow: against fixed replies if a cover shows it, and else arm by arm."""

import math
from contextlib import suppress

import numpy as np

from banditdim.formulations.problems import Decision, Goal
from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.documents import steps
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.certify import refute_cover
from banditdim.solver.engines.cover.search import search_cover
from banditdim.solver.engines.tree.bounds import counting_bound
from banditdim.solver.engines.tree.builder import Builder
from banditdim.solver.engines.tree.depth_limited import HardSet
from banditdim.solver.engines.tree.orbits import ArmOrbits, TreeSearch
from banditdim.solver.engines.tree.partitions import SETTLED, commonest
from banditdim.solver.kernels.hard_sets import NONE
from banditdim.solver.results.proofs import FalseBound, ProofStep
from banditdim.solver.search.anytime import until_decided
from banditdim.solver.search.budget import Budget, Effort, Undecided
from banditdim.solver.search.recursion import Recursion, trampoline

_FEW_CASES = 10
"""So many are simply listed. More are worth the search for the arms' orbits."""


def refute_tree(problem: Decision, depth: int, budget: Budget) -> ProofStep | None:
    builder = Builder(problem, budget)
    pulls = problem.pulls_before_last_node(depth)
    if pulls <= 0 or counting_bound(builder) > depth:
        return None
    step = _against_fixed_replies(builder, pulls)
    return step or trampoline(_ArmByArm(builder, pulls).refute(builder.rows, pulls, may_be_symmetric=True))


def _against_fixed_replies(builder: Builder, pulls: int) -> ProofStep | None:
    """If each arm always gives its commonest reply, the path through a tree has to cover the rows."""
    problem = builder.problem
    codes = np.where(problem.good, SETTLED, builder.codes)
    settles = codes != commonest(codes, builder.budget)
    # The leaf serves one row that is identified, or else those of one more arm.
    size, max_uncovered = (pulls, 1) if problem.goal is Goal.IDENTIFY else (pulls + 1, 0)
    # If the replies tell nothing then the tree is a cover, which the search has ruled out already.
    if not np.array_equal(settles, problem.good) and not _has_no_cover(
        settles, size, max_uncovered, builder.budget
    ):
        return None
    names = problem.table_rows(builder.rows)
    case = refute_cover(Incidence(settles), size, builder.budget, names, max_uncovered=max_uncovered)
    return ProofStep(steps.Adversary(replies=tuple(names[settles.argmin(axis=0)].tolist())), [case])


def _has_no_cover(hits: Bools, size: int, max_uncovered: int, budget: Budget) -> bool:
    """Whether the quick methods show that there is no such cover."""
    if hits.size > budget.strategy.adversary_cover_cells:
        return False
    if max_uncovered == 0:
        return until_decided(search_cover(Incidence(hits), budget, size, is_quick=True), size).lower > size
    with suppress(Undecided):
        return (
            Branching(hits).within(size, Effort(budget.strategy.pricing_steps, budget), max_uncovered) is None
        )
    return False


class _ArmByArm:
    """Each arm that has room for its parts keeps some rows together that do not fit.

    Those are named as the arm's whole part, by a row that gives its reply; or else listed, as a hard set.
    """

    def __init__(self, builder: Builder, pulls: int) -> None:
        self._builder = builder
        self._search = TreeSearch(builder, pulls + 1)
        self._shown: dict[tuple[bytes, int], ProofStep | None] = {}

    def refute(self, rows: Ints, pulls: int, may_be_symmetric: bool) -> Recursion[ProofStep | None]:
        if pulls == 1 and self._search.kernel.served == 1:
            return ProofStep(steps.Count())  # It is a step of its own, so that it is checked only once.
        hard = None
        symmetries = None
        if may_be_symmetric:
            with suppress(Undecided):
                hard = self._by_kernel(rows, pulls, self._search.trial_steps(rows))
            if hard is None or len(hard) > _FEW_CASES:
                orbits = self._search.orbits(rows)
                may_be_symmetric = bool(orbits.group)
                if orbits.group:
                    hard = yield from self._by_orbits(rows, pulls, orbits)
                    symmetries = orbits.group.cycles(orbits.distinct)
        if hard is None:
            hard = self._by_kernel(rows, pulls, math.inf)

        parts = [each for each in hard if self._is_whole_part(rows, each)]
        smaller = [each for each in hard if not self._is_whole_part(rows, each)]
        cases: list[ProofStep | None] = []
        for each in (*parts, *smaller):
            key = (each.rows.tobytes(), pulls - 1)
            if pulls > 1 and key not in self._shown:
                # Symmetries that a part has by the pulls so far, a hard set within it has lost.
                is_part = len(cases) < len(parts)
                self._shown[key] = yield self.refute(each.rows, pulls - 1, may_be_symmetric and is_part)
            cases.append(self._shown.get(key))

        table_rows = self._builder.problem.table_rows
        arms = tuple(each.arm for each in parts)
        replies = tuple(int(table_rows(each.rows)[0]) for each in parts)
        if symmetries is not None or not hard:
            return ProofStep(
                steps.Count(arms=arms or None, replies=replies or None, symmetries=symmetries), cases
            )
        sets = tuple(tuple(table_rows(each.rows).tolist()) for each in smaller)
        return ProofStep(steps.HardSets(arms=arms, replies=replies, sets=sets), cases)

    def _is_whole_part(self, rows: Ints, hard: HardSet) -> bool:
        if hard.arm == NONE:
            return False
        codes = self._builder.codes
        is_in_part = codes[rows, hard.arm] == codes[hard.rows[0], hard.arm]
        return bool(is_in_part.sum() == len(hard.rows))

    def _by_kernel(self, rows: Ints, pulls: int, max_steps: float) -> list[HardSet]:
        kernel = self._search.kernel
        if (
            kernel.first_pull(rows, pulls, self._builder.arm_count, Effort(max_steps, self._builder.budget))
            is not None
        ):
            raise FalseBound
        return kernel.used_at_root()

    def _by_orbits(self, rows: Ints, pulls: int, orbits: ArmOrbits) -> Recursion[list[HardSet]]:
        parts = []
        for arm in orbits.firsts:
            part = yield from self._search.obstacle(rows, arm, pulls, Effort(math.inf, self._builder.budget))
            if part is None:
                raise FalseBound
            parts.append(HardSet(part, arm))
        return parts
