"""Choosing a portfolio, scoring it, and trying the same choice on tasks that it has not seen."""

import math
import os
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from banditdim.instances.errors import InputError
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import Number
from banditdim.instances.sources import load
from banditdim.instances.wording import counted
from banditdim.solver.decisions import baselines
from banditdim.solver.decisions.choice import Choice
from banditdim.solver.decisions.conditions import Conditions, Objective
from banditdim.solver.decisions.held_out import held_out
from banditdim.solver.decisions.judge import Judge
from banditdim.solver.decisions.optimum import indispensable, optimum
from banditdim.solver.decisions.splits import Splits
from banditdim.solver.engines.portfolio.adaptive import Units
from banditdim.solver.measures.registry import Progress
from banditdim.solver.result import Bounds, Status, instance_of
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget, seed_in

_ASIDE_SECONDS = 2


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
    own_costs: bool = False,
    weights: str | os.PathLike[str] | Mapping[str, Number] | None = None,
    folds: int | str | os.PathLike[str] | Mapping[str, object] | None = None,
    repeats: int | None = None,
    adaptive: bool = False,
    in_every_optimum: bool = False,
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
    asked: dict[str, object] = {"epsilon": epsilon, "relative": relative, "size": size, "evaluate": evaluate}
    asked |= {"keep": keep, "objective": objective, "coverage": coverage, "folds": folds}
    conditions = Conditions.of(loaded, asked | {"costs": costs, "own_costs": own_costs, "weights": weights})
    if folds is None and (repeats is not None or adaptive):
        raise InputError(
            Option("adaptive" if adaptive else "repeats"),
            " is about tasks that are held out. Pass ",
            Option("folds"),
            " too.",
        )
    if adaptive and size is None:
        raise InputError(Option("adaptive", True), " needs the number of pulls. Pass ", Option("size"), ".")
    splits = None if folds is None else Splits.of(loaded, folds, repeats, seed)
    budget = Budget.start(time_limit, solver, stop).noting_failures()
    choice = choice_of(loaded, conditions, splits, adaptive, in_every_optimum, budget, progress)
    budget.raise_failures(choice)
    return choice


def choice_of(
    table: FunctionClass,
    conditions: Conditions,
    splits: Splits | None,
    is_adaptive: bool,
    is_thorough: bool,
    budget: Budget,
    progress: Progress | None,
) -> Choice:
    """Unless it `is_thorough`, the arms that are in every optimum get a small share of the time."""

    def show(name: Objective, lower: Fraction | float, upper: Fraction | float) -> None:
        if progress:
            progress(Bounds(name, Fraction(lower), Fraction(upper)))

    began, judge, own = time.monotonic(), Judge(table, conditions), budget.share(1 / 3 if splits else 1)
    units, regrets = Units(table) if is_adaptive else None, judge.regrets
    greedy = baselines.greedy(regrets, conditions, own.share(1 / 2).with_grace())
    found = optimum(regrets, conditions, greedy or (), own, show) if conditions.objective else None
    if found and found.lower == math.inf:
        raise _no_choice(judge, greedy)
    columns = found.columns if found else conditions.keep
    score, (least, tie_break) = judge.score(columns), judge.standing(found)
    mean_greedy = baselines.mean_greedy(regrets, conditions, len(columns), own.with_grace())
    order = judge.order(columns, own.with_grace())
    needed, undecided = list[int](), list(columns if found else ())
    if found and least and least.status is Status.OPTIMAL:
        soon = (now := time.monotonic()) + max(_ASIDE_SECONDS, (now - began) / 4)
        aside = own if is_thorough else replace(own, deadline=min(own.deadline, soon))
        needed, undecided = indispensable(regrets, conditions, found, aside)
    return Choice(
        **vars(score),
        least=least,
        tie_break=tie_break,
        conditions=judge.settings(),
        tasks=judge.served(columns),
        let_go=tuple(table.tasks[task] for task in judge.figures_of(columns)[1].tolist()),
        in_every_optimum=judge.arms(needed),
        undecided=judge.arms(undecided),
        greedy=None if greedy is None else judge.score(greedy),
        single_best=judge.score(baselines.single_best(regrets, conditions)),
        mean_greedy=None if mean_greedy is None else judge.score(mean_greedy),
        mean_single_best=judge.score(judge.mean_single_best),
        virtual_best=judge.mean_best * (-1 if table.minimize else 1),
        order=order,
        held_out=held_out(judge, splits, units, budget) if splits else None,
        seconds=time.monotonic() - began,
        _instance=instance_of(table),
    )


def _no_choice(judge: Judge, greedy: Sequence[int] | None) -> InputError:
    conditions, count = judge.conditions, judge.regrets.count
    kept = Message(", with those in ", Option("keep"), ",") if conditions.keep else ""
    reach = f" The greedy choice has one on {judge.score(greedy).solved}." if greedy else ""
    needed = counted(count - conditions.spare(count), "task")
    return InputError(
        "with ",
        Option("size", conditions.size),
        ", no choice of arms",
        kept,
        f" has a value on all of {needed}, as cells are missing or cut off.{reach} Pass ",
        Option("penalty", "X"),
        " to give such a cell a price, as ten cutoffs do in PAR10. Or raise ",
        Option("size"),
        ", or lower ",
        Option("coverage"),
        ".",
    )
