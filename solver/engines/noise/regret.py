"""The least regret over a horizon when a pull shows a Bernoulli draw: on the worst row, or under a prior."""

import math
from collections.abc import Generator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.problems import Game, NoisyGame
from banditdim.instances.arrays import Whole
from banditdim.solver.engines.game.column_generation import Draws, RestrictedGame
from banditdim.solver.engines.game.matrix import search_game
from banditdim.solver.engines.noise.exact import NoisyTrees
from banditdim.solver.engines.noise.lattices import RoughGame
from banditdim.solver.engines.noise.planners import Planner, Planners
from banditdim.solver.engines.noise.pool import Pool
from banditdim.solver.engines.noise.twins import Twins
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.search.anytime import Search, solved
from banditdim.solver.search.budget import Budget, Effort, Undecided
from banditdim.solver.search.weights import Weights, distribution

_CLOSE = Fraction(1, 10**6)
"""Doubles cannot bring the bounds much closer than this share."""

_DIGITS = 10
"""Of a lower bound that doubles give."""


@dataclass(frozen=True)
class NoisyRegret:
    """The `draws` lose at most `upper`. Against the `prior`, the first `rounds` alone lose `lower`.

    The draws stand for their images under the twins' swaps.
    """

    lower: Fraction
    upper: Fraction
    draws: Draws[Node]
    prior: Weights
    rounds: int


def search_noisy_regret(
    game: NoisyGame, twins: Twins, horizon: int, given_prior: Weights | None, budget: Budget
) -> Search[NoisyRegret]:
    """Doubles bring the bounds close, and show whole numbers where to start. Only those make them meet."""
    search = _Search(game, twins, horizon, given_prior, budget)
    yield search.exactly_against(search.pool.prior, 1, Effort(math.inf, budget))
    try:
        yield from search.over_rising_rounds(Effort(budget.strategy.exact_noisy_steps, budget))
    except Undecided:
        planners = Planners(RoughGame(game), twins, search.best.lower, budget)
        for share in planners.shares():
            yield from planners.round(share, search.with_planner)
            if search.best.upper - search.best.lower < _CLOSE * search.best.upper:
                break
        yield from search.over_rising_rounds(Effort(math.inf, budget))
    yield from search.on_the_worst_row()


