"""A choice as text. The report shows the same tables and sentences."""

import math
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from heapq import nlargest
from typing import TypeAlias

from msgspec import UNSET, UnsetType

from banditdim.instances.numbers import rounded
from banditdim.instances.wording import counted, shortened
from banditdim.solver.decisions.results import Choice
from banditdim.solver.documents.choices import (
    Difference,
    Figures,
    HeldOut,
    HeldOutScore,
    Least,
    Objective,
    Score,
    Served,
)
from banditdim.solver.documents.results import Status
from banditdim.solver.output.tables import table_text
from banditdim.solver.output.text import item_lines, name

Table: TypeAlias = tuple[list[str], list[list[str]]]
"""A header, and rows."""

_MOST_TASKS = 30
_MOST_ARMS = 60
_SCORE_DIGITS = 4
"""Scores are close to each other, so they get one digit more than other means."""
_WORDS = {
    "size": "number of arms",
    "cost": "cost",
    "epsilon": "worst regret",
    "mean_regret": "mean regret",
    "uncovered": "number of tasks with no good arm",
}


def amount(value: Fraction | None) -> str:
    """A regret is rounded up, so that the figure still holds when it is passed back as --epsilon."""
    return "no value" if value is None else rounded(value, up=True, as_ratio=False)


def mean_text(value: Fraction | float | UnsetType | None, digits: int = 3) -> str:
    """So many significant digits, but never fewer than the whole part has."""
    if value is None or value is UNSET:
        return "no value"
    whole = abs(int(value))
    whole_digits = len(str(whole)) if whole < 10**9 else 0
    near = Decimal(rounded(Fraction(value), max(digits, whole_digits), as_ratio=False).lstrip("≈"))
    return format(near, "f" if abs(near.adjusted()) < 9 else "g")


def _standing(least: Least, among: str = "") -> str:
    subject = f"The {_WORDS[least.objective]}"
    if least.status is Status.OPTIMAL:
        return f"  {subject} is proved minimal{among}."
    digits = 3 if least.objective == Objective.MEAN else 6
    lower = rounded(least.lower, digits, as_ratio=False)
    return f"  {subject} is not proved minimal{among}; its lower bound is {lower}."


def headline(choice: Choice) -> Iterator[str]:
    arms = counted(choice.size, "arm")
    price = "" if choice.cost is None else f", cost {amount(choice.cost)}"
    mean = "weighted mean regret" if "weights" in choice.conditions else "mean regret"
    coverage = choice.conditions["coverage"]
    scope = f", on the best {rounded(100 * coverage, as_ratio=False)}% of the tasks" if coverage < 1 else ""
    regrets = f"worst regret {amount(choice.epsilon)}, {mean} {mean_text(choice.mean_regret)}"
    if choice.least and choice.least.objective is Objective.UNCOVERED:
        regrets = f"a good one for {choice.covered} of {counted(len(choice.tasks), 'task')}, {regrets}"
    yield f"{arms}{price}: {regrets}{scope}"
    if choice.least:
        has_a_size = choice.least.objective in (Objective.WORST, Objective.MEAN, Objective.UNCOVERED)
        yield _standing(choice.least, f" for {arms}" if has_a_size else "")
    if choice.tie_break:
        yield _standing(choice.tie_break, " among the optima")


def choice_lines(choice: Choice) -> Iterator[str]:
    paragraphs = [headline(choice), _arm_lines(choice)]
    if choice.let_go:
        are_counted = choice.least and choice.least.objective is Objective.UNCOVERED
        why = "with no good arm" if are_counted else "not counted"
        title = f"{why}, {len(choice.let_go)} of {len(choice.tasks)} tasks"
        paragraphs.append(item_lines(title, [name(task) for task in choice.let_go], _MOST_TASKS))
    paragraphs += [_task_lines(choice), _comparison_lines(choice)]
    if choice.held_out:
        paragraphs.append(_held_out_paragraph(choice, choice.held_out))
    paragraphs.append(_scope_lines(choice))
    for paragraph in paragraphs:
        yield ""
        yield from paragraph


