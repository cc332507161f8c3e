"""Trying each way of choosing on tasks that it has not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.scale import MISSING
from banditdim.solver.decisions import baselines
from banditdim.solver.decisions.choice import Difference, Fold, HeldOut, Unseen, finite
from banditdim.solver.decisions.judge import Judge, gap_closed
from banditdim.solver.decisions.optimum import optimum
from banditdim.solver.decisions.splits import Splits
from banditdim.solver.engines.portfolio.adaptive import AdaptivePortfolio, Units
from banditdim.solver.result import Status
from banditdim.solver.search.budget import Budget

_CURVE_PULLS = 64


@dataclass(frozen=True)
class _Trial:
    """For each way of choosing, the arms that it pulls in turn on each of a fold's tasks, or on them all."""

    fold: Fold
    tasks: Ints
    pulls: dict[str, Sequence[int] | Sequence[Sequence[int]] | None]


def held_out(judge: Judge, splits: Splits, units: Units | None, budget: Budget) -> HeldOut:
    """With `units`, the adaptive portfolio is tried too."""
    parts = [
        (split, fold) for split, fold_of in enumerate(splits.fold_of) for fold in range(fold_of.max() + 1)
    ]
    trials, quick = list[_Trial](), budget.with_grace(0.5)
    for number, (split, fold) in enumerate(parts):
        if number and quick.is_over:
            break
        own = budget.share(1 / (len(parts) - number))
        trial = _trial(judge, splits.fold_of[split] == fold, split + 1, units, own, quick)
        if trials and any(trials[0].pulls[way] and not pulls for way, pulls in trial.pulls.items()):
            break
        trials.append(trial)
    scores = _Scores(judge, trials)
    ways = {way: scores.of(way) for way in scores.ways}
    return HeldOut(
        seed=splits.seed,
        chosen=ways["chosen"],
        greedy=ways.get("greedy"),
        folds=tuple(trial.fold for trial in trials),
        not_reached=tuple(range(len(trials) + 1, len(parts) + 1)),
        mean_greedy=ways.get("mean_greedy"),
        single_best=ways["single_best"],
        adaptive=ways.get("adaptive"),
        virtual_best=judge.shown(scores.best),
        repeats=len(splits.fold_of),
        is_random=splits.is_random,
        left_out=tuple(
            judge.table.tasks[task] for task in np.unique(scores.tasks[~scores.is_common]).tolist()
        ),
    )


def _trial(
    whole: Judge, is_unseen: Bools, split: int, units: Units | None, own: Budget, quick: Budget
) -> _Trial:
    """The search gets `own`, the fold's share of the time. What has to be done anyway gets all that
    is left.
    """
    conditions, tasks = whole.conditions, np.flatnonzero(is_unseen)
    judge = Judge(whole.table, conditions, np.flatnonzero(~is_unseen))
    regrets = judge.regrets
    greedy = baselines.greedy(regrets, conditions, quick.with_grace())
    found = optimum(regrets, conditions, greedy or (), own.share(1 / 2 if units else 1), lambda *_: None)
    size, adaptive = len(found.columns), None
    mean_greedy = baselines.mean_greedy(regrets, conditions, size, quick.with_grace())
    order = baselines.in_order(regrets, found.columns, quick.with_grace())
    if units:
        rule = AdaptivePortfolio.trained(
            units.rewards[~is_unseen], regrets.shares, size, quick, conditions.kept
        )
        runs = [rule.pulls_on(units.rewards[task], size) for task in tasks if not quick.is_over]
        adaptive = runs if len(runs) == len(tasks) else None
    is_proved = found.mean and found.mean.lower == found.mean.upper
    is_proved = is_proved and all(not part or part.status is Status.OPTIMAL for part in judge.standing(found))
    fold = Fold(
        functions=tuple(whole.table.tasks[task] for task in tasks.tolist()),
        arms=judge.arms(found.columns),
        greedy_arms=judge.arms(greedy) if greedy else None,
        status=Status.OPTIMAL if is_proved else Status.BOUNDED,
        split=split,
        order=judge.arms(order),
        mean_greedy_arms=judge.arms(mean_greedy) if mean_greedy else None,
        single_best_arm=judge.arms(judge.mean_single_best)[0],
        adaptive_arms=tuple(map(judge.arms, adaptive)) if adaptive else None,
    )
    pulls = {
        "chosen": order,
        "greedy": greedy,
        "mean_greedy": mean_greedy,
        "single_best": judge.mean_single_best,
    }
    return _Trial(fold, tasks, {**pulls, "adaptive": adaptive})


