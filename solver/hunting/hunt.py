"""The hunt, from the user's words to a certified finding."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from banditdim.instances.errors import InputError, SolverError, unknown
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.messages import Option
from banditdim.instances.numbers import Number, spelled
from banditdim.solver.batch import cluster, workers
from banditdim.solver.conjecture.claim import Conjecture, Standing
from banditdim.solver.conjecture.reals import Real
from banditdim.solver.hunting.finding import Finding, HuntProgress
from banditdim.solver.hunting.growth import shrunk
from banditdim.solver.hunting.rounds import Rounds
from banditdim.solver.hunting.scope import Scope, Test
from banditdim.solver.measures.compute import Computation
from banditdim.solver.measures.parameters import UNIFORM, Parameters
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.results.result import Result
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget, seed_in

_MOST_JOBS_BY_DEFAULT = 8


def hunt(
    claim: str | Test,
    *,
    arms: int,
    functions: int | None = None,
    values: str | Iterable[Number] = (0, 1),
    symmetry: str | None = None,
    seed: int | None = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    stop: threading.Event | None = None,
    progress: Callable[[HuntProgress], object] | None = None,
    **parameters: Number,
) -> Finding:
    """The smallest class that breaks a claim, which is text or a function that says whether a table obeys it.

    >>> hunt("littlestone <= vc", arms=3)
    <Finding: littlestone <= vc: refuted by 4 functions, after 10 classes>
    """
    if symmetry not in (None, "cyclic"):
        raise unknown(Option("symmetry"), symmetry, ["cyclic"])
    scope = Scope.of(claim, arms, functions, values, Parameters.of(parameters), symmetry is not None)
    budget = Budget.start(time_limit, solver, stop).noting_failures()
    began = budget.clock.now()
    seed = seed_in(seed)
    pool = _workers(scope, jobs, scheduler, stop or threading.Event())
    rounds = Rounds(scope, budget, seed, pool, progress, is_eager=bool(scheduler))
    rounds.search()
    own_scope, rows = _smallest_counterexample(rounds, scope, budget)

    verdict = _verdict(rounds, scope)
    # Once all the classes have been listed, the random ones were only some of them again.
    counts = rounds.enumeration.tally.counts if verdict == "holds" else rounds.tally.counts
    rows = rows or rounds.tally.closest
    table = own_scope.table(rows) if rows else None
    results = _results(own_scope, table, budget, certify=verdict == "refuted") if table else {}
    if verdict == "refuted" and not _is_confirmed(own_scope, len(rows), results):
        verdict = "open"
    finding = Finding(
        classes=counts.total(),
        settled=rounds.settled,
        claim=scope.text,
        verdict=verdict,
        undefined=counts[Standing.UNDEFINED],
        undecided=counts[Standing.UNDECIDED],
        range=_range(scope, seed),
        counterexample=table if verdict == "refuted" else None,
        closest=None if verdict == "refuted" else table,
        results=results,
        seconds=budget.clock.now() - began,
        _is_up_to_symmetry=rounds.enumeration.lists_each_orbit_once,
    )
    budget.raise_failures(finding)
    return finding


def _smallest_counterexample(rounds: Rounds, scope: Scope, budget: Budget) -> tuple[Scope, tuple[int, ...]]:
    """Its rows, if there is one, with its own scope, as it may have fewer arms."""
    if rounds.random.tally.broken:
        narrower, rows = shrunk(scope, np.array(rounds.tally.broken), budget, rounds.seconds)
        rounds.seek_smaller(len(rows))
        if not rounds.enumeration.tally.broken:
            return narrower, tuple(rows.tolist())
    return scope, rounds.enumeration.tally.broken


def _workers(
    scope: Scope, jobs: int | None, scheduler: str | None, stop: threading.Event
) -> Callable[[], AbstractContextManager[workers.Submit]] | None:
    count = (
        min(os.cpu_count() or 1, _MOST_JOBS_BY_DEFAULT)
        if jobs is None
        else workers.job_count(jobs, scheduler)
    )
    if not isinstance(scope.claim, Conjecture):
        if scheduler or (jobs and count > 1):
            raise InputError("a claim that is a function runs in this process. Leave out jobs and scheduler.")
        return None
    if scheduler:
        return partial(cluster.workers_at, scheduler, stop)
    return partial(workers.processes, count) if count > 1 else None


def _verdict(rounds: Rounds, scope: Scope) -> Literal["refuted", "holds", "open"]:
    if rounds.tally.broken:
        return "refuted"
    return "holds" if rounds.settled == scope.functions and rounds.tally.counts[Standing.HOLDS] else "open"


def _results(scope: Scope, table: FunctionClass, budget: Budget, certify: bool) -> dict[str, Result]:
    """By the ordinary measures. A counterexample is worth its own time limit, unless the hunt was stopped."""
    computation = Computation(table, scope.parameters, certify)
    for name in scope.measures:
        if certify and not budget.is_stopped:
            own = budget.with_grace(DEFAULT_TIME_LIMIT)
        else:
            own = replace(Budget.start(1), solver=budget.solver)
        computation.add(MEASURES[name], own)
    return {result.measure: result for result in computation.results}


def _is_confirmed(scope: Scope, size: int, results: dict[str, Result]) -> bool:
    if not isinstance(scope.claim, Conjecture):
        return True
    values = {name: Real.of(result.lower, result.upper) for name, result in results.items()}
    standing, _ = scope.claim.judge(scope.named(size, values))
    if standing in (Standing.HOLDS, Standing.UNDEFINED):
        raise SolverError("The ordinary measures do not confirm a counterexample of the quick ones.")
    return standing is Standing.BROKEN


def _range(scope: Scope, seed: int) -> dict[str, Any]:
    parameters = {name: str(value) for name, value in scope.parameters.numbers.items()}
    if scope.parameters.prior is not None:
        parameters["prior"] = UNIFORM
    return {
        "arms": scope.arms,
        "functions": scope.functions,
        "values": [spelled(value) for value in scope.values],
        "parameters": parameters,
        "symmetry": "cyclic" if scope.is_cyclic else None,
        "seed": seed,
    }
