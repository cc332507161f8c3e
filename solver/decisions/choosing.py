"""Choosing a portfolio, scoring it, and trying the same choice on tasks that it has not seen."""

import math
import os
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from banditdim.formulations.regrets import Regret, RegretTable
from banditdim.instances.arrays import Ints
from banditdim.instances.errors import InputError, counted
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import Number, Tolerance, whole
from banditdim.instances.sources import load
from banditdim.solver.decisions import baselines
from banditdim.solver.decisions.choice import Choice, Figures, Fold, HeldOut, Least, Score, Served, finite
from banditdim.solver.decisions.conditions import Conditions, Objective
from banditdim.solver.decisions.optimum import Optimum, Show, indispensable, optimum
from banditdim.solver.measures.registry import Progress
from banditdim.solver.result import Bounds, Status, instance_of
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget, seed_in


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
        let_go=tuple(loaded.tasks[task] for task in judge.figures_of(columns)[1].tolist()),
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
        self._figures: dict[frozenset[int], tuple[Figures, Ints]] = {}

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

    def figures(self, ranks: Ints, tasks: Ints) -> tuple[Figures, Ints]:
        """The figures for one cell of each of these tasks, and the tasks that are let go."""
        regrets, tolerance = self.regrets, self.conditions.tolerance

        def least(among: Ints, count: int) -> tuple[Ints, Regret]:
            return regrets.least(ranks[among], among, count) if count else (among[:0], Fraction(0))

        # The tasks that have a good arm count first.
        is_good = regrets.serves(ranks[tasks], tasks, tolerance) if tolerance else np.zeros(len(tasks), bool)
        good, others, count = tasks[is_good], tasks[~is_good], len(tasks) - self.conditions.spare(len(tasks))
        more, worst = least(others, max(0, count - len(good)))
        counted = np.append(least(good, min(count, len(good)))[0], more)
        worst = max(worst, least(good, len(good))[1])
        if tolerance is None:
            is_lost = worst < math.inf and ~regrets.serves(ranks[tasks], tasks, Tolerance(Fraction(worst)))
            others = tasks[np.flatnonzero(is_lost)]
        mean = regrets.mean(ranks[counted], counted)
        return Figures(finite(worst), finite(mean), len(good) if tolerance else None), others

    def figures_of(self, columns: Sequence[int]) -> tuple[Figures, Ints]:
        if (key := frozenset(columns)) not in self._figures:
            self._figures[key] = self.figures(self.regrets.best(key), self.regrets.tasks)
        return self._figures[key]

    def score(self, columns: Sequence[int]) -> Score:
        costs, unit = self.conditions.costs, self.conditions.cost_unit
        cost = None if costs is None else unit * sum(costs[column] for column in columns)
        figures = self.figures_of(columns)[0]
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
        regrets, places = self.regrets.each(self.regrets.best(columns), self.regrets.tasks)
        values = [finite(regret) for regret in regrets]
        return tuple(
            Served(task, None if values[place] is None else arm, values[place])
            for task, arm, place in zip(self.table.tasks, serving, places.tolist(), strict=True)
        )

    def settings(self) -> dict[str, Any]:
        conditions = self.conditions
        aim = vars(conditions.tolerance) if conditions.tolerance else {"size": conditions.size}
        kept = self.arms(conditions.keep if conditions.objective else ())
        costs = {
            arm: cost * conditions.cost_unit
            for arm, cost in zip(self.table.arms, conditions.costs or (), strict=False)
        }
        return aim | {"coverage": conditions.coverage, "keep": kept} | ({"costs": costs} if costs else {})


def _held_out(whole_table: _Judge, count: int, seed: int, budget: Budget) -> HeldOut:
    table, conditions, regrets = whole_table.table, whole_table.conditions, whole_table.regrets
    fold_of = np.random.RandomState(seed).permutation(regrets.count) % count
    ours, theirs, folds = regrets.best(()), regrets.best(()), []
    quick = budget.with_grace(0.5)
    for number in range(count):
        if number and quick.is_over:
            break
        unseen, own = fold_of == number, budget.share(1 / (count - number))
        judge = _Judge(table, conditions, np.flatnonzero(~unseen))
        greedy = baselines.greedy(judge.regrets, conditions, quick.with_grace())
        found = optimum(judge.regrets, conditions, greedy or (), own, lambda *_: None)
        ours[unseen], theirs[unseen] = regrets.best(found.columns)[unseen], regrets.best(greedy or ())[unseen]
        is_proved = found.mean and found.mean.lower == found.mean.upper
        is_proved = is_proved and all(not p or p.status is Status.OPTIMAL for p in judge.standing(found))
        names = tuple(table.tasks[task] for task in np.flatnonzero(unseen).tolist())
        status = Status.OPTIMAL if is_proved else Status.BOUNDED
        folds.append(Fold(names, judge.arms(found.columns), judge.arms(greedy) if greedy else None, status))
    has_greedy = all(fold.greedy_arms for fold in folds)
    scored = np.flatnonzero(fold_of < len(folds))
    figures = (
        whole_table.figures(ours, scored)[0],
        whole_table.figures(theirs, scored)[0] if has_greedy else None,
    )
    return HeldOut(seed, *figures, tuple(folds), tuple(range(len(folds) + 1, count + 1)))
