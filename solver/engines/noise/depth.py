"""The fewest noisy pulls after which the answer loses no more than is allowed, on every row."""

import math
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from banditdim.formulations.problems import NoisyGame
from banditdim.solver.engines.game.column_generation import Draws, Mixture, Pricing, TargetTest
from banditdim.solver.engines.noise.exact import NoisyTrees
from banditdim.solver.engines.noise.lattices import RoughGame
from banditdim.solver.engines.noise.planners import Planner, Planners
from banditdim.solver.engines.noise.pool import Pool
from banditdim.solver.engines.noise.twins import Twins
from banditdim.solver.engines.tree.nodes import Node
from banditdim.solver.search.anytime import Search
from banditdim.solver.search.budget import Budget, Effort, Undecided

_SLACK_OF_A_GUESS = 1 / 12
"""Learners that only follow the information are about this far from the best. No more is asked of them."""


def search_noisy_depth(
    game: NoisyGame, twins: Twins, allowed: Fraction, known_upper: int, budget: Budget
) -> Search[Mixture[Node]]:
    """The answers' priors are on the rows, and their draws stand for their images under the twins' swaps.

    Whole numbers settle tiny games at once, and are needed for a tie. So they get a turn before each round.
    """
    search = _Search(game, twins, allowed, known_upper, budget)
    planners = Planners(RoughGame(game), twins, allowed, budget)
    steps = budget.strategy.exact_noisy_steps
    for share in planners.shares():
        with suppress(Undecided):
            yield from search.exactly(Effort(steps, budget))
        steps *= 2
        yield from planners.round(share, search.with_planner)
    yield from search.exactly(Effort(math.inf, budget))


class _Search:
    def __init__(
        self, game: NoisyGame, twins: Twins, allowed: Fraction, known_upper: int, budget: Budget
    ) -> None:
        self._best = Mixture[Node](0, known_upper, (), {})
        self._game = game
        self._twins = twins
        self._allowed = allowed
        self._budget = budget
        self._trees = NoisyTrees(game, budget)

    @cached_property
    def _pool(self) -> Pool:
        uniform = dict.fromkeys(range(self._trees.row_count), 1)
        return Pool(self._twins, self._twins.on_classes(uniform), self._budget)

    def exactly(self, effort: Effort) -> Search[Mixture[Node]]:
        """Depth is dear, so the tests work upwards until one passes."""
        while (best := self._best).lower < best.upper:
            pulls = min(best.lower + best.lower // 4, (best.lower + best.upper) // 2)
            found = self._exact_test(pulls).applied(best, pulls, effort)
            if found.lower > best.lower:
                found = replace(found, prior=self._twins.on_rows(found.prior))
            self._best = found
            yield found

    def _exact_test(self, pulls: int) -> TargetTest[Node]:
        trees = self._trees
        twins = self._twins
        worst = int(self._game.regrets.numerators.max()) * self._game.denominator**pulls
        pricing = Pricing(
            rows=len(twins.classes),
            span=max(1, worst) * twins.multiple,
            target=-self._allowed * trees.unit(pulls) * twins.multiple,
            payoffs=lambda tree: -twins.whole_means(trees.losses_of(tree, pulls)),
            guess=lambda _: [],
            find=lambda prior, effort: trees.within(self._allowed, pulls, twins.on_rows(prior), effort),
        )
        return TargetTest(pricing, seeds=[trees.most_often_best()])

    def with_planner(self, planner: Planner) -> Generator[Mixture[Node], None, bool]:
        """Up from the lower bound in doubling strides until a learner will do, and then by bisection."""
        fewest = self._best.lower
        stride = 1
        last_loss = math.inf
        slack = 0 if planner.graph else _SLACK_OF_A_GUESS
        while fewest + int(fewest * slack) < self._best.upper:
            pulls = min(fewest + stride - 1, (fewest + self._best.upper - 1) // 2)
            if not planner.reaches(pulls):
                return pulls > self._best.lower
            if pulls > self._best.lower and not planner.has_learners_of(pulls):
                break
            loss = yield from self._rough_test(planner, pulls)
            if self._best.lower > pulls:
                fewest = self._best.lower
            elif self._best.upper > pulls:
                if loss >= last_loss and stride > 2:  # More pulls have made the learners too narrow.
                    break
                last_loss = loss
                fewest = pulls + 1
                stride *= 2
        return True

    def _rough_test(self, planner: Planner, pulls: int) -> Generator[Mixture[Node], None, float]:
        """Column generation, until so many pulls are decided, or the planner has no better learner.

        It returns the last learner's mean loss.
        """
        pool = self._pool
        pool.start_again(pulls)
        may_raise_lower = planner.graph is not None and pulls == self._best.lower
        most_pulls = pulls
        if may_raise_lower:  # One solution gives the floors of all numbers of pulls, so it looks ahead.
            ahead = min(pulls // 4, self._best.upper - 1 - pulls)
            while ahead > 0 and not planner.reaches(pulls + ahead):
                ahead //= 2
            most_pulls += ahead

        mean_loss = math.inf
        for _ in range(planner.turns):
            prior = self._twins.on_rows(pool.prior)
            plan = planner.against(prior, most_pulls)
            too_few = [count for count, floor in enumerate(plan.floors) if floor > self._allowed]
            if too_few and too_few[-1] >= self._best.lower:
                self._best = replace(self._best, lower=too_few[-1] + 1, prior=prior)
                yield self._best
            if self._best.lower > pulls or not planner.has_learners_of(pulls):
                break
            most_pulls = min(most_pulls, pulls + 2)

            learner = plan.learner(pulls)
            mean_loss = pool.mean_loss(learner)
            if mean_loss > self._allowed and not may_raise_lower:
                break
            pool.add(learner)
            if pool.loss <= self._allowed and (draws := pool.draws()) and self._will_do(draws, pulls):
                self._best = replace(self._best, upper=max(tree.depth for tree, _ in draws), draws=draws)
                yield self._best
                break
            if mean_loss >= pool.loss * (1 - planner.tolerance / 10):
                break
        return mean_loss

    def _will_do(self, draws: Draws[Node], pulls: int) -> bool:
        losses = np.sum([weight * self._trees.losses_of(tree, pulls) for tree, weight in draws], axis=0)
        unit = self._trees.unit(pulls) * self._twins.multiple * sum(weight for _, weight in draws)
        return bool(self._twins.whole_means(losses).max() <= self._allowed * unit)
