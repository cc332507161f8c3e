"""Checking what `choose` prints: each figure is worked out again from the arms that it names."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from banditdim.instances.function_class import FunctionClass
from banditdim.instances.scale import MISSING
from banditdim.solver.result import figure, interval
from banditdim.solver.verify.definitions import Evidence, number
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.results import Check, attempted

Loss = Fraction | float


def check_choice(document: Evidence, table: FunctionClass) -> list[Check]:
    if (whole := attempted("choose", lambda: _Choice(document, table).check())).fault:
        return [whole]
    parts = {"choose": document, "choose, tie-break": document.get("tie_break")}
    found = [
        attempted(name, partial(_check_least, document, part, name)) for name, part in parts.items() if part
    ]
    return found if document.get("objective") else [whole]


def _value(text: object) -> Loss:
    return math.inf if text is None else number(str(text) if type(text) is int else text)


def _check_least(document: Evidence, part: Evidence, title: str) -> Check:
    """The arms attain the upper bound. The lower rests on search, unless nothing could be less."""
    if (objective := part["objective"]) not in ("size", "cost", "epsilon", "mean_regret"):
        raise Rejected("the objective is of no known kind")
    lower, upper = number(part["lower"]), _value(part["upper"])
    require(upper == _value(document[objective]), "the arms do not attain the upper bound")
    require(
        lower <= upper and (part["status"] == "optimal") == (lower == upper),
        "the status does not fit the bounds",
    )
    greedy = document["greedy"]
    require(
        title != "choose" or not greedy or lower <= _value(greedy[objective]), "greedy beats the lower bound"
    )
    unchecked = ["lower"] * (lower > (objective == "size"))
    unchecked += ["upper"] * (objective == "cost" and "costs" not in document["conditions"])
    value = interval(lower, upper) if isinstance(upper, Fraction) else f"{figure(lower)} or more"
    return Check(title, None, tuple(unchecked), f"least {objective} {value}, and the figures of the arms")


class _Choice:
    def __init__(self, document: Evidence, table: FunctionClass) -> None:
        self._document, self._table, self._conditions = document, table, document["conditions"]
        self._ranks = table.ranks[table.row_of]
        self._tops = [table.scale[top] for top in self._ranks.max(axis=1).tolist()]
        self._allowed = None
        if "epsilon" in self._conditions:
            epsilon, relative = (number(self._conditions[key]) for key in ("epsilon", "relative"))
            self._allowed = [epsilon + relative * abs(top) for top in self._tops]

    def _losses(self, arms: Sequence[str], tasks: Sequence[int]) -> dict[int, Loss]:
        best = (
            self._ranks[list(tasks)][:, [*map(self._table.column, arms)]]
            .max(axis=1, initial=MISSING)
            .tolist()
        )
        pairs = zip(tasks, best, strict=True)
        return {
            t: math.inf if rank == MISSING else self._tops[t] - self._table.scale[rank] for t, rank in pairs
        }

    def _check_figures(self, figures: Evidence, losses: dict[int, Loss]) -> list[int]:
        """Tasks with a good arm count first, then those that lose least. Return the tasks that are let go."""
        good = {task for task, loss in losses.items() if self._allowed and loss <= self._allowed[task]}
        order = [losses[task] for task in sorted(losses, key=lambda task: (task not in good, losses[task]))]
        count = math.ceil(number(self._conditions["coverage"]) * len(order))
        worst, mean = max(order[: max(count, len(good))]), sum(order[:count]) / count
        claimed = (_value(figures["epsilon"]), _value(figures["mean_regret"]), figures["covered"])
        require(
            claimed == (worst, mean, len(good) if self._allowed else None), "a figure is not that of its arms"
        )
        return [
            task for task, loss in losses.items() if (task not in good if self._allowed else loss > worst)
        ]

    def _check_score(self, score: Evidence) -> tuple[dict[int, Loss], list[int]]:
        require(
            score["size"] == len({*map(self._table.column, score["arms"])}), "a size is not that of its arms"
        )
        if costs := self._conditions.get("costs"):
            require(
                number(score["cost"]) == sum(number(costs[arm]) for arm in score["arms"]),
                "a cost is not that of its arms",
            )
        losses = self._losses(score["arms"], range(len(self._tops)))
        return losses, self._check_figures(score, losses)

    def check(self) -> Check:
        document, conditions, names = self._document, self._conditions, self._table.tasks
        losses, let_go = self._check_score(document)
        for baseline in filter(None, (document["greedy"], document["single_best"])):
            self._check_score(baseline)
        require(document["let_go"] == [names[task] for task in let_go], "other tasks are let go")
        for task, (name, entry) in enumerate(zip(names, document["tasks"], strict=True)):
            own = self._losses([entry["arm"]], [task])[task] if entry["arm"] in document["arms"] else math.inf
            require(
                (entry["function"], _value(entry["regret"]), own) == (name, losses[task], losses[task]),
                "a task is served otherwise",
            )
        needed = math.ceil(number(conditions["coverage"]) * len(names))
        is_met = document["covered"] >= needed if self._allowed else document["size"] == conditions["size"]
        require(
            is_met and {*conditions["keep"], *document["in_every_optimum"]} <= set(document["arms"]),
            "the arms do not meet the conditions",
        )
        if held := document["held_out"]:
            self._check_held_out(held)
        return Check("choose", None, (), "the figures of the arms")

    def _check_held_out(self, held: Evidence) -> None:
        task_of = {name: task for task, name in enumerate(self._table.tasks)}
        scored = [task_of[name] for fold in held["folds"] for name in fold["functions"]]
        is_whole = len(scored) == len(task_of) or held.get("not_reached")
        require(is_whole and len(set(scored)) == len(scored), "the folds do not part the tasks")
        for figures, key in ((held["chosen"], "arms"), (held["greedy"], "greedy_arms")):
            if figures:
                folds = (
                    self._losses(fold[key], [task_of[name] for name in fold["functions"]])
                    for fold in held["folds"]
                )
                self._check_figures(figures, {task: loss for fold in folds for task, loss in fold.items()})
