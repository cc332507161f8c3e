"""The affordable set of arms with the least mean regret: swaps, then an ILP whose rows are added lazily."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from formulations.models import Model, Row, regret_model, regret_row, row
from formulations.problems import PartialCover
from formulations.regrets import RegretTable
from instances.arrays import Floats
from instances.scale import MISSING
from solver.backends.highs import Program
from solver.backends.solution import Ending
from solver.backends.solving import solve
from solver.budget import Budget, OutOfTime
from solver.engines.anytime import Search
from solver.engines.margins import MODEL_NONZEROS, SCALE, Margins, chosen
from solver.engines.partial_cover import not_all_of, prices


@dataclass(frozen=True)
class MeanAnswer:
    columns: tuple[int, ...]
    lower: Fraction
    upper: Fraction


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
        self._counted = regrets.count - problem.spare
        self._best = MeanAnswer(start, Fraction(0), self._mean(start))

    def _mean(self, columns: Collection[int]) -> Fraction:
        lost = self._regrets.exact(self._ranks[:, list(columns)].max(axis=1))
        return Fraction(sum(sorted(lost)[: self._counted] if self._problem.spare else lost)) / self._counted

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
            rough = self._regrets.rough / max(total, 1e-290) * SCALE
        return np.where(self._problem.hits, np.minimum(rough, 2 * SCALE), 2 * SCALE)

    def run(self) -> Search[MeanAnswer]:
        yield self._best
        if self._best.upper:
            yield from self._swap(list(self._best.columns))
        if self._best.upper and np.count_nonzero(self._problem.hits) <= MODEL_NONZEROS:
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
        arms = self._regrets.width
        levels: dict[tuple[int, int], None] = {}  # Each (task, arm) stands for the row at that cell's regret.
        cuts: list[Row] = []
        seen: set[tuple[int, ...]] = set()
        yield from self._relax(levels)
        while self._best.lower < self._best.upper:
            scaled, margins = self._scaled(), self._margins()
            levels |= dict.fromkeys(self._serving(scaled, self._best.columns))
            model = self._model(scaled, levels)
            model.rows += cuts
            solution = solve(model, self._budget, margins.cutoff)
            if solution.values is not None:
                self._offer(columns := chosen(solution, arms, seen))
                levels |= dict.fromkeys(self._serving(scaled, columns))
                # A set that is better than these must be better on some task.
                better = (self._ranks > self._ranks[:, list(columns)].max(axis=1)[:, None]).any(axis=0)
                if self._problem.cost(columns) > self._limit:
                    cuts.append(not_all_of(columns))
                elif better.any():
                    cuts.append(row(1, (np.flatnonzero(better), 1)))
                else:
                    self._raise(self._best.upper)
            yield self._raise(margins.lower(solution))
            if solution.ending is Ending.STOPPED:
                raise OutOfTime

    def _margins(self) -> Margins:
        return Margins(self._best.upper, self._regrets.unit / self._counted)

    def _model(self, scaled: Floats, levels: Collection[tuple[int, int]]) -> Model:
        model = regret_model(self._problem, prices(self._problem, self._limit) * (1 - 1e-9))
        model.rows += [regret_row(scaled, task, scaled[task, arm]) for task, arm in levels if scaled[task, arm]]
        return model

    @staticmethod
    def _serving(scaled: Floats, columns: Collection[int]) -> list[tuple[int, int]]:
        held = np.array(list(columns))
        return list(enumerate(held[scaled[:, held].argmin(axis=1)].tolist()))

    def _relax(self, levels: dict[tuple[int, int], None]) -> Search[MeanAnswer]:
        """Solve the LP, adding the rows that it violates, and leave the last of those in `levels`."""
        scaled, margins = self._scaled(), self._margins()
        count, arms = scaled.shape
        order, tasks = scaled.argsort(axis=1, kind="stable"), np.arange(count)
        program = Program(replace(self._model(scaled, self._serving(scaled, self._best.columns)), integers=0))
        while self._best.lower < self._best.upper:
            solution = program.solve(self._budget)
            assert solution.values is not None
            amounts, let_go, lost = np.split(solution.values, [arms, arms + count])
            yield self._raise(margins.lower(solution))
            # The tightest row of a task is at the regret by which it has one whole arm.
            critical = order[tasks, (amounts[order].cumsum(axis=1) + let_go[:, None] > 1 - 1e-6).argmax(axis=1)]
            level = scaled[tasks, critical]
            owed = level * (1 - let_go) - np.maximum(level[:, None] - scaled, 0) @ amounts
            violated = np.flatnonzero(owed > lost + 1e-6).tolist()
            if not violated:
                levels |= dict.fromkeys(enumerate(critical.tolist()))
                rounded = np.flatnonzero(amounts > 0.5).tolist()
                if rounded and self._offer(rounded).upper:
                    yield from self._swap(list(self._best.columns))
                return
            program.add_rows([regret_row(scaled, task, level[task]) for task in violated])
