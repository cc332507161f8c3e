"""Covers with costs, columns to keep, or rows to spare. A plain one goes to the cover engine."""

import math
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.models import Row, partial_cover_model, row
from banditdim.formulations.problems import Cover, PartialCover
from banditdim.instances.arrays import Floats
from banditdim.instances.errors import SolverError
from banditdim.solver.backends.highs import Program
from banditdim.solver.backends.solution import Ending
from banditdim.solver.backends.solving import solve
from banditdim.solver.engines.cover.branching import Branching
from banditdim.solver.engines.cover.search import CoverAnswer, search_cover
from banditdim.solver.engines.portfolio.margins import SCALE, Margins, chosen
from banditdim.solver.search.anytime import Search, last_answer
from banditdim.solver.search.budget import Budget, Effort, OutOfTime, Undecided


@dataclass(frozen=True)
class Selected:
    """Columns that cost `upper`. For a plain cover, `plain` has the certificate."""

    columns: tuple[int, ...]
    lower: int
    upper: int
    plain: CoverAnswer | None = None


def search_partial_cover(
    problem: PartialCover, budget: Budget, enough: int = 0, hint: Collection[int] = (), prove: bool = True
) -> Search[Selected]:
    """All the columns together must meet the problem. Without `prove`, no ILP is solved."""
    hittable, paid = problem.hits.any(axis=1), problem.cost(problem.keep)
    rows = hittable & ~problem.hits[:, list(problem.keep)].any(axis=1)
    rest = PartialCover(problem.hits[rows], problem.spare - int((~hittable).sum()), (), problem.costs)
    others = sorted(set(hint) - set(problem.keep))
    if len(rest.hits) <= rest.spare:
        yield Selected(problem.keep, paid, paid)
    elif rest.spare or rest.costs:
        for found in _search(rest, budget, others, prove):
            yield Selected(
                tuple(sorted(found.columns + problem.keep)), found.lower + paid, found.upper + paid
            )
    else:
        with closing(
            search_cover(Cover(rest.hits), budget, enough - paid, others, 0 if prove else math.inf)
        ) as covers:
            for cover in covers:
                columns = tuple(sorted(cover.columns + problem.keep))
                yield Selected(columns, cover.lower + paid, len(columns), cover if rows.all() else None)


def affordable(problem: PartialCover, limit: int, budget: Budget) -> tuple[int, ...] | None:
    """Columns that meet the problem at no more than this cost, or None if there are none."""
    if not problem.is_met_by(range(problem.hits.shape[1])):
        return None
    found = last_answer(
        search_partial_cover(problem, budget, limit), lambda s: not s.lower <= limit < s.upper
    )
    if found.lower <= limit < found.upper:
        raise OutOfTime
    return found.columns if found.upper <= limit else None


def prices(problem: PartialCover, whole: int) -> Floats:
    """Each cost as a share of the whole. Past twice that, the size no longer matters."""
    costs = problem.costs or [1] * problem.hits.shape[1]
    return np.array([min(cost, 2 * whole or 2) / (whole or 1) for cost in costs])


def greedy_cover(problem: PartialCover, budget: Budget) -> Iterator[int]:
    """After those to keep, the column that hits most new rows for its cost, until enough are hit."""
    yield from problem.keep
    left = ~problem.hits[:, list(problem.keep)].any(axis=1)
    gains = problem.hits[left].sum(axis=0, dtype=np.int32)
    costs = np.maximum(prices(problem, max(problem.costs or [1])), 1e-200)
    while (wanted := int(left.sum()) - problem.spare) > 0:
        budget.check()
        yield (column := int((np.minimum(gains, wanted if problem.costs else left.size) / costs).argmax()))
        newly = left & problem.hits[:, column]
        gains -= problem.hits[newly].sum(axis=0, dtype=np.int32)
        left ^= newly


def _search(problem: PartialCover, budget: Budget, hint: list[int], prove: bool) -> Search[Selected]:
    arms = problem.hits.shape[1]
    useful = np.flatnonzero(problem.hits.any(axis=0)).tolist()
    best = Selected(tuple(useful), min(problem.cost([column]) for column in useful), problem.cost(useful))

    def offer(columns: Collection[int]) -> Selected:
        columns = sorted(set(columns).intersection(useful))
        if problem.cost(columns) < best.upper and problem.is_met_by(columns):
            return replace(best, columns=tuple(columns), upper=problem.cost(columns))
        return best

    best = offer(hint)
    with suppress(OutOfTime):
        best = offer(list(greedy_cover(problem, budget.with_grace(0.05))))
    yield best
    if best.lower == best.upper or np.count_nonzero(problem.hits) > budget.strategy.exact_model_nonzeros:
        return
    unit = Fraction(math.gcd(*problem.costs) if problem.costs else 1)
    relaxed = replace(partial_cover_model(problem, SCALE * prices(problem, best.upper)), integers=0)
    bound = Margins(Fraction(best.upper), unit).lower(Program(relaxed).solve(budget).bound)
    yield (best := replace(best, lower=max(best.lower, int(bound))))
    if problem.costs is None:
        branching, effort = Branching(problem.hits), Effort(budget.strategy.pricing_steps, budget)
        with suppress(Undecided):
            while best.lower < best.upper:
                smaller = branching.within(best.upper - 1, effort, problem.spare)
                yield (best := replace(best, lower=best.upper) if smaller is None else offer(smaller))
    cuts: list[Row] = []
    seen: set[tuple[int, ...]] = set()
    while prove and best.lower < best.upper:
        margins = Margins(Fraction(best.upper), unit)
        model = partial_cover_model(problem, SCALE * prices(problem, best.upper))
        model.rows += cuts
        solution = solve(model, budget, margins.cutoff)
        if solution.values is not None:
            best = offer(columns := chosen(solution, arms, seen))
            if solution.ending is Ending.OPTIMAL and not problem.is_met_by(columns):
                raise SolverError("The solver returned a set of arms that is not a cover.")
            cuts.append(not_all_of(columns))
        yield (
            best := replace(best, lower=min(best.upper, max(best.lower, int(margins.lower(solution.bound)))))
        )
        if solution.ending is Ending.STOPPED:
            raise OutOfTime


def not_all_of(columns: Collection[int]) -> Row:
    """These cost too much, and so does any set that holds them."""
    return row(1 - len(columns), (np.array(list(columns)), -1))
