"""From finding an arm to playing with no regret, and back (Hanneke and Yang, Theorem 2)."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import count

from banditdim.instances.numbers import rounded
from banditdim.solver.learners.plans import Chance, Guarantee, Plan, Policy, Pull, Reply, Setting


def advanced(policy: Policy, reply: Reply | None = None) -> Pull | int:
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
        parameters = replace(setting.parameters, epsilon=share * setting.interval[1], delta=share)
        return inner(replace(setting, parameters=parameters))

    def policy(chance: Chance) -> Policy:
        stages, answer, idle = count(1), 0, 0
        run, step = None, None
        for number in range(1, setting.horizon + 1):
            if chance.random() < number**-0.5:
                if idle:
                    yield Pull(answer, idle)
                if run is None:
                    step = advanced(run := stage(next(stages)).policy(chance))
                idle = int(not isinstance(step, Pull))  # A run that needs no pull leaves this round free.
                if isinstance(step, Pull):
                    step = advanced(run, (yield step))
                if isinstance(step, int):
                    answer, run = step, None
            else:
                idle += 1
        if idle:
            yield Pull(answer, idle)
        return answer

    stage(1)
    return Plan(policy, lambda: Guarantee("the regret of a round tends to 0 in expectation"), is_random=True)


def arm_from(inner: Callable[[Setting], Plan], setting: Setting) -> Plan:
    """Play to the horizon, then draw one of the pulls."""
    plan = inner(setting)

    def policy(chance: Chance) -> Policy:
        pulls, step = Counter[int](), advanced(run := plan.policy(chance))
        while isinstance(step, Pull):
            pulls[step.arm] += step.times
            step = advanced(run, (yield step))
        return list(pulls)[chance.draw(pulls.values())]

    def guarantee() -> Guarantee:
        if (total := plan.guarantee().cumulative_regret) is None:
            return Guarantee("names an arm whose expected regret is that of an average round")
        mean = total / setting.horizon
        return Guarantee(f"names an arm with expected regret at most {rounded(mean)}", regret=mean)

    return Plan(policy, guarantee, is_random=True)
