"""A table as the rule needs it: doubles from 0 to 1, with a value in every cell."""

import math
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from banditdim.instances.arrays import Floats
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.engines.new_task.completion import completed
from banditdim.solver.engines.new_task.rule import Rule

_FAILURE = -0.1
"""The reward of a run that failed and has no penalty."""
_FARTHEST = 1e6


class KnownTasks:
    """The rewards before `--normalize`, since a new task cannot be scaled before all its rewards are known.

    Outside this class, a reward is in the sign in which higher is better, and -inf stands for a failure.
    """

    def __init__(self, table: RankedTable) -> None:
        raw = table.raw
        self.sign = -1 if table.options.minimize else 1
        self._raw = raw
        self._doubles = self.sign * raw.scale.doubles
        self.lowest = float(self._doubles.min())
        self.highest = float(self._doubles.max())
        self._half_span = (self.highest / 2 - self.lowest / 2) or 1.0  # Halves cannot overflow.
        penalty = table.options.penalty
        self._failure = _FAILURE if penalty is None else self.scaled(self.sign * float(penalty))

        values = np.append((self._doubles / 2 - self.lowest / 2) / self._half_span, self._failure)
        self.rewards: Floats = values[raw.ranks]
        if raw.is_unknown is not None:
            self.rewards = completed(self.rewards, raw.is_unknown)

    @cached_property
    def rule(self) -> Rule:
        return Rule(self.rewards)

    def scaled(self, reward: float) -> float:
        if reward == -math.inf:
            return self._failure
        share = (reward / 2 - self.lowest / 2) / self._half_span
        return min(max(share, -_FARTHEST), _FARTHEST)

    def shown_on(self, task: int) -> Floats:
        """What each pull shows on one of the tasks. That is NaN if the arm was never run."""
        raw = self._raw
        rewards: Floats = np.append(self._doubles, -math.inf)[raw.ranks[task]]
        if raw.is_priced is not None:
            rewards[raw.is_priced[task]] = -math.inf
        if raw.is_unknown is not None:
            rewards[raw.is_unknown[task]] = math.nan
        return rewards


_OF_TABLE: WeakKeyDictionary[RankedTable, KnownTasks] = WeakKeyDictionary()


def known_tasks(table: RankedTable) -> KnownTasks:
    """The table's tasks, with the models that are fitted to them. They are kept as long as the table is."""
    if table not in _OF_TABLE:
        _OF_TABLE[table] = KnownTasks(table)
    return _OF_TABLE[table]
