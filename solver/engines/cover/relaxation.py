"""The linear relaxation of a cover."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from banditdim.formulations.models import covering, relaxed_cover_model
from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.errors import SolverError
from banditdim.instances.table.incidence import Incidence
from banditdim.solver.backends.child import POLL_SECONDS
from banditdim.solver.backends.highs import Program
from banditdim.solver.backends.worker import search_in_a_worker
from banditdim.solver.engines.cover.structure import is_large
from banditdim.solver.search.budget import Budget, OutOfTime


class Relaxed(NamedTuple):
    """An amount of each column, and a weight on each row."""

    amounts: Floats
    duals: Floats


def starting_rows(hits: Incidence, budget: Budget) -> Ints:
    """All the rows; or so many of the sparsest that the model has room to grow."""
    most = budget.strategy.model_nonzeros
    if hits.nonzeros <= most:
        return np.arange(hits.count)
    shuffled = np.random.RandomState(0).permutation(hits.count)
    order = np.lexsort((shuffled, hits.row_sizes))
    taken = int(hits.row_sizes[order].cumsum().searchsorted(most // 3))
    return np.sort(order[: max(1, taken)])


def relaxation(hits: Incidence, budget: Budget) -> Relaxed:
    sparsest = int(hits.row_sizes.min())
    fullest = int(hits.column_sizes.max())
    if hits.width * fullest == hits.count * sparsest:  # The uniform primal and dual have one value.
        return Relaxed(np.full(hits.width, 1 / sparsest), np.full(hits.count, 1 / fullest))
    if is_large(hits, budget.strategy):
        amounts, duals = Program(relaxed_cover_model(hits), is_interior=True).optimum(budget)
        return Relaxed(amounts.clip(0), duals.clip(0))
    return _with_lazy_rows(hits, budget)


def _with_lazy_rows(hits: Incidence, budget: Budget) -> Relaxed:
    rows = starting_rows(hits, budget)
    program = Program(relaxed_cover_model(hits.with_rows(rows)))
    while True:
        amounts, duals = program.optimum(budget)
        support = np.flatnonzero(amounts)
        covered = hits.with_columns(support).transposed.loads(amounts[support])
        violated = int((covered < 1 - 1e-6).sum())
        if violated == 0:
            return Relaxed(amounts, np.bincount(rows, duals, hits.count).astype(np.float64))
        # A basis has no more tight rows than there are columns, so many more than that would be wasted.
        worst = covered.argsort(kind="stable")[: min(violated, 2 * hits.width)]
        program.add_constraints(covering(hits.with_rows(worst)))
        rows = np.append(rows, worst)


def relaxation_in_child(
    hits: Incidence, budget: Budget, meanwhile: Callable[[], bool] = lambda: False
) -> Relaxed:
    """A child process can be ended in the middle of a long factorization.

    `meanwhile` does a little other work, and says whether there was any.
    """
    with search_in_a_worker(_search, budget, hits) as call:
        wait = 0.0
        while not call.has_ended(wait):
            budget.check()
            wait = 0 if meanwhile() else POLL_SECONDS
        try:
            call.result()
        except SolverError as error:
            budget.solver_failed("HiGHS failed. ", error.message)
    if call.latest is None:
        raise OutOfTime
    return call.latest


def _search(budget: Budget, hits: Incidence) -> Iterator[Relaxed]:
    yield relaxation(hits, budget)
