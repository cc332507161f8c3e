"""The best learner against weights on the rows, in whole numbers.

A state is the likelihood of the draws so far under each row, in lowest terms. Histories with the same state
share their future, so a tree is held as a graph.
"""

import math
from fractions import Fraction
from operator import mul
from typing import NamedTuple, TypeAlias

import numpy as np

from banditdim.formulations.problems import NoisyGame
from banditdim.instances.arrays import Whole
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.search.budget import Budget, Effort, OutOfTime
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.search.strategy import CALL
from banditdim.solver.search.weights import Weights

Likelihoods: TypeAlias = tuple[int, ...]
_Plan: TypeAlias = dict[tuple[Likelihoods, int], tuple[int, Node]]
"""For a state and the pulls left: the least loss, and a learner that has it."""

_BYTES_OF_AN_ENTRY = 500


class _Draw(NamedTuple):
    """What a pull may show. The likelihoods after it are `factor` times those of `state`."""

    shown: int
    factor: int
    state: Likelihoods


class NoisyTrees:
    """With k pulls left, a loss is a whole number of 1 / `unit(k)`."""

    def __init__(self, problem: NoisyGame, budget: Budget) -> None:
        self.row_count = len(problem.ones)
        self._game = problem
        self._budget = budget
        self._base = problem.denominator
        self._chances: list[tuple[list[int], list[int]]] = []
        """For each arm and each draw, its chance under each row, over the base."""
        self._regrets: list[list[int]] = []
        for ones, regrets in zip(problem.ones.T, problem.regrets.numerators.T, strict=True):
            budget.check()
            self._chances.append(((self._base - ones).tolist(), ones.tolist()))
            self._regrets.append(regrets.tolist())
        self._useful_pulls: dict[Likelihoods, dict[int, list[_Draw]]] = {}

    def unit(self, depth: int) -> int:
        return int(self._game.regrets.denominator * self._base**depth)

    def losses_of(self, tree: Node, depth: int) -> Whole:
        known: dict[tuple[Node, int], Whole] = {}

        def losses_below(node: Node, left: int) -> Recursion[Whole]:
            if node.depth == 0:
                return np.array([regret * self._base**left for regret in self._regrets[node.choice]], object)
            if (node, left) not in known:
                self._budget.check()
                losses = np.zeros(self.row_count, object)
                for shown, child in node.children.items():
                    later = yield losses_below(child, left - 1)
                    losses += np.array(self._chances[node.choice][shown], object) * later
                known[node, left] = losses
            return known[node, left]

        return trampoline(losses_below(tree, depth))

    def total_losses(self, tree: Node, horizon: int) -> tuple[Whole, int]:
        """Each row's regret over the horizon, with its unit. A leaf's arm fills the rounds that are left."""
        known: dict[tuple[Node, int], Whole] = {}

        def losses_below(node: Node, made: int) -> Recursion[Whole]:
            regrets: Whole = np.array(self._regrets[node.choice], object) * self._base ** (tree.depth - made)
            if node.depth == 0:
                return regrets * (horizon - made)
            if (node, made) not in known:
                self._budget.check()
                for shown, child in node.children.items():
                    later = yield losses_below(child, made + 1)
                    regrets += np.array(self._chances[node.choice][shown], object) * later
                known[node, made] = regrets
            return known[node, made]

        return trampoline(losses_below(tree, 0)), self.unit(tree.depth)

    def most_often_best(self) -> Node:
        """That arm, named at once."""
        return Node(int((self._game.regrets.numerators > 0).sum(axis=0).argmin()))

    def within(self, allowed: Fraction, depth: int, prior: Weights, effort: Effort) -> Node | None:
        """The best learner against the prior, if its mean loss is no more than is allowed."""
        loss, tree = self.best(prior, depth, effort)
        return tree if loss <= allowed else None

    def best(self, prior: Weights, depth: int, effort: Effort) -> tuple[Fraction, Node]:
        """The least mean loss against the prior, and a learner that has it."""
        loss, tree = self._planned(prior, depth, effort)[(1,) * self.row_count, depth]
        return Fraction(loss, self.unit(depth) * sum(prior.values())), tree

    def values(self, weights: Weights, depth: int, effort: Effort) -> list[tuple[list[int], int, int]]:
        """Each state that the best learner has to look at, with the pulls left and the least loss."""
        plan = self._planned(weights, depth, effort)
        return [(list(state), left, loss) for (state, left), (loss, _) in plan.items()]

    def _draws(self, state: Likelihoods, arm: int) -> list[_Draw]:
        draws = []
        for shown, chances in enumerate(self._chances[arm]):
            likelihoods = list(map(mul, state, chances))
            factor = math.gcd(*likelihoods)
            if factor > 0:
                draws.append(_Draw(shown, factor, tuple(each // factor for each in likelihoods)))
        return draws

    def _pulls_from(self, state: Likelihoods) -> dict[int, list[_Draw]]:
        """The arms that tell something. If pulls are free, one stands for all that tell the same."""
        if state not in self._useful_pulls:
            pulls = {}
            told = set()
            for arm in range(len(self._chances)):
                draws = self._draws(state, arm)
                tells = tuple(sorted((draw.factor, draw.state) for draw in draws))
                if draws[0].state != state and (self._game.counts_pulls or tells not in told):
                    told.add(tells)
                    pulls[arm] = draws
            self._useful_pulls[state] = pulls
        return self._useful_pulls[state]

    def _best_answer(self, state: Likelihoods, losses: list[int]) -> int:
        """Rows of no weight break ties, so that the learner serves them too."""
        least = min(losses)
        tied = [arm for arm, loss in enumerate(losses) if loss == least]
        return min(tied, key=lambda arm: sum(map(mul, state, self._regrets[arm])))

    def _planned(self, weights: Weights, depth: int, effort: Effort) -> _Plan:
        prior = [weights.get(row, 0) for row in range(self.row_count)]
        plan: _Plan = {}
        arms = len(self._regrets)
        counts_pulls = self._game.counts_pulls
        last_unused = 1 if counts_pulls else 0  # What the last round shows comes too late.
        bytes_of_a_state = 150 + self.row_count * (32 + depth * self._base.bit_length() // 8)

        def least(state: Likelihoods, left: int) -> Recursion[tuple[int, Node]]:
            effort.spend(CALL * self.row_count * arms)
            posterior = list(map(mul, state, prior))
            losses = [sum(map(mul, posterior, regrets)) for regrets in self._regrets]
            best = Node(self._best_answer(state, losses))
            scale = self._base**left
            best_loss = losses[best.choice] * scale * (left if counts_pulls else 1)
            pulls = self._pulls_from(state) if left > last_unused and best_loss > 0 else {}
            # A cheap pull that does well first lets the dear ones be cut short.
            for arm in sorted(pulls, key=losses.__getitem__) if counts_pulls else pulls:
                loss = losses[arm] * scale if counts_pulls else 0
                children = {}
                for shown, factor, after in pulls[arm]:
                    if loss < best_loss:
                        later, children[shown] = plan.get((after, left - 1)) or (yield least(after, left - 1))
                        loss += factor * later
                if loss < best_loss:
                    best_loss = loss
                    best = pull(arm, children)
            states_held = len(self._useful_pulls) * (1 + 2 * arms)
            bytes_held = states_held * bytes_of_a_state + len(plan) * _BYTES_OF_AN_ENTRY
            if bytes_held > self._budget.strategy.cache_bytes:
                raise OutOfTime
            plan[state, left] = (best_loss, best)
            return best_loss, best

        trampoline(least((1,) * self.row_count, depth))
        return plan
