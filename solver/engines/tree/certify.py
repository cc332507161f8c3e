"""A proof that no tree is so shallow: against fixed replies if a cover shows it, and else reply by reply."""

import math
from contextlib import suppress

import numpy as np

from banditdim.formulations.problems import Cover, Decision, Goal
from banditdim.instances.arrays import Ints
from banditdim.instances.errors import SolverError
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.certify import refute_cover
from banditdim.solver.engines.cover.search import search_cover
from banditdim.solver.engines.tree.bounds import counting_bound
from banditdim.solver.engines.tree.depth_limited import DepthLimited
from banditdim.solver.engines.tree.nodes import Builder
from banditdim.solver.engines.tree.partitions import commonest
from banditdim.solver.proofs import Step
from banditdim.solver.search.anytime import last_answer
from banditdim.solver.search.budget import Budget, Effort, Undecided
from banditdim.solver.search.recursion import Recursion, trampoline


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
    search, shown = DepthLimited(builder, pulls + 1), dict[tuple[bytes, int], Step | None]()

    def refute(rows: Ints, left: int) -> Recursion[Step | None]:
        if (obstacles := search.obstacles_to(rows, left)) is None:
            raise SolverError("A bound that a search reported is false: its proof ran into a shallower tree.")
        arms, givers, cycles = obstacles
        cases = []
        for arm, giver in zip(arms, givers, strict=True):
            part = rows[builder.codes[rows, arm] == builder.codes[giver, arm]]
            if (key := (part.tobytes(), left - 1)) not in shown:
                shown[key] = (yield refute(part, left - 1)) if left > 1 else None
            cases.append(shown[key])
        arguments = {"arms": arms, "replies": names[givers].tolist()} | (
            {"symmetries": cycles} if cycles else {}
        )
        return Step("count", arguments, cases) if arms else None

    return trampoline(refute(builder.rows, pulls))
