"""A choice as text. The report shows the same tables and sentences."""

import math
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from heapq import nlargest

from banditdim.instances.numbers import rounded
from banditdim.instances.wording import counted, shortened
from banditdim.solver.decisions.choice import Choice, Figures, HeldOut, Least, Score, Served, Unseen
from banditdim.solver.decisions.conditions import Objective
from banditdim.solver.output.tables import table_text
from banditdim.solver.output.text import item_lines, name
from banditdim.solver.result import Status

Table = tuple[list[str], list[list[str]]]
_TASKS, _ARMS = 30, 60
_WORDS = {"size": "number of arms", "cost": "cost", "epsilon": "worst regret", "mean_regret": "mean regret"}


def amount(value: Fraction | None) -> str:
    """A regret is rounded up, so that the figure still holds when it is passed back as --epsilon."""
    return "no value" if value is None else rounded(value, up=True, as_ratio=False)


def _standing(least: Least, among: str = "") -> str:
    head = f"{_WORDS[least.objective]} {amount(least.upper)}"
    if least.status is Status.OPTIMAL:
        return f"  {head}: proved least{among}"
    return f"  {head}: not proved least{among}; the least is {rounded(least.lower, as_ratio=False)} or more"


def headline(choice: Choice) -> Iterator[str]:
    share, cost = (
        choice.conditions["coverage"],
        "" if choice.cost is None else f", cost {amount(choice.cost)}",
    )
    yield (
        f"{counted(choice.size, 'arm')}{cost}: worst regret {amount(choice.epsilon)}, "
        f"{'weighted ' * ('weights' in choice.conditions)}mean regret {amount(choice.mean_regret)}"
        + (f", on the best {rounded(100 * share, as_ratio=False)}% of the tasks" if share < 1 else "")
    )
    if choice.least:
        is_sized = choice.least.objective in (Objective.WORST, Objective.MEAN)
        yield _standing(choice.least, f" for {counted(choice.size, 'arm')}" if is_sized else "")
    if choice.tie_break:
        yield _standing(choice.tie_break, " among those")


def choice_lines(choice: Choice) -> Iterator[str]:
    count, (header, arms) = len(choice.tasks), arm_table(choice)
    yield from ("", *headline(choice), "", table_text(header, arms[:_ARMS]))
    if len(arms) > _ARMS:
        yield f"… and {len(arms) - _ARMS} more (--json has all)"
    if choice.undecided and choice.least and choice.least.status is Status.OPTIMAL:
        yield "--in-every-optimum takes the time to settle what is undecided."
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
    yield from ("", table_text(*comparison(choice)), *baseline_lines(choice))
    if held := choice.held_out:
        yield from (
            "",
            f"{held_out_title(held)}:",
            table_text(*held_out_table(choice, held)),
            *held_out_lines(choice, held),
        )
    yield from ("", choice.scope)
    if choice.least and not choice.held_out and count > 1:
        yield "--folds K estimates how the same way of choosing does on tasks that it has not seen."


def _severity(task: Served) -> tuple[float, Fraction]:
    """A double keeps the order, and spares nearly all the exact comparisons."""
    regret = task.regret
    return (
        (math.inf, Fraction(0)) if regret is None else (regret.numerator / (4 * regret.denominator), regret)
    )


def arm_table(choice: Choice) -> Table:
    serves = Counter(task.arm for task in choice.tasks)
    marks = dict.fromkeys(choice.in_every_optimum, "yes") | dict.fromkeys(choice.undecided, "undecided")
    marks |= dict.fromkeys(choice.conditions["keep"], "kept")
    header = ["try", "mean regret then", "tasks served", *["in every optimum"] * bool(choice.least), "arm"]
    return header, [
        [
            str(turn),
            amount(each.mean_regret),
            str(serves[each.arm]),
            *[marks.get(each.arm, "no")] * bool(choice.least),
            shortened(each.arm, 200),
        ]
        for turn, each in enumerate(choice.order, 1)
    ]


def _short(value: Fraction | float | None, digits: int = 4) -> str:
    if value is None:
        return "no value"
    near = Decimal(rounded(Fraction(value), digits, as_ratio=False).lstrip("≈"))
    return format(near, "f" if abs(near.adjusted()) < 9 else "g")


