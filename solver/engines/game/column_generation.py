"""Games with too many columns to list: can a distribution on them pay a target on every row?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Generic, TypeAlias, TypeVar

import numpy as np

from banditdim.formulations.models import Model, at_least, equal_to
from banditdim.formulations.problems import Game
from banditdim.instances.arrays import Floats, Whole
from banditdim.solver.backends.highs import Program
from banditdim.solver.engines.game.matrix import GameAnswer, search_game
from banditdim.solver.engines.game.payoffs import best_column, worst_row
from banditdim.solver.search.anytime import decide, mapped
from banditdim.solver.search.budget import Budget, Effort
from banditdim.solver.search.strategy import CALL
from banditdim.solver.search.weights import Weights, distribution, positive, roundings
from banditdim.solver.symmetry import PermutationGroup

C = TypeVar("C")
Draws: TypeAlias = tuple[tuple[C, int], ...]
"""A distribution on columns, by their whole weights."""

_TOLERANCE = 1e-7
_LOWEST_VALUE = -2
"""In spans. No game comes near it, so it only keeps the LP bounded."""
_PRIOR_UNIT = 55440
"""It has many divisors, so that a prior of small fractions stays exact."""


def with_chances(draws: Draws[C]) -> list[tuple[C, Fraction]]:
    """Whole weights become chances."""
    total = sum(weight for _, weight in draws)
    return [(drawn, Fraction(weight, total)) for drawn, weight in draws]


@dataclass(frozen=True)
class Mixture(Generic[C]):
    """A distribution that meets the target at size `upper`, and a prior against which `lower` − 1 cannot."""

    lower: int
    upper: int
    draws: Draws[C]
    prior: Weights
    certified: int = 0
    """What the prior proves by the best column alone."""
    symmetries: PermutationGroup | None = None
    """Each draw stands for the even mixture of its images under these."""


@dataclass(frozen=True)
class Pricing(Generic[C]):
    """Where columns come from. Payoffs are whole, and at most `span` in size.

    `guess` offers columns that do well against float weights. `find` gives a column that meets the target
    against whole weights, or None, exactly.
    """

    rows: int
    span: int
    target: Fraction
    payoffs: Callable[[C], Whole]
    guess: Callable[[Floats], list[C]]
    find: Callable[[Weights, Effort], C | None]


@dataclass(frozen=True, eq=False)
class RoughSolution:
    """The LP's value in spans, with the shares of the columns and of the rows."""

    value: float
    shares: Floats
    prior: Floats


class RestrictedGame(Generic[C]):
    """The game among the columns so far, as an LP. Payoffs are whole, and its value is within one `span`."""

    def __init__(self, rows: int, span: int, payoffs_of: Callable[[C], Whole]) -> None:
        self.columns: list[C] = []
        self._span = span
        self._payoffs_of = payoffs_of
        self._payoffs: list[Whole] = []
        # The first variable is the value. Each column joins these constraints as it comes.
        pays_the_value = [at_least(0, (0, -1)) for _ in range(rows)]
        sums_to_one = equal_to(1, (0, 0))
        model = Model.from_zero(np.array([-1.0]), np.inf, [*pays_the_value, sums_to_one])
        model.lows[0] = _LOWEST_VALUE
        self._program = Program(model)

    @property
    def payoffs(self) -> Whole:
        return np.column_stack(self._payoffs)

    def draws(self, weights: Weights) -> Draws[C]:
        return tuple((self.columns[place], weight) for place, weight in weights.items())

    def _in_spans(self, payoffs: Whole) -> Floats:
        return np.asarray(payoffs / self._span, dtype=np.float64).clip(-1e7)

    def add(self, column: C) -> None:
        self._add(column, self._payoffs_of(column))

    def _add(self, column: C, payoffs: Whole) -> None:
        self.columns.append(column)
        self._payoffs.append(payoffs)
        self._program.add_column(np.append(self._in_spans(payoffs), 1))

    def offer(self, columns: list[C], solution: RoughSolution) -> bool:
        """Add those that pay more than the LP's value against its prior, and say if any do."""
        before = len(self.columns)
        for column in columns:
            payoffs = self._payoffs_of(column)
            if self._in_spans(payoffs) @ solution.prior > solution.value + 10 * _TOLERANCE:
                self._add(column, payoffs)
        return len(self.columns) > before

    def solve(self, budget: Budget) -> RoughSolution:
        values, duals = self._program.optimum(budget)
        return RoughSolution(values[0], values[1:], np.abs(duals[:-1]))


class TargetTest(Generic[C]):
    """Column generation. It can be interrupted by `Undecided`, and goes on from there when asked again."""

    def __init__(self, pricing: Pricing[C], seeds: list[C]) -> None:
        self._pricing = pricing
        self._game = RestrictedGame(pricing.rows, pricing.span, pricing.payoffs)
        self._rough_target = float(max(pricing.target / pricing.span, Fraction(_LOWEST_VALUE)))
        self._seeds = [*seeds, *pricing.guess(np.ones(pricing.rows))]

    def applied(self, answer: Mixture[C], size: int, effort: Effort) -> Mixture[C]:
        """The answer once it is known whether columns of this size can meet the target."""
        game = self._game
        while self._seeds:
            effort.budget.check()
            game.add(self._seeds.pop())
        while True:
            effort.spend(1500 * CALL)
            solution = game.solve(effort.budget)
            falls_short = solution.value < self._rough_target - _TOLERANCE
            if falls_short and game.offer(self._pricing.guess(solution.prior), solution):
                continue
            weights, prior = self._exactly(solution, falls_short, effort.budget)
            if weights:
                return replace(answer, upper=size, draws=game.draws(weights))
            column = self._pricing.find(prior, effort)
            if column is None:
                return replace(answer, lower=size + 1, prior=prior, certified=0)
            game.add(column)

    def _exactly(self, solution: RoughSolution, falls_short: bool, budget: Budget) -> tuple[Weights, Weights]:
        """Either weights on the columns so far that meet the target, or a prior that none of them meets.

        Short weights are tried first. A tie needs the exact game.
        """
        payoffs = self._game.payoffs
        target = self._pricing.target
        if falls_short:
            prior = distribution(solution.prior, _PRIOR_UNIT)
            if best_column(payoffs, prior)[1] < target:
                return {}, prior
        else:
            for _, rounded in roundings(solution.shares / solution.shares.max()):
                weights = positive(rounded)
                if worst_row(payoffs, weights)[1] >= target:
                    return weights, {}
        losses = mapped(search_game(Game(payoffs), budget, is_inner=True), GameAnswer.as_loss)
        answer = decide(losses, -target)
        return (answer.columns, {}) if answer.upper <= -target else ({}, answer.rows)
