"""The learners by name, and what each needs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import whole
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import listed
from banditdim.solver.learners import adapters, adaptive, fixed, horizon, level_sets, new_task
from banditdim.solver.learners.noise import Noise
from banditdim.solver.learners.plans import Allowance, Plan, Setting
from banditdim.solver.measures.registry import measure_named
from banditdim.solver.parameters import Parameters
from banditdim.solver.search.budget import Budget

DEFAULT_HORIZON = 1000


class Feature(StrEnum):
    """What not every learner can deal with."""

    NOISE = "noise"
    MISSING = "missing"
    RELATIVE = "relative"
    RESOLUTION = "resolution"
    HIDDEN_REWARDS = "hidden rewards"


_ANY_REPLIES = (Feature.MISSING, Feature.RELATIVE, Feature.RESOLUTION, Feature.HIDDEN_REWARDS)


@dataclass(frozen=True)
class LearnerKind:
    """One that `uses_class` needs a row to explain each reward.

    One that `is_for_a_new_task` takes runs that failed, unknown cells, and rewards that are not normalized.
    Every learner is judged at a tolerance. Its own `parameters` are the others that it depends on.
    """

    plan: Callable[[Setting], Plan]
    takes: tuple[Feature, ...] = ()
    has_horizon: bool = False
    is_binary: bool = False
    uses_class: bool = True
    is_for_a_new_task: bool = False
    parameters: tuple[str, ...] = ()


LEARNERS = {
    "zero-teaching": LearnerKind(fixed.zero_teaching, (Feature.RELATIVE,), is_binary=True),
    "randomized-zero-teaching": LearnerKind(
        fixed.randomized_zero_teaching, (Feature.RELATIVE,), is_binary=True, parameters=("delta",)
    ),
    "maximin-sampling": LearnerKind(
        fixed.maximin_sampling, (Feature.MISSING, Feature.RELATIVE), parameters=("delta",)
    ),
    "level-set": LearnerKind(level_sets.level_set, (Feature.MISSING,)),
    "level-set-bisection": LearnerKind(level_sets.level_set_bisection),
    "randomized-level-set": LearnerKind(level_sets.randomized_level_set),
    "greedy-max": LearnerKind(adaptive.greedy_max, _ANY_REPLIES),
    "optimal-tree": LearnerKind(adaptive.optimal_tree, _ANY_REPLIES),
    "adaptive-portfolio": LearnerKind(
        new_task.adaptive_portfolio,
        (Feature.MISSING, Feature.NOISE, Feature.RELATIVE),
        uses_class=False,
        is_for_a_new_task=True,
    ),
    "greedy-mab": LearnerKind(horizon.greedy_mab, (Feature.NOISE, Feature.RELATIVE), has_horizon=True),
    "ucb": LearnerKind(horizon.ucb, (Feature.NOISE, Feature.RELATIVE), has_horizon=True, uses_class=False),
    "e2d": LearnerKind(horizon.e2d, (Feature.RELATIVE,), has_horizon=True, parameters=("gamma",)),
}
_NEEDS = {
    Feature.MISSING: Message("needs a value in every cell"),
    Feature.NOISE: Message("needs exact rewards, so it refuses ", Option("noise")),
    Feature.RELATIVE: Message("does not take ", Option("relative")),
    Feature.RESOLUTION: Message("needs exact rewards, so it refuses ", Option("resolution")),
    Feature.HIDDEN_REWARDS: Message("needs each reply to determine its reward, and here some do not"),
}


def kind_named(name: object) -> LearnerKind:
    """A learner, or an adapter around one: `no-regret:NAME` or `arm-from:NAME`."""
    *around, inner = str(name).replace("_", "-").split(":")
    if inner not in LEARNERS or len(around) > 2 or set(around) - {"no-regret", "arm-from"}:
        raise unknown("learner", name, [*LEARNERS, "no-regret:NAME", "arm-from:NAME"])
    kind = LEARNERS[inner]
    for adapter in reversed(around):
        if kind.has_horizon != (adapter == "arm-from"):
            fitting = [other for other, entry in LEARNERS.items() if entry.has_horizon != kind.has_horizon]
            raise InputError(f"{adapter}: takes one of {listed(fitting)}.")
        if adapter == "arm-from":
            kind = replace(kind, plan=partial(adapters.arm_from, kind.plan))
        else:
            kind = replace(
                kind,
                plan=partial(adapters.no_regret, kind.plan),
                takes=(),
                has_horizon=True,
                is_for_a_new_task=False,
            )
    return kind


def check_used(keywords: Mapping[str, object], names: Iterable[str]) -> None:
    """Refuse a parameter on which none of these learners depends."""
    used = {parameter for name in names for parameter in kind_named(name).parameters}
    for parameter, value in keywords.items():
        takers = [name for name, kind in LEARNERS.items() if parameter in kind.parameters]
        if value is not None and takers and parameter not in used:
            raise InputError(
                "no learner that is asked for takes ",
                Option(parameter),
                f". Leave it out, or ask for one that does: {listed(takers)}.",
            )


def setting_for(
    name: str,
    table: RankedTable,
    given: Mapping[str, object],
    budget: Budget,
    *,
    horizon: int | None,
    pulls: int | None,
    noise: str | None,
) -> Setting:
    """Check what a learner is told. `given` has the parameters of the measures."""
    kind = kind_named(name)
    parameters = Parameters.of({**given, "horizon": DEFAULT_HORIZON if horizon is None else horizon})
    table.check_has_rewards()
    if not kind.is_for_a_new_task:
        table.check_is_known()
    if reason := measure_named("portfolio").refusal(table, parameters):
        raise InputError(f"{name} ", reason, ".")
    if max(abs(table.scale.doubles[[0, -1]])) > 1e100:
        raise InputError("the learners take rewards up to 1e100 in size. Rescale the table.")
    if kind.is_binary and not table.is_binary:
        raise InputError(f"{name} is for 0/1 tables in which 1 is better. Use level-set or optimal-tree.")
    is_present = {
        Feature.NOISE: noise is not None,
        Feature.MISSING: table.has_missing,
        Feature.RELATIVE: parameters.relative > 0,
        Feature.RESOLUTION: table.options.resolution is not None,
        Feature.HIDDEN_REWARDS: table.has_labels and not table.replies_tell_rewards,
    }
    if noise is not None and table.has_labels:
        raise InputError(
            Option("noise"), " is added to rewards, but here a pull shows a label. Leave it out."
        )
    for feature in Feature:
        if is_present[feature] and feature not in kind.takes:
            *others, last = [other for other, entry in LEARNERS.items() if feature in entry.takes]
            raise InputError(f"{name} ", _NEEDS[feature], f". Use {', '.join(others)} or {last}.")
    return Setting(
        table=table,
        parameters=parameters,
        horizon=int(parameters.horizon),
        noise=None if noise is None else Noise.of(noise, table),
        budget=budget,
        allowance=Allowance(budget.remaining),
        pulls=None if pulls is None else whole(pulls, Option("pulls"), 1),
    )
