"""Choosing a portfolio, scoring it, and trying the same choice on tasks that it has not seen."""

import math
import threading
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, Unpack

from banditdim.formulations.regrets import Regret
from banditdim.instances.errors import InputError
from banditdim.instances.function_class import ranked_table
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import Number
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import counted
from banditdim.solver.decisions import baselines
from banditdim.solver.decisions.conditions import Conditions
from banditdim.solver.decisions.held_out import held_out
from banditdim.solver.decisions.optimum import indispensable, optimum
from banditdim.solver.decisions.request import ChoosingOptions, Request
from banditdim.solver.decisions.results import Choice, are_proved
from banditdim.solver.decisions.scoring import Scorer
from banditdim.solver.decisions.splits import Splits
from banditdim.solver.documents.choices import Objective
from banditdim.solver.documents.values import fields_of
from banditdim.solver.measures.evaluation import Progress
from banditdim.solver.results.result import Bounds, instance_of
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget, seed_in

_ASIDE_SECONDS = 2


def choose(
    table: Any,
    *,
    epsilon: Number | None = None,
    relative: Number | None = None,
    seed: int | None = 0,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    stop: threading.Event | None = None,
    progress: Progress | None = None,
    **options: Unpack[ChoosingOptions],
) -> Choice:
    """Choose a few arms that do well on all the tasks in a table of results.

    The regret on a task is how far the best of the chosen arms falls short of the best of all. Pass
    `epsilon` or `size` or both, or else `evaluate`. The choice is exact on the table, and `folds` estimates
    how it carries over to new tasks.

    Parameters
    ----------
    table : FunctionClass, array-like, data frame, path or str
        The results, with a row for each task and a column for each arm. Anything but a FunctionClass is
        passed to `load`.
    epsilon : number, optional
        Choose the fewest arms that come within `epsilon` of the best on each task.

    Returns
    -------
    Choice
        The arms and their regrets, beside the greedy baselines and any held-out figures.

    Examples
    --------
    >>> choice = choose([[0.9, 0.8, 0.1], [0.1, 0.7, 0.9]], size=1)
    >>> choice
    <Choice: 1 arm, worst regret 0.2, optimal>
    >>> choice.arms
    ('x2',)
    """
    loaded = ranked_table(table)
    request = Request.of(options)
    need_folds = request.given("adaptive", "repeats")
    if need_folds and request.folds is None:
        raise InputError(
            Option(need_folds[0]), " is a part of the cross-validation. Pass ", Option("folds"), " too."
        )
    if request.adaptive and request.size is None:
        raise InputError(Option("adaptive", True), " needs the number of pulls. Pass ", Option("size"), ".")
    budget = Budget.start(time_limit, solver, stop).noting_failures()
    choice = choice_of(loaded, request, {"epsilon": epsilon, "relative": relative}, seed, budget, progress)
    budget.raise_failures(choice)
    return choice


def choice_of(
    table: RankedTable,
    request: Request,
    tolerance: Mapping[str, object],
    seed: int | None,
    whole_budget: Budget,
    progress: Progress | None,
) -> Choice:
    seed = seed_in(seed)
    conditions = Conditions.of(table, request, tolerance)
    splits = None if request.folds is None else Splits.of(table, request.folds, request.repeats, seed)
    began = whole_budget.clock.now()
    budget = whole_budget if splits is None else whole_budget.share(1 / 3)
    scorer = Scorer(table, conditions)
    regrets = scorer.regrets

    def show(name: Objective, lower: Regret, upper: Regret) -> None:
        if progress:
            progress(Bounds(name, Fraction(lower), Fraction(upper)))

    greedy = baselines.greedy(regrets, conditions, budget.share(1 / 2).with_grace())
    found = None
    columns = conditions.keep
    if conditions.objective is not None:
        found = optimum(regrets, conditions, greedy or (), budget, show)
        if found.lower == math.inf:
            raise _no_choice(scorer, greedy)
        columns = found.columns
    least, tie_break = scorer.bounds(found)
    mean_greedy = baselines.mean_greedy(regrets, conditions, len(columns), budget.with_grace())
    order = scorer.order(columns, budget.with_grace())

    needed: Sequence[int] = ()
    undecided: Sequence[int] = () if found is None else columns
    if found is not None and are_proved(least):
        # Unless it is asked for, this gets a small share of the time.
        seconds = (
            math.inf if request.in_every_optimum else max(_ASIDE_SECONDS, (budget.clock.now() - began) / 4)
        )
        needed, undecided = indispensable(regrets, conditions, found, budget.within(seconds))

    return Choice(
        **fields_of(scorer.score(columns)),
        least=least,
        tie_break=tie_break,
        conditions=scorer.settings(),
        tasks=scorer.served(columns),
        let_go=tuple(table.tasks[task] for task in scorer.let_go(columns).tolist()),
        in_every_optimum=scorer.arms(needed),
        undecided=scorer.arms(undecided),
        greedy=None if greedy is None else scorer.score(greedy),
        single_best=scorer.score(baselines.single_best(regrets, conditions)),
        mean_greedy=None if mean_greedy is None else scorer.score(mean_greedy),
        mean_single_best=scorer.score(scorer.mean_single_best),
        virtual_best=scorer.in_users_sign(scorer.mean_best),
        order=order,
        held_out=None if splits is None else held_out(scorer, splits, request.adaptive, whole_budget),
        seconds=budget.clock.now() - began,
        _instance=instance_of(table),
    )


def _no_choice(scorer: Scorer, greedy: Sequence[int] | None) -> InputError:
    conditions = scorer.conditions
    count = scorer.regrets.count
    needed = counted(count - conditions.max_uncovered(count), "task")
    kept = Message(", with those in ", Option("keep"), ",") if conditions.keep else ""
    fault = Message(
        "with ",
        Option("size", conditions.size),
        ", no choice of arms",
        kept,
        f" has a value on all of {needed}",
    )
    reach = f" The greedy choice has one on {scorer.score(greedy).solved}." if greedy else ""
    pricing = Message(
        "Pass ",
        Option("penalty", "X"),
        " to give such a cell a value, as PAR10 does with ten times the cutoff.",
    )
    easing = Message("Or raise ", Option("size"), ", or lower ", Option("coverage"), ".")
    return InputError(fault, f", as cells are missing or cut off.{reach} ", pricing, " ", easing)
