"""Running learners against the rows of their class, beside what they promise."""

import math
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, Unpack

import numpy as np

from banditdim.formulations import core
from banditdim.instances.arrays import Bools
from banditdim.instances.errors import InputError
from banditdim.instances.function_class import ranked_table
from banditdim.instances.messages import Option
from banditdim.instances.names import names_of
from banditdim.instances.numbers import Number, whole
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.table.scale import MISSING
from banditdim.solver.learners.outcomes import (
    Outcome,
    Record,
    RegretCurve,
    Simulation,
    Trace,
    TracedPull,
    minimax_measure,
    wilson,
)
from banditdim.solver.learners.plans import Guarantee, Knowledge, Plan, Pull, Reply, Setting
from banditdim.solver.learners.registry import check_used, kind_named, setting_for
from banditdim.solver.learners.runs import Arena, Played, marks
from banditdim.solver.measures.registry import measure_named
from banditdim.solver.measures.signatures import LearnerParameters
from banditdim.solver.results.result import instance_of
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget, seed_in

RUN_LIMIT = 1_000_000
TRACE_LIMIT = 10_000
_RANDOM_RUNS = 1000
_RANDOM_RUNS_TO_A_HORIZON = 100
_SECONDS_FOR_MINIMAX = 2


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
    **parameters: Unpack[LearnerParameters],
) -> Simulation:
    """Run learners against the functions of a table, and compare them with their guarantees.

    Parameters
    ----------
    learners : str or list of str
        The learners, such as "optimal-tree", "level-set" or "ucb".
    truth : str, optional
        Run against this function only. By default, the runs go round all of them.
    runs : int, optional
        The least number of runs. By default, one for each function if nothing is random; else 1,000, or 100
        with a horizon.
    horizon : int, optional
        Also give the cumulative regret over this many rounds.
    time_limit : number or None, default 60
        The seconds that a learner may spend on working out its sets and trees.
    trace : bool, default False
        Keep one run of each learner, pull by pull.
    progress : callable, optional
        It is called with the number of a learner's runs that are done, and their total.

    Returns
    -------
    Simulation
        The pulls, regrets and success rate of each learner.

    References
    ----------
    The teaching and level-set learners are from S. Hanneke and L. Yang, "Bandit Learnability can be
    Undecidable", COLT 2023. The greedy ones are from K. Amin, M. Kearns and U. Syed, "Bandits, Query
    Learning, and the Haystack Dimension", COLT 2011.

    Examples
    --------
    >>> simulate("address:3", "optimal-tree").learners[0].worst_pulls
    4
    """
    loaded = ranked_table(table)
    names = list(dict.fromkeys(names_of(learners)))
    seed = seed_in(seed)
    if not names:
        raise InputError("name at least one ", Option("learners", flag="--learner"), ".")
    check_used(parameters, names)
    settings = [
        setting_for(
            name,
            loaded,
            parameters,
            Budget.start(time_limit, solver, stop),
            horizon=horizon,
            pulls=pulls,
            noise=noise,
        )
        for name in names
    ]
    if runs is not None:
        runs = whole(runs, Option("runs"), 1)
        if runs > RUN_LIMIT:
            raise InputError(Option("runs"), f" is past the limit of {RUN_LIMIT:,}.")
    has_horizon = horizon is not None or any(kind_named(name).has_horizon for name in names)
    if has_horizon and loaded.has_missing:
        raise InputError("cumulative regret needs a value in every cell. Leave out ", Option("horizon"), ".")
    rows = np.arange(len(loaded.functions)) if truth is None else np.array([loaded.row(truth)])

    outcomes = []
    for name, setting in zip(names, settings, strict=True):
        plan = kind_named(name).plan(setting)
        wanted = runs or _usual_runs(setting, plan, has_horizon)
        truths = np.tile(rows, math.ceil(wanted / len(rows)))
        played = []
        for run in Arena(setting, plan, seed, has_horizon).play_all(truths):
            played.append(run)
            if progress:
                progress(len(played), len(truths))
        if not played:
            break
        traced = (
            _trace(Arena(setting, plan, seed, has_horizon=False), setting, int(rows[0])) if trace else None
        )
        outcomes.append(_outcome(name, setting, plan, played, traced))

    first = settings[0]
    recorded = {
        **first.parameters.numbers,
        "horizon": first.horizon if has_horizon else None,
        "noise": None if first.noise is None else str(first.noise),
        "truth": truth,
        "seed": seed,
    }
    minimax = _minimax_regret(first) if has_horizon and truth is None else None
    return Simulation(recorded, tuple(outcomes), minimax, instance_of(loaded))


def _is_random(setting: Setting, plan: Plan) -> bool:
    return plan.is_random or setting.noise is not None


