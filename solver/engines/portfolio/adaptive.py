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

_WIDTH, _FLOOR = 0.2, 0.01
"""A task's weight falls by e for each such share of the tasks that match better, but stays above
the floor.
"""
_LEVEL = 0.2
"""How much a gap between two tasks' levels counts, beside the gaps between their differences."""
_RIDGE, _UNMOVED = 0.1, 0.3
"""The ridge, in variances of a pulled arm; and the say that the tasks have as they stand."""
_INNER_FOLDS, _TRIAL_CELLS = 10, 10**9


class Units:
    """Rewards as doubles from 0 to 1 over the table's range, with a missing one below."""

    def __init__(self, table: FunctionClass) -> None:
        if table.options.normalize:
            raise InputError(
                "adapting needs rewards as a new task would show them, so it refuses ",
                Option("normalize"),
                ".",
            )
        halves = table.scale.doubles / 2
        self._low, self._span = halves[0], halves[-1] - halves[0] or 1.0
        values = np.append((halves - self._low) / self._span, self.of_reward(-math.inf))
        self.rewards: Floats = values[table.ranks[table.row_of]]

    def of_reward(self, reward: float) -> float:
        with np.errstate(over="ignore"):
            return (
                -0.1
                if reward == -math.inf
                else float(np.clip((reward / 2 - self._low) / self._span, -1e6, 1e6))
            )


class AdaptivePortfolio:
    """`fixed` are arms to pull first, whatever they show."""

    def __init__(self, rewards: Floats, shares: Floats, fixed: Sequence[int] = ()) -> None:
        self._rewards, self._shares, self.fixed = rewards, shares + 1e-12, list(fixed)

    @classmethod
    def trained(
        cls, rewards: Floats, shares: Floats, pulls: int, budget: Budget, kept: Sequence[int] = ()
    ) -> "AdaptivePortfolio":
        """It adapts only if that does no worse than the greedy portfolio in a cross-validation on these
        tasks.
        """
        count, gains = len(rewards), list[float]()
        fold_of = np.random.RandomState(0).permutation(count) % _INNER_FOLDS
        most = max(20, _TRIAL_CELLS // (rewards.size * pulls))
        for fold in range(min(count, _INNER_FOLDS) * (count > 1)):
            if (
                budget.is_over
                or len(gains) >= most
                or (len(gains) > 30 and np.mean(gains) * len(gains) ** 0.5 > 2 * np.std(gains))
            ):
                break
            inner = cls(rewards[fold_of != fold], shares[fold_of != fold], kept)
            greedy = inner._greedy(pulls)
            for task in np.flatnonzero(fold_of == fold)[: most - len(gains)]:
                if not budget.is_over:
                    row = rewards[task]
                    gains.append(shares[task] * (row[inner.pulls_on(row, pulls)].max() - row[greedy].max()))
        whole = cls(rewards, shares, kept)
        return whole if sum(gains) >= 0 else cls(rewards, shares, whole._greedy(pulls))

    def pulls_on(self, row: Floats, pulls: int) -> list[int]:
        pulled: list[int] = []
        while len(pulled) < pulls:
            pulled.append(self.next(pulled, row[pulled]))
        return pulled

    def next(self, pulled: list[int], seen: Floats) -> int:
        if len(pulled) < len(self.fixed):
            return self.fixed[len(pulled)]
        if not pulled:
            return int((self._shares @ self._rewards).argmax())
        rewards, known = self._rewards, self._rewards[:, pulled]
        levels = (seen - known).mean(axis=1)
        gaps = seen - known - levels[:, None]
        distances = np.sqrt((gaps**2).mean(axis=1)) + _LEVEL * np.abs(levels)
        closer = np.sort(distances).searchsorted(distances)
        weights = self._shares * (np.exp(-closer / (_WIDTH * len(rewards))) + _FLOOR)
        weights /= weights.sum()
        scores = _gains(rewards.copy(), pulled, weights)
        shapes = known - known.mean(axis=1, keepdims=True)
        shapes -= weights @ shapes
        spread = (weighted := shapes.T * weights) @ shapes
        if (ridge := _RIDGE * np.trace(spread) / len(pulled)) > 1e-30:
            slopes = np.linalg.solve(spread + ridge * np.eye(len(pulled)), weighted @ rewards)
            moved = gaps @ slopes
            moved += rewards
            scores = _UNMOVED * scores + (1 - _UNMOVED) * _gains(moved, pulled, weights)
        return _best(scores, weights @ rewards, pulled)

    def _greedy(self, pulls: int) -> list[int]:
        pulled, means = self.fixed[:pulls] or [self.next([], np.zeros(0))], self._shares @ self._rewards
        while len(pulled) < pulls:
            pulled.append(_best(_gains(self._rewards.copy(), pulled, self._shares), means, pulled))
        return pulled


def _gains(rewards: Floats, pulled: list[int], weights: Floats) -> Floats:
    """Each arm's expected gain over the best that was pulled, as a share of the largest. It uses up
    `rewards`.
    """
    rewards -= rewards[:, pulled].max(axis=1, keepdims=True)
    gains: Floats = weights @ np.maximum(rewards, 0, out=rewards)
    return gains / (gains.max() or 1)


def _best(scores: Floats, means: Floats, pulled: list[int]) -> int:
    scores[pulled] = -1
    return int(np.where(scores >= scores.max() - 1e-12, means, -np.inf).argmax())
