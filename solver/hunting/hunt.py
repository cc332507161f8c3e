"""The hunt, from the user's words to a certified finding."""

import os
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from banditdim.instances.errors import InputError, SolverError, unknown
from banditdim.instances.function_class import function_class
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import Number, spelled
from banditdim.instances.table.ranked import RankedTable
from banditdim.solver.batch import cluster, workers
from banditdim.solver.conjecture.claim import Standing
from banditdim.solver.conjecture.question import Outlook, proved_value
from banditdim.solver.conjecture.reals import Real
from banditdim.solver.hunting import resuming
from banditdim.solver.hunting.finding import Finding, HuntProgress, HuntRecord, HuntVerdict
from banditdim.solver.hunting.records import Records, Scored
from banditdim.solver.hunting.rounds import Checkpoint, Rounds
from banditdim.solver.hunting.scope import WHERE, Scope, Test, check_used, question_of
from banditdim.solver.hunting.shrinking import shrink_the_best, smaller_counterexample
from banditdim.solver.hunting.starts import starts_in
from banditdim.solver.measures.compute import Computation
from banditdim.solver.measures.registry import MEASURES
from banditdim.solver.measures.signatures import MeasureParameters
from banditdim.solver.parameters import UNIFORM, Parameters
from banditdim.solver.results.result import Result
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget, seed_in

_MOST_JOBS_BY_DEFAULT = 8
_SECONDS_TO_SHRINK = 1


def hunt(
    claim: str | Test | None = None,
    *,
    arms: int,
    maximize: str | Test | None = None,
    where: str | Iterable[str] = (),
    functions: int | None = None,
    values: str | Iterable[Number] = (0, 1),
    start: Any = None,
    symmetry: str | None = None,
    resume: Finding | str | os.PathLike[str] | None = None,
    seed: int | None = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    stop: threading.Event | None = None,
    progress: Callable[[HuntProgress], object] | None = None,
    **parameters: Unpack[MeasureParameters],
) -> Finding:
    """Find the smallest class that breaks a claim, or the class that makes an expression largest.

    It tries every class in the range, up to symmetry. If there are too many, it tries random classes with
    structure. The measures' parameters apply to each measure that takes them.

    Parameters
    ----------
    claim : str or callable, optional
        A comparison of measures, such as "teaching <= vc + 1". Or a function that takes a FunctionClass, and
        returns whether the claim holds for it.
    arms : int
        The number of arms of each class.
    maximize : str or callable, optional
        An expression to make as large as possible, instead of a claim. Or a function that takes a
        FunctionClass, and returns a number, a Result, or None if it has no value there.
    where : str or list of str, optional
        Comparisons that a class has to meet to count.
    functions : int, optional
        The largest number of functions in a class.
    values : str or list of numbers, default (0, 1)
        The rewards that a cell may have.
    start : table or list of tables, optional
        Classes of your own, in any form that `load` takes. They are tried first, and then varied and
        combined.
    symmetry : {"cyclic"}, optional
        Close each random class under rotating the arms.
    resume : Finding or path, optional
        An earlier hunt with the same question, or its JSON file, to go on from.
    jobs : int, optional
        The number of local processes. By default, one for each core, up to 8.
    progress : callable, optional
        It is called with an object that has the `classes` tried, the size up to which all are `settled`, and
        the `best` value so far.

    Returns
    -------
    Finding
        The `verdict`, with a certified `counterexample` or the `best` value.

    Examples
    --------
    >>> hunt("littlestone <= vc", arms=3)
    <Finding: littlestone <= vc: refuted by 4 functions, after 10 classes>
    >>> hunt(maximize="functions", where="vc <= 1", arms=3)
    <Finding: functions: 4, optimal, after 21 classes>
    """
    if symmetry not in (None, "cyclic"):
        raise unknown(Option("symmetry"), symmetry, ["cyclic"])
    checked = Parameters.of(parameters)
    question = question_of(claim, maximize, () if where is None else where, checked)
    check_used(parameters, question)
    scope = Scope.of(question, arms, functions, values, checked)
    test = next((aim for aim in (claim, maximize) if callable(aim)), None)
    scope = replace(scope, is_cyclic=symmetry is not None, test=test, starts=starts_in(start, scope))
    seed = seed_in(seed)
    asked = _asked(scope, seed)
    state = (
        Checkpoint(Records(question.is_maximum)) if resume is None else resuming.resumed(resume, scope, asked)
    )
    pool = _workers(scope, jobs, scheduler, stop or threading.Event())

    budget = Budget.start(time_limit, solver, stop).noting_failures()
    began = budget.clock.now()
    rounds = Rounds(scope, state, budget, seed, pool, progress, is_eager=bool(scheduler))
    rounds.search()
    answer = _largest(rounds, scope, budget) if question.is_maximum else _decided(rounds, scope, budget)

    # Once all the classes have been listed, the random ones were only some of them again.
    is_listed = rounds.enumeration.finished == scope.functions
    counts = rounds.enumeration.tally.counts if is_listed else rounds.tally.counts
    notes = []
    if counts[Standing.EXCLUDED] and counts[Standing.EXCLUDED] == counts.total():
        which = "in the range" if is_listed else "that was tried"
        notes.append(Message(f"no class {which} meets every ", WHERE, ", so the verdict is vacuous"))
    is_refuted = answer.verdict == "refuted"
    table = None if answer.table is None else function_class(answer.table)
    finding = Finding(
        **asked,
        classes=counts.total(),
        settled=rounds.settled,
        verdict=answer.verdict,
        undefined=counts[Standing.UNDEFINED],
        undecided=counts[Standing.UNDECIDED] if answer.rivals is None else answer.rivals,
        counterexample=table if is_refuted else None,
        closest=None if is_refuted else table,
        results=answer.results,
        best=None if answer.best is None else proved_value(answer.best),
        is_best_exact=None if answer.best is None else answer.best.is_exact,
        records=answer.records,
        notes=tuple(note.for_command_line() for note in notes),
        seconds=budget.clock.now() - began,
        _is_up_to_symmetry=rounds.enumeration.lists_each_orbit_once,
        _is_closest_trivial=answer.is_trivial,
        _state=resuming.saved(rounds.state),
    )
    budget.raise_failures(finding)
    for note in notes:
        warnings.warn(note.for_python(), stacklevel=2)
    return finding


