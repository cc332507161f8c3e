"""Trying each way of choosing on tasks that it has not seen."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction

import numpy as np

from banditdim.formulations.regrets import Regret
from banditdim.instances.arrays import Bools, Ints
from banditdim.instances.table.scale import MISSING
from banditdim.solver.decisions import baselines
from banditdim.solver.decisions.optimum import optimum
from banditdim.solver.decisions.results import are_proved, finite
from banditdim.solver.decisions.scoring import Scorer, gap_closed
from banditdim.solver.decisions.splits import Splits
from banditdim.solver.documents.choices import CURVE_PULLS, Difference, Fold, HeldOut, HeldOutScore, Objective
from banditdim.solver.documents.results import Status
from banditdim.solver.search.budget import Budget


class _Method(Enum):
    CHOSEN = auto()
    GREEDY = auto()
    MEAN_GREEDY = auto()
    SINGLE_BEST = auto()
    ADAPTIVE = auto()


@dataclass(frozen=True)
class _Trial:
    """For each method that had time, the arms that it pulls in turn: on each task, or on them all."""

    fold: Fold
    tasks: Ints
    pulls: dict[_Method, Ints]


def held_out(scorer: Scorer, splits: Splits, adapts: bool, budget: Budget) -> HeldOut:
    folds = [
        (split, fold) for split, fold_of in enumerate(splits.fold_of) for fold in range(fold_of.max() + 1)
    ]
    for_baselines = budget.with_grace(0.5)
    trials: list[_Trial] = []
    for split, fold in folds:
        if trials and for_baselines.is_over:
            break
        for_search = budget.share(1 / (len(folds) - len(trials)))
        trial = _trial(scorer, splits.fold_of[split] == fold, split + 1, adapts, for_search, for_baselines)
        if trials and not trials[0].pulls.keys() <= trial.pulls.keys():
            break  # All the methods have to be scored on the same tasks.
        trials.append(trial)

    scores = _Scores(scorer, trials)
    of = {method: scores.of(method) for method in trials[0].pulls}
    left_out = np.unique(scores.tasks[~scores.is_common]).tolist()
    return HeldOut(
        seed=splits.seed,
        chosen=of[_Method.CHOSEN],
        greedy=of.get(_Method.GREEDY),
        folds=tuple(trial.fold for trial in trials),
        not_reached=tuple(range(len(trials) + 1, len(folds) + 1)),
        mean_greedy=of.get(_Method.MEAN_GREEDY),
        single_best=of[_Method.SINGLE_BEST],
        adaptive=of.get(_Method.ADAPTIVE),
        virtual_best=scorer.below(scores.mean_best, Fraction(0)),
        repeats=len(splits.fold_of),
        is_random=splits.is_random,
        left_out=tuple(scorer.table.tasks[task] for task in left_out),
    )


def _trial(
    on_all: Scorer,
    is_held_out: Bools,
    split: int,
    adapts: bool,
    for_search: Budget,
    for_baselines: Budget,
) -> _Trial:
    """The search gets the fold's share of the time. What has to be done anyway gets all that is left."""
    conditions = on_all.conditions
    tasks = np.flatnonzero(is_held_out)
    scorer = Scorer(on_all.table, conditions, np.flatnonzero(~is_held_out))
    regrets = scorer.regrets
    greedy = baselines.greedy(regrets, conditions, for_baselines.with_grace())
    found = optimum(regrets, conditions, greedy or (), for_search.share(1 / 2 if adapts else 1))
    size = len(found.columns)
    mean_greedy = baselines.mean_greedy(regrets, conditions, size, for_baselines.with_grace())
    order = baselines.in_order(regrets, found.columns, for_baselines.with_grace())
    adaptive = _adaptive_pulls(scorer, is_held_out, size, for_baselines) if adapts else None

    has_its_mean = found.mean is not None and found.mean.lower == found.mean.upper
    is_proved = (has_its_mean or conditions.objective is Objective.UNCOVERED) and are_proved(
        *scorer.bounds(found)
    )
    fold = Fold(
        functions=tuple(scorer.table.tasks[task] for task in tasks.tolist()),
        arms=scorer.arms(found.columns),
        greedy_arms=scorer.arms(greedy) if greedy else None,
        status=Status.OPTIMAL if is_proved else Status.BOUNDED,
        split=split,
        order=scorer.arms(order),
        mean_greedy_arms=scorer.arms(mean_greedy) if mean_greedy else None,
        single_best_arm=scorer.arms(scorer.mean_single_best)[0],
        adaptive_arms=tuple(scorer.arms(run) for run in adaptive) if adaptive else None,
    )
    pulls = {
        _Method.CHOSEN: order,
        _Method.GREEDY: greedy,
        _Method.MEAN_GREEDY: mean_greedy,
        _Method.SINGLE_BEST: scorer.mean_single_best,
        _Method.ADAPTIVE: adaptive,
    }
    return _Trial(fold, tasks, {method: np.array(arms, ndmin=2) for method, arms in pulls.items() if arms})


