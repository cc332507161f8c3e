"""The learners by name, and what each needs."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import whole
from banditdim.instances.wording import listed
from banditdim.solver.learners import adapters, adaptive, fixed, horizon, level_sets, new_task
from banditdim.solver.learners.noise import Noise
from banditdim.solver.learners.plans import Plan, Setting
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.measures.registry import measure_named
from banditdim.solver.search.budget import Budget

DEFAULT_HORIZON = 1000


@dataclass(frozen=True)
class Kind:
    """`takes` may hold "missing", "noise", "relative" and "resolution". One that `uses_class` needs a row to
    explain each reward.
    """

    plan: Callable[[Setting], Plan]
    takes: tuple[str, ...] = ()
    has_horizon: bool = False
    is_binary: bool = False
    uses_class: bool = True


LEARNERS = {
    "zero-teaching": Kind(fixed.zero_teaching, ("relative",), is_binary=True),
    "randomized-zero-teaching": Kind(fixed.randomized_zero_teaching, ("relative",), is_binary=True),
    "maximin-sampling": Kind(fixed.maximin_sampling, ("missing", "relative")),
    "level-set": Kind(level_sets.level_set, ("missing",)),
    "randomized-level-set": Kind(level_sets.randomized_level_set),
    "greedy-max": Kind(adaptive.greedy_max, ("missing", "relative", "resolution")),
    "optimal-tree": Kind(adaptive.optimal_tree, ("missing", "relative", "resolution")),
    "adaptive-portfolio": Kind(
        new_task.adaptive_portfolio, ("missing", "noise", "relative"), uses_class=False
    ),
    "greedy-mab": Kind(horizon.greedy_mab, ("noise", "relative"), has_horizon=True),
    "ucb": Kind(horizon.ucb, ("noise", "relative"), has_horizon=True, uses_class=False),
    "e2d": Kind(horizon.e2d, ("relative",), has_horizon=True),
}
_NEEDS = {
    "missing": Message("needs a value in every cell"),
    "noise": Message("needs exact rewards, so it refuses ", Option("noise")),
    "relative": Message("does not take ", Option("relative")),
    "resolution": Message("needs exact rewards, so it refuses ", Option("resolution")),
}


def kind_named(name: object) -> Kind:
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
            kind = replace(kind, plan=partial(adapters.no_regret, kind.plan), takes=(), has_horizon=True)
    return kind


def setting_for(
    name: str, table: FunctionClass, given: Mapping[str, Any], stop: threading.Event | None = None
) -> Setting:
    """Check what a learner is told. `given` has the parameters, horizon, pulls, noise, time_limit
    and solver.
    """
    kind, given = kind_named(name), dict(given)
    budget, rounds, noise = (
        Budget.start(given.pop("time_limit"), given.pop("solver"), stop),
        given.pop("horizon"),
        given.pop("noise"),
    )
    pulls = given.pop("pulls")
    parameters = Parameters.of(given | {"horizon": DEFAULT_HORIZON if rounds is None else rounds})
    measure_named("portfolio").check(table, parameters)
    if max(abs(table.scale.doubles[[0, -1]])) > 1e100:
        raise InputError("the learners take rewards up to 1e100 in size. Rescale the table.")
    if kind.is_binary and not table.is_binary:
        raise InputError(f"{name} is for 0/1 tables in which 1 is better. Use level-set or optimal-tree.")
    has = {"noise": noise is not None, "missing": table.has_missing}
    has |= {"relative": bool(parameters.relative), "resolution": table.options.resolution is not None}
    for feature, is_present in has.items():
        if is_present and feature not in kind.takes:
            able = [other for other, entry in LEARNERS.items() if feature in entry.takes]
            raise InputError(f"{name} ", _NEEDS[feature], f". Use {', '.join(able[:-1])} or {able[-1]}.")
    checked = None if noise is None else Noise.of(noise, table)
    return Setting(
        table,
        parameters,
        int(parameters.horizon),
        checked,
        budget,
        [budget.remaining],
        None if pulls is None else whole(pulls, Option("pulls"), 1),
    )
