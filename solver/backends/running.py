"""Running a model on the solver that the user chose, under the budget."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

import numpy as np

from banditdim.formulations.models import Model
from banditdim.instances.errors import SolverError
from banditdim.instances.messages import Option
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.backends.cbc import Cbc
from banditdim.solver.backends.child import POLL_SECONDS, Child, owned_child
from banditdim.solver.backends.highs import QUICK_NONZEROS, Program
from banditdim.solver.backends.solution import Ending, Solution
from banditdim.solver.search.budget import Budget, OutOfTime


class _Run(Protocol):
    def result(self) -> Solution: ...

    def so_far(self) -> Solution:
        """What a run that was broken off has shown."""


class RunningSolver:
    """A solver at work in a child process."""

    def __init__(self, child: Child, run: _Run, budget: Budget) -> None:
        self._child = child
        self._run = run
        self._budget = budget

    def poll(self, wait: bool = True) -> Solution | None:
        """The solution, if there is one now or after a moment's `wait`. Past the deadline, the bound."""
        ended = self._child.has_ended(POLL_SECONDS if wait else 0)
        # Ctrl-C at a terminal reaches the child too, so its end then is no failure.
        if self._budget.is_stopped or (not ended and self._budget.is_over):
            return self._run.so_far()
        if not ended:
            return None
        try:
            return self._run.result()
        except SolverError as error:
            self._budget.solver_failed(error.message)


class _Highs:
    def __init__(self, child: Child, model: Model, budget: Budget, cutoff: float | None) -> None:
        self._child = child
        child.start_job("banditdim.solver.backends.highs", budget, model, cutoff)

    def result(self) -> Solution:
        solution = self._child.latest()
        if not isinstance(solution, Solution):
            raise SolverError(
                f"HiGHS {self._child.failure() or 'gave no solution'}. Try ", Option("solver", "cbc"), "."
            )
        return solution

    def so_far(self) -> Solution:
        self._child.interrupt()
        return self._child.latest() or Solution(Ending.STOPPED)


class _MaxSat:
    def __init__(self, child: Child, hits: Incidence, budget: Budget, known: int) -> None:
        self._child = child
        self._columns = hits.width
        self._known = known
        child.start_job(
            "banditdim.solver.backends.maxsat", budget, hits.by_row.as_python(), hits.width, known
        )

    def result(self) -> Solution:
        bound, cover = self._child.latest() or (0, None)
        if cover is not None:
            return Solution(Ending.OPTIMAL, np.isin(np.arange(self._columns), cover).astype(float), bound)
        if bound < self._known:
            raise SolverError(f"The MaxSAT solver {self._child.failure() or 'gave no answer'}.")
        return Solution(Ending.INFEASIBLE, bound=math.inf)

    def so_far(self) -> Solution:
        bound, _ = self._child.latest() or (0, None)
        return Solution(Ending.STOPPED, bound=bound)


@contextmanager
def start_solver(
    model: Model, budget: Budget, cutoff: float | None = None, nodes: int = 0
) -> Iterator[RunningSolver]:
    """Start the model. With a cutoff, only solutions below it count.

    With `nodes`, CBC does plain branching alone, with no cuts or heuristics, and stops after that many.
    """
    budget.check()
    with owned_child() as child:
        is_cbc = budget.solver == "cbc"
        run = Cbc(child, model, budget, cutoff, nodes) if is_cbc else _Highs(child, model, budget, cutoff)
        yield RunningSolver(child, run, budget)


@contextmanager
def start_maxsat(hits: Incidence, budget: Budget, known: int) -> Iterator[RunningSolver]:
    """Start a search for a cover with fewer than `known` columns."""
    budget.check()
    with owned_child() as child:
        yield RunningSolver(child, _MaxSat(child, hits, budget, known), budget)


def solve(model: Model, budget: Budget, cutoff: float | None = None) -> Solution:
    """Solve the model and wait. An LP that is stopped raises `OutOfTime`, as its values mean nothing."""
    if budget.solver == "highs" and model.nonzeros < QUICK_NONZEROS:
        return Program(model, cutoff).solve(budget, basis=True)
    with start_solver(model, budget, cutoff) as run:
        solution = None
        while solution is None:
            solution = run.poll()
    if solution.ending is Ending.STOPPED and not model.integers:
        raise OutOfTime
    return solution
