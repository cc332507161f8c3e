"""HiGHS in this process: `--solver highs`, and the many small bounding programs inside a search."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from banditdim.formulations.models import Model, Row
from banditdim.instances.arrays import Floats
from banditdim.instances.errors import SolverError
from banditdim.solver.backends.solution import Ending, Solution
from banditdim.solver.search.budget import Budget, OutOfTime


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

        self._highs, self._integers = highspy.Highs(), model.integers
        self._is_interior = is_interior
        self._basic = highspy.HighsBasisStatus.kBasic
        options = {"output_flag": False, "mip_rel_gap": 0.0, "parallel": "off"}
        if len(model.costs) + len(model.rows) > 10_000:  # Presolve cannot be interrupted.
            options["presolve"] = "off"
        if is_interior:
            options |= {"solver": "ipm", "run_crossover": "off", "ipm_optimality_tolerance": 1e-7}
        for name, value in (options | ({} if cutoff is None else {"objective_bound": cutoff})).items():
            self._highs.setOptionValue(name, value)
        self._cutoff = math.inf if cutoff is None else cutoff
        count = len(model.costs)
        self._highs.addCols(count, model.costs, model.lows, model.highs, 0, [], [], [])
        self.add_rows(model.rows)
        if model.integers:
            whole = np.arange(model.integers, dtype=np.int32)
            self._highs.changeColsIntegrality(len(whole), whole, np.ones(len(whole), dtype=np.uint8))

    def add_rows(self, rows: Sequence[Row]) -> None:
        if not rows:
            return
        starts = np.cumsum([0, *(len(row.columns) for row in rows)], dtype=np.int32)
        self._highs.addRows(
            len(rows),
            np.array([row.bound for row in rows], dtype=np.float64),
            np.array([row.bound if row.equal else np.inf for row in rows], dtype=np.float64),
            int(starts[-1]),
            starts[:-1],
            np.concatenate([row.columns for row in rows]).astype(np.int32),
            np.concatenate([row.coefficients for row in rows]),
        )

    def add_column(self, coefficients: Floats) -> None:
        """A variable of cost 0, from 0 up, with this coefficient in each row."""
        rows = np.flatnonzero(coefficients).astype(np.int32)
        self._highs.addCol(0.0, 0.0, np.inf, len(rows), rows, coefficients[rows])
        self._highs.setOptionValue("simplex_strategy", 4)  # The primal method, as the basis stays feasible.

    def set_bounds(self, lows: Floats, highs: Floats) -> None:
        """New bounds for the first variables."""
        self._highs.changeColsBounds(len(lows), np.arange(len(lows), dtype=np.int32), lows, highs)

    def set_least(self, bounds: Floats) -> None:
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
        highs.setOptionValue("time_limit", budget.remaining + (0 if self._integers else highs.getRunTime()))
        if enough is not None:
            highs.setOptionValue("objective_bound", enough)
        self._run(budget)
        status = highs.getModelStatus().name
        if status in ("kTimeLimit", "kInterrupt") and not self._integers:
            raise OutOfTime
        found, info = highs.getSolution(), highs.getInfo()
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

    def _run(self, budget: Budget) -> None:
        def interrupt(event: Any) -> None:
            if budget.is_over:
                event.interrupt()

        # A callback at each step would slow a small LP, which ends at once anyway.
        if not self._integers and not self._is_interior and self._highs.getNumNz() < 20_000:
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
        return basic, tuple(i for i, status in enumerate(basis.row_status) if status != self._basic)


def job(budget: Budget, model: Model, cutoff: float | None) -> Iterator[Solution]:
    """Solve a model in a child process."""
    try:
        yield Program(model, cutoff).solve(budget, basis=True)
    except OutOfTime:
        yield Solution(Ending.STOPPED)
