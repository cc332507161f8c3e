"""Covers with costs, columns to keep, or rows that may be left. A plain one goes to the cover engine."""

import math
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.models import Constraint, not_all_of, partial_cover_model
from banditdim.formulations.problems import PartialCover
from banditdim.instances.arrays import Floats
from banditdim.instances.errors import SolverError
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.backends.highs import Program
from banditdim.solver.backends.running import solve
from banditdim.solver.backends.solution import Ending
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.greedy import greedy_columns
from banditdim.solver.engines.cover.margins import SCALE, Margins, new_columns
from banditdim.solver.engines.cover.search import CoverAnswer, search_cover
from banditdim.solver.search.anytime import Search, decide
from banditdim.solver.search.budget import Budget, Effort, OutOfTime, Undecided


@dataclass(frozen=True)
class PartialCoverAnswer:
    """Columns that cost `upper`. For a plain cover, `plain` has the certificate."""

    columns: tuple[int, ...]
    lower: int
    upper: int
    plain: CoverAnswer | None = None


def search_partial_cover(
    problem: PartialCover, budget: Budget, enough: int = 0, hint: Collection[int] = (), is_quick: bool = False
) -> Search[PartialCoverAnswer]:
    """All the columns together must meet the problem. If it `is_quick`, no ILP is solved."""
    paid = problem.cost(problem.keep)
    can_be_hit = problem.hits.any(axis=1)
    is_open = can_be_hit & ~problem.hits[:, list(problem.keep)].any(axis=1)
    rest = PartialCover(
        problem.hits[is_open], problem.max_uncovered - int((~can_be_hit).sum()), (), problem.costs
    )
    other_hints = sorted(set(hint) - set(problem.keep))

    def with_kept(
        columns: tuple[int, ...], lower: int, plain: CoverAnswer | None = None
    ) -> PartialCoverAnswer:
        return PartialCoverAnswer(
            tuple(sorted(columns + problem.keep)), lower + paid, problem.cost(columns) + paid, plain
        )

    if len(rest.hits) <= rest.max_uncovered:
        yield PartialCoverAnswer(problem.keep, paid, paid)
    elif rest.max_uncovered > 0 or rest.costs is not None:
        for found in _CheapestCover(rest, budget).search(other_hints, is_quick):
            yield with_kept(found.columns, found.lower)
    else:
        covers = search_cover(Incidence(rest.hits), budget, enough - paid, other_hints, is_quick=is_quick)
        with closing(covers):
            for cover in covers:
                yield with_kept(cover.columns, cover.lower, cover if is_open.all() else None)


def affordable(problem: PartialCover, limit: int, budget: Budget) -> tuple[int, ...] | None:
    """Columns that meet the problem at no more than this cost, or None if there are none."""
    if not problem.is_met_by(range(problem.hits.shape[1])):
        return None
    found = decide(search_partial_cover(problem, budget, limit), limit)
    return found.columns if found.upper <= limit else None


def prices(problem: PartialCover, whole: int) -> Floats:
    """Each cost as a share of the whole. Past twice that, the size no longer matters."""
    whole = max(1, whole)
    costs = problem.costs or [1] * problem.hits.shape[1]
    return np.array([min(cost, 2 * whole) / whole for cost in costs])


def greedy_order(problem: PartialCover, budget: Budget) -> Iterator[int]:
    """The columns to keep, and then the greedy ones."""
    yield from problem.keep
    is_open = ~problem.hits[:, list(problem.keep)].any(axis=1)
    costs = None
    if problem.costs is not None:
        costs = prices(problem, max(problem.costs)).clip(1e-200)
    for column in greedy_columns(Incidence(problem.hits[is_open]), costs, problem.max_uncovered):
        budget.check()
        yield column


class _CheapestCover:
    def __init__(self, problem: PartialCover, budget: Budget) -> None:
        self._problem = problem
        self._budget = budget
        self._unit = Fraction(math.gcd(*problem.costs) if problem.costs else 1)
        self._useful = np.flatnonzero(problem.hits.any(axis=0)).tolist()
        cheapest = min(problem.cost([column]) for column in self._useful)
        self._best = PartialCoverAnswer(tuple(self._useful), cheapest, problem.cost(self._useful))

    @property
    def _is_open(self) -> bool:
        return self._best.lower < self._best.upper

    def _offer(self, columns: Collection[int]) -> None:
        useful = sorted(set(columns).intersection(self._useful))
        cost = self._problem.cost(useful)
        if cost < self._best.upper and self._problem.is_met_by(useful):
            self._best = replace(self._best, columns=tuple(useful), upper=cost)

    def _raise_lower_to(self, lower: Fraction | int) -> None:
        self._best = replace(self._best, lower=min(self._best.upper, max(self._best.lower, int(lower))))

    def search(self, hint: list[int], is_quick: bool) -> Search[PartialCoverAnswer]:
        problem = self._problem
        self._offer(hint)
        with suppress(OutOfTime):
            self._offer(list(greedy_order(problem, self._budget.with_grace(0.05))))
        yield self._best
        if not self._is_open or np.count_nonzero(problem.hits) > self._budget.strategy.exact_model_nonzeros:
            return

        model = partial_cover_model(problem, SCALE * prices(problem, self._best.upper))
        bound = Program(replace(model, integers=0)).solve(self._budget).bound
        self._raise_lower_to(Margins(Fraction(self._best.upper), self._unit).lower(bound))
        yield self._best
        if problem.costs is None:
            with suppress(Undecided):
                yield from self._by_branching()
        if not is_quick:
            yield from self._by_solver()

    def _by_branching(self) -> Search[PartialCoverAnswer]:
        branching = Branching(self._problem.hits)
        effort = Effort(self._budget.strategy.pricing_steps, self._budget)
        while self._is_open:
            smaller = branching.within(self._best.upper - 1, effort, self._problem.max_uncovered)
            if smaller is None:
                self._raise_lower_to(self._best.upper)
            else:
                self._offer(smaller)
            yield self._best

    def _by_solver(self) -> Search[PartialCoverAnswer]:
        problem = self._problem
        cuts: list[Constraint] = []
        seen: set[tuple[int, ...]] = set()
        while self._is_open:
            margins = Margins(Fraction(self._best.upper), self._unit)
            model = partial_cover_model(problem, SCALE * prices(problem, self._best.upper))
            model.constraints += cuts
            solution = solve(model, self._budget, margins.cutoff)
            if solution.values is not None:
                columns = new_columns(solution.values[: model.integers], seen)
                if solution.ending is Ending.OPTIMAL and not problem.is_met_by(columns):
                    raise SolverError("The solver returned a set of arms that is not a cover.")
                self._offer(columns)
                cuts.append(not_all_of(columns))  # No set that holds them is cheaper.
            self._raise_lower_to(margins.lower(solution.bound))
            yield self._best
            if solution.ending is Ending.STOPPED:
                raise OutOfTime
