"""The last stage of a cover: a solver in a child process, and local search in this one.

Which of the two ends first depends on the machine. So the walk's cover ends the race only if it came within a
fixed amount of work, and then it always does. A later one serves at the time limit.
"""

import math
from contextlib import AbstractContextManager, suppress

import numpy as np

from banditdim.formulations.models import cover_model
from banditdim.formulations.problems import Cover
from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.errors import SolverError
from banditdim.solver.backends.solution import Ending, Solution
from banditdim.solver.backends.solving import Solving, solving, solving_by_maxsat
from banditdim.solver.engines.cover import bounds, routes
from banditdim.solver.engines.cover.component import Component, Stage
from banditdim.solver.engines.cover.local_search import LocalSearch
from banditdim.solver.search.budget import OutOfTime

_ROUND = 500_000_000


class _Walk:
    """Where columns far outnumber rows, it starts afresh now and then, mostly on the columns that the LP's
    duals value most: steps are cheaper there, and the best covers use few of the others.
    """

    def __init__(self, part: Component) -> None:
        self._part, self._target, self._limit = part, part.target, part.budget.strategy.raced_walk
        self._order = (-(part.duals @ part.hits)).argsort(kind="stable")
        self.cover, self._found_at, self._done, self._rounds = part.cover, 0, 0, 0
        self._search = LocalSearch(part.hits, part.cover)

    @property
    def has_won(self) -> bool:
        return len(self.cover) <= self._target and self._found_at <= self._limit

    @property
    def may_win(self) -> bool:
        return self.is_active and self._done + self._search.work < self._limit

    @property
    def is_active(self) -> bool:
        return self._limit > 0 and len(self.cover) > max(self._target, 2)

    def step(self) -> None:
        search, hits = self._search, self._part.hits
        search.run(200_000, self._target, self._part.budget.with_grace(0.1))
        if len(search.cover) < len(self.cover):
            self.cover, self._found_at = search.cover, self._done + search.found_at
        if search.work >= _ROUND and hits.shape[1] > 3 * len(hits):
            self._done, self._rounds = self._done + search.work, self._rounds + 1
            columns = self._order[: len(self._order) // (1, 2, 3, 2)[self._rounds % 4]]
            self._search = LocalSearch(hits, self.cover, columns, 1 + self._done % 2**30)


def race(part: Component) -> Stage:
    walk = _Walk(part)
    try:
        yield from _solve(part, walk)
    except OutOfTime:
        part.offer(walk.cover)
        yield None
        raise


def _solve(part: Component, walk: _Walk) -> Stage:
    """A large model starts from some rows, and takes more of those that its optimum misses."""
    budget, rows = part.budget, bounds.starting_rows(part.hits, part.budget)
    nodes = routes.plain_nodes(part.hits[rows], budget.strategy) if budget.solver == "cbc" else 0
    while part.is_open:
        with _solver(part, part.hits[rows], nodes) as solver:
            while not walk.has_won and (solution := solver.poll(wait=not walk.is_active)) is None:
                with suppress(OutOfTime):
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


def _solver(part: Component, hits: Bools, nodes: int) -> AbstractContextManager[Solving]:
    if not nodes and routes.suits_maxsat(hits, len(part.cover) - part.certified, part.budget.strategy):
        return solving_by_maxsat(hits, part.budget, len(part.cover))
    return solving(cover_model(Cover(hits)), part.budget, len(part.cover) - 0.99, nodes)


def _accept(part: Component, walk: _Walk, solution: Solution, rows: Ints) -> Ints:
    """Take the solver's cover and bound. Return the rows that its columns miss."""
    found = [] if solution.values is None else np.flatnonzero(solution.values > 0.5).tolist()
    unhit, known = np.flatnonzero(~part.hits[:, found].any(axis=1)), len(part.cover)
    if solution.ending is Ending.OPTIMAL:
        if np.isin(unhit, rows).any() or (not len(unhit) and len(found) < part.lower):
            raise SolverError("The solver called a set optimal that is not a cover. Try the other --solver.")
        while not len(unhit) and len(found) <= part.target and walk.may_win and not part.budget.is_over:
            walk.step()  # It might have got here first on another day.
        part.offer(walk.cover if walk.has_won else part.cover)
    part.offer(found)
    # A search below the known size says nothing above it.
    bound = known if solution.bound >= known else math.ceil(max(solution.bound, 0) - 1e-4)
    part.lower = min(len(part.cover), max(part.lower, bound))
    return unhit
