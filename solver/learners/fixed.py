"""Learners that choose all their pulls before the first."""

import math
from collections.abc import Sequence
from fractions import Fraction

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.numbers import rounded
from banditdim.instances.wording import counted
from banditdim.solver.learners.plans import Guarantee, Knowledge, LowerBound, Plan, Policy, Rng, Setting
from banditdim.solver.results.result import Result


def _all_but_last(setting: Setting, arms: Sequence[str]) -> Policy:
    """If none of the others shows a 1, the last arm does, or none does."""
    known = Knowledge(setting.table)
    *others, last = map(setting.table.column, arms)
    for arm in others:
        yield from known.pull(arm)
    return known.best if any(reply.mean == 1 for reply in known.seen.values()) else last


def _one_less(setting: Setting, found: Result) -> LowerBound | None:
    """Labels may tell more than the rewards do, and then fewer pulls may be enough."""
    return None if setting.table.has_labels else LowerBound(int(found.lower) - 1, f"{found.measure} − 1")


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
        lambda: _one_less(setting, found),
    )


def randomized_zero_teaching(setting: Setting) -> Plan:
    found = setting.measured("randomized-zero-teaching")
    sets = found.witness.sets
    pulls = int(found.upper) - 1
    success = 1 - setting.parameters.delta
    weights = _whole_weights([each.weight for each in sets])
    text = f"names an optimal arm with probability {rounded(success)} after {counted(pulls, 'pull')}"
    return Plan(
        lambda rng: _all_but_last(setting, sets[rng.draw(weights)].arms),
        lambda: Guarantee(text, pulls, success, is_weakened=not found.is_optimal),
        lambda: _one_less(setting, found),
        is_random=True,
    )


def maximin_sampling(setting: Setting) -> Plan:
    table = setting.table
    epsilon = setting.parameters.epsilon
    delta = setting.parameters.delta
    if delta == 0:
        raise InputError(
            "maximin-sampling needs a ", Option("delta"), " above 0, since random pulls can always miss."
        )
    found = setting.measured("level-set-volume")
    shares = found.witness.arm_weights
    volume = found.lower
    # Every function has a good arm, so the uniform draw is sure of this much.
    uniform_volume = Fraction(1, len(table.arms))
    if volume < uniform_volume:
        shares = dict.fromkeys(table.arms, uniform_volume)
        volume = uniform_volume
    arms = [table.column(name) for name in shares]
    weights = _whole_weights(list(shares.values()))
    log_of_inverse_delta = math.log(delta.denominator) - math.log(delta.numerator)  # A double may not hold δ.
    pulls = max(1, math.ceil(log_of_inverse_delta / volume))

    def policy(rng: Rng) -> Policy:
        known = Knowledge(table)
        for _ in range(pulls):
            yield from known.pull(arms[rng.draw(weights)])
        return known.best

    text = f"names a good arm with probability {rounded(1 - delta)} after {counted(pulls, 'pull')}"
    return Plan(
        policy,
        lambda: Guarantee(text, pulls, 1 - delta, is_weakened=not found.is_optimal),
        # Such a learner's expected regret is at most this.
        lambda: setting.least_pulls(
            "randomized-query-complexity", epsilon=epsilon + delta * setting.table.span
        ),
        is_random=True,
    )
