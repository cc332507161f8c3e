"""The affordable set of arms with the least mean regret: swaps, then branch and bound with lazy cuts."""

import itertools
import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.models import Constraint, at_least, not_all_of, regret_cut, regret_model
from banditdim.formulations.problems import PartialCover
from banditdim.formulations.regrets import RegretTable
from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.table.scale import MISSING
from banditdim.solver.backends.highs import Program
from banditdim.solver.backends.variable_bounds import VariableBounds
from banditdim.solver.engines.cover.margins import SCALE, Margins, new_columns
from banditdim.solver.engines.cover.partial_cover import prices
from banditdim.solver.search.anytime import Search
from banditdim.solver.search.budget import Budget

_NODES_BETWEEN_SWAPS = 16
_FEW_CUTS = 1 / 50
"""With cuts for no larger a share of the tasks, branching gains more than solving the node again."""
_RESCALING = 10
"""Once the best mean has fallen so many times, the numbers in the LP are too small to trust."""


@dataclass(frozen=True)
class MeanAnswer:
    columns: tuple[int, ...]
    lower: Fraction
    upper: Fraction


@dataclass(frozen=True, eq=False)
class _Node:
    arms: VariableBounds
    bound: float


def without_worst(regrets: Floats, count: int) -> Floats:
    """Each column without so many of its largest regrets."""
    return np.partition(regrets, -count, axis=0)[:-count] if count else regrets


def search_least_mean(
    regrets: RegretTable, problem: PartialCover, limit: int, start: Collection[int], budget: Budget
) -> Search[MeanAnswer]:
    """Among the sets that meet the problem within the limit, as `start` does. Rows left do not count."""
    return _LeastMean(regrets, problem, limit, tuple(start), budget).run()


