"""A learner that the caller drives, one pull at a time."""

import math
from collections import Counter
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from banditdim.instances.errors import InputError
from banditdim.instances.numbers import Number, fraction_of, parse, rounded
from banditdim.instances.scale import MISSING
from banditdim.instances.sources import load
from banditdim.instances.wording import counted, quoted
from banditdim.solver.learners.adapters import advanced
from banditdim.solver.learners.plans import Chance, Knowledge, Pull, Reply, Setting
from banditdim.solver.learners.registry import kind_named, setting_for
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, seed_in


class Learner:
    """Call `propose` and `observe` in turn until there is no proposal, then `recommend`."""

    def __init__(self, name: str, setting: Setting, seed: int) -> None:
        kind = kind_named(name)
        self._name, self._table, self._plan = name, setting.table, kind.plan(setting)
        self._is_exact = kind.uses_class and setting.noise is None
        self._takes_failures = not kind.uses_class and "missing" in kind.takes
        self._known, self._sums, self._counts = Knowledge(setting.table), dict[int, float](), Counter[int]()
        self._run, self._waiting = self._plan.policy(Chance(seed)), list[float]()
        self._step = advanced(self._run)

    def propose(self) -> str | None:
        """The arm to pull next, or None when the learner is done."""
        return self._table.arms[self._step.arm] if isinstance(self._step, Pull) else None

    def observe(self, arm: str, reward: Number | None) -> None:
        """The reward of the proposed arm, in the table's own sign. None stands for a missing one."""
        if not isinstance(step := self._step, Pull):
            raise InputError("the learner is done, and needs no more rewards. Call recommend().")
        if self._table.column(arm) != step.arm:
            raise InputError(f"the learner proposed {quoted(self.propose())}, not {quoted(arm)}.")
        reply = self._reply(step.arm, reward)
        self._sums[step.arm] = self._sums.get(step.arm, 0) + reply.mean
        self._counts[step.arm] += 1
        self._waiting.append(reply.mean)
        if self._is_exact:
            self._known.learn(step.arm, reply)
        if len(self._waiting) == step.times:
            mean, self._waiting = math.fsum(self._waiting) / step.times, []
            self._step = advanced(self._run, Reply(reply.rank, mean))

    def recommend(self) -> str:
        """The learner's answer. Before it is done, the best arm so far, with no guarantee."""
        if isinstance(self._step, Pull):
            return self._table.arms[max(self._sums, key=lambda a: self._sums[a] / self._counts[a], default=0)]
        return self._table.arms[self._step]

    @cached_property
    def guarantee(self) -> str:
        return self._plan.guarantee().text

    def _reply(self, arm: int, reward: object) -> Reply:
        table, cell = self._table, parse(reward)
        sign = -1 if table.minimize else 1
        if self._takes_failures and cell == -sign * math.inf:
            cell = math.nan
        if (
            cell is None
            or math.isinf(cell)
            or (math.isnan(cell) and not (self._is_exact or self._takes_failures))
        ):
            raise InputError(f"a reward must be a finite number, not {quoted(reward)}.")
        value = None if math.isnan(cell) else fraction_of(cell)
        if not (self._is_exact or self._takes_failures):
            return Reply(MISSING, sign * float(cell))
        if (
            value is not None
            and not table.options.normalize
            and (cutoff := table.options.cutoff) is not None
            and sign * value <= sign * cutoff
        ):
            value = None
        if value is None and not table.options.normalize:
            value = table.options.penalty
        if not self._is_exact:
            return Reply(MISSING, -math.inf if value is None else sign * float(value))
        ranks = np.unique(table.replies[self._known.possible, arm]).tolist()
        shown = "missing" if value is None else table.reply_to(value)
        matches = [rank for rank in ranks if table.reply(rank) == shown]
        if not matches and value is not None:  # A float stands in for a third.
            matches = [r for r in ranks if r >= 0 and table.scale.doubles[r] == sign * float(value)]
        if not matches:
            raise InputError(self._unexplained(arm, value))
        return Reply(matches[0], -math.inf if value is None else sign * float(value))

    def _unexplained(self, arm: int, value: Fraction | None) -> str:
        reward = "a missing reward" if value is None else f"the reward {rounded(value, 17)}"
        earlier = f" after the {counted(self._counts.total(), 'earlier reward')}" if self._counts else ""
        return (
            f"no function (row) in the class explains {reward} on {quoted(self._table.arms[arm])}{earlier}. "
            "For a task that is not in the table, use adaptive-portfolio. greedy-mab and ucb take noise."
        )

    def __repr__(self) -> str:
        done = ", done" if self.propose() is None else ""
        return f"<Learner: {self._name}, {counted(self._counts.total(), 'pull')}{done}>"


def learner(
    name: str,
    table: Any,
    *,
    seed: int | None = 0,
    horizon: int | None = None,
    pulls: int | None = None,
    noise: str | None = None,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    **parameters: Number,
) -> Learner:
    """A learner for this class. It takes `epsilon`, `relative`, `delta` and `gamma` as the measures do.
    `adaptive-portfolio`, which is for a task that is not in the table, takes `pulls`.

    >>> search = learner("optimal-tree", "signpost:4")
    >>> search.propose()
    'x1'
    >>> search.observe("x1", 0.25)
    >>> search.propose()
    'x4'
    """
    given = {"horizon": horizon, "pulls": pulls, "noise": noise, "time_limit": time_limit, "solver": solver}
    return Learner(name, setting_for(name, load(table), parameters | given), seed_in(seed))
