"""Choosing each pull on a new task in the light of the results so far. It uses doubles, and proves nothing.

Each known task is a guess at the new one. It weighs more the better it matches on the pulled arms, and is
moved to agree with them, by a ridge regression among its like. The next pull has the most expected gain over
the best.
"""

import math
from collections.abc import Sequence

import numpy as np

from banditdim.instances.arrays import Floats
from banditdim.instances.errors import InputError
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.messages import Option
from banditdim.solver.search.budget import Budget

_WIDTH = 0.2
"""A task's weight falls by e for each such share of the tasks that match better."""
_FLOOR = 0.01
"""What is added to each task's weight."""
_LEVEL = 0.2
"""How much a gap between two tasks' levels counts, beside the gaps between their differences."""
_RIDGE = 0.1
"""In variances of a pulled arm."""
_UNMOVED = 0.3
"""The say that the tasks have as they stand."""
_FAILURE = -0.1
"""The reward of a missing cell."""

_INNER_FOLDS = 10
_TRIAL_CELLS = 10**9
_FEWEST_TRIALS = 20
_TRIALS_FOR_A_STANDARD_ERROR = 30


class Units:
    """Rewards as doubles from 0 to 1 over the table's range, with a missing one below."""

    def __init__(self, table: FunctionClass) -> None:
        if table.options.normalize:
            raise InputError(
                "adapting needs rewards as a new task would show them, so it refuses ",
                Option("normalize"),
                ".",
            )
        halves = table.scale.doubles / 2  # The difference of two halves cannot overflow.
        self._low = halves[0]
        self._span = (halves[-1] - halves[0]) or 1.0
        values = np.append((halves - self._low) / self._span, _FAILURE)
        self.rewards: Floats = values[table.ranks[table.row_of]]

    def of_reward(self, reward: float) -> float:
        if reward == -math.inf:
            return _FAILURE
        with np.errstate(over="ignore"):
            return float(np.clip((reward / 2 - self._low) / self._span, -1e6, 1e6))


class AdaptivePortfolio:
    """`fixed` are arms to pull first, whatever they show."""

    def __init__(self, rewards: Floats, shares: Floats, fixed: Sequence[int] = ()) -> None:
        self.fixed = list(fixed)
        self._rewards = rewards
        self._shares = shares + 1e-12

    @classmethod
    def trained(
        cls, rewards: Floats, shares: Floats, pulls: int, budget: Budget, kept: Sequence[int] = ()
    ) -> "AdaptivePortfolio":
        """It adapts only if that does no worse than the greedy portfolio in a cross-validation."""
        adaptive = cls(rewards, shares, kept)
        if sum(_held_out_gains(rewards, shares, pulls, budget, kept)) >= 0:
            return adaptive
        return cls(rewards, shares, adaptive.greedy(pulls))

    def pulls_on(self, row: Floats, pulls: int) -> list[int]:
        pulled: list[int] = []
        while len(pulled) < pulls:
            pulled.append(self.next(pulled, row[pulled]))
        return pulled

    def next(self, pulled: list[int], seen: Floats) -> int:
        if len(pulled) < len(self.fixed):
            return self.fixed[len(pulled)]
        rewards = self._rewards
        if not pulled:
            return int((self._shares @ rewards).argmax())

        known = rewards[:, pulled]
        level_gaps = (seen - known).mean(axis=1)
        shape_gaps = seen - known - level_gaps[:, None]
        distances = np.sqrt((shape_gaps**2).mean(axis=1)) + _LEVEL * np.abs(level_gaps)
        closer_tasks = np.sort(distances).searchsorted(distances)
        weights = self._shares * (np.exp(-closer_tasks / (_WIDTH * len(rewards))) + _FLOOR)
        weights /= weights.sum()
        scores = _expected_gains(rewards.copy(), pulled, weights)

        shapes = known - known.mean(axis=1, keepdims=True)
        shapes -= weights @ shapes
        weighted = shapes.T * weights
        covariance = weighted @ shapes
        ridge = _RIDGE * np.trace(covariance) / len(pulled)
        if ridge > 1e-30:
            slopes = np.linalg.solve(covariance + ridge * np.eye(len(pulled)), weighted @ rewards)
            moved = shape_gaps @ slopes
            moved += rewards
            scores = _UNMOVED * scores + (1 - _UNMOVED) * _expected_gains(moved, pulled, weights)
        return _best_arm(scores, weights @ rewards, pulled)

    def greedy(self, pulls: int) -> list[int]:
        means = self._shares @ self._rewards
        pulled = self.fixed[:pulls] or [int(means.argmax())]
        while len(pulled) < pulls:
            gains = _expected_gains(self._rewards.copy(), pulled, self._shares)
            pulled.append(_best_arm(gains, means, pulled))
        return pulled


def _held_out_gains(
    rewards: Floats, shares: Floats, pulls: int, budget: Budget, kept: Sequence[int]
) -> list[float]:
    """What adapting gains over the greedy portfolio on some of the tasks, each held out."""
    count = len(rewards)
    gains: list[float] = []
    if count == 1:
        return gains
    fold_of = np.random.RandomState(0).permutation(count) % _INNER_FOLDS
    most = max(_FEWEST_TRIALS, _TRIAL_CELLS // (rewards.size * pulls))
    for fold in range(min(count, _INNER_FOLDS)):
        if budget.is_over or len(gains) >= most or _is_clearly_positive(gains):
            break
        learner = AdaptivePortfolio(rewards[fold_of != fold], shares[fold_of != fold], kept)
        greedy = learner.greedy(pulls)
        for task in np.flatnonzero(fold_of == fold)[: most - len(gains)]:
            if budget.is_over:
                break
            row = rewards[task]
            gain = row[learner.pulls_on(row, pulls)].max() - row[greedy].max()
            gains.append(shares[task] * gain)
    return gains


def _is_clearly_positive(gains: list[float]) -> bool:
    """By two standard errors."""
    if len(gains) <= _TRIALS_FOR_A_STANDARD_ERROR:
        return False
    return bool(np.mean(gains) * math.sqrt(len(gains)) > 2 * np.std(gains))


def _expected_gains(rewards: Floats, pulled: list[int], weights: Floats) -> Floats:
    """Each arm's gain over the best that was pulled, as a share of the largest. It uses up `rewards`."""
    rewards -= rewards[:, pulled].max(axis=1, keepdims=True)
    gains: Floats = weights @ np.maximum(rewards, 0, out=rewards)
    return gains / (gains.max() or 1)


def _best_arm(scores: Floats, means: Floats, pulled: list[int]) -> int:
    """Of the new arms with the best score, the one with the best mean."""
    scores[pulled] = -1
    is_best = scores >= scores.max() - 1e-12
    return int(np.where(is_best, means, -np.inf).argmax())
