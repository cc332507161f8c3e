"""The least regret over a horizon when a pull shows a Bernoulli draw: on the worst row, or under a prior."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from banditdim.formulations.problems import Game, NoisyGame
from banditdim.instances.arrays import Whole
from banditdim.solver.engines.game.best_noisy_tree import NoisyTrees
from banditdim.solver.engines.game.column_generation import Draws, RestrictedGame
from banditdim.solver.engines.game.matrix import search_game
from banditdim.solver.engines.game.payoffs import worst_row
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.search.anytime import Search, solved
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.weights import Weights, distribution


@dataclass(frozen=True)
class NoisyRegret:
    """The `draws` lose at most `upper`. Against the `prior`, the first `rounds` alone lose `lower`."""

    lower: Fraction
    upper: Fraction
    draws: Draws[Node]
    prior: Weights
    rounds: int


def search_noisy_regret(
    game: NoisyGame, horizon: int, given_prior: Weights | None, budget: Budget
) -> Search[NoisyRegret]:
    """States grow fast with the rounds. So shorter horizons cost little, and give bounds meanwhile."""
    search = _Search(game, horizon, given_prior, budget)
    rounds = 1
    while rounds < horizon:
        yield search.against(given_prior or search.uniform, rounds)
        rounds *= 2
    yield search.against(given_prior or search.uniform, horizon)
    if given_prior is None:
        yield from search.on_the_worst_row()


class _Search:
    def __init__(self, game: NoisyGame, horizon: int, given_prior: Weights | None, budget: Budget) -> None:
        self._trees = NoisyTrees(game, budget)
        self._horizon = horizon
        self._given_prior = given_prior
        self._budget = budget
        self._best: NoisyRegret | None = None
        self._worst_pull = int(game.regrets.numerators.max())
        self._base = game.denominator
        self.uniform: Weights = dict.fromkeys(range(self._trees.row_count), 1)
        self._last_tree = Node(0)

    def against(self, prior: Weights, rounds: int) -> NoisyRegret:
        """The best learner for so many rounds gives both bounds. It keeps to its last arm after those."""
        lower, tree = self._trees.best(prior, rounds, Effort(math.inf, self._budget))
        self._last_tree = tree
        losses, unit = self._trees.total_losses(tree, self._horizon)
        if self._given_prior is None:
            upper = Fraction(losses.max(), unit)
        else:
            total = sum(weight * losses[row] for row, weight in prior.items())
            upper = Fraction(total, unit * sum(prior.values()))
        best = self._best or NoisyRegret(lower, upper, ((tree, 1),), prior, rounds)
        if lower > best.lower:
            best = replace(best, lower=lower, prior=prior, rounds=rounds)
        if upper < best.upper:
            best = replace(best, upper=upper, draws=((tree, 1),))
        self._best = best
        return best

    def on_the_worst_row(self) -> Search[NoisyRegret]:
        """Column generation. The LP's priors lead while they find better learners, and exact ones after."""
        unit = self._trees.unit(self._horizon)

        def payoffs_of(tree: Node) -> Whole:
            losses, own_unit = self._trees.total_losses(tree, self._horizon)
            return -losses * (unit // own_unit)

        span = max(1, self._horizon * self._worst_pull * self._base**self._horizon)
        game = RestrictedGame[Node](self._trees.row_count, span, payoffs_of)
        game.add(self._last_tree)
        while True:
            solution = game.solve(self._budget)
            yield self._mixed(game, distribution(solution.shares), unit)
            yield self.against(distribution(solution.prior), self._horizon)
            if not game.offer([self._last_tree], solution):
                exact = solved(search_game(Game(game.payoffs), self._budget, is_inner=True))
                yield self._mixed(game, exact.columns, unit)
                yield self.against(exact.rows, self._horizon)
                game.add(self._last_tree)

    def _mixed(self, game: RestrictedGame[Node], weights: Weights, unit: int) -> NoisyRegret:
        assert self._best is not None
        upper = -worst_row(game.payoffs, weights)[1] / unit
        if upper < self._best.upper:
            self._best = replace(self._best, upper=upper, draws=game.draws(weights))
        return self._best