@dataclass(frozen=True)
class _Answer:
    """The class that is shown, with its measures. For a maximum, so many `rivals` might still be better."""

    verdict: HuntVerdict
    table: RankedTable | None = None
    results: Mapping[str, Result] = field(default_factory=dict)
    best: Real | None = None
    records: tuple[HuntRecord, ...] = ()
    rivals: int | None = None
    is_trivial: bool = False


def _decided(rounds: Rounds, scope: Scope, budget: Budget) -> _Answer:
    """For a claim."""
    own_scope, rows = _smallest_counterexample(rounds, scope, budget)
    if rows:
        table = own_scope.table(rows)
        results = _results(own_scope, table, budget, certify=True)
        outlook = own_scope.question.outlook(_values(own_scope, rows, results))
        if outlook.standing in (Standing.HOLDS, Standing.UNDEFINED, Standing.EXCLUDED):
            raise SolverError("A counterexample meets the claim when it is computed again. This is a bug.")
        is_confirmed = outlook.counts and (outlook.standing is Standing.BROKEN or scope.test is not None)
        return _Answer("refuted" if is_confirmed else "open", table, results)

    counts = rounds.tally.counts
    has_no_value = counts[Standing.UNDEFINED] > 0 and counts[Standing.HOLDS] == 0
    verdict: HuntVerdict = "holds" if rounds.settled == scope.functions and not has_no_value else "open"
    closest = _closest(rounds.records)
    if closest is None:
        return _Answer(verdict)
    table = scope.table(sorted(closest.rows))
    results = _results(scope, table, budget, certify=False)
    return _Answer(
        verdict, table, results, is_trivial=_is_like_a_single_function(closest, rounds.records, scope)
    )


def _closest(records: Records) -> Scored | None:
    """A single function says nothing, however close it comes."""
    several = {size: each for size, each in records.by_size.items() if size > 1}
    return replace(records, by_size=several).best(prefers_large=True)


def _is_like_a_single_function(scored: Scored, records: Records, scope: Scope) -> bool:
    """Whether the claim's measures have the same values on both."""
    aim = scope.question.aim
    single = records.by_size.get(1)
    if aim is None or single is None:
        return False
    places = [aim.names.index(quantity.name) for quantity in aim.quantities]
    return all(scored.inputs[place] == single.inputs[place] for place in places)


def _smallest_counterexample(rounds: Rounds, scope: Scope, budget: Budget) -> tuple[Scope, tuple[int, ...]]:
    """Its rows, if there is one, with its own scope, as it may have fewer arms."""
    if rounds.random.tally.broken and not rounds.enumeration.tally.broken:
        broken = np.array(rounds.random.tally.broken)
        narrower, rows = smaller_counterexample(scope, broken, budget, rounds.seconds)
        rounds.seek_smaller(len(rows))
        if not rounds.enumeration.tally.broken:
            return narrower, tuple(rows.tolist())
    return scope, rounds.enumeration.tally.broken


