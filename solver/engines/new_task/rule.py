"""The next arms to try on a new task.

Three models each say what an arm is expected to gain over the best so far. None is best on every kind of
table. So each is divided by its largest gain, and the arm with the largest sum is next.
"""

from collections.abc import Collection, Mapping

import numpy as np

from banditdim.instances.arrays import Floats
from banditdim.solver.engines.new_task.gaussian import Forecast, OnNormalScores, OnRewards
from banditdim.solver.engines.new_task.neighbours import Neighbours


class Rule:
    """Fitted to a row of `rewards` for each known task. The tasks weigh as their `shares`."""

    def __init__(self, rewards: Floats, shares: Floats | None = None) -> None:
        weights = np.ones(len(rewards)) if shares is None else shares + 1e-12
        self._rewards = rewards
        self._shares = weights / weights.sum()
        self._gaussians = (OnRewards(rewards, self._shares), OnNormalScores(rewards, self._shares))
        self.means: Floats = self._shares @ rewards

    def next(self, seen: Mapping[int, float], pending: Collection[int] = (), count: int = 1) -> list[int]:
        """Up to so many new arms. Each is picked as if those before it were pending."""
        pulled = np.array(sorted(seen), np.intp)
        shown = np.array([seen[arm] for arm in pulled.tolist()], np.float64)
        neighbours = Neighbours(self._rewards, self._shares, pulled, shown)
        means = neighbours.means
        # With no result yet, the known tasks alone decide, and that gives the greedy portfolio.
        forecasts: list[Forecast] = [model.given(pulled, shown) for model in self._gaussians if seen]
        arms: list[int] = []
        newly_pending = sorted(pending)
        for _ in range(min(count, len(means) - len(pulled) - len(pending))):
            taken = np.array([*seen, *pending, *arms], np.intp)
            scores = neighbours.gains(taken) if len(taken) > 0 else np.zeros(len(means))
            for forecast in forecasts:
                for arm in newly_pending:
                    forecast.expect(arm)
                scores += forecast.gains(taken)
            scores[taken] = -1
            # Of those with the best score, the one with the best mean.
            arms.append(int(np.where(scores >= scores.max() - 1e-12, means, -np.inf).argmax()))
            newly_pending = arms[-1:]
        return arms
