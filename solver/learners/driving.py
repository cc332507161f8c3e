"""A learner that the caller drives, one pull at a time."""

import math
from collections import Counter
from collections.abc import Hashable
from fractions import Fraction
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from banditdim.instances.errors import InputError
from banditdim.instances.function_class import ranked_table
from banditdim.instances.names import label_of
from banditdim.instances.numbers import Number, fraction_of, parse, rounded
from banditdim.instances.shaping.gaps import is_cut_off
from banditdim.instances.table.labels import MISSING_REPLY
from banditdim.instances.table.scale import MISSING
from banditdim.instances.wording import counted, listed, quoted
from banditdim.solver.learners.adapters import next_step
from banditdim.solver.learners.plans import Knowledge, Pull, Reply, Rng, Setting
from banditdim.solver.learners.registry import check_used, kind_named, setting_for
from banditdim.solver.measures.signatures import LearnerParameters
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget, seed_in


class Learner:
    """What `learner` returns. Call `propose` and `observe` in turn, and at the end `recommend`."""

    def __init__(self, name: str, setting: Setting, seed: int) -> None:
        kind = kind_named(name)
        self._name = name
        self._table = setting.table
        self._plan = kind.plan(setting)
        self._is_for_a_new_task = kind.is_for_a_new_task
        minimize = setting.table.options.minimize if kind.is_for_a_new_task else setting.table.minimize
        self._sign = -1 if minimize else 1
        self._needs_a_row = kind.uses_class and setting.noise is None
        self._known = Knowledge(setting.table)
        self._sums: dict[int, float] = {}
        self._counts = Counter[int]()
        self._rewards_of_this_step: list[float] = []
        self._run = self._plan.policy(Rng(seed))
        self._step = next_step(self._run)

    def propose(self) -> str | None:
        """Name the arm to pull next.

        Returns
        -------
        str or None
            The arm, or None when the learner is done.
        """
        return self._table.arms[self._step.arm] if isinstance(self._step, Pull) else None

    def observe(self, arm: str, reward: Number | Hashable | None) -> None:
        """Tell the learner what a pull showed.

        Parameters
        ----------
        arm : str
            The arm that was proposed.
        reward : number, label or None
            The reward in the table's own sign, or None if it is missing. If the table has labels, the label.

        Raises
        ------
        InputError
            If the learner needs a row to explain the reward, and none does. The learner is then unchanged.
        """
        step = self._step
        if not isinstance(step, Pull):
            raise InputError("the learner is done, and needs no more rewards. Call recommend().")
        if self._table.column(arm) != step.arm:
            raise InputError(f"the learner proposed {quoted(self.propose())}, not {quoted(arm)}.")
        reply = self._of_label(step.arm, reward) if self._table.has_labels else self._reply(step.arm, reward)
        self._sums[step.arm] = self._sums.get(step.arm, 0) + reply.mean
        self._counts[step.arm] += 1
        if self._needs_a_row:
            self._known.learn(step.arm, reply)
        self._rewards_of_this_step.append(reply.mean)
        if len(self._rewards_of_this_step) == step.times:
            mean = math.fsum(self._rewards_of_this_step) / step.times
            self._rewards_of_this_step.clear()
            self._step = next_step(self._run, Reply(reply.code, mean))

    def recommend(self) -> str:
        """Name the learner's answer.

        Returns
        -------
        str
            An arm. Before the learner is done, it is the best so far, with no guarantee.
        """
        return self._table.arms[self._best_so_far() if isinstance(self._step, Pull) else self._step]

    def _best_so_far(self) -> int:
        if self._table.has_labels and self._needs_a_row:
            return self._known.best
        means = {arm: total / self._counts[arm] for arm, total in self._sums.items()}
        if self._plan.best_so_far is not None:
            return self._plan.best_so_far(means)
        return max(means, key=means.__getitem__, default=0)

    @cached_property
    def guarantee(self) -> str:
        """What the learner promises, in words."""
        return self._plan.guarantee().text

    def _of_label(self, arm: int, shown: object) -> Reply:
        """Its reward is that of some possible row with this label. A learner that needs it is sure of it."""
        table = self._table
        label = label_of(shown)
        rows = self._known.possible
        codes, firsts = np.unique(table.replies[rows, arm], return_index=True)
        labels = [table.reply(code) for code in codes.tolist()]
        if label not in labels:
            raise InputError(
                f"no function (row) in the class explains the reply {quoted(label)} on "
                f"{quoted(table.arms[arm])}{self._earlier}. "
                f"It can be {listed([quoted(each) for each in labels])}."
            )
        place = labels.index(label)
        rank = table.ranks[rows[firsts[place]], arm]
        return Reply(int(codes[place]), -math.inf if rank == MISSING else float(table.scale.doubles[rank]))

    def _reply(self, arm: int, reward: object) -> Reply:
        number = parse(reward)
        if self._is_for_a_new_task and number == -self._sign * math.inf:
            number = math.nan
        may_be_missing = self._needs_a_row or self._is_for_a_new_task
        if number is None or math.isinf(number) or (math.isnan(number) and not may_be_missing):
            raise InputError(f"a reward must be a finite number, not {quoted(reward)}.")
        if not may_be_missing:
            return Reply(MISSING, self._sign * float(number))
        value = self._as_a_cell(None if math.isnan(number) else fraction_of(number))
        mean = -math.inf if value is None else self._sign * float(value)
        return Reply(self._code(arm, value, mean) if self._needs_a_row else MISSING, mean)

    def _as_a_cell(self, value: Fraction | None) -> Fraction | None:
        """The table's cutoff and penalty apply to a new reward too."""
        options = self._table.options
        if options.normalize and not self._is_for_a_new_task:
            return value
        if value is not None and not is_cut_off(value, options):
            return value
        # The learner for a new task has to know of the failure, and prices it itself.
        return None if self._is_for_a_new_task else options.penalty

    def _code(self, arm: int, value: Fraction | None, mean: float) -> int:
        """The reply of the possible rows that explain the reward."""
        table = self._table
        rows = self._known.possible
        step = table.options.resolution
        shown = MISSING_REPLY if value is None else str(value if step is None else math.floor(value / step))
        codes: list[int] = np.unique(table.replies[rows, arm]).tolist()
        for code in codes:
            if table.reply(code) == shown:
                return code
        ranks = table.ranks[rows, arm]
        is_near = (ranks != MISSING) & (table.scale.doubles[ranks] == mean)  # A float stands in for a third.
        if is_near.any():
            return int(table.replies[rows[is_near], arm].min())
        raise InputError(self._unexplained(arm, value))

    @property
    def _earlier(self) -> str:
        noun = "earlier pull" if self._table.has_labels else "earlier reward"
        return f" after the {counted(self._counts.total(), noun)}" if self._counts else ""

    def _unexplained(self, arm: int, value: Fraction | None) -> str:
        reward = "a missing reward" if value is None else f"the reward {rounded(value, 17)}"
        earlier = self._earlier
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
    **parameters: Unpack[LearnerParameters],
) -> Learner:
    """Make a learner that you drive from an experiment, one pull at a time.

    Its guarantee assumes that the truth is a row of the table. For a task that is not, use `suggest` or
    "adaptive-portfolio".

    Parameters
    ----------
    name : str
        The learner, such as "optimal-tree", "level-set" or "greedy-mab".
    horizon : int, default 1000
        The number of rounds, for a learner that minimizes cumulative regret.
    time_limit : number or None, default 60
        The seconds that a learner may spend on working out its sets and trees.

    Returns
    -------
    Learner
        A learner that has made no pull yet.

    References
    ----------
    The teaching and level-set learners are from S. Hanneke and L. Yang, "Bandit Learnability can be
    Undecidable", COLT 2023. The greedy ones are from K. Amin, M. Kearns and U. Syed, "Bandits, Query
    Learning, and the Haystack Dimension", COLT 2011.

    Examples
    --------
    >>> search = learner("optimal-tree", "signpost:4")
    >>> search.propose()
    'x1'
    >>> search.observe("x1", 0.25)
    >>> search.propose()
    'x4'
    """
    budget = Budget.start(time_limit, solver)
    check_used(parameters, [name])
    setting = setting_for(
        name, ranked_table(table), parameters, budget, horizon=horizon, pulls=pulls, noise=noise
    )
    return Learner(name, setting, seed_in(seed))