class _Search:
    """Its priors are on the classes of twins."""

    def __init__(
        self, game: NoisyGame, twins: Twins, horizon: int, given_prior: Weights | None, budget: Budget
    ) -> None:
        self._trees = NoisyTrees(game, budget)
        self._twins = twins
        self._horizon = horizon
        self._given_prior = given_prior
        self._budget = budget
        self._worst_pull = int(game.regrets.numerators.max())
        self._base = game.denominator
        self._last_tree = Node(0)
        first_prior = given_prior or dict.fromkeys(range(self._trees.row_count), 1)
        self.pool = Pool(twins, twins.on_classes(first_prior), budget)
        draws = ((self._last_tree, 1),)
        self.best = NoisyRegret(Fraction(0), self._loss_of(draws), draws, first_prior, 1)

    def _loss_of(self, draws: Draws[Node]) -> Fraction:
        played = [self._trees.total_losses(tree, self._horizon) for tree, _ in draws]
        unit = max(own_unit for _, own_unit in played)
        weights = np.array([weight for _, weight in draws], object)
        losses = weights @ np.array([own * (unit // own_unit) for own, own_unit in played], object)
        unit *= sum(weight for _, weight in draws)
        if self._given_prior is None:
            return Fraction(self._twins.whole_means(losses).max(), unit * self._twins.multiple)
        total = sum(weight * losses[row] for row, weight in self._given_prior.items())
        return Fraction(total, unit * sum(self._given_prior.values()))

    def _with_draws(self, draws: Draws[Node]) -> NoisyRegret:
        upper = self._loss_of(draws)
        if upper < self.best.upper:
            self.best = replace(self.best, upper=upper, draws=draws)
        return self.best

    def _with_lower(self, lower: Fraction, prior: Weights, rounds: int) -> NoisyRegret:
        if lower > self.best.lower:
            self.best = replace(self.best, lower=lower, prior=self._twins.on_rows(prior), rounds=rounds)
        return self.best

    def exactly_against(self, prior: Weights, rounds: int, effort: Effort) -> NoisyRegret:
        """The best learner for so many rounds gives both bounds. It keeps to its last arm after those."""
        lower, self._last_tree = self._trees.best(self._twins.on_rows(prior), rounds, effort)
        self._with_lower(lower, prior, rounds)
        return self._with_draws(((self._last_tree, 1),))

    def over_rising_rounds(self, effort: Effort) -> Search[NoisyRegret]:
        """States grow fast with the rounds. So shorter horizons cost little, and give bounds meanwhile."""
        rounds = self.best.rounds
        while True:
            rounds = min(2 * rounds, self._horizon)
            yield self.exactly_against(self.pool.prior, rounds, effort)
            if rounds == self._horizon:
                return

    def with_planner(self, planner: Planner) -> Generator[NoisyRegret, None, bool]:
        """Column generation. What the last round shows comes too late, so it counts as the answer."""
        pulls = self._horizon - 1
        if not planner.reaches(pulls):
            yield from self._over_fewer_rounds(planner)
            return False
        pool = self.pool
        pool.start_again(pulls)
        for _ in range(planner.turns):
            plan = planner.against(self._twins.on_rows(pool.prior), pulls)
            if plan.floors:
                yield self._with_lower(_shortened(plan.floors[pulls]), pool.prior, self._horizon)
            learner = plan.learner(pulls)
            mean_loss = pool.mean_loss(learner)
            if self._given_prior is not None:
                if mean_loss < self.best.upper:
                    yield self._with_draws(((learner.as_tree(), 1),))
                return True
            if mean_loss > self.best.upper and not plan.floors:
                break
            pool.add(learner)
            if mean_loss >= pool.loss * (1 - planner.tolerance / 10):
                break
        if pool.loss < self.best.upper and (draws := pool.draws()):
            yield self._with_draws(draws)
        return True

    def _over_fewer_rounds(self, planner: Planner) -> Search[NoisyRegret]:
        """As many as the planner reaches, within a factor of two."""
        rounds = self._horizon // 2
        while rounds > self.best.rounds and not planner.reaches(rounds - 1):
            rounds //= 2
        if planner.graph and rounds > self.best.rounds:
            plan = planner.against(self._twins.on_rows(self.pool.prior), rounds - 1)
            yield self._with_lower(_shortened(plan.floors[-1]), self.pool.prior, rounds)
            yield self._with_draws(((plan.learner(rounds - 1).as_tree(), 1),))

    def on_the_worst_row(self) -> Search[NoisyRegret]:
        """Column generation. The LP's priors lead while they find better learners, and exact ones after."""
        unit = self._trees.unit(self._horizon)
        effort = Effort(math.inf, self._budget)

        def payoffs_of(tree: Node) -> Whole:
            losses, own_unit = self._trees.total_losses(tree, self._horizon)
            return -self._twins.whole_means(losses) * (unit // own_unit)

        span = max(1, self._horizon * self._worst_pull * self._base**self._horizon) * self._twins.multiple
        game = RestrictedGame[Node](len(self._twins.classes), span, payoffs_of)
        for tree in (self._last_tree, *(tree for tree, _ in self.best.draws)):
            game.add(tree)
        while True:
            solution = game.solve(self._budget)
            yield self._with_draws(game.draws(distribution(solution.shares)))
            yield self.exactly_against(distribution(solution.prior), self._horizon, effort)
            if not game.offer([self._last_tree], solution):
                exact = solved(search_game(Game(game.payoffs), self._budget, is_inner=True))
                yield self._with_draws(game.draws(exact.columns))
                yield self.exactly_against(exact.rows, self._horizon, effort)
                game.add(self._last_tree)


def _shortened(floor: Fraction) -> Fraction:
    """Rounded down to a decimal."""
    if floor == 0:
        return floor
    unit = Fraction(10) ** (math.floor(math.log10(floor)) + 1 - _DIGITS)
    return floor // unit * unit
