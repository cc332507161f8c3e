"""The last stage of a cover: a solver in a child process, and local search in this one.

Which of the two ends first depends on the machine. So the walk's cover ends the race only if it came within a
fixed amount of work, and then it always does. A later one serves at the time limit.
"""

import math
from contextlib import AbstractContextManager, suppress

import numpy as np

from banditdim.formulations.models import cover_model
from banditdim.formulations.problems import Cover
from banditdim.instances.arrays import Ints
from banditdim.instances.errors import SolverError
from banditdim.instances.hits import Hits, covered, loads, nonzeros
from banditdim.instances.messages import Option
from banditdim.solver.backends.solution import Ending, Solution
from banditdim.solver.backends.solving import Solving, solving, solving_by_maxsat
from banditdim.solver.engines.cover import bounds, routes
from banditdim.solver.engines.cover.component import Component, Stage
from banditdim.solver.engines.cover.local_search import LocalSearch
from banditdim.solver.search.budget import OutOfTime

_ROUND = 250_000_000


class _Walk:
    """Where columns far outnumber rows, it starts afresh now and then: in turn on all columns, and on the
    half and the third that the LP's duals value most. Each of the three is the best on some covers.
    """

    def __init__(self, part: Component) -> None:
        self._part, self._limit = part, part.budget.strategy.raced_walk
        self._done, self._rounds, self._won_at = 0, 0, 0
        self._search = LocalSearch(part.hits, part.cover)

    @property
    def cover(self) -> list[int]:
        return self._search.cover

    @property
    def has_won(self) -> bool:
        return self._search.size <= self._part.target and self._won_at <= self._limit

    @property
    def may_win(self) -> bool:
        return self.is_active and self._done + self._search.work < self._limit

    @property
    def is_active(self) -> bool:
        return self._limit > 0 and self._search.size > max(self._part.target, 2)

    def step(self) -> bool:
        """Whether there was a step to take."""
        if not self.is_active:
            return False
        search, part = self._search, self._part
        before = search.size
        with suppress(OutOfTime):
            search.run(1_000_000, part.target, part.budget)
        self._won_at = self._done + search.found_at if search.size < before else self._won_at
        if search.work >= _ROUND and part.hits.shape[1] > 3 * part.hits.shape[0]:
            self._done, self._rounds = self._done + search.work, self._rounds + 1
            order = (-loads(part.duals, part.hits)).argsort(kind="stable")
            columns = order[: len(order) // (1 + self._rounds % 3)]
            self._search = LocalSearch(part.hits, self.cover, columns, 1 + self._done % 2**30)
        return True


def race(part: Component) -> Stage:
    if nonzeros(part.hits) > part.budget.strategy.listed_nonzeros:
        return
    walk = _Walk(part)
    try:
        if part.is_large:
            yield from _relax(part, walk)
        yield from _solve(part, walk)
    except OutOfTime:
        part.offer(walk.cover)
        yield None
        raise


def _relax(part: Component, walk: _Walk) -> Stage:
    part.take_relaxation(*bounds.relaxation_apart(part.hits, part.budget, walk.step))
    yield None


def _solve(part: Component, walk: _Walk) -> Stage:
    """A large model starts from some rows, and takes more of those that its optimum misses."""
    budget, rows = part.budget, bounds.starting_rows(part.hits, part.budget)
    nodes = routes.plain_nodes(part.hits[rows], budget.strategy) if budget.solver == "cbc" else 0
    while part.is_open:
        with _solver(part, part.hits[rows], nodes) as solver:
            while not walk.has_won and (solution := solver.poll(wait=not walk.is_active)) is None:
                walk.step()
        if walk.has_won:
            part.offer(walk.cover)
            yield None
            return
        assert solution is not None
        unhit = _accept(part, walk, solution, rows)
        if solution.ending is Ending.STOPPED and (budget.is_over or not nodes):
            raise OutOfTime
        yield None
        if solution.ending is Ending.STOPPED:
            nodes = 0
        else:
            rows = np.append(rows, unhit[:: 1 + len(unhit) // max(50, len(rows) // 2)])


def _solver(part: Component, hits: Hits, nodes: int) -> AbstractContextManager[Solving]:
    if not nodes and routes.suits_maxsat(hits, len(part.cover) - part.certified, part.budget.strategy):
        return solving_by_maxsat(hits, part.budget, len(part.cover))
    return solving(cover_model(Cover(hits)), part.budget, len(part.cover) - 0.99, nodes)


def _accept(part: Component, walk: _Walk, solution: Solution, rows: Ints) -> Ints:
    """Take the solver's cover and bound. Return the rows that its columns miss."""
    found = [] if solution.values is None else np.flatnonzero(solution.values > 0.5).tolist()
    unhit, known = np.flatnonzero(~covered(part.hits, found)), len(part.cover)
    if solution.ending is Ending.OPTIMAL:
        if np.isin(unhit, rows).any() or (not len(unhit) and len(found) < part.lower):
            raise SolverError(
                "The solver called a set optimal that is not a cover. Try the other ", Option("solver"), "."
            )
        while not len(unhit) and len(found) <= part.target and walk.may_win and not part.budget.is_over:
            walk.step()  # It might have got here first on another day.
        part.offer(walk.cover if walk.has_won else part.cover)
    part.offer(found)
    # A search below the known size says nothing above it.
    bound = known if solution.bound >= known else math.ceil(max(solution.bound, 0) - 1e-4)
    part.lower = min(len(part.cover), max(part.lower, bound))
    return unhit
