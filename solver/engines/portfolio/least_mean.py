"""The affordable set of arms with the least mean regret: swaps, then branch and bound with lazy rows."""

import itertools
import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from banditdim.formulations.models import Row, regret_model, regret_row, row
from banditdim.formulations.problems import PartialCover
from banditdim.formulations.regrets import RegretTable
from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.scale import MISSING
from banditdim.solver.backends.highs import Program
from banditdim.solver.engines.portfolio.margins import SCALE, Margins, chosen
from banditdim.solver.engines.portfolio.partial_cover import not_all_of, prices
from banditdim.solver.search.anytime import Search
from banditdim.solver.search.budget import Budget


@dataclass(frozen=True)
class MeanAnswer:
    columns: tuple[int, ...]
    lower: Fraction
    upper: Fraction


@dataclass(frozen=True, eq=False)
class _Node:
    lows: Floats
    highs: Floats
    bound: float


def kept_tasks(regrets: Floats, spare: int) -> Floats:
    """Each column without its `spare` largest regrets."""
    return np.partition(regrets, -spare, axis=0)[:-spare] if spare else regrets


def search_least_mean(
    regrets: RegretTable, problem: PartialCover, limit: int, start: Collection[int], budget: Budget
) -> Search[MeanAnswer]:
    """Among the sets that meet the problem within the limit, as `start` does. Spared rows do not count."""
    return _Search(regrets, problem, limit, tuple(start), budget).run()


