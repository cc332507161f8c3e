"""The last stage of a cover: a solver in a child process, and local search in this one.

Which of the two ends first depends on the machine. So the local search's cover ends the race only if it came
within a fixed amount of work, and then it always does. A later one serves at the time limit.
"""

import logging
import math
from collections.abc import Generator
from contextlib import AbstractContextManager, suppress

import numpy as np

from banditdim.formulations.models import cover_model
from banditdim.instances.arrays import Ints
from banditdim.instances.errors import SolverError
from banditdim.instances.messages import Option
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.backends.running import RunningSolver, start_maxsat, start_solver
from banditdim.solver.backends.solution import Ending, Solution
from banditdim.solver.engines.cover import structure
from banditdim.solver.engines.cover.component import Component
from banditdim.solver.engines.cover.local_search import LocalSearch
from banditdim.solver.engines.cover.relaxation import relaxation_in_child, starting_rows
from banditdim.solver.search.budget import OutOfTime

_STEPS_BETWEEN_POLLS = 1_000_000
_FEWEST_NEW_ROWS = 50

_log = logging.getLogger(__name__)


class _RacedSearch:
    """Local search that may win within `limit` steps."""

    def __init__(self, part: Component, limit: float) -> None:
        self._part = part
        self._limit = limit
        self._search = LocalSearch(part.hits, part.cover)

    @property
    def cover(self) -> list[int]:
        return self._search.cover

    @property
    def is_active(self) -> bool:
        return self._limit > 0 and self._search.can_improve(self._part.target)

    @property
    def has_won(self) -> bool:
        return self._search.size <= self._part.target and self._search.found_at <= self._limit

    @property
    def may_win(self) -> bool:
        return self.is_active and self._search.work < self._limit

    def win(self) -> None:
        _log.debug("local search wins the race")
        self._part.offer(self.cover)

    def step(self) -> bool:
        """Whether there was a step to take."""
        if not self.is_active:
            return False
        with suppress(OutOfTime):
            self._search.run(_STEPS_BETWEEN_POLLS, self._part.target, self._part.budget)
        return True


def race(part: Component, steps: float) -> Generator[None, None, None]:
    search = _RacedSearch(part, steps)
    try:
        if part.is_large:
            part.take_relaxation(relaxation_in_child(part.hits, part.budget, search.step))
            yield
        yield from _solve(part, search)
    except OutOfTime:
        part.offer(search.cover)
        yield
        raise


def _solve(part: Component, search: _RacedSearch) -> Generator[None, None, None]:
    """A large model starts from some rows, and takes more of those that its optimum misses."""
    rows = starting_rows(part.hits, part.budget)
    plain_nodes = 0
    if part.budget.solver == "cbc" and not part.is_local:
        plain_nodes = part.strategy.plain_work // int(part.hits.row_sizes[rows].sum())
    while part.is_open:
        with _started(part, part.hits.with_rows(rows), plain_nodes) as solver:
            solution = _run_beside(solver, search)
        if solution is None:
            search.win()
            yield
            return
        uncovered = _accept(part, search, solution, rows)
        if solution.ending is Ending.STOPPED and (part.budget.is_over or plain_nodes == 0):
            raise OutOfTime
        yield
        if solution.ending is Ending.STOPPED:
            plain_nodes = 0
        elif part.is_open:
            _log.debug("the model takes more rows")
            wanted = max(_FEWEST_NEW_ROWS, len(rows) // 2)
            rows = np.append(rows, uncovered[:: 1 + len(uncovered) // wanted])


def _started(part: Component, hits: Incidence, plain_nodes: int) -> AbstractContextManager[RunningSolver]:
    if plain_nodes == 0 and structure.suits_maxsat(hits, part.gap, part.is_local, part.strategy):
        _log.debug("MaxSAT starts")
        return start_maxsat(hits, part.budget, len(part.cover))
    _log.debug("%s starts, %s cuts", part.budget.solver, "without" if plain_nodes else "with")
    return start_solver(cover_model(hits), part.budget, cutoff=len(part.cover) - 0.99, nodes=plain_nodes)


def _run_beside(solver: RunningSolver, search: _RacedSearch) -> Solution | None:
    """The solver's solution; None if the local search wins."""
    while not search.has_won:
        solution = solver.poll(wait=not search.is_active)
        if solution is not None:
            return solution
        search.step()
    return None


def _accept(part: Component, search: _RacedSearch, solution: Solution, rows: Ints) -> Ints:
    """Take the solver's cover and bound. Return the rows that its columns miss."""
    found = [] if solution.values is None else np.flatnonzero(solution.values > 0.5).tolist()
    uncovered = np.flatnonzero(~part.hits.covered_by(found))
    is_cover = len(uncovered) == 0
    # The solver looked only below the known size, so it says nothing above that.
    bound = len(part.cover)
    if solution.bound < bound:
        bound = math.ceil(max(solution.bound, 0) - 1e-4)

    if solution.ending is Ending.OPTIMAL:
        if np.isin(uncovered, rows).any() or (is_cover and len(found) < part.lower):
            raise SolverError(
                "The solver called a set optimal that is not a cover. Try the other ", Option("solver"), "."
            )
        if is_cover and len(found) <= part.target:
            # On a slower solver's day, the local search might have got here first.
            while search.may_win and not part.budget.is_over:
                search.step()
        if search.has_won:
            search.win()
    part.offer(found)
    part.lower = min(len(part.cover), max(part.lower, bound))
    return uncovered
