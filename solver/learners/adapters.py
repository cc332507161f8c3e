"""From finding an arm to playing with no regret, and back (Hanneke and Yang, Theorem 2)."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import count

from banditdim.instances.errors import InputError
from banditdim.instances.messages import Option
from banditdim.instances.numbers import rounded
from banditdim.solver.learners.plans import Guarantee, Plan, Policy, Pull, Reply, Rng, Setting


def next_step(policy: Policy, reply: Reply | None = None) -> Pull | int:
    """A run's next pull, or its answer. The first call has no reply."""
    try:
        return next(policy) if reply is None else policy.send(reply)
    except StopIteration as end:
        return int(end.value)


def no_regret(inner: Callable[[Setting], Plan], setting: Setting) -> Plan:
    """Rerun the learner ever more exactly, giving it round t with probability 1/√t."""

    @cache
    def stage(number: int) -> Plan:
        share = Fraction(1, 2**number)
        parameters = replace(setting.parameters, epsilon=share * setting.unit, delta=share)
        return inner(replace(setting, parameters=parameters))

    def policy(rng: Rng) -> Policy:
        stages = count(1)
        run: Policy | None = None
        step: Pull | int = 0
        answer = 0
        free_rounds = 0  # These go to the last answer, and are pulled together.
        for number in range(1, setting.horizon + 1):
            if rng.random() >= number**-0.5:
                free_rounds += 1
                continue
            if free_rounds > 0:
                yield Pull(answer, free_rounds)
                free_rounds = 0
            if run is None:
                run = stage(next(stages)).policy(rng)
                step = next_step(run)
            if isinstance(step, Pull):
                reply = yield step
                step = next_step(run, reply)
            else:  # A run that needs no pull leaves this round free.
                free_rounds = 1
            if isinstance(step, int):
                answer = step
                run = None
        if free_rounds > 0:
            yield Pull(answer, free_rounds)
        return answer

    first = stage(1)  # If the learner refuses this table, it does so now.
    if first.shown is not None and setting.table.options.normalize:
        raise InputError(
            "no-regret: cannot show this learner the raw rewards. Leave out ", Option("normalize"), "."
        )
    return Plan(policy, lambda: Guarantee("the regret of a round tends to 0 in expectation"), is_random=True)


def arm_from(inner: Callable[[Setting], Plan], setting: Setting) -> Plan:
    """Play to the horizon, then draw one of the pulls."""
    plan = inner(setting)

    def policy(rng: Rng) -> Policy:
        pulls = Counter[int]()
        run = plan.policy(rng)
        step = next_step(run)
        while isinstance(step, Pull):
            pulls[step.arm] += step.times
            reply = yield step
            step = next_step(run, reply)
        return list(pulls)[rng.draw(pulls.values())]

    def guarantee() -> Guarantee:
        total = plan.guarantee().cumulative_regret
        if total is None:
            return Guarantee("names an arm whose expected regret is that of an average round")
        mean = total / setting.horizon
        return Guarantee(f"names an arm with expected regret at most {rounded(mean)}", regret=mean)

    return Plan(policy, guarantee, is_random=True)
