"""Choices and sweeps as text."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from heapq import nlargest

from banditdim.instances.errors import counted, shortened
from banditdim.instances.numbers import rounded
from banditdim.solver.decisions.choice import Choice, Figures, Least, Score, Served
from banditdim.solver.decisions.conditions import Objective
from banditdim.solver.decisions.sweeping import Sweep
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.output.tables import table_text
from banditdim.solver.output.text import item_lines, name, standing
from banditdim.solver.result import Status, interval

_TASKS, _ARMS, _STEPS = 30, 60, 200
_WORDS = {"size": "number of arms", "cost": "cost", "epsilon": "worst regret", "mean_regret": "mean regret"}


def amount(value: Fraction | None) -> str:
    """A regret is rounded up, so that the figure still holds when it is passed back as --epsilon."""
    return "no value" if value is None else rounded(value, up=True)


def _standing(least: Least, among: str = "") -> str:
    head = f"{_WORDS[least.objective]} {amount(least.upper)}"
    if least.status is Status.OPTIMAL:
        return f"  {head}: proved least{among}"
    return f"  {head}: not proved least{among}; the least is {rounded(least.lower)} or more"


def _figures(figures: Figures) -> list[str]:
    covered = [] if figures.covered is None else [str(figures.covered)]
    return [amount(figures.epsilon), amount(figures.mean_regret), *covered]


def choice_lines(choice: Choice) -> Iterator[str]:
    count, share = len(choice.tasks), choice.conditions["coverage"]
    cost = "" if choice.cost is None else f", cost {amount(choice.cost)}"
    yield ""
    yield (
        f"{counted(choice.size, 'arm')}{cost}: worst regret {amount(choice.epsilon)}, "
        f"mean regret {amount(choice.mean_regret)}"
        + (f", on the best {rounded(100 * share)}% of the tasks" if share < 1 else "")
    )
    if choice.least:
        is_sized = choice.least.objective in (Objective.WORST, Objective.MEAN)
        yield _standing(choice.least, f" for {counted(choice.size, 'arm')}" if is_sized else "")
    if choice.tie_break:
        yield _standing(choice.tie_break, " among those")
    yield from ("", *_arm_lines(choice))
    if choice.let_go:
        yield from (
            "",
            *item_lines(f"let go, {len(choice.let_go)} of {count}", [*map(name, choice.let_go)], _TASKS),
        )
    worst_first = nlargest(_TASKS, choice.tasks, key=_severity)
    rows = [(shortened(task.function, 40), amount(task.regret), name(task.arm or "")) for task in worst_first]
    yield from ("", table_text(("task", "regret", "served by"), rows))
    if count > _TASKS:
        yield f"… and {count - _TASKS} more, with no more regret (--json has all)"
    yield from ("", *_comparison_lines(choice), "", choice.scope)
    if choice.least and not choice.held_out and count > 1:
        yield "--folds K estimates how the same way of choosing does on tasks that it has not seen."


def _severity(task: Served) -> tuple[float, Fraction]:
    """A double keeps the order, and spares nearly all the exact comparisons."""
    regret = task.regret
    return (
        (math.inf, Fraction(0)) if regret is None else (regret.numerator / (4 * regret.denominator), regret)
    )


def _arm_lines(choice: Choice) -> Iterator[str]:
    serves = Counter(task.arm for task in choice.tasks)
    marks = dict.fromkeys(choice.in_every_optimum, "yes") | dict.fromkeys(choice.undecided, "undecided")
    marks |= dict.fromkeys(choice.conditions["keep"], "kept")
    rows = [
        (str(serves[arm]), *([marks.get(arm, "no")] if choice.least else []), shortened(arm, 200))
        for arm in sorted(choice.arms, key=lambda arm: -serves[arm])
    ]
    yield table_text(("tasks served", *(["in every optimum"] if choice.least else []), "arm"), rows[:_ARMS])
    if len(rows) > _ARMS:
        yield f"… and {len(rows) - _ARMS} more (--json has all)"


def _comparison_lines(choice: Choice) -> Iterator[str]:
    def cells(title: str, score: Score) -> list[str]:
        return [
            title,
            str(score.size),
            *([] if score.cost is None else [amount(score.cost)]),
            *_figures(score),
        ]

    titles = ["worst regret", "mean regret", *["tasks with a good arm"] * (choice.covered is not None)]
    scores = {"these arms": choice, "greedy": choice.greedy, "single best arm": choice.single_best}
    header = ["", "arms", *["cost"] * (choice.cost is not None), *titles]
    yield table_text(header, [cells(title, score) for title, score in scores.items() if score])
    if choice.greedy:
        yield from item_lines("greedy takes", [*map(name, choice.greedy.arms)], 5)
    yield f"the single best arm is {name(choice.single_best.arms[0])}"
    if held := choice.held_out:
        yield from ("", f"Held out, in {len(held.folds) + len(held.not_reached)} folds (seed {held.seed}):")
        both = {"chosen this way": held.chosen, "greedy": held.greedy}
        yield table_text(["", *titles], [[title, *_figures(each)] for title, each in both.items() if each])
        if unproved := sum(fold.status is Status.BOUNDED for fold in held.folds):
            yield f"In {counted(unproved, 'fold')}, the choice was not proved best."
        if late := held.not_reached:
            which = f"folds {late[0]} to {late[-1]}" if len(late) > 1 else f"fold {late[0]}"
            scored = counted(sum(len(fold.functions) for fold in held.folds), "task")
            yield f"The time ran out before {which}, so these figures are for {scored} only."


def sweep_lines(found: Sweep) -> Iterator[str]:
    yield from ("", f"{found.measure}: {MEASURES[found.measure].meaning}")
    header = ("from ε" if found.is_curve else "at ε", "value", "status")
    rows = [(amount(step.epsilon), interval(step.lower, step.upper), standing(step)) for step in found.steps]
    if len(rows) > _STEPS:
        rows[_STEPS // 2 : -_STEPS // 2] = [("…", f"{len(rows) - _STEPS} more", "")]
    yield table_text(header, rows)
    last = found.steps[-1]
    if found.is_curve and last.upper == 1:
        yield f"From ε = {amount(last.epsilon)}, one arm suffices: {name(last.witness.arms[0])}"
    elif found.is_curve and last.is_optimal:
        yield "No ε lets fewer arms do, since cells are missing or cut off."
    yield "--json has each exact ε, with its witness."
