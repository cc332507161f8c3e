"""Choosing a portfolio, scoring it, and trying the same choice on tasks that it has not seen."""

import math
import os
import threading
import time
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from formulations.regrets import RegretTable
from instances.arrays import Bools, Ints
from instances.errors import InputError, counted
from instances.function_class import FunctionClass
from instances.numbers import Number, whole
from instances.sources import load
from solver.budget import DEFAULT_TIME_LIMIT, Budget, seed_in
from solver.decisions import baselines
from solver.decisions.choice import Choice, Figures, Fold, HeldOut, Least, Score, Served, finite
from solver.decisions.conditions import Conditions, Objective
from solver.decisions.optimum import Optimum, Show, indispensable, optimum
from solver.measures.registry import Progress
from solver.result import Bounds, Status, instance_of


def choose(
    table: Any,
    *,
    epsilon: Number | None = None,
    relative: Number | None = None,
    size: int | None = None,
    evaluate: str | Iterable[str] | None = None,
    objective: str | None = None,
    coverage: Number | None = None,
    keep: str | Iterable[str] | None = None,
    costs: str | os.PathLike[str] | Mapping[str, Number] | None = None,
    folds: int | None = None,
    seed: int | None = 0,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    stop: threading.Event | None = None,
    progress: Progress | None = None,
) -> Choice:
    """The fewest arms within `epsilon`, the best `size` arms, or the score of the arms to `evaluate`.

    >>> choose([[0.9, 0.8, 0.1], [0.1, 0.7, 0.9]], size=1)
    <Choice: 1 arm, worst regret 0.2, optimal>
    """
    loaded, seed = load(table), seed_in(seed)
    began, budget = time.monotonic(), Budget.start(time_limit, solver, stop)
    asked: dict[str, object] = {
        "epsilon": epsilon,
        "relative": relative,
        "size": size,
        "evaluate": evaluate,
        "keep": keep,
    }
    asked |= {"objective": objective, "coverage": coverage, "costs": costs, "folds": folds}
    conditions = Conditions.of(loaded, asked)
    if folds is not None and (folds := whole(folds, "--folds", 2)) > len(loaded.tasks):
        raise InputError(f"--folds {folds} is more than the table's {counted(len(loaded.tasks), 'task')}.")

    def show(name: Objective, lower: Fraction | float, upper: Fraction | float) -> None:
        if progress:
            progress(Bounds(name, Fraction(lower), Fraction(upper)))

    judge, own = _Judge(loaded, conditions), budget.share(1 / 3 if folds else 1)
    single = baselines.best_addition(judge.regrets, conditions)
    greedy = baselines.greedy(judge.regrets, conditions, own.share(1 / 2).with_grace())
    found = judge.optimum(greedy, own, show) if conditions.objective else None
    columns = found.columns if found else conditions.keep
    score, (least, tie_break) = judge.score(columns), judge.standing(found)
    needed, undecided = list[int](), list(columns if found else ())
    if found and least and least.status is Status.OPTIMAL:
        needed, undecided = indispensable(judge.regrets, conditions, found, own)
    return Choice(
        **vars(score),
        least=least,
        tie_break=tie_break,
        conditions=judge.settings(),
        tasks=judge.served(columns),
        let_go=tuple(loaded.tasks[task] for task in judge.figures(judge.regrets.best(columns))[1]),
        in_every_optimum=judge.arms(needed),
        undecided=judge.arms(undecided),
        greedy=None if greedy is None else judge.score(greedy),
        single_best=judge.score([single]),
        held_out=_held_out(judge, folds, seed, budget) if folds else None,
        seconds=time.monotonic() - began,
        _instance=instance_of(loaded),
    )


