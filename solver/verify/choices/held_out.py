"""The held-out figures: each task is scored by the arms that its fold names."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress
from typing import Literal, TypeAlias

from banditdim.solver.documents.choices import Fold, HeldOut, HeldOutScore
from banditdim.solver.documents.values import Names
from banditdim.solver.verify.choices.scoring import Outcome, Scorer, Value, check_figure
from banditdim.solver.verify.faults import check_same_length, given, require

Method: TypeAlias = Literal["chosen", "greedy", "mean_greedy", "single_best", "adaptive"]


@dataclass(frozen=True)
class _Comparison:
    """A task has one place in each split. So that the methods are judged on the same tasks, scores are taken
    on the `common` places, at which every portfolio has a value. Regrets are taken on the `counted` ones.
    """

    common: list[bool]
    counted: list[bool]
    splits: int
    single_best_regret: Value
    mean_greedy_regret: Value


def check_held_out(held_out: HeldOut, scorer: Scorer) -> list[str]:
    """Give what could not be checked."""
    _check_folds(held_out, scorer)
    claimed = _scores_in(held_out)
    outcomes = {method: _outcomes(held_out, scorer, method) for method in claimed}
    common = _common_places(held_out, scorer, outcomes)

    def regret_of(method: Method) -> Value:
        if method not in outcomes:
            return math.inf
        return scorer.mean_regret_of_all(list(compress(outcomes[method], common)))

    comparison = _Comparison(
        common=common,
        # A coverage lets each method's worst tasks go, and those with no value are the first of them.
        counted=common if scorer.coverage == 1 else [True] * len(common),
        splits=len({fold.split for fold in held_out.folds}),
        single_best_regret=regret_of("single_best"),
        mean_greedy_regret=regret_of("mean_greedy"),
    )
    virtual_best = scorer.virtual_best(list(compress(outcomes["chosen"], common)))
    check_figure("virtual_best", held_out.virtual_best, virtual_best)
    for method, score in claimed.items():
        _check_method(scorer, score, outcomes[method], comparison)
        for pulls, mean in enumerate(score.curve, 1):
            so_far = compress(_outcomes(held_out, scorer, method, pulls), comparison.counted)
            check_figure("curve", mean, scorer.mean_regret(list(so_far)))

    not_checked = ["that each fold's arms were chosen without its tasks, and as its status says"]
    if any(score.difference is not None for score in claimed.values()):
        not_checked.append("the standard errors, and whether a difference is within noise")
    if held_out.not_reached:
        not_checked.append("that there was no time for the folds that are left out")
    return not_checked


def _scores_in(held_out: HeldOut) -> dict[Method, HeldOutScore]:
    scores: dict[Method, HeldOutScore | None] = {
        "chosen": held_out.chosen,
        "greedy": held_out.greedy,
        "mean_greedy": held_out.mean_greedy,
        "single_best": held_out.single_best,
        "adaptive": held_out.adaptive,
    }
    return {method: score for method, score in scores.items() if score is not None}


def _check_folds(held_out: HeldOut, scorer: Scorer) -> None:
    places = [(fold.split, name) for fold in held_out.folds for name in fold.functions]
    are_distinct = len(set(places)) == len(places)
    are_in_range = all(fold.split <= held_out.repeats for fold in held_out.folds)
    are_all_there = bool(held_out.not_reached) or len(places) == len(scorer.tasks) * held_out.repeats
    require(are_distinct and are_in_range and are_all_there, "the folds do not part the tasks")
    for fold in held_out.folds:
        require(sorted(fold.order or fold.arms) == sorted(fold.arms), "a fold's order is of other arms")
        require(
            all(len(pulls) <= len(fold.arms) for pulls in fold.adaptive_arms or ()),
            "the adaptive portfolio has more pulls than the fixed one",
        )


def _outcomes(held_out: HeldOut, scorer: Scorer, method: Method, pulls: int | None = None) -> list[Outcome]:
    """At each place, after so many pulls or after all."""
    outcomes = []
    for fold in held_out.folds:
        tasks = [scorer.table.task(name) for name in fold.functions]
        if method == "adaptive":
            arms_by_task = given(fold.adaptive_arms, "adaptive_arms")
            check_same_length(arms_by_task, tasks, '"adaptive_arms" and "functions"')
            for task, arms in zip(tasks, arms_by_task, strict=True):
                outcomes += scorer.outcomes(arms[:pulls], [task])
        else:
            outcomes += scorer.outcomes(_fixed_arms(fold, method)[:pulls], tasks)
    return outcomes


def _fixed_arms(fold: Fold, method: Method) -> Names:
    if method == "greedy":
        return given(fold.greedy_arms, "greedy_arms")
    if method == "mean_greedy":
        return given(fold.mean_greedy_arms, "mean_greedy_arms")
    if method == "single_best":
        return (given(fold.single_best_arm, "single_best_arm"),)
    return fold.order or fold.arms


def _common_places(held_out: HeldOut, scorer: Scorer, outcomes: dict[Method, list[Outcome]]) -> list[bool]:
    places = outcomes["chosen"]
    if held_out.left_out is None:  # The first release left no task out.
        return [True] * len(places)
    portfolios = [own for method, own in outcomes.items() if method != "single_best"]
    common = [all(own[place].regret < math.inf for own in portfolios) for place in range(len(places))]
    left_out = sorted({each.task for each, is_common in zip(places, common, strict=True) if not is_common})
    require(
        held_out.left_out == tuple(scorer.table.tasks[task] for task in left_out), "other tasks are left out"
    )
    return common


def _check_method(
    scorer: Scorer, score: HeldOutScore, outcomes: list[Outcome], comparison: _Comparison
) -> None:
    scorer.check_counts(score, outcomes, comparison.splits)
    unsolved = sum(not each.has_finished for each in outcomes)
    check_figure("unsolved", score.unsolved, Fraction(unsolved, comparison.splits))
    scorer.check_regrets(score, list(compress(outcomes, comparison.counted)))
    on_common = list(compress(outcomes, comparison.common))
    scorer.check_score(score, on_common, comparison.single_best_regret)
    if score.difference is not None:
        regret = scorer.mean_regret_of_all(on_common)
        has_value = math.inf not in (regret, comparison.mean_greedy_regret)
        check_figure(
            "mean", score.difference.mean, regret - comparison.mean_greedy_regret if has_value else math.inf
        )