def _usual_runs(setting: Setting, plan: Plan, has_horizon: bool) -> int:
    if not _is_random(setting, plan):
        return 1
    return _RANDOM_RUNS_TO_A_HORIZON if has_horizon else _RANDOM_RUNS


def _minimax_regret(setting: Setting) -> Fraction | None:
    """If it applies, and is quick to find."""
    name = minimax_measure(None if setting.noise is None else str(setting.noise))
    if name is None or measure_named(name).refusal(setting.table, setting.parameters):
        return None
    return setting.measured(name, _SECONDS_FOR_MINIMAX, prior=None).value


def _outcome(name: str, setting: Setting, plan: Plan, played: list[Played], trace: Trace | None) -> Outcome:
    table = setting.table
    guarantee = plan.guarantee()
    is_random = _is_random(setting, plan)
    good = core.good(table, setting.parameters.tolerance)
    by_truth: dict[int, list[Played]] = {}
    for run in played:
        by_truth.setdefault(run.truth, []).append(run)
    broken = dict.fromkeys(run.truth for run in played if _breaks(guarantee, run, good, is_random))
    record = _record(table, good, played)
    rate = record.success_rate
    has_horizon = len(played[0].regrets) > 1
    return Outcome(
        **vars(record),
        learner=name,
        success_interval=wilson(rate, record.runs) if is_random else (float(rate), float(rate)),
        guarantee=guarantee,
        lower_bound=plan.lower_bound(),
        broken=tuple(table.functions[row] for row in broken),
        functions={table.functions[row]: _record(table, good, own) for row, own in by_truth.items()},
        cumulative_regret=_regret_curve(setting.horizon, played, by_truth.values()) if has_horizon else None,
        trace=trace,
    )


def _regret_curve(horizon: int, played: list[Played], by_truth: Iterable[list[Played]]) -> RegretCurve:
    regrets = np.array([run.regrets for run in played])
    low, high = np.percentile(regrets, [10, 90], axis=0)
    means_by_truth = [np.mean([run.regrets for run in own], axis=0) for own in by_truth]
    return RegretCurve(
        rounds=tuple(marks(horizon).tolist()),
        mean=tuple(regrets.mean(axis=0).tolist()),
        low=tuple(low.tolist()),
        high=tuple(high.tolist()),
        worst=tuple(np.max(means_by_truth, axis=0).tolist()),
    )


def _breaks(guarantee: Guarantee, run: Played, good: Bools, is_random: bool) -> bool:
    """One run can break only what the guarantee leaves nothing of to chance."""
    if guarantee.pulls is not None and run.pulls > guarantee.pulls:
        return True
    if guarantee.success == 1 and not good[run.truth, run.answer]:
        return True
    if is_random or guarantee.cumulative_regret is None:
        return False
    return bool(run.regrets[-1] > guarantee.cumulative_regret * (1 + 1e-9))


def _record(table: RankedTable, good: Bools, played: Sequence[Played]) -> Record:
    runs = len(played)
    times_named = Counter((run.truth, run.answer) for run in played)
    worst_regret = None
    mean_regret = None
    if all(table.ranks[cell] != MISSING for cell in times_named):
        regrets = {
            (row, arm): table.scale[table.tops[row]] - table.scale[table.ranks[row, arm]]
            for row, arm in times_named
        }
        worst_regret = max(regrets.values())
        mean_regret = Fraction(sum(regrets[cell] * times for cell, times in times_named.items()), runs)
    successes = sum(times for cell, times in times_named.items() if good[cell])
    return Record(
        runs=runs,
        worst_pulls=max(run.pulls for run in played),
        mean_pulls=Fraction(sum(run.pulls for run in played), runs),
        worst_regret=worst_regret,
        mean_regret=mean_regret,
        success_rate=Fraction(successes, runs),
    )


def _trace(arena: Arena, setting: Setting, truth: int) -> Trace:
    table = setting.table
    known = Knowledge(table)
    pulls: list[TracedPull] = []

    def watch(pull: Pull, reply: Reply) -> None:
        if len(pulls) == TRACE_LIMIT:
            return
        arm = table.arms[pull.arm]
        if setting.noise:
            reward = -reply.mean if table.minimize else reply.mean
            pulls.append(TracedPull(arm, pull.times, reward if math.isfinite(reward) else None, None))
        else:
            known.learn(pull.arm, reply)
            possible = tuple(table.functions[row] for row in known.possible.tolist())
            label = table.reply(reply.code) if table.has_labels else None
            pulls.append(
                TracedPull(arm, pull.times, table.cell(table.functions[truth], arm), possible, label)
            )

    played = arena.play(truth, watch)
    return Trace(table.functions[truth], tuple(pulls), played.pulls, table.arms[played.answer])