class _Search:
    def __init__(
        self, regrets: RegretTable, problem: PartialCover, limit: int, start: tuple[int, ...], budget: Budget
    ) -> None:
        self._regrets, self._problem, self._limit, self._budget = regrets, problem, limit, budget
        self._ranks = np.where(problem.hits, regrets.ranks, MISSING)
        self._counted: int = regrets.count - problem.spare
        self._weight = (
            regrets.weight(regrets.tasks) - problem.spare
        )  # Tasks are spared or weighted, never both.
        self._best = MeanAnswer(start, Fraction(0), self._mean(start))

    def _mean(self, columns: Collection[int]) -> Fraction:
        best, tasks = self._ranks[:, list(columns)].max(axis=1), self._regrets.tasks
        if self._problem.spare:
            tasks = self._regrets.least(best, tasks, self._counted)[0]
        return Fraction(self._regrets.mean(best[tasks], tasks))

    def _offer(self, columns: Collection[int]) -> MeanAnswer:
        is_allowed = self._problem.cost(columns) <= self._limit and self._problem.is_met_by(columns)
        if is_allowed and (mean := self._mean(columns)) < self._best.upper:
            self._best = replace(self._best, columns=tuple(sorted(columns)), upper=mean)
        return self._best

    def _raise(self, lower: Fraction) -> MeanAnswer:
        self._best = replace(self._best, lower=min(self._best.upper, max(self._best.lower, lower)))
        return self._best

    def _scaled(self) -> Floats:
        """Regrets in which the best total so far is `SCALE`. Past twice that, the size no longer matters."""
        total = float(self._best.upper * self._counted / self._regrets.magnitude)
        with np.errstate(over="ignore"):
            rough = self._regrets.weighted / max(total, 1e-290) * SCALE
        return np.where(self._problem.hits, np.minimum(rough, 2 * SCALE), 2 * SCALE)

    def run(self) -> Search[MeanAnswer]:
        yield self._best
        if self._best.upper:
            yield from self._swap(list(self._best.columns))
        if (
            self._best.upper
            and np.count_nonzero(self._problem.hits) <= self._budget.strategy.exact_model_nonzeros
        ):
            yield from self._prove()

    def _swap(self, columns: list[int]) -> Search[MeanAnswer]:
        """Add or exchange one column at a time, while that helps."""
        problem, scaled, least = self._problem, self._scaled(), math.inf
        costs, is_improving = prices(problem, self._limit), True
        while is_improving:
            is_improving = False
            for leaving in (None, *(column for column in columns if column not in problem.keep)):
                self._budget.check()
                others = [column for column in columns if column != leaving]
                if (room := 1 + 1e-9 - costs[others].sum()) < costs.min():
                    continue
                held = scaled[:, others].min(axis=1, initial=2 * SCALE)
                totals = kept_tasks(np.minimum(scaled, held[:, None]), problem.spare).sum(axis=0)
                totals[costs > room] = totals[others] = np.inf
                if totals.min() < least - 1e-7:
                    columns, least, is_improving = [*others, int(totals.argmin())], totals.min(), True
            yield self._offer(columns)

    def _prove(self) -> Search[MeanAnswer]:
        """Branch on arms, depth first. One LP serves every node, since all its rows hold everywhere."""
        scaled, scale = self._scaled(), self._best.upper
        count, arms = scaled.shape
        model = regret_model(self._problem, prices(self._problem, self._limit) * (1 - 1e-9))
        held = scaled[:, list(self._best.columns)].min(axis=1)
        model.rows += [regret_row(scaled, task, held[task]) for task in np.flatnonzero(held).tolist()]
        program, order = Program(replace(model, integers=0)), scaled.argsort(axis=1, kind="stable")
        stack, seen = [_Node(model.lows[:arms], model.highs[:arms], 0)], set[tuple[int, ...]]()
        for visit in itertools.count():
            margins = Margins(self._best.upper, self._regrets.unit / self._weight)
            ratio = float(scale / self._best.upper) if self._best.upper > scale / 10 else 0
            if not ratio:  # The numbers in the LP have become too small to trust.
                yield self._best
                yield from self._prove() if self._best.upper else ()
                return
            yield self._raise(margins.lower(ratio * min((node.bound for node in stack), default=math.inf)))
            if not stack:
                return
            node = stack.pop()
            program.set_bounds(node.lows, node.highs)
            solution = program.solve(self._budget)
            slack = margins.cutoff / ratio - solution.bound
            if solution.values is None or slack <= 0:
                continue
            amounts, node = solution.values[:arms], replace(node, bound=solution.bound)
            doubt = np.minimum(amounts, 1 - amounts)
            rows = _violated(scaled, order, solution.values)
            if doubt.max() < 1e-6 and not rows:
                self._offer(columns := chosen(solution, arms, seen))
                rows = [self._beyond(columns)]
            # Moving an arm off its bound costs at least its reduced cost.
            reduced = program.reduced_costs()[:arms]
            is_free = node.lows < node.highs
            lows, highs = (
                node.lows + (is_free & (-reduced > slack)),
                node.highs - (is_free & (reduced > slack)),
            )
            if rows and (doubt.max() < 1e-6 or len(rows) > count // 50):
                program.add_rows(rows)
                stack.append(_Node(lows, highs, node.bound))
                continue
            program.add_rows(rows)
            if visit % 16 == 0:
                yield from self._swap(self._rounded(amounts))
            arm = np.arange(arms) == (doubt * (1 + 1e-3 * amounts)).argmax()
            stack += [_Node(lows, highs - arm, node.bound), _Node(lows + arm, highs, node.bound)]

    def _rounded(self, amounts: Floats) -> list[int]:
        order = (-amounts).argsort(kind="stable")
        room = int(prices(self._problem, self._limit)[order].cumsum().searchsorted(1 + 1e-9))
        return sorted({*order[:room].tolist(), *self._problem.keep})

    def _beyond(self, columns: tuple[int, ...]) -> Row:
        """A row that these columns fail, and that every set better than the best so far meets."""
        if self._problem.cost(columns) > self._limit:
            return not_all_of(columns)
        helps_some_task = (self._ranks > self._ranks[:, list(columns)].max(axis=1)[:, None]).any(axis=0)
        return row(1, (np.flatnonzero(helps_some_task), 1))


def _violated(scaled: Floats, order: Ints, values: Floats) -> list[Row]:
    """The tightest row of a task is at the regret by which it has one whole arm."""
    count, arms = scaled.shape
    amounts, let_go, lost = np.split(values, [arms, arms + count])
    tasks = np.arange(count)
    critical = (amounts[order].cumsum(axis=1) + let_go[:, None] > 1 - 1e-6).argmax(axis=1)
    level, used = scaled[tasks, order[tasks, critical]], np.flatnonzero(amounts)
    owed = level * (1 - let_go) - np.maximum(level[:, None] - scaled[:, used], 0) @ amounts[used]
    return [regret_row(scaled, task, level[task]) for task in np.flatnonzero(owed > lost + 1e-5).tolist()]
