"""Running learners against the rows of their class, beside what they promise."""

import math
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from banditdim.formulations import core
from banditdim.instances.arrays import Bools
from banditdim.instances.errors import InputError
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.messages import Option
from banditdim.instances.names import names_of
from banditdim.instances.numbers import Number, whole
from banditdim.instances.sources import load
from banditdim.solver.learners.outcomes import Curve, Outcome, Record, Simulation, Trace, TracedPull, wilson
from banditdim.solver.learners.plans import Guarantee, Knowledge, Plan, Pull, Reply, Setting
from banditdim.solver.learners.registry import kind_named, setting_for
from banditdim.solver.learners.runs import Arena, Played, marks
from banditdim.solver.measures.registry import measure_named
from banditdim.solver.result import instance_of
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, seed_in

RUN_LIMIT, TRACE_LIMIT = 1_000_000, 10_000
_FLOOR_SECONDS = 2


def simulate(
    table: Any,
    learners: str | Iterable[str],
    *,
    truth: str | None = None,
    runs: int | None = None,
    horizon: int | None = None,
    pulls: int | None = None,
    noise: str | None = None,
    trace: bool = False,
    seed: int | None = 0,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    stop: threading.Event | None = None,
    progress: Callable[[int, int], object] | None = None,
    **parameters: Number,
) -> Simulation:
    """Run each learner against every function, or against `truth`. The runs go round the functions.

    The time limit is for each learner's solves. `progress` gets a learner's runs so far and their total.

    >>> simulate("address:3", "optimal-tree").learners[0].worst_pulls
    4
    """
    loaded, names, seed = load(table), list(dict.fromkeys(names_of(learners))), seed_in(seed)
    if not names:
        raise InputError("name at least one ", Option("learners", flag="--learner"), ".")
    given = {"horizon": horizon, "pulls": pulls, "noise": noise, "time_limit": time_limit, "solver": solver}
    settings = [setting_for(name, loaded, parameters | given, stop) for name in names]
    if runs is not None and (runs := whole(runs, Option("runs"), 1)) > RUN_LIMIT:
        raise InputError(Option("runs"), f" is past the limit of {RUN_LIMIT:,}.")
    has_horizon = horizon is not None or any(kind_named(name).has_horizon for name in names)
    if has_horizon and loaded.has_missing:
        raise InputError("cumulative regret needs a value in every cell. Leave out ", Option("horizon"), ".")
    rows = np.arange(len(loaded.functions)) if truth is None else np.array([loaded.row(truth)])
    outcomes = []
    for name, setting in zip(names, settings, strict=True):
        plan = kind_named(name).plan(setting)
        is_random = plan.is_random or setting.noise is not None
        wanted = runs or ((100 if has_horizon else 1000) if is_random else 1)
        truths, played = np.tile(rows, math.ceil(wanted / len(rows))), list[Played]()
        for run in Arena(setting, plan, seed, has_horizon).play_all(truths):
            played.append(run)
            if progress:
                progress(len(played), len(truths))
        if not played:
            break
        traced = _trace(Arena(setting, plan, seed, False), setting, int(rows[0])) if trace else None
        outcomes.append(_outcome(name, setting, plan, played, traced))
    first = settings[0]
    shown = {"horizon": first.horizon if has_horizon else None, "noise": first.noise and str(first.noise)}
    told = {**first.parameters.numbers, **shown, "truth": truth, "seed": seed}
    floor = _floor(first) if has_horizon and truth is None and not first.noise else None
    return Simulation(told, tuple(outcomes), floor, instance_of(loaded))


def _floor(setting: Setting) -> Fraction | None:
    """minimax-regret, if it applies and is quick to find."""
    if measure_named("minimax-regret").refusal(setting.table, setting.parameters):
        return None
    return setting.measured("minimax-regret", _FLOOR_SECONDS).value


def _outcome(name: str, setting: Setting, plan: Plan, played: list[Played], trace: Trace | None) -> Outcome:
    table, guarantee, is_random = setting.table, plan.guarantee(), plan.is_random or setting.noise is not None
    good, by_truth = core.good(table, setting.parameters.tolerance), dict[int, list[Played]]()
    for run in played:
        by_truth.setdefault(run.truth, []).append(run)
    record = _record(table, good, played)
    broken = {run.truth: None for run in played if _breaks(guarantee, run, good, is_random)}
    curve = None
    if len(played[0].regrets) > 1:
        regrets = np.array([run.regrets for run in played])
        lines = [marks(setting.horizon), regrets.mean(axis=0), *np.percentile(regrets, [10, 90], axis=0)]
        worst = np.max([np.mean([run.regrets for run in own], axis=0) for own in by_truth.values()], axis=0)
        curve = Curve(*(tuple(line.tolist()) for line in (*lines, worst)))
    rate = record.success_rate
    return Outcome(
        **vars(record),
        learner=name,
        success_interval=wilson(rate, record.runs) if is_random else (float(rate), float(rate)),
        guarantee=guarantee,
        lower_bound=plan.lower_bound(),
        broken=tuple(table.functions[row] for row in broken),
        functions={table.functions[row]: _record(table, good, own) for row, own in by_truth.items()},
        cumulative_regret=curve,
        trace=trace,
    )


def _breaks(guarantee: Guarantee, run: Played, good: Bools, is_random: bool) -> bool:
    bound = None if is_random else guarantee.cumulative_regret
    return bool(
        (guarantee.pulls is not None and run.pulls > guarantee.pulls)
        or (guarantee.success == 1 and not good[run.truth, run.answer])
        or (bound is not None and run.regrets[-1] > bound * (1 + 1e-9))
    )


def _record(table: FunctionClass, good: Bools, played: Sequence[Played]) -> Record:
    answers, runs = Counter((run.truth, run.answer) for run in played), len(played)
    worst = mean = None
    if all(table.ranks[cell] >= 0 for cell in answers):
        lost = {cell: table.scale[table.tops[cell[0]]] - table.scale[table.ranks[cell]] for cell in answers}
        worst, mean = max(lost.values()), Fraction(sum(lost[cell] * answers[cell] for cell in answers), runs)
    pulls, successes = [run.pulls for run in played], sum(answers[cell] for cell in answers if good[cell])
    return Record(runs, max(pulls), Fraction(sum(pulls), runs), worst, mean, Fraction(successes, runs))


def _trace(arena: Arena, setting: Setting, truth: int) -> Trace:
    table, known, pulls = setting.table, Knowledge(setting.table), list[TracedPull]()

    def watch(pull: Pull, reply: Reply) -> None:
        if len(pulls) == TRACE_LIMIT:
            return
        arm = table.arms[pull.arm]
        if setting.noise:
            pulls.append(TracedPull(arm, pull.times, -reply.mean if table.minimize else reply.mean, None))
        else:
            known.learn(pull.arm, reply)
            possible = tuple(table.functions[row] for row in known.possible.tolist())
            pulls.append(TracedPull(arm, pull.times, table.cell(table.functions[truth], arm), possible))

    played = arena.play(truth, watch)
    return Trace(table.functions[truth], tuple(pulls), played.pulls, table.arms[played.answer])