class _Judge:
    """The conditions, on some or all of a table's tasks."""

    def __init__(self, table: FunctionClass, conditions: Conditions, tasks: Ints | None = None) -> None:
        self.table, self.conditions, self.regrets = table, conditions, RegretTable(table, tasks)

    def arms(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.table.arms[column] for column in columns)

    def optimum(self, greedy: Sequence[int] | None, budget: Budget, show: Show) -> Optimum:
        found = optimum(self.regrets, self.conditions, greedy or (), budget, show)
        if found.lower == math.inf:
            conditions, count = self.conditions, self.regrets.count
            kept = ", with those in --keep," if conditions.keep else ""
            raise InputError(
                f"with --size {conditions.size}, no choice of arms{kept} has a value on "
                f"{count - conditions.spare(count)} of the {count} tasks, as cells are missing or cut off. "
                "Raise --size, or let more tasks go with a lower --coverage."
            )
        return found

    def figures(self, ranks: Ints) -> tuple[Figures, list[int]]:
        """The figures for one cell of each task, and the tasks that are let go."""
        lost, count = self.regrets.exact(ranks), self.regrets.count
        is_covered, covered = np.zeros(count, dtype=bool), None
        if self.conditions.tolerance is not None:
            is_covered = np.count_nonzero(self._allowed & (self.regrets.ranks <= ranks[:, None]), axis=1) > 0
            covered = int(is_covered.sum())
        places, counted = (
            lost.places[np.lexsort((lost.places, ~is_covered))],
            count - self.conditions.spare(count),
        )
        worst = lost.values[places[: max(counted, covered or 0)].max()]
        is_let_go = lost.places >= bisect_right(lost.values, worst) if covered is None else ~is_covered
        return Figures(finite(worst), finite(lost.mean(places[:counted])), covered), np.flatnonzero(
            is_let_go
        ).tolist()

    @cached_property
    def _allowed(self) -> Bools:
        return self.conditions.allowed(self.regrets)

    def score(self, columns: Sequence[int]) -> Score:
        costs, unit = self.conditions.costs, self.conditions.cost_unit
        cost = None if costs is None else unit * sum(costs[column] for column in columns)
        figures = self.figures(self.regrets.best(columns))[0]
        return Score(**vars(figures), arms=self.arms(columns), size=len(columns), cost=cost)

    def standing(self, found: Optimum | None) -> tuple[Least | None, Least | None]:
        """The bounds on the objective, and on the tie-break."""
        if found is None or self.conditions.objective is None:
            return None, None
        score, objective = self.score(found.columns), self.conditions.objective
        least = Least.of(objective, found.lower, getattr(score, objective))
        if found.mean is None or objective is Objective.MEAN:
            return least, None
        return least, Least.of(Objective.MEAN, found.mean.lower, score.mean_regret)

    def served(self, columns: Sequence[int]) -> tuple[Served, ...]:
        serving = self.arms(np.array(columns)[self.regrets.ranks[:, list(columns)].argmax(axis=1)].tolist())
        lost = self.regrets.exact(self.regrets.best(columns))
        values = [finite(value) for value in lost.values]
        return tuple(
            Served(task, None if values[place] is None else arm, values[place])
            for task, arm, place in zip(self.table.tasks, serving, lost.places.tolist(), strict=True)
        )

    def settings(self) -> dict[str, Any]:
        conditions = self.conditions
        aim = vars(conditions.tolerance) if conditions.tolerance else {"size": conditions.size}
        kept = self.arms(conditions.keep if conditions.objective else ())
        return aim | {"coverage": conditions.coverage, "keep": kept}


def _held_out(whole_table: _Judge, count: int, seed: int, budget: Budget) -> HeldOut:
    table, conditions, regrets = whole_table.table, whole_table.conditions, whole_table.regrets
    fold_of = np.random.RandomState(seed).permutation(regrets.count) % count
    ours, theirs, folds = regrets.best(()), regrets.best(()), []
    quick = budget.with_grace()
    for number in range(count):
        unseen, own = fold_of == number, budget.share(1 / (count - number))
        judge = _Judge(table, conditions, np.flatnonzero(~unseen))
        greedy = baselines.greedy(judge.regrets, conditions, quick)
        found = optimum(judge.regrets, conditions, greedy or (), own, lambda *_: None)
        ours[unseen], theirs[unseen] = regrets.best(found.columns)[unseen], regrets.best(greedy or ())[unseen]
        is_proved = found.mean and all(not p or p.status is Status.OPTIMAL for p in judge.standing(found))
        names = tuple(table.tasks[task] for task in np.flatnonzero(unseen).tolist())
        status = Status.OPTIMAL if is_proved else Status.BOUNDED
        folds.append(Fold(names, judge.arms(found.columns), judge.arms(greedy) if greedy else None, status))
    has_greedy = all(fold.greedy_arms for fold in folds)
    figures = whole_table.figures(ours)[0], whole_table.figures(theirs)[0] if has_greedy else None
    return HeldOut(seed, *figures, tuple(folds))
