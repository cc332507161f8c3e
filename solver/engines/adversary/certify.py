"""A proof that no set has a larger ratio.

It follows the search on all arms, with whole weights at each leaf.
"""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.models import packing_model
from banditdim.formulations.problems import Adversary
from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.backends.highs import Program
from banditdim.solver.documents import steps
from banditdim.solver.documents.values import Words
from banditdim.solver.engines.adversary.replies import Decisions, Replies
from banditdim.solver.results.proofs import FalseBound, ProofStep
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.search.weights import FINE, roundings


@dataclass(frozen=True, eq=False)
class _Subproblem:
    """The sets of `allowed` rows that hold those `taken`, with k from `least_k` to `most_k`."""

    least_k: int
    most_k: int
    allowed: Bools
    taken: Bools
    decisions: Decisions

    @property
    def is_free(self) -> Bools:
        return self.allowed & ~self.taken


@dataclass(frozen=True, eq=False)
class _Prices:
    """Whole prices on the arms, in parts of `unit`, which bound the size of a set.

    A row's gain is what the prices of its arms leave of a unit. For each k of the subproblem, `slacks` says
    by how much the bound reaches what is needed.
    """

    unit: int
    prices: Ints
    gains: Ints
    slacks: Ints

    @property
    def closed(self) -> int:
        """How many of the first values of k they rule out."""
        return int(np.append(self.slacks >= 0, True).argmax())

    def rule(self, drop: Words | None = None, take: Words | None = None) -> steps.ArmWeights:
        arms = np.flatnonzero(self.prices)
        weights = tuple(self.prices[arms].tolist())
        return steps.ArmWeights(
            unit=self.unit, arms=tuple(arms.tolist()), weights=weights, drop=drop, take=take
        )


def refute_on_all_arms(problem: Adversary, ratio: Fraction, budget: Budget) -> ProofStep:
    count = len(problem.good)
    decisions = Decisions({}, (), budget.strategy.max_levels_without_symmetry)
    root = _Subproblem(1, count, np.ones(count, bool), np.zeros(count, bool), decisions)
    return trampoline(_Prover(Replies(problem, budget), ratio, budget).refute(root))


class _Prover:
    def __init__(self, replies: Replies, ratio: Fraction, budget: Budget) -> None:
        self._replies = replies
        self._budget = budget
        self._needed = np.array([int(ratio * k) + 1 for k in range(replies.count + 1)])
        self._program: Program | None = None
        self._program_is_for: tuple[int, Decisions] | None = None

    def refute(self, node: _Subproblem) -> Recursion[ProofStep]:
        self._budget.check()
        k = node.least_k
        least_left = int(self._needed[k]) - k
        settles = self._replies.settles(node.decisions, least_left)
        amounts, duals = self._relaxation(node, settles)
        prices = self._best_prices(node, settles, duals)
        if prices.closed > 0:
            step = ProofStep(prices.rule())
            last = k + prices.closed - 1
            if last == node.most_k:
                return step
            rest = yield self.refute(replace(node, least_k=last + 1))
            return ProofStep(steps.Range(at=last), [step, rest])

        arm = self._replies.overloaded(amounts / k, node.decisions.decided, least_left)
        if arm is not None:
            return (yield from self._by_replies(node, arm, amounts, least_left))
        if k < node.most_k:
            at_k = yield self.refute(replace(node, most_k=k))
            above_k = yield self.refute(replace(node, least_k=k + 1))
            return ProofStep(steps.Range(at=k), [at_k, above_k])
        return (yield from self._by_rows(node, settles, amounts, prices))

    def _by_replies(
        self, node: _Subproblem, arm: int, amounts: Floats, least_left: int
    ) -> Recursion[ProofStep]:
        decisions = node.decisions
        if not node.is_free.all():  # The symmetries know nothing of rows that are fixed.
            decisions = replace(decisions, max_levels=0)
        branches, group = self._replies.branches(decisions, arm, amounts, least_left)
        cases = []
        for branch in branches:
            cases.append((yield self.refute(replace(node, decisions=branch))))
        replies = tuple(branch.decided[arm] for branch in branches)
        symmetries = group.cycles(np.arange(self._replies.arms)) if group else None
        return ProofStep(steps.Replies(arm=arm, replies=replies, symmetries=symmetries), cases)

    def _by_rows(
        self, node: _Subproblem, settles: Bools, amounts: Floats, prices: _Prices
    ) -> Recursion[ProofStep]:
        """Fix each row whose other choice would cost more than the slack. Then branch on one."""
        dropped = node.is_free & (-prices.gains > prices.slacks[0])
        taken = node.is_free & (prices.gains > prices.slacks[0])
        node = replace(node, allowed=node.allowed & ~dropped, taken=node.taken | taken)
        if not node.is_free.any():
            raise FalseBound

        doubts = np.minimum(amounts, 1 - amounts).clip(0) * settles.sum(axis=1)
        row = int(np.where(node.is_free, doubts, -1).argmax())
        is_row = np.arange(len(doubts)) == row
        with_row = yield self.refute(replace(node, taken=node.taken | is_row))
        without_row = yield self.refute(replace(node, allowed=node.allowed & ~is_row))
        step = ProofStep(steps.BranchOnRow(row=row), [with_row, without_row])
        if not dropped.any() and not taken.any():
            return step
        drop = tuple(np.flatnonzero(dropped).tolist())
        take = tuple(np.flatnonzero(taken).tolist())
        return ProofStep(prices.rule(drop, take), [step])

    def _relaxation(self, node: _Subproblem, settles: Bools) -> tuple[Floats, Floats]:
        """Amounts of the rows, and prices of the arms. While only rows are fixed, one LP goes on."""
        loads = settles[node.taken].sum(axis=0)
        if loads.max() > node.least_k:  # The LP has no solution, which a high price on that arm shows.
            duals = np.zeros(len(loads))
            duals[loads.argmax()] = len(settles)
            return node.taken.astype(float), duals
        if self._program is None or self._program_is_for != (node.least_k, node.decisions):
            self._program = Program(packing_model(settles, node.least_k))
            self._program_is_for = (node.least_k, node.decisions)
        self._program.set_bounds(node.taken.astype(float), node.allowed.astype(float))
        return self._program.optimum(self._budget)

    def _best_prices(self, node: _Subproblem, settles: Bools, duals: Floats) -> _Prices:
        """The shortest of those that rule out most; or the finest, if none rules out anything."""
        sizes = np.arange(node.least_k, node.most_k + 1)
        candidates = []
        for unit, prices in roundings(duals, FINE):
            prices = prices.clip(max=2**31)
            gains = (unit - Incidence(settles.T).loads(prices)) * node.allowed
            most_gained = gains[node.taken | (gains > 0)].sum()
            slacks = sizes * prices.sum() + most_gained - unit * self._needed[sizes]
            candidates.append(_Prices(unit, prices, gains, slacks))
            if candidates[-1].closed == len(sizes):
                break
        best = max(candidates, key=lambda each: each.closed)
        return best if best.closed > 0 else candidates[-1]
