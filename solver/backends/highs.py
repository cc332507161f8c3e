"""HiGHS in this process: `--solver highs`, and the many small bounding programs inside a search."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from banditdim.formulations.models import Constraint, Model
from banditdim.instances.arrays import Floats
from banditdim.instances.errors import SolverError
from banditdim.solver.backends.solution import Ending, Solution
from banditdim.solver.search.budget import Budget, OutOfTime

_MOST_TO_PRESOLVE = 10_000
"""Variables and constraints. Presolve cannot be interrupted."""


class Program:
    """A model held by HiGHS, which restarts from its last basis after a change."""

    def __init__(self, model: Model, cutoff: float | None = None, is_interior: bool = False) -> None:
        """Interior points suit a large sparse LP. They give no basis."""
        try:
            import highspy
        except ImportError as error:
            raise SolverError(
                f"HiGHS could not be loaded: {error}. It cannot share a process with ortools."
            ) from None

        self._highs = highspy.Highs()
        self._basic = highspy.HighsBasisStatus.kBasic
        self._integers = model.integers
        self._is_interior = is_interior
        self._cutoff = math.inf if cutoff is None else cutoff

        options: dict[str, object] = {"output_flag": False, "mip_rel_gap": 0.0, "parallel": "off"}
        if len(model.costs) + len(model.constraints) > _MOST_TO_PRESOLVE:
            options["presolve"] = "off"
        if is_interior:
            options |= {"solver": "ipm", "run_crossover": "off", "ipm_optimality_tolerance": 1e-7}
        if cutoff is not None:
            options["objective_bound"] = cutoff
        for name, value in options.items():
            self._highs.setOptionValue(name, value)

        self._highs.addCols(len(model.costs), model.costs, model.lows, model.highs, 0, [], [], [])
        self.add_constraints(model.constraints)
        if model.integers:
            whole = np.arange(model.integers, dtype=np.int32)
            self._highs.changeColsIntegrality(len(whole), whole, np.ones(len(whole), dtype=np.uint8))

    def add_constraints(self, constraints: Sequence[Constraint]) -> None:
        if not constraints:
            return
        lows = np.array([each.bound for each in constraints], dtype=np.float64)
        highs = np.where([each.is_equality for each in constraints], lows, np.inf)
        starts = np.cumsum([0, *(len(each.columns) for each in constraints)], dtype=np.int32)
        columns = np.concatenate([each.columns for each in constraints]).astype(np.int32)
        coefficients = np.concatenate([each.coefficients for each in constraints])
        self._highs.addRows(len(lows), lows, highs, len(columns), starts[:-1], columns, coefficients)

    def add_column(self, coefficients: Floats) -> None:
        """A variable of cost 0, from 0 up, with this coefficient in each row."""
        rows = np.flatnonzero(coefficients).astype(np.int32)
        self._highs.addCol(0.0, 0.0, np.inf, len(rows), rows, coefficients[rows])
        self._highs.setOptionValue("simplex_strategy", 4)  # The primal method, as the basis stays feasible.

    def set_bounds(self, lows: Floats, highs: Floats) -> None:
        """New bounds for the first variables."""
        self._highs.changeColsBounds(len(lows), np.arange(len(lows), dtype=np.int32), lows, highs)

    def set_right_sides(self, bounds: Floats) -> None:
        """New right-hand sides for the first rows, which are inequalities."""
        rows = np.arange(len(bounds), dtype=np.int32)
        self._highs.changeRowsBounds(len(rows), rows, bounds, np.full(len(rows), np.inf))

    def reduced_costs(self) -> Floats:
        return np.array(self._highs.getSolution().col_dual)

    def solve(self, budget: Budget, basis: bool = False, enough: float | None = None) -> Solution:
        """Solve within the budget. Only an ILP returns when it is stopped; an LP then has nothing to give.

        An LP may end once its bound is `enough`. Its duals then show that, and its values mean nothing.
        """
        highs = self._highs
        budget.check()
        # The limit for an LP counts from the first solve of this model.
        used = 0 if self._integers else highs.getRunTime()
        highs.setOptionValue("time_limit", used + budget.remaining)
        if enough is not None:
            highs.setOptionValue("objective_bound", enough)
        self._run(budget)
        status = highs.getModelStatus().name
        if status in ("kTimeLimit", "kInterrupt") and not self._integers:
            raise OutOfTime
        found = highs.getSolution()
        info = highs.getInfo()
        values = np.array(found.col_value) if found.value_valid else None
        if status in ("kTimeLimit", "kInterrupt"):
            return Solution(Ending.STOPPED, values, info.mip_dual_bound if info.valid else -math.inf)
        if status == "kObjectiveBound" and enough is not None:
            return Solution(Ending.STOPPED, np.array(found.col_value), enough, np.array(found.row_dual))
        if status in ("kInfeasible", "kObjectiveBound"):
            return Solution(Ending.INFEASIBLE, bound=math.inf)
        # After a failure the objective is infinite too, and so it means nothing without this status.
        if status != "kOptimal" or values is None:
            raise SolverError(f"HiGHS failed with status {status[1:]}.")
        if info.objective_function_value > self._cutoff:
            return Solution(Ending.INFEASIBLE, bound=math.inf)
        if self._integers:
            return Solution(Ending.OPTIMAL, values, info.mip_dual_bound)
        duals = np.array(found.row_dual)
        return Solution(Ending.OPTIMAL, values, info.objective_function_value, duals, *self._basis(basis))

    def optimum(self, budget: Budget) -> tuple[Floats, Floats]:
        """The values and the duals of an LP that is known to have an optimum."""
        solution = self.solve(budget)
        if solution.values is None or solution.duals is None:
            raise SolverError("HiGHS found no optimum for a linear program that has one.")
        return solution.values, solution.duals

    def _run(self, budget: Budget) -> None:
        def interrupt(event: Any) -> None:
            if budget.is_over:
                event.interrupt()

        # A callback at each step would slow a small LP.
        is_small = self._highs.getNumNz() < budget.strategy.quick_nonzeros
        if is_small and not self._integers and not self._is_interior:
            self._highs.run()
            return
        highs = self._highs
        # Each of HiGHS's methods has a callback of its own.
        hooks = [highs.cbMipInterrupt] if self._integers else [highs.cbSimplexInterrupt, highs.cbIpmInterrupt]
        for hook in hooks:
            hook.subscribe(interrupt)
        try:
            highs.run()
        finally:
            for hook in hooks:
                hook.unsubscribe(interrupt)

    def _basis(self, wanted: bool) -> tuple[tuple[int, ...], tuple[int, ...]]:
        if not wanted:
            return (), ()
        basis = self._highs.getBasis()
        basic = tuple(i for i, status in enumerate(basis.col_status) if status == self._basic)
        tight = tuple(i for i, status in enumerate(basis.row_status) if status != self._basic)
        return basic, tight


def search(budget: Budget, model: Model, cutoff: float | None) -> Iterator[Solution]:
    """For a worker."""
    yield Program(model, cutoff).solve(budget, basis=True)