def _arm_lines(choice: Choice) -> Iterator[str]:
    header, rows = arm_table(choice)
    yield table_text(header, rows[:_MOST_ARMS], wrapped=0)
    if len(rows) > _MOST_ARMS:
        yield f"… and {len(rows) - _MOST_ARMS} more (--json has all)"
    if choice.undecided and choice.least and choice.least.status is Status.OPTIMAL:
        yield "Pass --in-every-optimum to settle the arms that are undecided."


def _task_lines(choice: Choice) -> Iterator[str]:
    worst_first = nlargest(_MOST_TASKS, choice.tasks, key=_severity)
    rows = [(shortened(task.function, 40), amount(task.regret), name(task.arm or "")) for task in worst_first]
    yield table_text(("task", "regret", "served by"), rows)
    if len(choice.tasks) > _MOST_TASKS:
        yield f"… and {len(choice.tasks) - _MOST_TASKS} more, with no more regret (--json has all)"


def _comparison_lines(choice: Choice) -> Iterator[str]:
    yield table_text(*comparison(choice))
    yield from baseline_lines(choice)


def _held_out_paragraph(choice: Choice, held: HeldOut) -> Iterator[str]:
    yield f"{held_out_title(held)}:"
    yield table_text(*held_out_table(choice, held))
    yield from held_out_lines(choice, held)


def _scope_lines(choice: Choice) -> Iterator[str]:
    yield choice.scope
    if choice.least and not choice.held_out and len(choice.tasks) > 1:
        yield "Pass --folds K to estimate the regret on new tasks by cross-validation."


def _severity(task: Served) -> tuple[float, Fraction]:
    """A double keeps the order, and spares nearly all the exact comparisons. A quarter cannot overflow."""
    if task.regret is None:
        return math.inf, Fraction(0)
    return task.regret.numerator / (4 * task.regret.denominator), task.regret


def arm_table(choice: Choice) -> Table:
    tasks_served = Counter(task.arm for task in choice.tasks)
    marks = dict.fromkeys(choice.in_every_optimum, "yes")
    marks |= dict.fromkeys(choice.undecided, "undecided")
    marks |= dict.fromkeys(choice.conditions["keep"], "kept")
    rows = []
    for tried in choice.order:
        row = {
            "arm, in the order to try": shortened(tried.arm, 200),
            "mean regret so far": mean_text(tried.mean_regret),
            "tasks served": str(tasks_served[tried.arm]),
        }
        if choice.least:
            row["in every optimum"] = marks.get(tried.arm, "no")
        rows.append(row)
    return list(rows[0]), [list(row.values()) for row in rows]


def _figures(each: Figures) -> dict[str, str]:
    cells = {"worst regret": amount(each.epsilon), "mean regret": mean_text(each.mean_regret)}
    if each.covered is not None:
        cells["tasks covered"] = mean_text(each.covered)
    cells["score"] = mean_text(each.score, _SCORE_DIGITS)
    gap = each.gap_closed
    cells["gap closed"] = f"{mean_text(round(100 * gap, 1))}%" if isinstance(gap, Fraction) else "–"
    return cells


def _table(rows: dict[str, dict[str, str]]) -> Table:
    titles = list(dict.fromkeys(title for cells in rows.values() for title in cells))
    return ["", *titles], [[row, *(cells.get(title, "") for title in titles)] for row, cells in rows.items()]


def _own_greedy(choice: Choice) -> str:
    """The name of the greedy choice for the user's own aim, or none if that is the usual one."""
    aim = choice.least and choice.least.objective
    if aim in (Objective.SIZE, Objective.COST, Objective.UNCOVERED):
        return "greedy cover"
    if aim == Objective.WORST:
        return "minimax greedy portfolio"
    return "partial greedy portfolio" if choice.conditions["coverage"] < 1 else ""