class _LeastMean:
    def __init__(
        self, regrets: RegretTable, problem: PartialCover, limit: int, start: tuple[int, ...], budget: Budget
    ) -> None:
        self._regrets = regrets
        self._problem = problem
        self._limit = limit
        self._budget = budget
        self._prices = prices(problem, limit)
        self._ranks = np.where(problem.hits, regrets.ranks, MISSING)
        self._counted: int = regrets.count - problem.max_uncovered
        # Tasks are let go or weighted, never both.
        self._weight = regrets.weight(regrets.tasks) - problem.max_uncovered
        self._best = MeanAnswer(start, Fraction(0), self._mean(start))

    def _mean(self, columns: Collection[int]) -> Fraction:
        best_ranks = self._ranks[:, list(columns)].max(axis=1)
        tasks = self._regrets.tasks
        if self._problem.max_uncovered:
            tasks, _ = self._regrets.least(best_ranks, tasks, self._counted)
        return Fraction(self._regrets.mean(best_ranks[tasks], tasks))

    def _offer(self, columns: Collection[int]) -> None:
        if self._problem.cost(columns) > self._limit or not self._problem.is_met_by(columns):
            return
        mean = self._mean(columns)
        if mean < self._best.upper:
            self._best = replace(self._best, columns=tuple(sorted(columns)), upper=mean)

    def _scaled(self) -> Floats:
        """Regrets in which the best total so far is `SCALE`. Past twice that, the size no longer matters."""
        total = float(self._best.upper * self._counted / self._regrets.magnitude)
        with np.errstate(over="ignore"):
            rough = self._regrets.weighted / max(total, 1e-290) * SCALE
        return np.where(self._problem.hits, np.minimum(rough, 2 * SCALE), 2 * SCALE)

    def run(self) -> Search[MeanAnswer]:
        yield self._best
        if self._best.upper > 0:
            yield from self._swap(list(self._best.columns))
        if np.count_nonzero(self._problem.hits) <= self._budget.strategy.exact_model_nonzeros:
            while self._best.lower < self._best.upper:
                yield from self._branch_and_bound()

    def _swap(self, columns: list[int]) -> Search[MeanAnswer]:
        """Add or exchange one column at a time, while that helps."""
        scaled = self._scaled()
        least_total = math.inf
        has_improved = True
        while has_improved:
            has_improved = False
            movable = [column for column in columns if column not in self._problem.keep]
            for leaving in (None, *movable):
                self._budget.check()
                others = [column for column in columns if column != leaving]
                entering, total = self._best_addition(scaled, others)
                if total < least_total - 1e-7:
                    columns = [*others, entering]
                    least_total = total
                    has_improved = True
            self._offer(columns)
            yield self._best

    def _best_addition(self, scaled: Floats, columns: list[int]) -> tuple[int, float]:
        """An affordable column, and the total regret with it, which is infinite if there is none."""
        is_too_dear = self._prices > 1 + 1e-9 - self._prices[columns].sum()
        if is_too_dear.all():
            return 0, math.inf
        so_far = scaled[:, columns].min(axis=1, initial=2 * SCALE)
        totals = without_worst(np.minimum(scaled, so_far[:, None]), self._problem.max_uncovered).sum(axis=0)
        totals[is_too_dear] = np.inf
        totals[columns] = np.inf
        return int(totals.argmin()), totals.min()

    def _branch_and_bound(self) -> Search[MeanAnswer]:
        """On arms, depth first, until it has to be rescaled.

        One LP serves every node, as its cuts always hold.
        """
        scaled = self._scaled()
        first_upper = self._best.upper
        count, arms = scaled.shape
        model = regret_model(self._problem, self._prices * (1 - 1e-9))
        so_far = scaled[:, list(self._best.columns)].min(axis=1)
        model.constraints += [
            regret_cut(scaled, task, so_far[task]) for task in np.flatnonzero(so_far).tolist()
        ]
        program = Program(replace(model, integers=0))
        order = scaled.argsort(axis=1, kind="stable")
        stack = [_Node(VariableBounds(model.lows[:arms], model.highs[:arms]), 0)]
        seen: set[tuple[int, ...]] = set()

        for visits in itertools.count():
            if self._best.upper * _RESCALING <= first_upper:
                yield self._best
                return
            margins = Margins(self._best.upper, self._regrets.unit / self._weight)
            ratio = float(first_upper / self._best.upper)
            proved = margins.lower(ratio * min((node.bound for node in stack), default=math.inf))
            self._best = replace(self._best, lower=min(self._best.upper, max(self._best.lower, proved)))
            yield self._best
            if not stack:
                return

            bounds = stack.pop().arms
            program.set_bounds(bounds.lows, bounds.highs)
            solution = program.solve(self._budget)
            slack = margins.cutoff / ratio - solution.bound
            if solution.values is None or slack <= 0:
                continue
            amounts = solution.values[:arms]
            doubts = np.minimum(amounts, 1 - amounts)
            is_whole = doubts.max() < 1e-6
            cuts = _violated_cuts(scaled, order, solution.values)
            if is_whole and not cuts:
                columns = new_columns(amounts, seen)
                self._offer(columns)
                cuts = [self._cut_beyond(columns)]
            bounds = bounds.fixed_by(program.reduced_costs()[:arms], slack)
            program.add_constraints(cuts)
            if is_whole or len(cuts) > _FEW_CUTS * count:
                stack.append(_Node(bounds, solution.bound))
                continue
            if visits % _NODES_BETWEEN_SWAPS == 0:
                yield from self._swap(self._rounded(amounts))
            arm = int((doubts * (1 + 1e-3 * amounts)).argmax())
            stack += [_Node(branch, solution.bound) for branch in bounds.branches(arm)]

    def _rounded(self, amounts: Floats) -> list[int]:
        order = (-amounts).argsort(kind="stable")
        affordable = int(self._prices[order].cumsum().searchsorted(1 + 1e-9))
        return sorted({*order[:affordable].tolist(), *self._problem.keep})

    def _cut_beyond(self, columns: tuple[int, ...]) -> Constraint:
        """One that these columns fail, and that every set better than the best so far meets."""
        if self._problem.cost(columns) > self._limit:
            return not_all_of(columns)
        best_ranks = self._ranks[:, list(columns)].max(axis=1)
        helps_some_task = (self._ranks > best_ranks[:, None]).any(axis=0)
        return at_least(1, (np.flatnonzero(helps_some_task), 1))


def _violated_cuts(scaled: Floats, order: Ints, values: Floats) -> list[Constraint]:
    """The tightest cut of a task is at the regret by which it has one whole arm."""
    count, arms = scaled.shape
    amounts, let_go, lost = np.split(values, [arms, arms + count])
    tasks = np.arange(count)
    has_a_whole_arm = amounts[order].cumsum(axis=1) + let_go[:, None] > 1 - 1e-6
    levels = scaled[tasks, order[tasks, has_a_whole_arm.argmax(axis=1)]]
    used = np.flatnonzero(amounts)
    savings = np.maximum(levels[:, None] - scaled[:, used], 0) @ amounts[used]
    owed = levels * (1 - let_go) - savings
    return [regret_cut(scaled, task, levels[task]) for task in np.flatnonzero(owed > lost + 1e-5).tolist()]