def _adaptive_pulls(scorer: Scorer, is_held_out: Bools, size: int, budget: Budget) -> list[list[int]] | None:
    """On each task that is held out, or None if time runs out."""
    from banditdim.solver.engines.new_task.known_tasks import known_tasks
    from banditdim.solver.engines.new_task.rule import Rule

    rewards = known_tasks(scorer.table).rewards
    rule = Rule(rewards[~is_held_out], scorer.regrets.shares)
    runs = []
    for row in rewards[is_held_out]:
        pulled = list(scorer.conditions.kept)
        while len(pulled) < size:
            if budget.is_over:
                return None
            pulled += rule.next({arm: row[arm] for arm in pulled})
        runs.append(pulled)
    return runs


def _pulls_by_place(trials: list[_Trial], method: _Method) -> Ints:
    """Where a fold has fewer arms than another, its last one repeats."""
    width = max(trial.pulls[method].shape[1] for trial in trials)
    blocks = []
    for trial in trials:
        pulls = trial.pulls[method]
        padded = np.pad(pulls, [(0, 0), (0, width - pulls.shape[1])], "edge")
        blocks.append(np.broadcast_to(padded, (len(trial.tasks), width)))
    return np.vstack(blocks)


class _Scores:
    """A task has a place for each split.

    Regrets are taken on the places at which every portfolio has a value, so that all are judged alike.
    """

    def __init__(self, scorer: Scorer, trials: list[_Trial]) -> None:
        self.tasks = np.concatenate([trial.tasks for trial in trials])
        self._scorer = scorer
        self._regrets = scorer.regrets
        self._splits = trials[-1].fold.split
        self._pulls = {method: _pulls_by_place(trials, method) for method in trials[0].pulls}
        self._best_ranks = {
            method: self._regrets.ranks[self.tasks[:, None], pulls].max(axis=1)
            for method, pulls in self._pulls.items()
        }
        self.is_common = np.ones(len(self.tasks), bool)
        for method, ranks in self._best_ranks.items():
            if method is not _Method.SINGLE_BEST:
                self.is_common &= ranks != MISSING
        self._common = self.tasks[self.is_common]
        self.mean_best = self._regrets.mean_best(self._common)

    def _count(self, marks: Bools) -> int | Fraction:
        mean = Fraction(int(marks.sum()), self._splits)
        return int(mean) if mean.denominator == 1 else mean

    def _common_regret(self, method: _Method) -> Regret:
        if len(self._common) == 0:
            return math.inf
        return self._regrets.mean(self._best_ranks[method][self.is_common], self._common)

    def of(self, method: _Method) -> HeldOutScore:
        scorer = self._scorer
        tolerance = scorer.conditions.tolerance
        pulls = self._pulls[method]
        best_ranks = self._best_ranks[method]
        regret = self._common_regret(method)
        is_solved = scorer.has_finished[self.tasks[:, None], pulls].any(axis=1)
        # A coverage lets each method go its own worst tasks, and those with no value are the first of them.
        is_scored = self.is_common | (scorer.conditions.coverage < 1)
        tasks = self.tasks[is_scored]
        pulled_ranks = self._regrets.ranks[tasks[:, None], pulls[is_scored, :CURVE_PULLS]]
        best_so_far = np.maximum.accumulate(pulled_ranks, axis=1).T
        return HeldOutScore(
            epsilon=finite(scorer.counted(best_ranks[is_scored], tasks).worst) if len(tasks) else None,
            mean_regret=scorer.mean(best_ranks[is_scored], tasks),
            covered=self._count(self._regrets.serves(best_ranks, self.tasks, tolerance))
            if tolerance
            else None,
            score=scorer.below(self.mean_best, regret),
            solved=self._count(is_solved),
            gap_closed=gap_closed(regret, self._common_regret(_Method.SINGLE_BEST)),
            unsolved=self._count(~is_solved),
            difference=self._difference(method, regret),
            curve=tuple(scorer.mean(ranks, tasks) for ranks in best_so_far),
        )

    def _difference(self, method: _Method, regret: Regret) -> Difference | None:
        """The splits share their tasks, so each task's mean difference counts as one observation."""
        if method is _Method.MEAN_GREEDY or _Method.MEAN_GREEDY not in self._pulls or regret == math.inf:
            return None
        mean = Fraction(regret - self._common_regret(_Method.MEAN_GREEDY))
        magnitude = self._regrets.magnitude
        doubles = self._scorer.table.scale.doubles / float(magnitude)
        own_rewards = doubles[self._best_ranks[method][self.is_common]]
        greedy_rewards = doubles[self._best_ranks[_Method.MEAN_GREEDY][self.is_common]]
        weights = self._regrets.shares[self._common]
        weights = weights / weights.sum()
        residuals = np.bincount(
            self._common, weights * (greedy_rewards - own_rewards - float(mean / magnitude))
        )
        observations = len(np.unique(self._common[weights > 0]))
        error = math.inf
        if observations > 1:
            error = float(magnitude) * math.sqrt((residuals**2).sum() * observations / (observations - 1))
        return Difference(
            mean=mean,
            standard_error=error if error < math.inf else None,
            is_within_noise=bool(abs(mean) <= 2 * error),
        )
