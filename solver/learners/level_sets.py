"""Hanneke and Yang's two learners, which try to reach each level in turn."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache

from banditdim.formulations.problems import Cover, SetGame
from banditdim.instances.arrays import Bools
from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.numbers import rounded
from banditdim.instances.wording import counted
from banditdim.solver.engines.cover.search import search_cover
from banditdim.solver.engines.game.over_sets import search_set_game
from banditdim.solver.learners.plans import Chance, Guarantee, Knowledge, Plan, Policy, Setting
from banditdim.solver.search.anytime import last_answer

Draws = Sequence[tuple[Sequence[int], int]]
"""Sets of arms, with weights."""


def _rounds(setting: Setting, name: str) -> range:
    """The multiples of ε/2 below 1. Level 0 is needed only to find a cell that is not missing."""
    if not setting.parameters.epsilon:
        raise InputError(
            f"{name} needs an ", Option("epsilon"), " above 0. For exactly the best arm, use optimal-tree."
        )
    return range(
        1 - setting.table.has_missing, math.ceil(2 * setting.interval[1] / setting.parameters.epsilon)
    )


def _climbing(
    setting: Setting, rounds: range, slack: Fraction, solve: Callable[[Bools, int], Draws]
) -> Callable[[Chance], Policy]:
    """`solve` takes the cells within `slack` of a level, for the rows that reach it, and its rank."""
    table, low, step = setting.table, setting.interval[0], setting.parameters.epsilon / 2

    @cache
    def draws(rows: tuple[int, ...], level: int, lowest: int) -> Draws:
        return solve(table.ranks[list(rows)] >= lowest, level)

    def policy(chance: Chance) -> Policy:
        known, number = Knowledge(table), rounds.start
        while number < rounds.stop:
            level = table.scale.first_at_least(low + number * step)
            rows = known.possible[table.tops[known.possible] >= level]
            if not len(rows):
                break
            lowest = table.scale.first_at_least(low + number * step - slack)
            sets = draws(tuple(rows.tolist()), int(table.tops[rows].min()), lowest)
            for arm in sets[chance.draw(weight for _, weight in sets)][0]:
                if arm not in known.seen:
                    yield from known.pull(arm)
            # At a level that the best arm seen reaches, that arm alone is a least set: nothing to pull.
            best = known.seen[known.best].rank
            number = max(number + 1, (table.scale[best] + slack - low) // step + 1 if best >= 0 else 0)
        return known.best

    return policy


def level_set(setting: Setting) -> Plan:
    table, half, rounds = setting.table, setting.parameters.epsilon / 2, _rounds(setting, "level-set")
    teaching = setting.measured("level-set-teaching", epsilon=half)
    known_sets = {each.level: each.arms for each in teaching.witness.levels}

    def solve(hits: Bools, level: int) -> Draws:
        # With this hint, even a search that gets no time stays within the measure's upper bound.
        hint = [*map(table.column, known_sets.get(table.shown(level)) or teaching.witness.fallback_arms)]
        with setting.solving() as budget:
            return [(last_answer(search_cover(Cover(hits), budget, hint=hint)).columns, 1)]

    pulls = (rounds.stop - rounds.start) * int(teaching.upper)
    text = f"names a good arm within {counted(pulls, 'pull')}"
    return Plan(
        _climbing(setting, rounds, half, solve),
        lambda: Guarantee(text, pulls, Fraction(1), is_weakened=not teaching.is_optimal),
        lambda: setting.least_pulls("query-complexity"),
    )


def randomized_level_set(setting: Setting) -> Plan:
    epsilon, rounds = setting.parameters.epsilon, _rounds(setting, "randomized-level-set")

    def solve(hits: Bools, level: int) -> Draws:
        with setting.solving() as budget:
            return last_answer(
                search_set_game(SetGame(hits, 1 - epsilon / setting.interval[1] / 4), budget)
            ).draws

    return Plan(
        _climbing(setting, rounds, epsilon / 4, solve),
        lambda: Guarantee(f"names an arm with expected regret at most {rounded(epsilon)}", regret=epsilon),
        lambda: setting.least_pulls("randomized-query-complexity"),
        is_random=True,
    )
