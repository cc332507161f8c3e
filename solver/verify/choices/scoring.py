"""The figures of a set of arms. Infinity stands for a figure that has no value, which JSON writes as null."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from msgspec import UNSET, UnsetType

from banditdim.solver.documents.choices import Conditions, Figures
from banditdim.solver.documents.values import Names, Shares
from banditdim.solver.figures import figure
from banditdim.solver.verify.faults import Rejected, require
from banditdim.solver.verify.table import MISSING, Table

Value: TypeAlias = Fraction | float


@dataclass(frozen=True, slots=True)
class Outcome:
    """How some arms do on a task. A run that was only given a price has a regret, but has not finished."""

    task: int
    regret: Value
    has_finished: bool


def stated(claimed: int | Fraction | None) -> Value:
    return math.inf if claimed is None else claimed


def in_words(value: Value) -> str:
    return "no value" if value == math.inf else figure(Fraction(value))


def check_figure(name: str, claimed: int | Fraction | UnsetType | None, true: Value) -> None:
    """A figure that an earlier release did not write is `UNSET`, and claims nothing."""
    if claimed is not UNSET:
        require(stated(claimed) == true, f'a figure is not that of its arms: "{name}" is {in_words(true)}')


def amounts_for(names: Names, shares: Shares, noun: str) -> Mapping[str, Fraction]:
    if shares.keys() != set(names):
        raise Rejected(f'"{noun}" does not have one amount for each name in the table')
    return shares


class Scorer:
    """A task is a row as it was read, so equal rows each count."""

    def __init__(self, table: Table, conditions: Conditions) -> None:
        self.table = table
        self.coverage = conditions.coverage
        self.tasks = range(len(table.tasks))
        self._ranks = table.ranks[table.row_of]
        self._has_finished = self._ranks != MISSING if table.is_priced is None else ~table.is_priced
        self._best_rewards = [table.reward(rank) for rank in self._ranks.max(axis=1).tolist()]

        self._weights = [Fraction(1)] * len(table.tasks)
        if conditions.weights is not None:
            weight_of = amounts_for(table.tasks, conditions.weights, "weights")
            self._weights = [weight_of[name] for name in table.tasks]

        self._tolerances: list[Fraction] | None = None
        if conditions.epsilon is not None and conditions.relative is not None:
            self._tolerances = [conditions.epsilon + conditions.relative * abs(x) for x in self._best_rewards]

    @property
    def has_tolerance(self) -> bool:
        return self._tolerances is not None

    def outcomes(self, arms: Sequence[str], tasks: Sequence[int]) -> list[Outcome]:
        block = np.ix_(list(tasks), [self.table.column(arm) for arm in arms])
        best_ranks = self._ranks[block].max(axis=1).tolist()
        finished = np.ravel(self._has_finished[block].any(axis=1)).tolist()
        outcomes = []
        for task, rank, has_finished in zip(tasks, best_ranks, finished, strict=True):
            regret = math.inf if rank == MISSING else self._best_rewards[task] - self.table.reward(rank)
            outcomes.append(Outcome(task, regret, has_finished))
        return outcomes

    def is_covered(self, outcome: Outcome) -> bool:
        return self._tolerances is not None and outcome.regret <= self._tolerances[outcome.task]

    def needed(self, tasks: int) -> int:
        """How many of so many tasks have to be served."""
        return math.ceil(self.coverage * tasks)

    def _weighted_mean(self, tasks: Sequence[int], values: Sequence[Value]) -> Value:
        total_weight = sum(self._weights[task] for task in tasks)
        if total_weight == 0 or math.inf in values:
            return math.inf
        total = sum(self._weights[task] * Fraction(value) for task, value in zip(tasks, values, strict=True))
        return Fraction(total) / total_weight

    def mean_regret_of_all(self, outcomes: Sequence[Outcome]) -> Value:
        return self._weighted_mean([each.task for each in outcomes], [each.regret for each in outcomes])

    def _best_first(self, outcomes: Sequence[Outcome]) -> Sequence[Outcome]:
        """The order in which tasks count under a coverage: covered ones first, and then by regret."""
        if self.coverage == 1:
            return outcomes
        return sorted(outcomes, key=lambda each: (not self.is_covered(each), each.regret))

    def mean_regret(self, outcomes: Sequence[Outcome]) -> Value:
        return self.mean_regret_of_all(self._best_first(outcomes)[: self.needed(len(outcomes))])

    def worst_regret(self, outcomes: Sequence[Outcome]) -> Value:
        """Over the tasks that are needed, and any more that are covered."""
        covered = sum(self.is_covered(each) for each in outcomes)
        counted = self._best_first(outcomes)[: max(self.needed(len(outcomes)), covered)]
        return max((each.regret for each in counted), default=math.inf)

    def _mean_best_reward(self, outcomes: Sequence[Outcome]) -> Value:
        tasks = [each.task for each in outcomes]
        return self._weighted_mean(tasks, [self._best_rewards[task] for task in tasks])

    def virtual_best(self, outcomes: Sequence[Outcome]) -> Value:
        """The mean of the tasks' best cells, in the table's own sign."""
        best = self._mean_best_reward(outcomes)
        return best if best == math.inf else self.table.as_given(Fraction(best))

    def score(self, outcomes: Sequence[Outcome]) -> Value:
        """The mean of the best cells among the arms, in the table's own sign."""
        regret = self.mean_regret_of_all(outcomes)
        if regret == math.inf:
            return math.inf
        return self.table.as_given(Fraction(self._mean_best_reward(outcomes)) - Fraction(regret))

    def check_counts(self, claimed: Figures, outcomes: Sequence[Outcome], splits: int = 1) -> None:
        covered = Fraction(sum(self.is_covered(each) for each in outcomes), splits)
        check_figure("covered", claimed.covered, covered if self.has_tolerance else math.inf)
        check_figure("solved", claimed.solved, Fraction(sum(each.has_finished for each in outcomes), splits))

    def check_regrets(self, claimed: Figures, outcomes: Sequence[Outcome]) -> None:
        check_figure("epsilon", claimed.epsilon, self.worst_regret(outcomes))
        check_figure("mean_regret", claimed.mean_regret, self.mean_regret(outcomes))

    def check_score(self, claimed: Figures, outcomes: Sequence[Outcome], single_best_regret: Value) -> None:
        """The gap runs from the best single arm to the virtual best, whose regret is 0."""
        check_figure("score", claimed.score, self.score(outcomes))
        regret = self.mean_regret_of_all(outcomes)
        has_gap = 0 < single_best_regret < math.inf and regret < math.inf
        check_figure(
            "gap_closed", claimed.gap_closed, 1 - regret / single_best_regret if has_gap else math.inf
        )
