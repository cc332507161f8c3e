"""Learners that choose all their pulls before the first."""

import math
from collections.abc import Sequence
from fractions import Fraction

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.numbers import rounded
from banditdim.instances.wording import counted
from banditdim.solver.learners.plans import Chance, Guarantee, Knowledge, LowerBound, Plan, Policy, Setting


def _all_but_last(setting: Setting, arms: Sequence[str]) -> Policy:
    """If none of the others shows a 1, the last arm does, or none does."""
    known = Knowledge(setting.table)
    *others, last = map(setting.table.column, arms)
    for arm in others:
        yield from known.pull(arm)
    return known.best if any(reply.mean == 1 for reply in known.seen.values()) else last


def _whole_weights(shares: Sequence[Fraction]) -> list[int]:
    unit = math.lcm(*(share.denominator for share in shares))
    return [int(share * unit) for share in shares]


def zero_teaching(setting: Setting) -> Plan:
    found = setting.measured("zero-teaching")
    pulls = int(found.upper) - 1
    text = f"names an optimal arm after {counted(pulls, 'pull')}"
    return Plan(
        lambda _: _all_but_last(setting, found.witness.arms),
        lambda: Guarantee(text, pulls, Fraction(1), is_weakened=not found.is_optimal),
        lambda: LowerBound(int(found.lower) - 1, "zero-teaching − 1"),
    )


def randomized_zero_teaching(setting: Setting) -> Plan:
    found = setting.measured("randomized-zero-teaching")
    sets, pulls, success = found.witness.sets, int(found.upper) - 1, 1 - setting.parameters.delta
    weights = _whole_weights([each.weight for each in sets])
    text = f"names an optimal arm with probability {rounded(success)} after {counted(pulls, 'pull')}"
    return Plan(
        lambda chance: _all_but_last(setting, sets[chance.draw(weights)].arms),
        lambda: Guarantee(text, pulls, success, is_weakened=not found.is_optimal),
        lambda: LowerBound(int(found.lower) - 1, "randomized-zero-teaching − 1"),
        is_random=True,
    )


def maximin_sampling(setting: Setting) -> Plan:
    table, epsilon, delta = setting.table, setting.parameters.epsilon, setting.parameters.delta
    if not delta:
        raise InputError(
            "maximin-sampling needs a ", Option("delta"), " above 0, since random pulls are never sure."
        )
    found = setting.measured("level-set-volume")
    shares, volume = found.witness.arm_weights, found.lower
    # Every function has a good arm, so the uniform draw is sure of this much.
    if volume < Fraction(1, len(table.arms)):
        shares, volume = dict.fromkeys(table.arms, Fraction(1)), Fraction(1, len(table.arms))
    arms, weights = [*map(table.column, shares)], _whole_weights(list(shares.values()))
    pulls = max(1, math.ceil((math.log(delta.denominator) - math.log(delta.numerator)) / volume))

    def policy(chance: Chance) -> Policy:
        known = Knowledge(table)
        for _ in range(pulls):
            yield from known.pull(arms[chance.draw(weights)])
        return known.best

    text = f"names a good arm with probability {rounded(1 - delta)} after {counted(pulls, 'pull')}"
    return Plan(
        policy,
        lambda: Guarantee(text, pulls, 1 - delta, is_weakened=not found.is_optimal),
        # Such a learner's expected regret is at most this.
        lambda: setting.least_pulls("randomized-query-complexity", epsilon=epsilon + delta * setting.spread),
        is_random=True,
    )
