"""Hanneke and Yang's two learners, which try to reach each level in turn, and one that bisects the levels."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache

from banditdim.formulations.problems import SetGame
from banditdim.instances.arrays import Bools
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.numbers import rounded
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.scale import MISSING
from banditdim.instances.wording import counted
from banditdim.solver.engines.cover.search import search_cover
from banditdim.solver.engines.game.over_sets import search_set_game
from banditdim.solver.learners.plans import Guarantee, Knowledge, Plan, Policy, Rng, Setting
from banditdim.solver.results.result import Result
from banditdim.solver.search.anytime import last_answer

WeightedSets = Sequence[tuple[Sequence[int], int]]
"""Sets of arms, with weights."""


def _check_has_epsilon(setting: Setting, name: str) -> None:
    if not setting.parameters.epsilon:
        raise InputError(
            f"{name} needs an ", Option("epsilon"), " above 0. For exactly the best arm, use optimal-tree."
        )


def _rounds(setting: Setting, name: str) -> range:
    """The multiples of ε/2 below 1. Level 0 is needed only to find a cell that is not missing."""
    _check_has_epsilon(setting, name)
    first = 0 if setting.table.has_missing else 1
    return range(first, math.ceil(2 * setting.unit / setting.parameters.epsilon))


class _Sets:
    """The sets that reach a level, within the `slack`, on the functions that are still possible.

    `solve` takes the cells within the slack, for the rows that reach the level, and the least of their
    maxima.
    """

    def __init__(
        self, setting: Setting, slack: Fraction, solve: Callable[[Bools, int], WeightedSets]
    ) -> None:
        self.slack = slack
        self._table = table = setting.table
        self._solved = cache(lambda rows, top, lowest: solve(table.ranks[list(rows)] >= lowest, top))

    def at(self, level: Fraction, known: Knowledge) -> WeightedSets:
        """There are none if no such function reaches the level."""
        table = self._table
        rows = known.possible[table.tops[known.possible] >= table.scale.first_at_least(level)]
        if len(rows) == 0:
            return ()
        lowest = table.scale.first_at_least(level - self.slack)
        return self._solved(tuple(rows.tolist()), int(table.tops[rows].min()), lowest)


def _climbing(setting: Setting, rounds: range, sets: _Sets) -> Callable[[Rng], Policy]:
    table = setting.table
    origin = setting.origin
    step = setting.parameters.epsilon / 2

    def policy(rng: Rng) -> Policy:
        known = Knowledge(table)
        number = rounds.start
        while number < rounds.stop:
            draws = sets.at(origin + number * step, known)
            if not draws:
                break
            arms, _ = draws[rng.draw(weight for _, weight in draws)]
            for arm in arms:
                if arm not in known.seen:
                    yield from known.pull(arm)
            number += 1
            # At a level that the best arm seen reaches, that arm alone is a least set: nothing to pull.
            best = known.best_rank
            if best != MISSING:
                number = max(number, (table.scale[best] + sets.slack - origin) // step + 1)
        return known.best

    return policy


def _least_sets(setting: Setting) -> tuple[_Sets, Result]:
    """Within ε/2; and `level-set-teaching` there, which bounds their sizes."""
    table = setting.table
    half = setting.parameters.epsilon / 2
    teaching = setting.measured("level-set-teaching", epsilon=half)
    known_sets = {each.level: each.arms for each in teaching.witness.levels}

    def solve(hits: Bools, level: int) -> WeightedSets:
        # With this hint, even a search that gets no time stays within the measure's upper bound.
        names = known_sets.get(table.shown(level)) or teaching.witness.fallback_arms
        hint = [table.column(name) for name in names]
        with setting.time_to_solve() as budget:
            cover = last_answer(search_cover(Incidence(hits), budget, hint=hint))
        return [(cover.columns, 1)]

    return _Sets(setting, half, solve), teaching


def _sure_plan(setting: Setting, policy: Callable[[Rng], Policy], rounds: int, teaching: Result) -> Plan:
    pulls = rounds * int(teaching.upper)
    text = f"names a good arm within {counted(pulls, 'pull')}"
    return Plan(
        policy,
        lambda: Guarantee(text, pulls, Fraction(1), is_weakened=not teaching.is_optimal),
        lambda: setting.least_pulls("query-complexity"),
    )


def level_set(setting: Setting) -> Plan:
    rounds = _rounds(setting, "level-set")
    sets, teaching = _least_sets(setting)
    return _sure_plan(setting, _climbing(setting, rounds, sets), rounds.stop - rounds.start, teaching)


def level_set_bisection(setting: Setting) -> Plan:
    """The function's maximum is at most `high`, and the best reward seen is at least `low` − ε/2."""
    _check_has_epsilon(setting, "level-set-bisection")
    table = setting.table
    sets, teaching = _least_sets(setting)
    rounds = (math.ceil(setting.unit / sets.slack) - 1).bit_length()  # ⌈log₂(2/ε)⌉

    def policy(rng: Rng) -> Policy:
        known = Knowledge(table)

        def has_seen(rank: int) -> bool:
            return bool(known.seen) and known.best_rank >= rank

        low = setting.origin
        high = low + setting.unit
        for _ in range(rounds):
            level = (low + high) / 2
            enough = table.scale.first_at_least(level - sets.slack)
            for arms, _ in sets.at(level, known):
                for arm in arms:
                    if not has_seen(enough) and arm not in known.seen:
                        yield from known.pull(arm)
            if has_seen(enough):
                low = level
            else:
                high = level
        return known.best

    return _sure_plan(setting, policy, rounds, teaching)


def randomized_level_set(setting: Setting) -> Plan:
    epsilon = setting.parameters.epsilon
    rounds = _rounds(setting, "randomized-level-set")
    target = 1 - epsilon / setting.unit / 4

    def solve(hits: Bools, level: int) -> WeightedSets:
        with setting.time_to_solve() as budget:
            return last_answer(search_set_game(SetGame(hits, target), budget)).draws

    return Plan(
        _climbing(setting, rounds, _Sets(setting, epsilon / 4, solve)),
        lambda: Guarantee(f"names an arm with expected regret at most {rounded(epsilon)}", regret=epsilon),
        lambda: setting.least_pulls("randomized-query-complexity"),
        is_random=True,
    )
