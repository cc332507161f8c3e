"""A proof that no set of rows has a larger ratio. It follows the search, with whole weights at each leaf."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.models import packing_model
from banditdim.formulations.problems import Adversary
from banditdim.instances.arrays import Bools, Floats, Ints
from banditdim.instances.errors import SolverError
from banditdim.solver.backends.highs import Program
from banditdim.solver.engines.adversary.replies import Given, Replies
from banditdim.solver.proofs import Step
from banditdim.solver.search.budget import Budget
from banditdim.solver.search.recursion import Recursion, trampoline


@dataclass(frozen=True, eq=False)
class _Claim:
    least: int
    most: int
    allowed: Bools
    taken: Bools
    given: Given


def refute_subset(problem: Adversary, ratio: Fraction, budget: Budget) -> Step:
    count = len(problem.good)
    claim = _Claim(
        1,
        count,
        np.ones(count, bool),
        np.zeros(count, bool),
        Given({}, (), budget.strategy.symmetry_patience),
    )
    return trampoline(_Prover(Replies(problem, budget), ratio, budget).refute(claim))


class _Prover:
    def __init__(self, replies: Replies, ratio: Fraction, budget: Budget) -> None:
        self._replies, self._budget = replies, budget
        self._needed = np.array([int(ratio * k) + 1 for k in range(replies.count + 1)])
        self._held: tuple[object, Program] | None = None

    def refute(self, claim: _Claim) -> Recursion[Step]:
        self._budget.check()
        k, unsettled = claim.least, int(self._needed[claim.least]) - claim.least
        settles = self._replies.settles(claim.given, unsettled)
        amounts, prices = self._relaxation(claim, settles)
        arguments, gains, slacks = self._weights(claim, settles, prices)
        if slacks[0] < 0:
            if (slacks < 0).all():
                return Step("weights", arguments)
            last = k + int((slacks >= 0).argmax()) - 1
            return Step(
                "range",
                {"at": last},
                [Step("weights", arguments), (yield self.refute(replace(claim, least=last + 1)))],
            )
        if (arm := self._replies.overloaded(amounts / k, claim.given.decided, unsettled)) is not None:
            is_whole = claim.allowed.all() and not claim.taken.any()
            (branches, group), cases = (
                self._replies.branches(
                    claim.given if is_whole else replace(claim.given, patience=0), arm, amounts, unsettled
                ),
                [],
            )
            for given in branches:
                cases.append((yield self.refute(replace(claim, given=given))))
            alike = {"symmetries": group.cycles(np.arange(settles.shape[1]))} if group else {}
            return Step(
                "replies", {"arm": arm, "replies": [each.decided[arm] for each in branches]} | alike, cases
            )
        if k < claim.most:
            cases = [
                (yield self.refute(replace(claim, most=k))),
                (yield self.refute(replace(claim, least=k + 1))),
            ]
            return Step("range", {"at": k}, cases)
        is_free = claim.allowed & ~claim.taken
        drop, take = is_free & (-gains > slacks[0]), is_free & (gains > slacks[0])
        claim = replace(claim, allowed=claim.allowed & ~drop, taken=claim.taken | take)
        step = yield from self._branched(claim, settles, amounts)
        fixed = {"drop": np.flatnonzero(drop).tolist(), "take": np.flatnonzero(take).tolist()}
        return Step("weights", arguments | fixed, [step]) if (drop | take).any() else step

    def _branched(self, claim: _Claim, settles: Bools, amounts: Floats) -> Recursion[Step]:
        doubts = (np.minimum(amounts, 1 - amounts).clip(0) * settles.sum(axis=1) + 1e-9) * (
            claim.allowed & ~claim.taken
        )
        if not doubts.any():
            raise SolverError("A bound that a search reported is false: its proof ran into a larger set.")
        row = np.arange(len(doubts)) == doubts.argmax()
        cases = [(yield self.refute(replace(claim, taken=claim.taken | row)))]
        cases.append((yield self.refute(replace(claim, allowed=claim.allowed & ~row))))
        return Step("branch", {"row": int(row.argmax())}, cases)

    def _relaxation(self, claim: _Claim, settles: Bools) -> tuple[Floats, Floats]:
        """Amounts of the rows, and prices of the arms. While only rows are fixed, one LP goes on from its
        last basis.
        """
        loads = settles[claim.taken].sum(axis=0)
        if loads.max() > claim.least:
            return claim.taken.astype(float), (np.arange(len(loads)) == loads.argmax()) * float(len(settles))
        if self._held is None or self._held[0] != (claim.least, claim.given):
            self._held = (
                (claim.least, claim.given),
                Program(packing_model(settles, claim.least, 1, integral=False)),
            )
        self._held[1].set_bounds(claim.taken.astype(float), claim.allowed.astype(float))
        solution = self._held[1].solve(self._budget)
        assert solution.values is not None and solution.duals is not None
        return solution.values, solution.duals.clip(0)

    def _weights(self, claim: _Claim, settles: Bools, prices: Floats) -> tuple[dict[str, object], Ints, Ints]:
        """The step's arguments, each row's gain, and for each k, by how much the bound reaches what is
        needed.
        """
        sizes, best = np.arange(claim.least, claim.most + 1), None
        for unit in (12, 1000, 10**6):
            weights = np.rint(prices * unit).clip(0, 2**31).astype(np.int64)
            gains = (unit - np.einsum("ij,j->i", settles, weights)) * claim.allowed
            slacks = (
                sizes * weights.sum() + gains[claim.taken | (gains > 0)].sum() - unit * self._needed[sizes]
            )
            closed = int(np.append(slacks >= 0, True).argmax())
            if best is None or closed > best[0] or not best[0]:
                arguments: dict[str, object] = {"unit": unit, "arms": np.flatnonzero(weights).tolist()}
                best = closed, arguments | {"weights": weights[weights > 0].tolist()}, gains, slacks
            if closed == len(sizes):
                break
        assert best is not None
        return best[1:]
