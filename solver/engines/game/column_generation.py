"""Games with too many columns to list: can a distribution on them pay a target on every row?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Generic, TypeVar

import numpy as np

from banditdim.formulations.models import Model, row
from banditdim.formulations.problems import Game
from banditdim.instances.arrays import Floats, Whole
from banditdim.solver.backends.exact import Weights
from banditdim.solver.backends.highs import Program
from banditdim.solver.engines.game.matrix import extreme, on_grid, search_game
from banditdim.solver.search.anytime import last_answer
from banditdim.solver.search.budget import Budget, Effort, OutOfTime
from banditdim.solver.search.strategy import CALL

C = TypeVar("C")
_GRIDS = (1, 2, 6, 12, 60, 1000, 10**5, 10**8)


@dataclass(frozen=True)
class Mixture(Generic[C]):
    """A distribution that meets the target at size `upper`, and rows against which `lower` − 1 cannot."""

    lower: int
    upper: int
    draws: tuple[tuple[C, int], ...]
    rows: Weights
    certified: int = 0
    """What the weights on the rows prove by the best column alone."""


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


class Columns(Generic[C]):
    """The game among the columns so far, as an LP. Payoffs are whole, and its value is above −2 `span`s."""

    def __init__(self, rows: int, span: int, payoffs: Callable[[C], Whole]) -> None:
        self.columns: list[C] = []
        self._span, self._payoffs_of, self._payoffs = span, payoffs, list[Whole]()
        constraints = [row(0, (0, -1)) for _ in range(rows)] + [row(1, (0, 0), equal=True)]
        self._program = Program(Model(np.array([-1.0]), np.array([-2.0]), np.array([np.inf]), 0, constraints))

    @property
    def payoffs(self) -> Whole:
        return np.column_stack(self._payoffs)

    def _floats(self, payoffs: Whole) -> Floats:
        return np.asarray(payoffs / self._span, dtype=np.float64).clip(-1e7)

    def add(self, column: C, payoffs: Whole | None = None) -> None:
        self.columns.append(column)
        self._payoffs.append(self._payoffs_of(column) if payoffs is None else payoffs)
        self._program.add_column(np.append(self._floats(self._payoffs[-1]), 1))

    def offer(self, columns: list[C], duals: Floats, value: float) -> bool:
        """Add those that pay more than the LP's value against its duals, and say if any do."""
        before = len(self.columns)
        for column in columns:
            if self._floats(payoffs := self._payoffs_of(column)) @ duals > value + 1e-6:
                self.add(column, payoffs)
        return len(self.columns) > before

    def solve(self, budget: Budget) -> tuple[float, Floats, Floats]:
        """The value in spans, the columns' shares, and the rows'."""
        solution = self._program.solve(budget)
        assert solution.values is not None and solution.duals is not None
        return solution.values[0], solution.values[1:], np.abs(solution.duals[:-1])


class RestrictedMaster(Columns[C]):
    """Column generation. It can be interrupted by `Undecided`, and goes on from there when asked again."""

    def __init__(self, pricing: Pricing[C], seeds: list[C]) -> None:
        super().__init__(pricing.rows, pricing.span, pricing.payoffs)
        self._pricing, self._target = pricing, float(max(pricing.target / pricing.span, Fraction(-2)))
        self._seeds = [*seeds, *pricing.guess(np.ones(pricing.rows))]

    def decide(self, effort: Effort) -> tuple[tuple[tuple[C, int], ...], Weights]:
        """Either a distribution on columns that meets the target, or one on rows that no column meets."""
        pricing = self._pricing
        while self._seeds:
            effort.budget.check()
            self.add(self._seeds.pop())
        while True:
            effort.spend(1500 * CALL)
            value, shares, duals = self.solve(effort.budget)
            if value < self._target - 1e-7 and self.offer(pricing.guess(duals), duals, value):
                continue
            draws, rows = self._exactly(shares, duals, value, effort)
            if draws:
                return tuple((self.columns[c], weight) for c, weight in draws.items()), {}
            found = pricing.find(rows, effort)
            if found is None:
                return (), rows
            self.add(found)

    def _exactly(
        self, shares: Floats, duals: Floats, value: float, effort: Effort
    ) -> tuple[Weights, Weights]:
        """The same, among the columns so far. Short weights are tried first; a tie needs the exact game."""
        payoffs, target = self.payoffs, self._pricing.target
        if value > self._target - 1e-7:
            for grid in _GRIDS:
                if extreme(payoffs, weighting := on_grid(shares, grid), -1)[1] >= target:
                    return weighting, {}
        elif extreme(payoffs.T, weighting := on_grid(duals, 55440), 1)[1] < target:
            return {}, weighting
        search = search_game(Game(payoffs), effort.budget, is_inner=True)
        answer = last_answer(search, lambda found: not found.lower < target <= found.upper)
        if answer.lower < target <= answer.upper:
            raise OutOfTime
        return (answer.columns, {}) if answer.lower >= target else ({}, answer.rows)


def decided(answer: Mixture[C], size: int, master: RestrictedMaster[C], effort: Effort) -> Mixture[C]:
    """The answer after the test of one size."""
    draws, rows = master.decide(effort)
    if draws:
        return replace(answer, upper=size, draws=draws)
    return replace(answer, lower=size + 1, rows=rows, certified=0)
