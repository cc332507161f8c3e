"""Checking what `choose` prints: each figure is worked out again from the arms that it names."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from banditdim.instances.function_class import FunctionClass
from banditdim.instances.scale import MISSING
from banditdim.solver.result import figure, interval
from banditdim.solver.verify.definitions import Evidence, number
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.results import Check, attempted

Loss = Fraction | float
_WAYS, _PULLS = ("chosen", "greedy", "mean_greedy", "single_best", "adaptive"), 64


class _Outcome(NamedTuple):
    task: int
    loss: Loss
    has_finished: bool


Losses = list[_Outcome]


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


def _gap(regret: Loss, single: Loss) -> Loss:
    return 1 - regret / single if max(regret, single) < math.inf and single else math.inf


class _Choice:
    """A document may lack the keys that are newer than it. Infinity stands for null."""

    def __init__(self, document: Evidence, table: FunctionClass) -> None:
        self._document, self._table, self._conditions = document, table, document["conditions"]
        self._ranks, self._coverage = table.ranks[table.row_of], number(self._conditions["coverage"])
        self._has_finished = self._ranks != MISSING if table.is_priced is None else ~table.is_priced
        self._tops = [table.scale[top] for top in self._ranks.max(axis=1).tolist()]
        self._tasks, given = range(len(self._tops)), self._conditions.get("weights")
        self._weights = [number(given[task]) if given else 1 for task in table.tasks]
        self._allowed = None
        if "epsilon" in self._conditions:
            epsilon, relative = (number(self._conditions[key]) for key in ("epsilon", "relative"))
            self._allowed = [epsilon + relative * abs(top) for top in self._tops]

    def _losses(self, arms: Sequence[str], tasks: Sequence[int]) -> Losses:
        block = np.ix_(list(tasks), [*map(self._table.column, arms)])
        best, has_finished = (
            self._ranks[block].max(axis=1, initial=MISSING),
            self._has_finished[block].any(axis=1),
        )
        return [
            _Outcome(
                task, math.inf if rank == MISSING else self._tops[task] - self._table.scale[rank], finished
            )
            for task, rank, finished in zip(
                tasks, best.tolist(), np.ravel(has_finished).tolist(), strict=True
            )
        ]

    def _mean(self, losses: Losses) -> Loss:
        weight = sum(self._weights[each.task] for each in losses)
        if not weight or any(each.loss == math.inf for each in losses):
            return math.inf
        return sum(self._weights[each.task] * each.loss for each in losses) / Fraction(weight)

    def _is_good(self, each: _Outcome) -> bool:
        return bool(self._allowed and each.loss <= self._allowed[each.task])

    def _regrets(self, losses: Losses) -> tuple[Loss, Loss]:
        """The worst and the mean. Tasks with a good arm count first, then those that lose least."""
        count, good = math.ceil(self._coverage * len(losses)), sum(map(self._is_good, losses))
        order = (
            sorted(losses, key=lambda each: (not self._is_good(each), each.loss))
            if count < len(losses)
            else losses
        )
        return max((each.loss for each in order[: max(count, good)]), default=math.inf), self._mean(
            order[:count]
        )

    def _best(self, losses: Losses) -> Loss:
        return self._mean([each._replace(loss=self._tops[each.task]) for each in losses])

    def _shown(self, value: Loss) -> Loss:
        return math.inf if value == math.inf else -value if self._table.minimize else value

    def _figures(
        self, losses: Losses, counted: Losses, common: Losses, single: Loss, splits: int = 1
    ) -> dict[str, Loss]:
        worst, mean = self._regrets(counted)
        solved, regret = Fraction(sum(each.has_finished for each in losses), splits), self._mean(common)
        return {
            "epsilon": worst,
            "mean_regret": mean,
            "covered": Fraction(sum(map(self._is_good, losses)), splits) if self._allowed else math.inf,
            "score": self._shown(self._best(common) - regret if regret < math.inf else regret),
            "solved": solved,
            "unsolved": Fraction(len(losses), splits) - solved,
            "gap_closed": _gap(regret, single),
        }

    def _check_figures(self, claimed: Evidence, figures: Mapping[str, Loss]) -> None:
        required = {"epsilon", "mean_regret"} & figures.keys()
        require(
            all(
                _value(claimed[key]) == value
                for key, value in figures.items()
                if key in claimed or key in required
            ),
            "a figure is not that of its arms",
        )

    def _check_score(self, score: Evidence, single: Loss) -> Losses:
        require(
            score["size"] == len({*map(self._table.column, score["arms"])}), "a size is not that of its arms"
        )
        if costs := self._conditions.get("costs"):
            require(
                number(score["cost"]) == sum(number(costs[arm]) for arm in score["arms"]),
                "a cost is not that of its arms",
            )
        losses = self._losses(score["arms"], self._tasks)
        self._check_figures(score, self._figures(losses, losses, losses, single))
        return losses

    def check(self) -> Check:
        document, conditions, names = self._document, self._conditions, self._table.tasks
        best_arm = document.get("mean_single_best", document["single_best"])["arms"]
        single = self._mean(self._losses(best_arm, self._tasks))
        losses = self._check_score(document, single)
        for key in ("greedy", "single_best", "mean_greedy", "mean_single_best"):
            if document.get(key):
                self._check_score(document[key], single)
        self._check_figures(document, {"virtual_best": self._shown(self._best(losses))})
        worst = self._regrets(losses)[0]
        let_go = [
            each.task for each in losses if (not self._is_good(each) if self._allowed else each.loss > worst)
        ]
        require(document["let_go"] == [names[task] for task in let_go], "other tasks are let go")
        for (task, loss, _), entry in zip(losses, document["tasks"], strict=True):
            own = (
                self._losses([entry["arm"]], [task])[0].loss if entry["arm"] in document["arms"] else math.inf
            )
            require(
                (entry["function"], _value(entry["regret"]), own) == (names[task], loss, loss),
                "a task is served otherwise",
            )
        needed = math.ceil(self._coverage * len(names))
        is_met = document["covered"] >= needed if self._allowed else document["size"] == conditions["size"]
        require(
            is_met and {*conditions["keep"], *document["in_every_optimum"]} <= set(document["arms"]),
            "the arms do not meet the conditions",
        )
        if order := document.get("order"):
            arms = [each["arm"] for each in order]
            require(sorted(arms) == sorted(document["arms"]), "the order is of other arms")
            for count, each in enumerate(order[:_PULLS], 1):
                self._check_figures(
                    each, {"mean_regret": self._regrets(self._losses(arms[:count], self._tasks))[1]}
                )
        if held := document["held_out"]:
            self._check_held_out(held)
        return Check("choose", None, (), "the figures of the arms")

    def _unseen(self, held: Evidence, way: str, pulls: int | None = None) -> Losses:
        task_of, losses = {name: task for task, name in enumerate(self._table.tasks)}, Losses()
        for fold in held["folds"]:
            tasks = [task_of[name] for name in fold["functions"]]
            if way == "adaptive":
                for task, arms in zip(tasks, fold["adaptive_arms"], strict=True):
                    losses += self._losses(arms[:pulls], [task])
            elif way == "chosen":
                losses += self._losses(fold["arms"] if pulls is None else fold["order"][:pulls], tasks)
            else:
                losses += self._losses(
                    [fold["single_best_arm"]] if way == "single_best" else fold[f"{way}_arms"][:pulls], tasks
                )
        return losses

    def _check_held_out(self, held: Evidence) -> None:
        scored = [(fold.get("split", 1), name) for fold in held["folds"] for name in fold["functions"]]
        is_whole = len(scored) == len(self._tasks) * held.get("repeats", 1) or held.get("not_reached")
        require(is_whole and len(set(scored)) == len(scored), "the folds do not part the tasks")
        require(
            all(
                len(arms) <= len(fold["arms"])
                for fold in held["folds"]
                for arms in fold.get("adaptive_arms") or ()
            ),
            "the adaptive portfolio has more pulls than the fixed one",
        )
        ways = {way: self._unseen(held, way) for way in _WAYS if held.get(way)}
        portfolios = [losses for way, losses in ways.items() if way != "single_best" and "left_out" in held]
        is_common = [
            all(losses[place].loss < math.inf for losses in portfolios) for place in range(len(scored))
        ]
        is_counted = [each or self._coverage < 1 for each in is_common]
        common = {way: [*compress(losses, is_common)] for way, losses in ways.items()}
        single, greedy = (self._mean(common.get(way, [])) for way in ("single_best", "mean_greedy"))
        self._check_figures(held, {"virtual_best": self._shown(self._best(common["chosen"]))})
        for way, losses in ways.items():
            splits = len({split for split, _ in scored})
            self._check_figures(
                held[way], self._figures(losses, [*compress(losses, is_counted)], common[way], single, splits)
            )
            if difference := held[way].get("difference"):
                self._check_figures(difference, {"mean": self._mean(common[way]) - greedy})
            for pulls, mean in enumerate(held[way].get("curve", ()), 1):
                counted = [*compress(self._unseen(held, way, pulls), is_counted)]
                self._check_figures({"mean_regret": mean}, {"mean_regret": self._regrets(counted)[1]})