def _largest(rounds: Rounds, scope: Scope, budget: Budget) -> _Answer:
    """For an expression. The ordinary measures work out the best class again, and have the last word."""
    records = rounds.records
    is_listed = rounds.enumeration.finished == scope.functions
    if not is_listed:
        shrink_the_best(scope, records, budget.with_grace(_SECONDS_TO_SHRINK), rounds.seconds)
    found = records.best(prefers_large=False)
    if found is None or found.score is None:
        rivals = len(records.rivals_of(None))
        return _Answer("optimal" if is_listed and not rivals else "open", rivals=rivals)

    table = scope.table(sorted(found.rows))
    results = _results(scope, table, budget, certify=True)
    values = _values(scope, found.rows, results)
    outlook = scope.question.outlook(values)
    if scope.test is not None:  # The user's function has been asked, and need not give the same bounds twice.
        outlook = replace(outlook, score=found.score)
    _check_agrees(outlook, found.score)
    if outlook.score is None or not outlook.counts:
        return _Answer("open", rivals=1)
    best = scope.scored(found.rows, values, outlook.score)
    rivals = len(records.rivals_of(best))
    shown = [best if each is found else each for _, each in sorted(records.by_size.items())]
    verdict: HuntVerdict = "optimal" if is_listed and not rivals else "open"
    return _Answer(
        verdict, table, results, outlook.score, tuple(_record(scope, each) for each in shown), rivals
    )


def _check_agrees(outlook: Outlook, score: Real) -> None:
    again = outlook.score
    is_apart = again is not None and (again.high < score.low or score.high < again.low)
    if is_apart or outlook.standing in (Standing.UNDEFINED, Standing.EXCLUDED):
        raise SolverError("The best class has another value when it is computed again. This is a bug.")


def _record(scope: Scope, scored: Scored) -> HuntRecord:
    assert scored.score is not None
    table = scope.table(sorted(scored.rows))
    return HuntRecord(
        len(scored.rows), proved_value(scored.score), scored.score.is_exact, function_class(table)
    )


def _results(scope: Scope, table: RankedTable, budget: Budget, certify: bool) -> dict[str, Result]:
    """By the ordinary measures. A proof is worth its own time limit, unless the hunt was stopped."""
    computations: dict[Parameters, Computation] = {}
    results = {}
    for quantity in scope.question.quantities:
        if certify and not budget.is_stopped:
            own = budget.with_grace(DEFAULT_TIME_LIMIT)
        else:
            own = replace(Budget.start(1), solver=budget.solver)
        # Measures lend each other bounds only at the same parameters.
        parameters = scope.parameters_of(quantity)
        computation = computations.setdefault(parameters, Computation(table, parameters, certify))
        computation.add(MEASURES[quantity.measure], own)
        results[quantity.name] = computation.results[-1]
    return results


def _values(scope: Scope, rows: Sequence[int], results: Mapping[str, Result]) -> dict[str, Real]:
    return scope.constants(rows) | {name: Real.of(each.lower, each.upper) for name, each in results.items()}


def _workers(
    scope: Scope, jobs: int | None, scheduler: str | None, stop: threading.Event
) -> Callable[[], AbstractContextManager[workers.Submit]] | None:
    count = min(os.cpu_count() or 1, _MOST_JOBS_BY_DEFAULT)
    if jobs is not None:
        count = workers.job_count(jobs, scheduler)
    if scope.test is not None:
        if scheduler or (jobs and count > 1):
            raise InputError(
                "a question that is a function runs in this process. Leave out jobs and scheduler."
            )
        return None
    if scheduler:
        return partial(cluster.workers_at, scheduler, stop)
    return partial(workers.processes, count) if count > 1 else None


def _asked(scope: Scope, seed: int) -> dict[str, Any]:
    """The parts of a finding that state its question."""
    parameters = {name: str(value) for name, value in scope.parameters.numbers.items()}
    if scope.parameters.prior is not None:
        parameters["prior"] = UNIFORM
    is_maximum = scope.question.is_maximum
    return {
        "claim": None if is_maximum else scope.text,
        "maximize": scope.text if is_maximum else None,
        "conditions": tuple(condition.text for condition in scope.question.conditions),
        "range": {
            "arms": scope.arms,
            "functions": scope.functions,
            "values": [spelled(value) for value in scope.values],
            "parameters": parameters,
            "symmetry": "cyclic" if scope.is_cyclic else None,
            "seed": seed,
        },
    }
