"""A SAT solver that picks one value for each place, avoiding the combinations that are forbidden."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Self

from banditdim.solver.search.budget import Budget

_CONFLICTS_BETWEEN_CHECKS = 2000


class Choices:
    def __init__(self, values: Sequence[Sequence[int]]) -> None:
        from pysat.solvers import Solver

        numbers = count(1)
        self._variables = [{value: next(numbers) for value in own} for own in values]
        # A place may get several values. Any one of them then avoids all that is forbidden.
        self._solver = Solver(
            name="minisat22", bootstrap_with=[list(own.values()) for own in self._variables]
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._solver.delete()

    def forbid(self, combination: Mapping[int, int]) -> None:
        self._solver.add_clause([-self._variables[place][value] for place, value in combination.items()])

    def next(self, budget: Budget) -> list[int] | None:
        """A value for each place; None if every choice is forbidden."""
        found = None
        while found is None:
            budget.check()
            self._solver.conf_budget(_CONFLICTS_BETWEEN_CHECKS)
            found = self._solver.solve_limited(expect_interrupt=True)  # This leaves SIGINT to Python.
        if not found:
            return None
        model = self._solver.get_model()
        choice = []
        for own in self._variables:
            true_values = [value for value, variable in own.items() if model[variable - 1] > 0]
            choice.append(true_values[0])
        return choice
