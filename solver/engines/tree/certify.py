"""A proof that no tree is so shallow: against fixed replies if a cover shows it, and else reply by reply."""

import math
from contextlib import suppress

import numpy as np

from banditdim.formulations.problems import Cover, Decision, Goal
from banditdim.instances.arrays import Ints
from banditdim.instances.errors import SolverError
from banditdim.solver.engines.cover.branch_and_bound import refute_cover
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.search import search_cover
from banditdim.solver.engines.tree.bounds import counting_bound
from banditdim.solver.engines.tree.nodes import Builder
from banditdim.solver.engines.tree.orbits import TreeSearch
from banditdim.solver.engines.tree.partitions import commonest
from banditdim.solver.proofs import Step
from banditdim.solver.search.anytime import last_answer
from banditdim.solver.search.budget import Budget, Effort, Undecided
from banditdim.solver.search.recursion import Recursion, trampoline

_FALSE = "A bound that a search reported is false: its proof ran into a shallower tree."
_FEW_ARMS = 10


def refute_tree(problem: Decision, depth: int, budget: Budget) -> Step | None:
    builder, pulls = Builder(problem, budget), depth - (problem.goal is Goal.PULL)
    names = builder.rows if problem.rows is None else problem.rows
    if pulls <= 0 or counting_bound(builder) > depth:
        return None
    return _against_fixed_replies(builder, pulls, names) or _reply_by_reply(builder, pulls, names)


def _against_fixed_replies(builder: Builder, pulls: int, names: Ints) -> Step | None:
    problem, budget = builder.problem, builder.budget
    codes = builder.codes * ~problem.good
    left = (codes == commonest(codes, budget)) & ~problem.good
    size, spare = (pulls, 1) if problem.goal is Goal.IDENTIFY else (pulls + 1, 0)
    if np.array_equal(~left, problem.good):  # The replies tell nothing, so the tree is a cover.
        holds = True
    elif left.size > budget.strategy.adversary_cover_cells:
        holds = False
    elif spare:
        holds = False
        with suppress(Undecided):
            holds = (
                Branching(~left).within(size, Effort(budget.strategy.pricing_steps, budget), spare) is None
            )
    else:
        search = search_cover(Cover(~left), budget, size, spared=math.inf)
        holds = last_answer(search, lambda found: not found.lower <= size < found.upper).lower > size
    if not holds:
        return None
    replies = {"replies": names[left.argmax(axis=0)].tolist()}
    return Step("adversary", replies, [refute_cover(~left, size, budget, names, spare=spare)])


def _reply_by_reply(builder: Builder, pulls: int, names: Ints) -> Step | None:
    search, shown = TreeSearch(builder, pulls + 1), dict[tuple[bytes, int], Step | None]()
    width, codes, effort = builder.codes.shape[1], builder.codes, Effort(math.inf, builder.budget)

    def refute(rows: Ints, left: int, may_be_symmetric: bool) -> Recursion[Step | None]:
        """Few arms are simply listed. Many are worth the search for their orbits."""
        arms: list[int] | None = None
        with suppress(Undecided):
            steps = (
                builder.budget.strategy.before_symmetry * 30 * codes[rows].size
                if may_be_symmetric
                else math.inf
            )
            if search.kernel.first_pull(rows, left, width, Effort(steps, builder.budget)) is not None:
                raise SolverError(_FALSE)
            arms = np.flatnonzero(search.kernel.obstacles >= 0).tolist()
            givers, arguments = search.kernel.obstacles[arms].tolist(), {}
        if may_be_symmetric and (arms is None or len(arms) > _FEW_ARMS):
            if not (choices := search.choices(rows)).group:
                step: Step | None = yield refute(rows, left, False)
                return step
            arms, givers, arguments = choices.arms, [], {"symmetries": choices.group.cycles(choices.distinct)}
            for arm in arms:
                if (part := (yield from search.obstacle(rows, arm, left, effort))) is None:
                    raise SolverError(_FALSE)
                givers.append(int(part[0]))
        cases = []
        for arm, giver in zip(arms or (), givers, strict=True):
            part = rows[codes[rows, arm] == codes[giver, arm]]
            if (key := (part.tobytes(), left - 1)) not in shown:
                shown[key] = (yield refute(part, left - 1, may_be_symmetric)) if left > 1 else None
            cases.append(shown[key])
        return (
            Step("count", {"arms": arms, "replies": names[givers].tolist()} | arguments, cases)
            if arms
            else None
        )

    return trampoline(refute(builder.rows, pulls, True))