def _baselines(choice: Choice) -> dict[str, Score]:
    singles = {
        "single best arm": choice.mean_single_best,
        "single best for the objective": choice.single_best,
    }
    if choice.single_best.arms == choice.mean_single_best.arms:
        del singles["single best for the objective"]
    scores = {"greedy portfolio": choice.mean_greedy, _own_greedy(choice): choice.greedy, **singles}
    return {title: score for title, score in scores.items() if title and score}


def comparison(choice: Choice) -> Table:
    has_failures = choice.mean_single_best.solved != len(choice.tasks)
    rows = {}
    for title, score in {"these arms": choice, **_baselines(choice)}.items():
        row = {"arms": str(score.size)}
        if score.cost is not None:
            row["cost"] = amount(score.cost)
        row |= _figures(score)
        if has_failures:
            row["solved"] = mean_text(score.solved)
        rows[title] = row
    rows["virtual best"] = {"score": mean_text(choice.virtual_best, _SCORE_DIGITS)}
    return _table(rows)


def baseline_lines(choice: Choice) -> Iterator[str]:
    for title, score in _baselines(choice).items():
        yield from item_lines(title, [name(arm) for arm in score.arms], 5)


def held_out_methods(choice: Choice, held: HeldOut) -> dict[str, HeldOutScore]:
    is_proved = all(fold.status is Status.OPTIMAL for fold in held.folds)
    methods = {
        "optimal portfolio" if is_proved else "best portfolio found": held.chosen,
        "adaptive portfolio": held.adaptive,
        "greedy portfolio": held.mean_greedy,
        _own_greedy(choice): held.greedy,
        "single best arm": held.single_best,
    }
    return {title: method for title, method in methods.items() if title and method}


def held_out_title(held: HeldOut) -> str:
    folds = (len(held.folds) + len(held.not_reached)) // held.repeats
    splits = f"{held.repeats} splits into " if held.repeats > 1 else ""
    origin = f"seed {held.seed}" if held.is_random else "as given"
    return f"Cross-validation, in {splits}{folds} folds ({origin})"


def held_out_table(choice: Choice, held: HeldOut) -> Table:
    methods = held_out_methods(choice, held)
    rows = {title: _figures(method) for title, method in methods.items()}
    if any(method.unsolved for method in methods.values()):
        for title, method in methods.items():
            rows[title]["unsolved"] = mean_text(method.unsolved)
    return _table(rows)


def _against_greedy(difference: Difference) -> str:
    if difference.mean == 0:
        return "the same as the greedy portfolio's"
    size = f"{mean_text(abs(difference.mean), 2)} ± {mean_text(difference.standard_error, 2)}"
    direction = "higher" if difference.mean > 0 else "lower"
    noise = ", which is within noise" if difference.is_within_noise else ""
    return f"{size} {direction} than the greedy portfolio's{noise}"


def held_out_lines(choice: Choice, held: HeldOut) -> Iterator[str]:
    for title, method in held_out_methods(choice, held).items():
        if method is not held.single_best and method.difference is not None:
            yield f"The {title}'s mean regret is {_against_greedy(method.difference)}."
    if held.left_out:
        scope = "scores and differences" if choice.conditions["coverage"] < 1 else "regrets and scores"
        yield (
            f"The {scope} leave out {counted(len(held.left_out), 'task')} on which some portfolio had no "
            "value. Pass --penalty X to count them."
        )
    if unproved := sum(fold.status is Status.BOUNDED for fold in held.folds):
        yield f"In {counted(unproved, 'fold')}, the choice was not proved optimal."
    if late := held.not_reached:
        which = f"folds {late[0]} to {late[-1]}" if len(late) > 1 else f"fold {late[0]}"
        scored = counted(len({task for fold in held.folds for task in fold.functions}), "task")
        yield f"The time ran out before {which}, so these figures are for {scored} only."
