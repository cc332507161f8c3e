"""Learners that play to a horizon, for the sake of their cumulative regret."""

import math
from fractions import Fraction
from functools import cache

import numpy as np

from banditdim.formulations import classical, distances
from banditdim.instances.arrays import Floats, Ints
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import Tolerance, rounded
from banditdim.solver.backends.exact import Weights
from banditdim.solver.engines.game.matrix import search_game
from banditdim.solver.learners.adaptive import greedy_rule
from banditdim.solver.learners.plans import Chance, Guarantee, Knowledge, Plan, Policy, Pull, Reply, Setting
from banditdim.solver.search.anytime import last_answer

_BASELINE = Guarantee("none: this is a baseline")


def _least_gap(table: FunctionClass) -> Fraction | None:
    """The least distance between two values on one arm."""
    ordered = np.sort(table.ranks, axis=0)
    is_step = ordered[1:] != ordered[:-1]
    lows, highs, doubles = ordered[:-1][is_step], ordered[1:][is_step], table.scale.doubles
    if not len(lows):
        return None
    gaps = doubles[highs] / 2 - doubles[lows] / 2
    is_near = gaps <= gaps.min() + 1e-15 * np.abs(doubles[[0, -1]]).max()
    pairs = set(zip(lows[is_near].tolist(), highs[is_near].tolist(), strict=True))
    return min(table.scale[high] - table.scale[low] for low, high in pairs)


def greedy_mab(setting: Setting) -> Plan:
    table, horizon, gap = setting.table, setting.horizon, _least_gap(setting.table)
    rule, most, repeats = greedy_rule(table, Tolerance()), min(table.ranks.shape), 1
    if setting.noise and gap:
        repeats = max(
            1, math.ceil(8 * (setting.noise.scale / gap) ** 2 * Fraction(math.log(2 * most * horizon)))
        )
    ranks_on = cache(lambda arm: np.unique(table.ranks[:, arm]))

    def policy(_: Chance) -> Policy:
        known, means, left = Knowledge(table), dict[int, float](), horizon
        while left and (arm := rule(known)) is not None:
            reply = yield Pull(arm, times := min(repeats, left))
            if setting.noise:
                nearest = np.abs(table.scale.doubles[ranks_on(arm)] - reply.mean).argmin()
                reply = Reply(int(ranks_on(arm)[nearest]), reply.mean)
            known.learn(arm, reply)
            means[arm], left = reply.mean, left - times
        best = known.best if len(known.possible) else max(means, key=means.__getitem__)
        if left:
            yield Pull(best, left)
        return best

    bound = (most * repeats + 1) * setting.spread
    text = f"expected cumulative regret at most {rounded(bound)}"
    return Plan(policy, lambda: Guarantee(text, cumulative_regret=bound))


class _Ucb:
    """UCB1 on rewards within an interval of this length."""

    def __init__(self, runs: int, arms: int, length: float) -> None:
        self._sums, self._counts = np.zeros((runs, arms)), np.zeros((runs, arms))
        self._means, self._widths = np.full((runs, arms), -np.inf), np.zeros((runs, arms))
        self._runs, self._length, self._pulls = np.arange(runs), length, 0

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
    length = float(max(setting.interval[1], 2 * setting.noise.scale if setting.noise else 0))

    def lockstep(runs: int) -> _Ucb:
        return _Ucb(runs, len(setting.table.arms), length)

    def policy(_: Chance) -> Policy:
        alone = lockstep(1)
        for _round in range(setting.horizon):
            reply = yield Pull(int((arms := alone.propose())[0]))
            alone.observe(arms, np.array([reply.mean]))
        return int(alone.recommend()[0])

    return Plan(policy, lambda: _BASELINE, lockstep=lockstep)


def e2d(setting: Setting) -> Plan:
    table, regrets = setting.table, distances.regrets(setting.table, lambda: None)

    @cache
    def minimiser(rows: tuple[int, ...]) -> Weights:
        with setting.solving() as budget:
            game = classical.dec(table, regrets, setting.parameters.gamma, rows[0], np.array(rows))
            return last_answer(search_game(game, budget, is_inner=True)).columns

    def policy(chance: Chance) -> Policy:
        known, left = Knowledge(table), setting.horizon
        while left:
            mix, seen = minimiser(tuple(known.possible.tolist())), len(known.seen)
            arms = list(mix)
            while left and len(known.seen) == seen:
                arm = arms[chance.draw(mix.values())]
                yield from known.pull(arm, times := left if len(arms) == 1 and arm in known.seen else 1)
                left -= times
        return known.best

    return Plan(policy, lambda: _BASELINE, is_random=True)
