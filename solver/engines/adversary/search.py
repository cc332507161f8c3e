"""The adversary engine: the set of rows that no pull settles quickly.

A set has k(G) ≤ k exactly if each arm has a reply that settles at most k of its rows. So both searches branch
on replies, and bound |G| by a packing LP. They differ in which arms are its constraints.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import Adversary
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.engines.adversary.all_arms import search_all_arms
from banditdim.solver.engines.adversary.certify import refute_on_all_arms
from banditdim.solver.engines.adversary.incumbent import AdversaryAnswer, Incumbent
from banditdim.solver.engines.adversary.ladder import descend, refute_on_decided_arms
from banditdim.solver.engines.cover.greedy import greedy_cover
from banditdim.solver.results.proofs import ProofStep
from banditdim.solver.search.anytime import Search, Value
from banditdim.solver.search.budget import Budget, Undecided
from banditdim.solver.search.strategy import CALL

_STEPS_OF_A_FULL_LP = 2000 * CALL
_STEPS_FOR_A_CELL = 200
"""About what a node of the search on all arms costs: so much, and so much more for each cell."""


def search_adversary(
    problem: Adversary, budget: Budget, known_upper: Value | None = None
) -> Search[AdversaryAnswer]:
    upper: Value = len(greedy_cover(Incidence(problem.good), budget))
    if known_upper is not None:
        upper = min(upper, known_upper)
    incumbent = Incumbent(AdversaryAnswer((0,), Fraction(1), Fraction(upper)))
    yield incumbent.best
    for _ in _both_searches(problem, incumbent, budget):
        yield incumbent.best
    yield incumbent.best


def _both_searches(problem: Adversary, incumbent: Incumbent, budget: Budget) -> Iterator[object]:
    """The search on all arms begins. If the table suits the other, that then gets most of the steps."""
    strategy = budget.strategy
    on_all_arms = search_all_arms(problem, incumbent, budget)
    if problem.good.size <= strategy.greedy_haystack_cells:
        while not next(on_all_arms):
            yield None
    else:
        _offer_a_pair(problem, incumbent)
    yield None

    steps_of_a_node = _STEPS_OF_A_FULL_LP + _STEPS_FOR_A_CELL * problem.good.size
    for _ in zip(range(strategy.full_lps_at_first // steps_of_a_node), on_all_arms, strict=False):
        yield None
    if incumbent.best.lower < strategy.small_haystack and _has_telling_replies(problem):
        incumbent.best = replace(incumbent.best, is_by_decided_arms=True)
        full_lps = 0
        for steps in descend(problem, incumbent, budget):
            yield None
            while (full_lps + 1) * steps_of_a_node <= steps * strategy.full_lp_share:
                full_lps += 1
                yield next(on_all_arms, None)
        yield None
    yield from on_all_arms


def _offer_a_pair(problem: Adversary, incumbent: Incumbent) -> None:
    """If two rows share no good arm, then each arm has a reply that leaves one of them."""
    others = np.flatnonzero(~problem.good[:, problem.good[0]].any(axis=1))
    if len(others) > 0:
        incumbent.offer(np.array([0, others[0]]), Fraction(2))


def _has_telling_replies(problem: Adversary) -> bool:
    """Whether some arm has two. If none has, as on a 0/1 table, the full LP needs no branch on a reply."""
    first_reply = problem.replies[problem.good.argmin(axis=0), np.arange(problem.good.shape[1])]
    return bool(((problem.replies != first_reply) & ~problem.good).any())


def refute_subset(problem: Adversary, found: AdversaryAnswer, ratio: Fraction, budget: Budget) -> ProofStep:
    """A proof that no set has a larger ratio, by the search that `found` the bound."""
    if found.is_by_decided_arms:
        with suppress(Undecided):
            return refute_on_decided_arms(problem, ratio, budget)
    return refute_on_all_arms(problem, ratio, budget)
