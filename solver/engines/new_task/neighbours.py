"""Each known task as a guess at the new one.

It weighs more the better it matches on the pulled arms, and is moved to agree with them, by a ridge
regression among its like. It assumes no shape for the rewards, and so holds up on run times with time-outs.
"""

import numpy as np

from banditdim.instances.arrays import Floats, Ints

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


class Neighbours:
    """The guesses, once the `pulled` arms have shown what was `seen`."""

    def __init__(self, rewards: Floats, shares: Floats, pulled: Ints, seen: Floats) -> None:
        self._rewards = rewards
        self._weights = shares
        self._moved: Floats | None = None
        if len(pulled) == 0:
            return
        known = rewards[:, pulled]
        level_gaps = (seen - known).mean(axis=1)
        shape_gaps = seen - known - level_gaps[:, None]
        distances = np.sqrt((shape_gaps**2).mean(axis=1)) + _LEVEL * np.abs(level_gaps)
        closer_tasks = np.sort(distances).searchsorted(distances)
        weights = shares * (np.exp(-closer_tasks / (_WIDTH * len(rewards))) + _FLOOR)
        self._weights = weights / weights.sum()

        shapes = known - known.mean(axis=1, keepdims=True)
        shapes -= self._weights @ shapes
        weighted = shapes.T * self._weights
        covariance = weighted @ shapes
        ridge = _RIDGE * np.trace(covariance) / len(pulled)
        if ridge > 1e-30:
            slopes = np.linalg.solve(covariance + ridge * np.eye(len(pulled)), weighted @ rewards)
            self._moved = shape_gaps @ slopes
            self._moved += rewards

    @property
    def means(self) -> Floats:
        return self._weights @ self._rewards

    def gains(self, taken: Ints) -> Floats:
        """What each arm is expected to gain over the best of those that are pulled or pending."""
        gains = self._gains_in(self._rewards, taken)
        if self._moved is None:
            return gains
        return _UNMOVED * gains + (1 - _UNMOVED) * self._gains_in(self._moved, taken)

    def _gains_in(self, guesses: Floats, taken: Ints) -> Floats:
        leads = guesses - guesses[:, taken].max(axis=1, keepdims=True)
        gains: Floats = self._weights @ np.maximum(leads, 0, out=leads)
        return gains / (gains.max() or 1)
