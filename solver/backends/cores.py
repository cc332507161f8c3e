"""Core-guided MaxSAT for a cover, keeping what a proof needs: the cores, and the clauses that were learnt."""

from collections.abc import Sequence
from typing import Any

from banditdim.solver.search.budget import Budget, Undecided


def cores_against(
    rows: Sequence[Sequence[int]], width: int, size: int, conflicts: int, budget: Budget
) -> tuple[list[list[int]], list[list[int]]] | None:
    """More than `size` cores, and the clauses that imply them; None if there is a cover. Variables count from
    1.
    """
    from pysat.solvers import Solver

    with Solver(name="g3", bootstrap_with=rows, with_proof=True) as solver:
        search, cores = _Search(solver, width, conflicts, budget), list[list[int]]()
        # A counter's higher outputs wait until the one before them has been in a core.
        paid: dict[int, list[int]] = {variable: [] for variable in sorted({v for row in rows for v in row})}
        while len(cores) <= size:
            if (core := search.least_core(list(paid))) is None:
                return None
            cores.append(core)
            for outputs in [*map(paid.pop, core), search.counter(core)[1:]]:
                paid |= {outputs[0]: outputs[1:]} if outputs else {}
        lines = (line.split()[:-1] for line in solver.get_proof() if not line.startswith("d"))
        return cores, [[*map(int, line)] for line in lines if line]


class _Search:
    def __init__(self, solver: Any, variables: int, conflicts: int, budget: Budget) -> None:
        self._solver, self._variables, self._conflicts, self._budget = solver, variables, conflicts, budget

    def _core(self, variables: list[int], conflicts: int) -> list[int] | bool:
        """Some of these that cannot all be false; True if they all can, and False if that is still open."""
        self._budget.check()
        if self._solver.accum_stats()["conflicts"] > self._conflicts:
            raise Undecided
        self._solver.conf_budget(conflicts)
        found = self._solver.solve_limited([-v for v in variables], expect_interrupt=True)
        return sorted(-literal for literal in self._solver.get_core()) if found is False else bool(found)

    def least_core(self, variables: list[int]) -> list[int] | None:
        while (core := self._core(variables, 1000)) is False:
            pass
        if core is True:
            return None
        for variable in core.copy():
            if variable in core and len(core) > 1:
                smaller = self._core([other for other in core if other != variable], 100)
                core = smaller if isinstance(smaller, list) else core
        return core

    def counter(self, variables: list[int]) -> list[int]:
        """A totalizer, numbered as the proof's format lays down."""
        if (half := len(variables) // 2) == 0:
            return variables
        left, right = [0, *self.counter(variables[:half])], [0, *self.counter(variables[half:])]
        first, self._variables = self._variables, self._variables + len(variables)
        for i, one in enumerate(left):
            for j, other in list(enumerate(right))[not i :]:
                self._solver.add_clause([first + i + j, *(-v for v in (one, other) if v)])
        return list(range(first + 1, self._variables + 1))
