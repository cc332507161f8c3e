"""Playing a learner against rows of the table. Only the code here knows which row is the truth."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from banditdim.instances.arrays import Floats, Ints
from banditdim.solver.learners.adapters import next_step
from banditdim.solver.learners.plans import Lockstep, Plan, Pull, Reply, Rng, Setting

_MARKS = 200
_CELLS_IN_LOCKSTEP = 25_000


@dataclass(frozen=True, eq=False)
class Played:
    """One run. `regrets` is its cumulative regret at each of the `marks`."""

    truth: int
    answer: int
    pulls: int
    regrets: Floats


def marks(horizon: int) -> Ints:
    """The rounds at which cumulative regret is kept."""
    return np.unique(np.linspace(0, horizon, _MARKS + 1).round().astype(np.int64))


class Arena:
    def __init__(self, setting: Setting, plan: Plan, seed: int, has_horizon: bool) -> None:
        self._setting = setting
        self._plan = plan
        self._table = setting.table
        self._rng = Rng(seed)
        self._noise_generator = np.random.default_rng(seed)
        self._doubles = np.append(self._table.scale.doubles, -np.inf)
        self._marks = marks(setting.horizon if has_horizon else 0)

    def play(self, truth: int, watch: Callable[[Pull, Reply], object] = lambda *_: None) -> Played:
        rewards = self._doubles[self._table.ranks[truth]]
        shown = rewards if self._plan.shown is None else self._plan.shown(truth)
        noise = self._setting.noise
        pulls = []
        run = self._plan.policy(self._rng)
        step = next_step(run)
        while isinstance(step, Pull):
            pulls.append(step)
            if noise is None or not np.isfinite(shown[step.arm]):
                reply = Reply(int(self._table.replies[truth, step.arm]), float(shown[step.arm]))
            else:
                means = noise.means(shown[step.arm, None], step.times, self._noise_generator)
                reply = Reply(0, float(means[0]))
            watch(step, reply)
            step = next_step(run, reply)
        made = sum(pull.times for pull in pulls)
        return Played(truth, step, made, self._regrets_at_marks(rewards, pulls, answer=step))

    def _regrets_at_marks(self, rewards: Floats, pulls: list[Pull], answer: int) -> Floats:
        """A learner that ends before the horizon keeps to its answer."""
        horizon = int(self._marks[-1])
        if horizon == 0:
            return np.zeros(1)
        arms, times = np.array([Pull(answer, 0), *pulls, Pull(answer, horizon)]).T
        regrets = times * (rewards.max() - rewards[arms])
        return np.asarray(np.interp(self._marks, times.cumsum(), regrets.cumsum()))

    def play_all(self, truths: Ints) -> Iterator[Played]:
        """Runs until the truths or the user's patience end."""
        lockstep = self._plan.lockstep
        at_once = 1 if lockstep is None else max(1, _CELLS_IN_LOCKSTEP // len(self._table.arms))
        for start in range(0, len(truths), at_once):
            if self._setting.budget.is_stopped:
                return
            some = truths[start : start + at_once]
            if lockstep is None:
                yield self.play(int(some[0]))
            else:
                yield from self._together(lockstep(len(some)), some)

    def _together(self, learners: Lockstep, truths: Ints) -> Iterator[Played]:
        noise = self._setting.noise
        runs = np.arange(len(truths))
        rows = self._doubles[self._table.ranks[truths]]
        tops = rows.max(axis=1)
        regrets = np.zeros(len(truths))
        at_marks = []
        for rounds in np.diff(self._marks, prepend=0).tolist():
            for _ in range(rounds):
                if self._setting.budget.is_stopped:
                    return
                arms = learners.propose()
                rewards = rows[runs, arms]
                learners.observe(
                    arms, rewards if noise is None else noise.means(rewards, 1, self._noise_generator)
                )
                regrets = regrets + tops - rewards
            at_marks.append(regrets)
        answers = learners.recommend().tolist()
        for truth, answer, curve in zip(truths.tolist(), answers, np.array(at_marks).T, strict=True):
            yield Played(truth, answer, self._setting.horizon, curve)
