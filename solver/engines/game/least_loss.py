"""The least that a random decision tree can lose on every row, by column generation."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count

import numpy as np

from banditdim.formulations.problems import Game, TreeGame
from banditdim.instances.arrays import Floats
from banditdim.solver.backends.exact import Weights, weights_of
from banditdim.solver.engines.game.best_tree import Trees
from banditdim.solver.engines.game.column_generation import Columns
from banditdim.solver.engines.game.matrix import extreme, on_grid, search_game
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.search.anytime import Search, last_answer
from banditdim.solver.search.budget import Budget, Effort, Undecided


@dataclass(frozen=True)
class LeastLoss:
    """The `draws` lose at most `upper` on each row. Against `rows`, if there are any, no tree loses under
    `lower`.
    """

    lower: Fraction
    upper: Fraction
    draws: tuple[tuple[Node, int], ...]
    rows: Weights


def search_least_loss(problem: TreeGame, depth: int, floor: Fraction, budget: Budget) -> Search[LeastLoss]:
    """`floor` is a known lower bound."""
    return _Search(problem, depth, floor, budget).run()


class _Search:
    def __init__(self, problem: TreeGame, depth: int, floor: Fraction, budget: Budget) -> None:
        self._trees, self._depth, self._budget = Trees(problem, budget), depth, budget
        self._count, self._unit = len(self._trees.rows), problem.regrets.denominator
        (first,) = self._trees.guesses(np.ones(self._count), depth)
        worst = int(self._trees.losses_of(first, depth).max())
        self._span, self._best = worst or 1, LeastLoss(floor, Fraction(worst, self._unit), ((first, 1),), {})
        self._master = Columns[Node](
            self._count, self._span, lambda tree: -self._trees.losses_of(tree, depth)
        )
        self._master.add(first)

    def run(self) -> Search[LeastLoss]:
        """Greedy trees come first. Then best replies, to ever more of the rows that the LP weighs most."""
        master, support, steady = (
            self._master,
            self._budget.strategy.first_support,
            np.full(self._count, 1 / self._count),
        )
        yield self._best
        for turn in count(1):
            value, shares, duals = master.solve(self._budget)
            # The LP's prior swings from turn to turn, and replies to its running mean are of more lasting
            # use.
            steady = 0.9 * steady + 0.1 * duals
            if turn < 8 or turn % 8 == 0:
                yield self._mix(on_grid(shares, 10**6))
            if -value > self._best.lower * self._unit / self._span + 1e-9:
                guesses = [
                    tree for prior in (duals, steady) for tree in self._trees.guesses(prior, self._depth)
                ]
                is_better = master.offer(guesses, duals, value)
                if is_better and turn & (turn - 1):
                    continue
                with suppress(Undecided):
                    steps = turn * self._budget.strategy.first_effort if is_better else math.inf
                    is_better |= master.offer([self._reply(_heaviest(duals, support), steps)], duals, value)
                    yield self._best
                    if support < self._count:
                        support, is_better = support + 1 + support // 4, True
                if is_better:
                    continue
            game = last_answer(search_game(Game(master.payoffs), self._budget, is_inner=True))
            yield self._mix(game.columns)
            master.add(self._reply(game.rows, math.inf))
            yield self._best

    def _mix(self, weights: Weights) -> LeastLoss:
        if (upper := -extreme(self._master.payoffs, weights, -1)[1] / self._unit) < self._best.upper:
            draws = tuple((self._master.columns[place], weight) for place, weight in weights.items())
            self._best = replace(self._best, upper=upper, draws=draws)
        return self._best

    def _reply(self, prior: Weights, steps: float) -> Node:
        loss, tree = self._trees.best(prior, self._depth, Effort(steps, self._budget))
        if (lower := Fraction(loss, sum(prior.values()) * self._unit)) > self._best.lower:
            self._best = replace(self._best, lower=lower, rows=prior)
        return tree


def _heaviest(duals: Floats, count: int) -> Weights:
    rows = (-duals).argsort(kind="stable")[:count]
    return weights_of(
        rows.tolist(), (1 + np.rint(duals[rows] / duals.max() * 10**7)).astype(np.int64).tolist()
    )
