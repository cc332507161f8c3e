"""Playing a learner against rows of the table. Only the code here knows which row is the truth."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from banditdim.instances.arrays import Floats, Ints
from banditdim.solver.learners.adapters import advanced
from banditdim.solver.learners.plans import Chance, Plan, Pull, Reply, Setting

_MARKS = 200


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
        self._setting, self._plan, self._table = setting, plan, setting.table
        self._chance, self._generator = Chance(seed), np.random.default_rng(seed)
        self._doubles = np.append(self._table.scale.doubles, -np.inf)
        self._marks = marks(setting.horizon if has_horizon else 0)

    def play(self, truth: int, watch: Callable[[Pull, Reply], object] = lambda *_: None) -> Played:
        """A learner that ends before the horizon keeps to its answer."""
        rewards, replies = self._doubles[self._table.ranks[truth]], self._table.replies[truth]
        noise, pulls = self._setting.noise, list[Pull]()
        step = advanced(run := self._plan.policy(self._chance))
        while isinstance(step, Pull):
            pulls.append(step)
            if noise:
                reply = Reply(0, float(noise.means(rewards[step.arm, None], step.times, self._generator)[0]))
            else:
                reply = Reply(int(replies[step.arm]), float(rewards[step.arm]))
            watch(step, reply)
            step = advanced(run, reply)
        made, regrets = sum(pull.times for pull in pulls), np.zeros(1)
        if self._marks[-1]:
            arms, times = np.array([Pull(step, 0), *pulls, Pull(step, int(self._marks[-1]))]).T
            regrets = np.interp(
                self._marks, times.cumsum(), (times * (rewards.max() - rewards[arms])).cumsum()
            )
        return Played(truth, step, made, regrets)

    def play_all(self, truths: Ints) -> Iterator[Played]:
        """Runs until the truths or the user's patience end."""
        width = max(1, 25_000 // len(self._table.arms)) if self._plan.lockstep else 1
        for start in range(0, len(truths), width):
            if self._setting.budget.is_stopped:
                return
            yield from (
                self._together(truths[start : start + width])
                if self._plan.lockstep
                else [self.play(int(truths[start]))]
            )

    def _together(self, truths: Ints) -> Iterator[Played]:
        assert self._plan.lockstep
        learners, runs, noise = self._plan.lockstep(len(truths)), np.arange(len(truths)), self._setting.noise
        table = self._doubles[self._table.ranks[truths]]
        tops, lost, kept = table.max(axis=1), np.zeros(len(truths)), []
        for rounds in np.diff(self._marks, prepend=0).tolist():
            for _ in range(rounds):
                if self._setting.budget.is_stopped:
                    return
                rewards = table[runs, arms := learners.propose()]
                learners.observe(arms, noise.means(rewards, 1, self._generator) if noise else rewards)
                lost = lost + tops - rewards
            kept.append(lost)
        for truth, answer, regrets in zip(
            truths.tolist(), learners.recommend().tolist(), np.array(kept).T, strict=True
        ):
            yield Played(truth, answer, self._setting.horizon, regrets)
