"""Running a model on the solver that the user chose, under the budget."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from banditdim.formulations.models import Model
from banditdim.instances.errors import SolverError
from banditdim.instances.messages import Option
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.backends import cbc, highs, maxsat
from banditdim.solver.backends.child import POLL_SECONDS
from banditdim.solver.backends.solution import Ending, Solution
from banditdim.solver.backends.worker import Call, search_in_a_worker
from banditdim.solver.search.budget import Budget, OutOfTime


class _Run(Protocol):
    def has_ended(self, seconds: float) -> bool: ...

    def result(self) -> Solution: ...

    def so_far(self) -> Solution:
        """What a run that was broken off has shown."""


class RunningSolver:
    """A solver at work in a child process."""

    def __init__(self, run: _Run, budget: Budget) -> None:
        self._run = run
        self._budget = budget

    def poll(self, wait: bool = True) -> Solution | None:
        """The solution, if there is one now or after a moment's `wait`. Past the deadline, the bound."""
        ended = self._run.has_ended(POLL_SECONDS if wait else 0)
        # Ctrl-C at a terminal reaches the child too, so its end then is no failure.
        if self._budget.is_stopped or (not ended and self._budget.is_over):
            return self._run.so_far()
        if not ended:
            return None
        try:
            return self._run.result()
        except SolverError as error:
            self._budget.solver_failed(error.message)


@dataclass(frozen=True)
class _Highs:
    call: Call[Solution]

    def has_ended(self, seconds: float) -> bool:
        return self.call.has_ended(seconds)

    def result(self) -> Solution:
        try:
            self.call.result()
        except SolverError as error:
            raise SolverError(
                "HiGHS failed. ", error.message, " Try ", Option("solver", "cbc"), "."
            ) from None
        return self.call.latest or Solution(Ending.STOPPED)

    def so_far(self) -> Solution:
        self.call.interrupt()
        return self.call.latest or Solution(Ending.STOPPED)


@dataclass(frozen=True)
class _MaxSat:
    call: Call[tuple[int, list[int] | None]]
    columns: int
    known: int

    def has_ended(self, seconds: float) -> bool:
        return self.call.has_ended(seconds)

    def result(self) -> Solution:
        try:
            self.call.result()
        except SolverError as error:
            raise SolverError("The MaxSAT solver failed. ", error.message) from None
        bound, cover = self.call.latest or (0, None)
        if cover is not None:
            return Solution(Ending.OPTIMAL, np.isin(np.arange(self.columns), cover).astype(float), bound)
        if bound < self.known:
            raise SolverError("The MaxSAT solver gave no answer.")
        return Solution(Ending.INFEASIBLE, bound=math.inf)

    def so_far(self) -> Solution:
        bound, _ = self.call.latest or (0, None)
        return Solution(Ending.STOPPED, bound=bound)


@contextmanager
def start_solver(
    model: Model, budget: Budget, cutoff: float | None = None, nodes: int = 0
) -> Iterator[RunningSolver]:
    """Start the model. With a cutoff, only solutions below it count.

    With `nodes`, CBC does plain branching alone, with no cuts or heuristics, and stops after that many.
    """
    budget.check()
    if budget.solver == "cbc":
        with cbc.started(model, budget, cutoff, nodes) as run:
            yield RunningSolver(run, budget)
    else:
        with search_in_a_worker(highs.search, budget, model, cutoff) as call:
            yield RunningSolver(_Highs(call), budget)


@contextmanager
def start_maxsat(hits: Incidence, budget: Budget, known: int) -> Iterator[RunningSolver]:
    """Start a search for a cover with fewer than `known` columns."""
    budget.check()
    with search_in_a_worker(maxsat.search, budget, hits.by_row.as_python(), hits.width, known) as call:
        yield RunningSolver(_MaxSat(call, hits.width, known), budget)


def solve(model: Model, budget: Budget, cutoff: float | None = None) -> Solution:
    """Solve the model and wait. An LP that is stopped raises `OutOfTime`, as its values mean nothing."""
    if budget.solver == "highs" and model.nonzeros < budget.strategy.quick_nonzeros:
        return highs.Program(model, cutoff).solve(budget, basis=True)
    with start_solver(model, budget, cutoff) as run:
        solution = None
        while solution is None:
            solution = run.poll()
    if solution.ending is Ending.STOPPED and not model.integers:
        raise OutOfTime
    return solution
