"""Hanneke and Yang's two learners, which try to reach each level in turn."""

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
from banditdim.solver.search.anytime import last_answer

WeightedSets = Sequence[tuple[Sequence[int], int]]
"""Sets of arms, with weights."""


def _rounds(setting: Setting, name: str) -> range:
    """The multiples of ε/2 below 1. Level 0 is needed only to find a cell that is not missing."""
    if not setting.parameters.epsilon:
        raise InputError(
            f"{name} needs an ", Option("epsilon"), " above 0. For exactly the best arm, use optimal-tree."
        )
    first = 0 if setting.table.has_missing else 1
    return range(first, math.ceil(2 * setting.unit / setting.parameters.epsilon))


def _climbing(
    setting: Setting, rounds: range, slack: Fraction, solve: Callable[[Bools, int], WeightedSets]
) -> Callable[[Rng], Policy]:
    """`solve` takes the cells within `slack` of a level, for the rows that reach it, and its rank."""
    table = setting.table
    origin = setting.origin
    step = setting.parameters.epsilon / 2

    @cache
    def draws(rows: tuple[int, ...], level: int, lowest: int) -> WeightedSets:
        return solve(table.ranks[list(rows)] >= lowest, level)

    def policy(rng: Rng) -> Policy:
        known = Knowledge(table)
        number = rounds.start
        while number < rounds.stop:
            level = origin + number * step
            rows = known.possible[table.tops[known.possible] >= table.scale.first_at_least(level)]
            if len(rows) == 0:
                break
            lowest = table.scale.first_at_least(level - slack)
            sets = draws(tuple(rows.tolist()), int(table.tops[rows].min()), lowest)
            arms, _ = sets[rng.draw(weight for _, weight in sets)]
            for arm in arms:
                if arm not in known.seen:
                    yield from known.pull(arm)
            number += 1
            # At a level that the best arm seen reaches, that arm alone is a least set: nothing to pull.
            best = known.best_rank
            if best != MISSING:
                number = max(number, (table.scale[best] + slack - origin) // step + 1)
        return known.best

    return policy


def level_set(setting: Setting) -> Plan:
    table = setting.table
    half = setting.parameters.epsilon / 2
    rounds = _rounds(setting, "level-set")
    teaching = setting.measured("level-set-teaching", epsilon=half)
    known_sets = {each.level: each.arms for each in teaching.witness.levels}

    def solve(hits: Bools, level: int) -> WeightedSets:
        # With this hint, even a search that gets no time stays within the measure's upper bound.
        names = known_sets.get(table.shown(level)) or teaching.witness.fallback_arms
        hint = [table.column(name) for name in names]
        with setting.time_to_solve() as budget:
            cover = last_answer(search_cover(Incidence(hits), budget, hint=hint))
        return [(cover.columns, 1)]

    pulls = (rounds.stop - rounds.start) * int(teaching.upper)
    text = f"names a good arm within {counted(pulls, 'pull')}"
    return Plan(
        _climbing(setting, rounds, half, solve),
        lambda: Guarantee(text, pulls, Fraction(1), is_weakened=not teaching.is_optimal),
        lambda: setting.least_pulls("query-complexity"),
    )


def randomized_level_set(setting: Setting) -> Plan:
    epsilon = setting.parameters.epsilon
    rounds = _rounds(setting, "randomized-level-set")
    target = 1 - epsilon / setting.unit / 4

    def solve(hits: Bools, level: int) -> WeightedSets:
        with setting.time_to_solve() as budget:
            return last_answer(search_set_game(SetGame(hits, target), budget)).draws

    return Plan(
        _climbing(setting, rounds, epsilon / 4, solve),
        lambda: Guarantee(f"names an arm with expected regret at most {rounded(epsilon)}", regret=epsilon),
        lambda: setting.least_pulls("randomized-query-complexity"),
        is_random=True,
    )