def _figures(choice: Choice, each: Figures) -> dict[str, str]:
    gap = "–" if each.gap_closed is None else f"{_short(round(100 * each.gap_closed, 1))}%"
    cells = {"worst regret": amount(each.epsilon), "mean regret": amount(each.mean_regret)}
    cells |= {} if each.covered is None else {"good on": _short(each.covered, 7)}
    cells |= {"score": _short(each.score, 7), "gap closed": gap}
    return cells | (
        {"solved": _short(each.solved, 7)} if choice.mean_single_best.solved < len(choice.tasks) else {}
    )


def _table(rows: dict[str, dict[str, str]]) -> Table:
    titles = list(dict.fromkeys(title for cells in rows.values() for title in cells))
    return ["", *titles], [[row, *(cells.get(title, "") for title in titles)] for row, cells in rows.items()]


def _own_greedy(choice: Choice) -> str:
    """The name of the greedy choice for the user's own aim, or none if that is the usual one."""
    aim = choice.least and choice.least.objective
    if aim in (Objective.SIZE, Objective.COST):
        return "greedy cover"
    return (
        "greedy by worst"
        if aim == Objective.WORST
        else "greedy by share"
        if choice.conditions["coverage"] < 1
        else ""
    )


def _baselines(choice: Choice) -> dict[str, Score]:
    singles = {"single best by mean": choice.mean_single_best, "single best by aim": choice.single_best}
    if choice.single_best.arms == choice.mean_single_best.arms:
        singles = {"single best arm": choice.single_best}
    scores = {"greedy by mean": choice.mean_greedy, _own_greedy(choice): choice.greedy, **singles}
    return {title: score for title, score in scores.items() if title and score}


def comparison(choice: Choice) -> Table:
    rows = {
        title: {"arms": str(each.size)}
        | ({} if each.cost is None else {"cost": amount(each.cost)})
        | _figures(choice, each)
        for title, each in ({"these arms": choice} | _baselines(choice)).items()
    }
    return _table(rows | {"virtual best": {"score": _short(choice.virtual_best, 7)}})


def baseline_lines(choice: Choice) -> Iterator[str]:
    for title, score in _baselines(choice).items():
        yield from item_lines(title, [*map(name, score.arms)], 5)


def held_out_ways(choice: Choice, held: HeldOut) -> dict[str, Unseen]:
    ways = {"chosen this way": held.chosen, "adaptive": held.adaptive, "greedy by mean": held.mean_greedy}
    named = {**ways, _own_greedy(choice): held.greedy, "single best by mean": held.single_best}
    return {title: way for title, way in named.items() if title and way}


def held_out_title(held: HeldOut) -> str:
    folds, splits = (
        (len(held.folds) + len(held.not_reached)) // held.repeats,
        f"{held.repeats} splits into " * (held.repeats > 1),
    )
    return f"Held out, in {splits}{folds} folds ({f'seed {held.seed}' if held.is_random else 'as given'})"


def held_out_table(choice: Choice, held: HeldOut) -> Table:
    ways = held_out_ways(choice, held)
    rows = {title: _figures(choice, way) for title, way in ways.items()}
    for title, way in ways.items():
        rows[title].pop("solved", None)
        rows[title] |= (
            {"unsolved": _short(way.unsolved, 7)} if any(each.unsolved for each in ways.values()) else {}
        )
    return _table(rows)


def held_out_lines(choice: Choice, held: HeldOut) -> Iterator[str]:
    for title, way in held_out_ways(choice, held).items():
        if way is held.single_best or not (gap := way.difference):
            continue
        size = f"{_short(abs(gap.mean), 3)} ± {_short(gap.standard_error, 2)}"
        size += " more" if gap.mean > 0 else " less"
        noise = ", which is within noise" * gap.is_within_noise
        found = (
            f"{size} mean regret than greedy by mean{noise}"
            if gap.mean
            else "the same mean regret as greedy by mean"
        )
        yield f"{title.capitalize()} has {found}."
    if held.left_out:
        scope = "scores and differences" if choice.conditions["coverage"] < 1 else "regrets and scores"
        yield (
            f"The {scope} leave out {counted(len(held.left_out), 'task')} on which some portfolio had no "
            "value. --penalty X counts them."
        )
    if unproved := sum(fold.status is Status.BOUNDED for fold in held.folds):
        yield f"In {counted(unproved, 'fold')}, the choice was not proved best."
    if late := held.not_reached:
        which = f"folds {late[0]} to {late[-1]}" if len(late) > 1 else f"fold {late[0]}"
        scored = counted(len({task for fold in held.folds for task in fold.functions}), "task")
        yield f"The time ran out before {which}, so these figures are for {scored} only."
