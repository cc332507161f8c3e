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
from banditdim.solver.search.budget import Effort, OutOfTime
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


class RestrictedMaster(Generic[C]):
    """Column generation. It can be interrupted by `Undecided`, and goes on from there when asked again."""

    def __init__(self, pricing: Pricing[C], seeds: list[C]) -> None:
        self._pricing, self._target = pricing, float(pricing.target / pricing.span)
        self._columns: list[C] = []
        self._payoffs: list[Whole] = []
        rows = [row(0, (0, -1)) for _ in range(pricing.rows)] + [row(1, (0, 0), equal=True)]
        self._program = Program(Model(np.array([-1.0]), np.array([-2.0]), np.array([np.inf]), 0, rows))
        self._seeds = [*seeds, *pricing.guess(np.ones(pricing.rows))]

    def _floats(self, payoffs: Whole) -> Floats:
        return np.asarray(payoffs / self._pricing.span, dtype=np.float64)

    def _add(self, column: C) -> None:
        self._columns.append(column)
        self._payoffs.append(self._pricing.payoffs(column))
        self._program.add_column(np.append(self._floats(self._payoffs[-1]), 1))

    def decide(self, effort: Effort) -> tuple[tuple[tuple[C, int], ...], Weights]:
        """Either a distribution on columns that meets the target, or one on rows that no column meets."""
        pricing = self._pricing
        while self._seeds:
            effort.budget.check()
            self._add(self._seeds.pop())
        while True:
            effort.spend(1500 * CALL)
            solution = self._program.solve(effort.budget)
            assert solution.values is not None and solution.duals is not None
            value, duals = solution.values[0], np.abs(solution.duals[:-1])
            if value < self._target - 1e-7:
                guesses = pricing.guess(duals)
                better = [c for c in guesses if self._floats(pricing.payoffs(c)) @ duals > value + 1e-6]
                if better:
                    for column in better:
                        self._add(column)
                    continue
            draws, rows = self._exactly(solution.values[1:], duals, value, effort)
            if draws:
                return tuple((self._columns[c], weight) for c, weight in draws.items()), {}
            found = pricing.find(rows, effort)
            if found is None:
                return (), rows
            self._add(found)

    def _exactly(
        self, shares: Floats, duals: Floats, value: float, effort: Effort
    ) -> tuple[Weights, Weights]:
        """The same, among the columns so far. Short weights are tried first; a tie needs the exact game."""
        payoffs, target = np.column_stack(self._payoffs), self._pricing.target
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