class _Scores:
    """A task has a place for each split. Regrets are taken on the places at which every portfolio has a
    value, so that all are judged on the same tasks.
    """

    def __init__(self, judge: Judge, trials: list[_Trial]) -> None:
        self._judge, self.tasks = judge, np.concatenate([trial.tasks for trial in trials])
        self._splits = trials[-1].fold.split
        self.ways = [way for way, pulls in trials[0].pulls.items() if pulls]
        self._pulls = {way: self._stacked(trials, way) for way in self.ways}
        self._bests = {
            way: judge.regrets.ranks[self.tasks[:, None], pulls].max(axis=1)
            for way, pulls in self._pulls.items()
        }
        self.is_common = np.all(
            [best != MISSING for way, best in self._bests.items() if way != "single_best"], axis=0
        )
        self._common = self.tasks[self.is_common]
        self.best = judge.regrets.mean_best(self._common)

    @staticmethod
    def _stacked(trials: list[_Trial], way: str) -> Ints:
        """Where a fold has fewer arms than another, its last one repeats."""
        blocks = [np.atleast_2d(np.array(trial.pulls[way])) for trial in trials]
        width = max(block.shape[1] for block in blocks)
        padded = (np.pad(block, [(0, 0), (0, width - block.shape[1])], "edge") for block in blocks)
        return np.vstack(
            [
                np.broadcast_to(block, (len(trial.tasks), width))
                for block, trial in zip(padded, trials, strict=True)
            ]
        )

    def _count(self, marks: Bools) -> int | Fraction:
        mean = Fraction(int(marks.sum()), self._splits)
        return int(mean) if mean.denominator == 1 else mean

    def _regret(self, way: str) -> Fraction | float:
        return (
            self._judge.regrets.mean(self._bests[way][self.is_common], self._common)
            if len(self._common)
            else math.inf
        )

    def of(self, way: str) -> Unseen:
        judge, pulls, bests, tolerance = (
            self._judge,
            self._pulls[way],
            self._bests[way],
            self._judge.conditions.tolerance,
        )
        # A coverage lets each way go its own worst tasks, and those with no value are the first of them.
        places = self.is_common | (judge.conditions.coverage < 1)
        tasks, regret = self.tasks[places], self._regret(way)
        is_solved = judge.has_finished[self.tasks[:, None], pulls].any(axis=1)
        steps = np.maximum.accumulate(
            judge.regrets.ranks[tasks[:, None], pulls[places, :_CURVE_PULLS]], axis=1
        ).T
        return Unseen(
            epsilon=finite(judge.counted(bests[places], tasks)[0]) if len(tasks) else None,
            mean_regret=judge.mean(bests[places], tasks),
            covered=self._count(judge.regrets.serves(bests, self.tasks, tolerance)) if tolerance else None,
            score=judge.shown(self.best, regret),
            solved=self._count(is_solved),
            gap_closed=gap_closed(regret, self._regret("single_best")),
            unsolved=self._count(~is_solved),
            difference=self._difference(way, regret),
            curve=tuple(judge.mean(ranks, tasks) for ranks in steps),
        )

    def _difference(self, way: str, regret: Fraction | float) -> Difference | None:
        """The splits share their tasks, so it is each task's mean difference that counts as one
        observation.
        """
        if way == "mean_greedy" or "mean_greedy" not in self.ways or regret == math.inf:
            return None
        regrets, tasks, doubles = self._judge.regrets, self._common, self._judge.table.scale.doubles
        mean, size = Fraction(regret - self._regret("mean_greedy")), float(regrets.magnitude)
        ours, theirs = (doubles[self._bests[each][self.is_common]] / size for each in (way, "mean_greedy"))
        weights = regrets.shares[tasks] / regrets.shares[tasks].sum()
        residuals = np.bincount(tasks, weights * (theirs - ours - float(mean / regrets.magnitude)))
        count = len(np.unique(tasks[weights > 0]))
        error = size * math.sqrt((residuals**2).sum() * count / (count - 1)) if count > 1 else math.inf
        return Difference(mean, error if error < math.inf else None, abs(mean) <= 2 * error)
