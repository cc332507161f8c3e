"""The best learner against weights on the rows, when a pull shows a Bernoulli draw.

A state is the likelihood of the draws so far under each row, in lowest terms. Histories with the same state
share their future, so a tree is held as a graph.
"""

import math
from operator import mul
from typing import TypeAlias

import numpy as np

from banditdim.formulations.problems import NoisyGame
from banditdim.instances.arrays import Floats, Whole
from banditdim.solver.backends.exact import Weights
from banditdim.solver.engines.tree.nodes import Node, pull
from banditdim.solver.search.budget import Budget, Effort, OutOfTime
from banditdim.solver.search.recursion import Recursion, trampoline
from banditdim.solver.search.strategy import CALL

State: TypeAlias = tuple[int, ...]
_Plan: TypeAlias = dict[tuple[State, int], tuple[int, Node]]


class NoisyTrees:
    """With k pulls left, a loss is a whole number of 1 / `unit(k)`."""

    def __init__(self, problem: NoisyGame, budget: Budget) -> None:
        self._game, self._budget, self._base = problem, budget, problem.denominator
        self._chances = [[[self._base - each for each in arm], arm] for arm in problem.ones.T.tolist()]
        self._regrets: list[list[int]] = problem.regrets.numerators.T.tolist()
        self._moves: dict[State, list[tuple[int, list[tuple[int, int, State]]]]] = {}
        self.rows = np.arange(len(problem.ones))

    def unit(self, depth: int) -> int:
        return int(self._game.regrets.denominator * self._base**depth)

    def losses_of(self, tree: Node, depth: int) -> Whole:
        known: dict[tuple[Node, int], Whole] = {}

        def below(node: Node, left: int) -> Recursion[Whole]:
            if (node, left) not in known:
                self._budget.check()
                losses = np.array(self._regrets[node.choice], object) * (
                    0 if node.depth else self._base**left
                )
                for draw, child in node.children.items():
                    losses = losses + np.array(self._chances[node.choice][draw], object) * (
                        yield below(child, left - 1)
                    )
                known[node, left] = losses
            return known[node, left]

        return trampoline(below(tree, depth))

    def guesses(self, shares: Floats, depth: int) -> list[Node]:
        return [Node(int((shares @ (self._game.regrets.numerators > 0)).argmin()))]

    def best(self, weights: Weights, depth: int, effort: Effort) -> tuple[int, Node]:
        return next(reversed(self._planned(weights, depth, effort).values()))

    def values(self, weights: Weights, depth: int, effort: Effort) -> list[tuple[list[int], int, int]]:
        return [
            ([*state], left, loss)
            for (state, left), (loss, _) in self._planned(weights, depth, effort).items()
        ]

    def _moves_from(self, state: State) -> list[tuple[int, list[tuple[int, int, State]]]]:
        """For each arm that tells something: each possible draw, the factor taken out, and the next state."""
        if state not in self._moves:
            found: dict[object, tuple[int, list[tuple[int, int, State]]]] = {}
            for arm, both in enumerate(self._chances):
                products = [[*map(mul, state, chances)] for chances in both]
                outcomes = [
                    (draw, factor, tuple(each // factor for each in product))
                    for draw, product in enumerate(products)
                    if (factor := math.gcd(*product))
                ]
                if outcomes[0][2] != state:
                    found.setdefault(tuple(sorted(each[1:] for each in outcomes)), (arm, outcomes))
            self._moves[state] = list(found.values())
        return self._moves[state]

    def _planned(self, weights: Weights, depth: int, effort: Effort) -> _Plan:
        prior, plan = [weights.get(row, 0) for row in range(len(self.rows))], _Plan()
        size = (150 + len(prior) * (32 + depth * self._base.bit_length() // 8)) * (1 + 2 * len(self._regrets))

        def least(state: State, left: int) -> Recursion[tuple[int, Node]]:
            effort.spend(CALL * len(prior) * len(self._regrets))
            weighted = [*map(mul, state, prior)]
            # Rows of no weight break ties, so that the tree serves them too.
            loss, _, arm = min(
                (sum(map(mul, weighted, own)), sum(map(mul, state, own)), arm)
                for arm, own in enumerate(self._regrets)
            )
            best, node = loss * self._base**left, Node(arm)
            for arm, outcomes in self._moves_from(state) if left and loss else ():
                loss, children = 0, {}
                for draw, factor, after in outcomes:
                    if loss < best:
                        own, children[draw] = plan.get((after, left - 1)) or (yield least(after, left - 1))
                        loss += factor * own
                if loss < best:
                    best, node = loss, pull(arm, children)
            if len(self._moves) * size + len(plan) * 500 > self._budget.strategy.cache_bytes:
                raise OutOfTime
            plan[state, left] = best, node
            return best, node

        trampoline(least((1,) * len(prior), depth))
        return plan
