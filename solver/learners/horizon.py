"""Learners that play to a horizon, for the sake of their cumulative regret."""

import math
from fractions import Fraction
from functools import cache

import numpy as np

from banditdim.formulations import classical, distances
from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.numbers import Tolerance, rounded
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.engines.game.matrix import search_game
from banditdim.solver.learners.adaptive import greedy_rule
from banditdim.solver.learners.plans import Guarantee, Knowledge, Plan, Policy, Pull, Reply, Rng, Setting
from banditdim.solver.search.anytime import last_answer
from banditdim.solver.search.weights import Weights

_BASELINE = Guarantee("none: this is a baseline")


def _least_gap(table: RankedTable) -> Fraction | None:
    """The least distance between two values on one arm."""
    ordered = np.sort(table.ranks, axis=0)
    is_step = ordered[1:] != ordered[:-1]
    lows = ordered[:-1][is_step]
    highs = ordered[1:][is_step]
    doubles = table.scale.doubles
    if not len(lows):
        return None
    gaps = doubles[highs] / 2 - doubles[lows] / 2
    is_near = gaps <= gaps.min() + 1e-15 * np.abs(doubles[[0, -1]]).max()
    pairs = set(zip(lows[is_near].tolist(), highs[is_near].tolist(), strict=True))
    return min(table.scale[high] - table.scale[low] for low, high in pairs)


def greedy_mab(setting: Setting) -> Plan:
    table = setting.table
    rule = greedy_rule(table, Tolerance())
    most_arms = min(table.ranks.shape)
    gap = _least_gap(table)
    repeats = 1
    if setting.noise is not None and gap is not None:
        # By Hoeffding, each mean is then within half the gap, but for a chance of 1/T in all.
        confidence = Fraction(math.log(2 * most_arms * setting.horizon))
        repeats = max(1, math.ceil(8 * (setting.noise.scale / gap) ** 2 * confidence))

    @cache
    def ranks_on(arm: int) -> Ints:
        return np.unique(table.ranks[:, arm])

    def policy(_: Rng) -> Policy:
        known = Knowledge(table)
        means: dict[int, float] = {}
        rounds_left = setting.horizon
        while rounds_left > 0 and (arm := rule(known)) is not None:
            times = min(repeats, rounds_left)
            reply = yield Pull(arm, times)
            if setting.noise is not None:
                nearest = np.abs(table.scale.doubles[ranks_on(arm)] - reply.mean).argmin()
                reply = Reply(int(ranks_on(arm)[nearest]), reply.mean)
            known.learn(arm, reply)
            means[arm] = reply.mean
            rounds_left -= times
        best = known.best if len(known.possible) else max(means, key=lambda arm: means[arm])
        if rounds_left > 0:
            yield Pull(best, rounds_left)
        return best

    bound = (most_arms * repeats + 1) * table.span
    text = f"expected cumulative regret at most {rounded(bound)}"
    return Plan(policy, lambda: Guarantee(text, cumulative_regret=bound))


class _Ucb:
    """UCB1 on rewards within an interval of this length."""

    def __init__(self, runs: int, arms: int, length: float) -> None:
        self._runs = np.arange(runs)
        self._length = length
        self._pulls = 0
        self._sums = np.zeros((runs, arms))
        self._counts = np.zeros((runs, arms))
        self._means = np.full((runs, arms), -np.inf)
        self._widths = np.zeros((runs, arms))

    def propose(self) -> Ints:
        if self._pulls < self._sums.shape[1]:
            return np.full(len(self._runs), self._pulls)
        indices = self._widths * math.sqrt(2 * math.log(self._pulls))
        indices += self._means
        arms: Ints = indices.argmax(axis=1)
        return arms

    def observe(self, arms: Ints, rewards: Floats) -> None:
        at = self._runs, arms
        self._pulls += 1
        self._sums[at] += rewards
        self._counts[at] += 1
        self._means[at] = self._sums[at] / self._counts[at]
        self._widths[at] = self._length / np.sqrt(self._counts[at])

    def recommend(self) -> Ints:
        arms: Ints = self._means.argmax(axis=1)
        return arms


def ucb(setting: Setting) -> Plan:
    length = float(max(setting.unit, 2 * setting.noise.scale if setting.noise else 0))

    def lockstep(runs: int) -> _Ucb:
        return _Ucb(runs, len(setting.table.arms), length)

    def policy(_: Rng) -> Policy:
        alone = lockstep(1)
        for _round in range(setting.horizon):
            arms = alone.propose()
            reply = yield Pull(int(arms[0]))
            alone.observe(arms, np.array([reply.mean]))
        return int(alone.recommend()[0])

    return Plan(policy, lambda: _BASELINE, lockstep=lockstep)


def e2d(setting: Setting) -> Plan:
    table = setting.table
    regrets = distances.regrets(table, lambda: None)

    @cache
    def minimizer(rows: tuple[int, ...]) -> Weights:
        with setting.time_to_solve() as budget:
            game = classical.dec(table, regrets, setting.parameters.gamma, rows[0], np.array(rows))
            return last_answer(search_game(game, budget, is_inner=True)).columns

    def policy(rng: Rng) -> Policy:
        known = Knowledge(table)
        rounds_left = setting.horizon
        while rounds_left > 0:
            mixture = minimizer(tuple(known.possible.tolist()))
            arms = list(mixture)
            arms_seen = len(known.seen)
            while rounds_left > 0 and len(known.seen) == arms_seen:  # Only a new arm can change the mixture.
                arm = arms[rng.draw(mixture.values())]
                is_final = len(arms) == 1 and arm in known.seen
                times = rounds_left if is_final else 1
                yield from known.pull(arm, times)
                rounds_left -= times
        return known.best

    return Plan(policy, lambda: _BASELINE, is_random=True)
