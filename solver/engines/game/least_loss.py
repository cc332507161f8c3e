"""The least that a decision tree can lose: against a prior, or with chance on its side, on every row."""

import itertools
import math
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import Game
from banditdim.instances.arrays import Floats
from banditdim.solver.engines.game.best_tree import Trees
from banditdim.solver.engines.game.column_generation import Draws, RestrictedGame, RoughSolution
from banditdim.solver.engines.game.matrix import search_game
from banditdim.solver.engines.game.payoffs import worst_row
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.search.anytime import Search, solved
from banditdim.solver.search.budget import Budget, Effort, Undecided
from banditdim.solver.search.weights import Weights, distribution

_TURNS_BETWEEN_MIXTURES = 8
_SMOOTHING = 0.9
_ROUGH_UNIT = 1000
_SHARES_OF_THE_GAP = (Fraction(0), Fraction(1, 2), Fraction(3, 4), Fraction(1))
"""A search takes far longer as its limit rises.

So lower limits first cost little, and give bounds meanwhile.
"""


@dataclass(frozen=True)
class LeastLoss:
    """The `draws` lose at most `upper`. Against a `prior` on the orbits, no tree loses under `lower`."""

    lower: Fraction
    upper: Fraction
    draws: Draws[Node]
    prior: Weights


class _Bounds:
    def __init__(self, trees: Trees, depth: int, best: LeastLoss) -> None:
        self.best = best
        self.best_reply: Node | None = None
        self._trees = trees
        self._depth = depth

    def raise_lower(self, prior: Weights, goal: Fraction, effort: Effort) -> Search[LeastLoss]:
        """Towards the goal. If a tree loses less against the prior, the best is left in `best_reply`."""
        self.best_reply = None
        start = None
        for share in _SHARES_OF_THE_GAP:
            limit = Fraction(0) if start is None else start + share * (goal - start)
            lower, self.best_reply = self._trees.best_below(prior, self._depth, limit, effort)
            start = lower if start is None else start
            if lower > self.best.lower:
                self.best = replace(self.best, lower=lower, prior=prior)
                yield self.best
            if self.best_reply is not None or lower >= goal:
                return


def search_best_tree(trees: Trees, prior: Weights, depth: int, budget: Budget) -> Search[LeastLoss]:
    """Good trees come first, from ever more arms at each node."""

    def mean_loss(tree: Node) -> Fraction:
        losses = trees.losses_of(tree, depth)
        total = sum(weight * int(losses[orbit]) for orbit, weight in prior.items())
        return Fraction(total, sum(prior.values()) * trees.unit(depth))

    unlimited = Effort(math.inf, budget)
    tree = trees.good_tree(prior, depth, 1, unlimited)
    bounds = _Bounds(trees, depth, LeastLoss(Fraction(0), mean_loss(tree), ((tree, 1),), prior))
    yield bounds.best
    yield from bounds.raise_lower(prior, Fraction(0), unlimited)
    width = 1
    while width < budget.strategy.last_beam_width:
        width *= 2
        tree = trees.good_tree(prior, depth, width, unlimited)
        loss = mean_loss(tree)
        if loss < bounds.best.upper:
            bounds.best = replace(bounds.best, upper=loss, draws=((tree, 1),))
            yield bounds.best
    yield from bounds.raise_lower(prior, bounds.best.upper, unlimited)
    if bounds.best_reply is not None:
        yield replace(bounds.best, upper=mean_loss(bounds.best_reply), draws=((bounds.best_reply, 1),))


def search_least_loss(trees: Trees, depth: int, known_lower: Fraction, budget: Budget) -> Search[LeastLoss]:
    return _ColumnGeneration(trees, depth, known_lower, budget).run()


class _ColumnGeneration:
    def __init__(self, trees: Trees, depth: int, known_lower: Fraction, budget: Budget) -> None:
        self._trees = trees
        self._depth = depth
        self._budget = budget
        self._unit = trees.unit(depth)
        first = trees.good_tree(trees.uniform, depth, 1, Effort(math.inf, budget))
        worst = int(trees.losses_of(first, depth).max())
        self._span = max(1, worst)
        self._bounds = _Bounds(
            trees, depth, LeastLoss(known_lower, Fraction(worst, self._unit), ((first, 1),), {})
        )
        self._game = RestrictedGame[Node](
            trees.row_count, self._span, lambda tree: -trees.losses_of(tree, depth)
        )
        self._game.add(first)

    def run(self) -> Search[LeastLoss]:
        budget = self._budget
        bounds = self._bounds
        yield bounds.best
        yield from bounds.raise_lower(self._trees.uniform, Fraction(0), Effort(math.inf, budget))
        # The LP's prior swings from turn to turn, and replies to its running mean are of more lasting use.
        steady = np.full(self._trees.row_count, 1 / self._trees.row_count)
        for turn in itertools.count(1):
            solution = self._game.solve(budget)
            steady = _SMOOTHING * steady + (1 - _SMOOTHING) * solution.prior
            if turn < _TURNS_BETWEEN_MIXTURES or turn % _TURNS_BETWEEN_MIXTURES == 0:
                yield self._mix(distribution(solution.shares))
            is_open = -solution.value > bounds.best.lower * self._unit / self._span + 1e-9
            if not is_open or not self._add_good_trees(solution, steady):
                yield from self._exactly()
            elif turn >= _TURNS_BETWEEN_MIXTURES and turn.bit_count() == 1:
                # As the turns double, the lower bound gets some time too.
                with suppress(Undecided):
                    effort = Effort(turn * budget.strategy.first_effort // _TURNS_BETWEEN_MIXTURES, budget)
                    yield from bounds.raise_lower(
                        distribution(steady, _ROUGH_UNIT), bounds.best.upper, effort
                    )

    def _add_good_trees(self, solution: RoughSolution, steady: Floats) -> bool:
        """Whether one beats the LP's value. Greedy trees come first, and then one that tries more arms."""
        trees = self._trees
        greedy = trees.guesses(solution.prior, self._depth) + trees.guesses(steady, self._depth)
        if self._game.offer(greedy, solution):
            return True
        loss_so_far = -Fraction(solution.value) * self._span / self._unit
        return self._game.offer(trees.guesses_below(solution.prior, self._depth, loss_so_far), solution)

    def _exactly(self) -> Search[LeastLoss]:
        """Either no tree beats the game so far against its prior, or the best one joins the game."""
        game = solved(search_game(Game(self._game.payoffs), self._budget, is_inner=True))
        yield self._mix(game.columns)
        yield from self._bounds.raise_lower(
            game.rows, -game.lower / self._unit, Effort(math.inf, self._budget)
        )
        if self._bounds.best_reply is not None:
            self._game.add(self._bounds.best_reply)

    def _mix(self, weights: Weights) -> LeastLoss:
        _, payoff = worst_row(self._game.payoffs, weights)
        upper = -payoff / self._unit
        if upper < self._bounds.best.upper:
            self._bounds.best = replace(self._bounds.best, upper=upper, draws=self._game.draws(weights))
        return self._bounds.best
