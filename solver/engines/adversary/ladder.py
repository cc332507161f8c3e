"""A ladder of targets for the search on decided arms. Each rung that is refuted is an upper bound.

A rung costs several times as much as the one above it, so the whole ladder costs little more than its last.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import Adversary
from banditdim.instances.table.scale import MISSING
from banditdim.solver.engines.adversary.decided_arms import BetterSet, Refutation
from banditdim.solver.engines.adversary.incumbent import AdversaryAnswer, Incumbent
from banditdim.solver.engines.adversary.small_programs import SmallPrograms
from banditdim.solver.results.proofs import FalseBound, ProofStep
from banditdim.solver.search.budget import Budget, OutOfTime, Undecided
from banditdim.solver.search.recursion import trampoline, with_pauses
from banditdim.solver.search.strategy import CALL
from banditdim.solver.symmetry import PermutationGroup, symmetries

_STEPS_OF_A_NODE = 100 * CALL
"""Outside the kernels."""


def descend(problem: Adversary, incumbent: Incumbent, budget: Budget) -> Iterator[int]:
    """After each node, the steps taken so far. It ends early if the value is too large for its LPs."""
    programs = SmallPrograms(problem, budget)
    group = _group_of(problem, budget)
    refutation = Refutation(programs, budget, writes_steps=False)
    nodes = 0
    while (
        incumbent.best.lower < incumbent.best.upper and incumbent.best.lower < budget.strategy.small_haystack
    ):
        target = _next_rung(incumbent.best)
        try:
            for _ in with_pauses(refutation.of(target, group)):
                nodes += 1
                yield programs.work + nodes * _STEPS_OF_A_NODE
                if not incumbent.best.lower <= target < incumbent.best.upper:
                    break  # The other search has settled this rung.
            else:
                incumbent.bound_by(target, is_by_decided_arms=True)
        except BetterSet as better:
            incumbent.offer(better.rows, programs.ratio_of(better.rows))
        except Undecided:
            return


def _next_rung(best: AdversaryAnswer) -> Fraction:
    """Down by wholes, halves and thirds to the lower bound. From 2, they are 4, 3, 5/2, 7/3 and 2."""
    next_above = [Fraction(math.floor(best.lower * parts) + 1, parts) for parts in (1, 2, 3)]
    rungs = [next_above[0] + 1, *next_above, best.lower]
    return next(rung for rung in rungs if rung < best.upper)


def refute_on_decided_arms(problem: Adversary, ratio: Fraction, budget: Budget) -> ProofStep:
    """The same search, with its steps. It may be `Undecided`."""
    refutation = Refutation(SmallPrograms(problem, budget), budget, writes_steps=True)
    try:
        proof = trampoline(refutation.of(ratio, _group_of(problem, budget)))
    except BetterSet:
        raise FalseBound from None
    assert proof is not None
    return proof


def _group_of(problem: Adversary, budget: Budget) -> PermutationGroup:
    """Only exact replies can be banned, so windows have no use for symmetries."""
    if problem.lowest is None or np.array_equal(problem.lowest, np.arange(len(problem.lowest))):
        with suppress(OutOfTime):
            return symmetries(np.where(problem.good, MISSING - 1, problem.replies), budget.share(1 / 2))
    return PermutationGroup.trivial(problem.good.shape[1])
