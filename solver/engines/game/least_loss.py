"""The least that a random decision tree can lose on every row, by column generation."""

import itertools
import math
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import Game, TreeGame
from banditdim.instances.arrays import Floats
from banditdim.solver.engines.game.best_tree import Trees
from banditdim.solver.engines.game.column_generation import Draws, RestrictedGame, RoughSolution
from banditdim.solver.engines.game.matrix import search_game
from banditdim.solver.engines.game.payoffs import worst_row
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.search.anytime import Search, last_answer
from banditdim.solver.search.budget import Budget, Effort, Undecided
from banditdim.solver.search.weights import FINE, Weights, distribution, in_units, weights_of

_TURNS_BETWEEN_MIXTURES = 8
_SMOOTHING = 0.9


@dataclass(frozen=True)
class LeastLoss:
    """The `draws` lose at most `upper` on each row. Against a `prior`, no tree loses under `lower`."""

    lower: Fraction
    upper: Fraction
    draws: Draws[Node]
    prior: Weights


def search_least_loss(
    problem: TreeGame, depth: int, known_lower: Fraction, budget: Budget
) -> Search[LeastLoss]:
    return _ColumnGeneration(problem, depth, known_lower, budget).run()


class _ColumnGeneration:
    def __init__(self, problem: TreeGame, depth: int, known_lower: Fraction, budget: Budget) -> None:
        self._trees = Trees(problem, budget)
        self._depth = depth
        self._budget = budget
        self._count = self._trees.row_count
        self._unit = problem.regrets.denominator
        self._support = budget.strategy.first_support

        (first,) = self._trees.guesses(np.ones(self._count), depth)
        worst = int(self._trees.losses_of(first, depth).max())
        self._span = max(1, worst)
        self._best = LeastLoss(known_lower, Fraction(worst, self._unit), ((first, 1),), {})
        self._game = RestrictedGame[Node](
            self._count, self._span, lambda tree: -self._trees.losses_of(tree, depth)
        )
        self._game.add(first)

    def run(self) -> Search[LeastLoss]:
        yield self._best
        # The LP's prior swings from turn to turn, and replies to its running mean are of more lasting use.
        steady = np.full(self._count, 1 / self._count)
        for turn in itertools.count(1):
            solution = self._game.solve(self._budget)
            steady = _SMOOTHING * steady + (1 - _SMOOTHING) * solution.prior
            if turn < _TURNS_BETWEEN_MIXTURES or turn % _TURNS_BETWEEN_MIXTURES == 0:
                yield self._mix(distribution(solution.shares))
            is_open = -solution.value > self._best.lower * self._unit / self._span + 1e-9
            if is_open and (yield from self._improve(solution, steady, turn)):
                continue
            exact = last_answer(search_game(Game(self._game.payoffs), self._budget, is_inner=True))
            yield self._mix(exact.columns)
            self._game.add(self._best_reply(exact.rows, math.inf))
            yield self._best

    def _improve(
        self, solution: RoughSolution, steady: Floats, turn: int
    ) -> Generator[LeastLoss, None, bool]:
        """Greedy trees come first. Then best replies, to ever more of the rows that the LP weighs most.

        Return whether that has made headway.
        """
        guesses = self._trees.guesses(solution.prior, self._depth) + self._trees.guesses(steady, self._depth)
        has_improved = self._game.offer(guesses, solution)
        if has_improved and turn.bit_count() > 1:  # A lower bound is due only as the turns double.
            return True
        with suppress(Undecided):
            steps = turn * self._budget.strategy.first_effort if has_improved else math.inf
            reply = self._best_reply(_heaviest(solution.prior, self._support), steps)
            has_improved |= self._game.offer([reply], solution)
            yield self._best
            if self._support < self._count:
                self._support += 1 + self._support // 4
                return True
        return has_improved

    def _mix(self, weights: Weights) -> LeastLoss:
        _, payoff = worst_row(self._game.payoffs, weights)
        upper = -payoff / self._unit
        if upper < self._best.upper:
            self._best = replace(self._best, upper=upper, draws=self._game.draws(weights))
        return self._best

    def _best_reply(self, prior: Weights, steps: float) -> Node:
        loss, tree = self._trees.best(prior, self._depth, Effort(steps, self._budget))
        lower = Fraction(loss, sum(prior.values()) * self._unit)
        if lower > self._best.lower:
            self._best = replace(self._best, lower=lower, prior=prior)
        return tree


def _heaviest(shares: Floats, count: int) -> Weights:
    rows = (-shares).argsort(kind="stable")[:count]
    weights = 1 + in_units(shares[rows] / shares.max(), 10 * FINE)
    return weights_of(rows.tolist(), weights.tolist())
