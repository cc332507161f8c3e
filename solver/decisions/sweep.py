"""A measure as a function of ε, or of another parameter."""

import itertools
import math
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias, Unpack

import numpy as np

from banditdim.formulations.problems import Cover
from banditdim.formulations.regrets import Regret, RegretTable
from banditdim.instances.errors import InputError, SolverError, unknown
from banditdim.instances.function_class import ranked_table
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import Number
from banditdim.instances.table.incidence import Incidence
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import listed
from banditdim.solver.decisions.results import Sweep, SweepStep
from banditdim.solver.engines.cover.greedy import greedy_cover
from banditdim.solver.engines.cover.packing import Packing
from banditdim.solver.engines.cover.search import CoverAnswer
from banditdim.solver.engines.portfolio.least_worst import WorstRegretCurve
from banditdim.solver.measures.adapters import covers
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.evaluation import evaluate, result_of
from banditdim.solver.measures.measure import Measure, Refused
from banditdim.solver.measures.registry import MEASURES, check_taken, measure_named
from banditdim.solver.measures.signatures import FixedParameters
from banditdim.solver.parameters import AXES, Parameters
from banditdim.solver.results.result import Result, instance_of
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget, OutOfTime

_ROUND_EPSILONS = 8

StepsDone: TypeAlias = Callable[[int, int], object]


def sweep(
    table: Any,
    measure: str = "portfolio",
    *,
    over: str = "epsilon",
    epsilon: Number | Iterable[Number] | None = None,
    delta: Number | Iterable[Number] | None = None,
    gamma: Number | Iterable[Number] | None = None,
    horizon: int | Iterable[int] | None = None,
    certify: bool = False,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    stop: threading.Event | None = None,
    progress: StepsDone | None = None,
    **others: Unpack[FixedParameters],
) -> Sweep:
    """Compute a measure at several values of one of its parameters.

    If no values are given, it takes a grid of them. For portfolio, it then finds every ε at which the value
    changes.

    Parameters
    ----------
    measure : str, default "portfolio"
        The name of the measure.
    over : {"epsilon", "delta", "gamma", "horizon"}, default "epsilon"
        The parameter that varies. It may have several values, and each of the others only one.
    epsilon : number or list of numbers, optional
        How far below the best a good arm may be.
    delta : number or list of numbers, optional
        The probability with which a randomized learner may fail.
    gamma : number or list of numbers, optional
        The weight of information in a decision-estimation coefficient.
    horizon : int or list of int, optional
        The number of rounds over which regret is added up.
    time_limit : number or None, default 60
        The seconds for all the steps together.
    progress : callable, optional
        It is called with the number of steps that are done, and their total.

    Returns
    -------
    Sweep
        A result for each value, in its `steps`.

    Examples
    --------
    >>> [(str(step.epsilon), str(step.value)) for step in sweep([[0.9, 0.8, 0.1], [0.1, 0.7, 0.9]]).steps]
    [('0', '2'), ('1/5', '1')]
    """
    entry = measure_named(measure)
    given = {"epsilon": epsilon, "delta": delta, "gamma": gamma, "horizon": horizon}
    _check_depends_on(entry, over, given)
    values = {name: _values(name, each) for name, each in given.items()}
    swept = values.pop(over)
    several = [name for name, own in values.items() if len(own) > 1]
    if several:
        name = several[0]
        raise InputError(
            Option(name), " has several values. Give it one, or pass ", Option("over", name), "."
        )
    fixed = {name: own[0] for name, own in values.items() if own}
    keywords = {**others, **fixed}
    parameters = Parameters.of(keywords)
    check_taken(keywords, [entry])
    loaded = ranked_table(table)
    budget = Budget.start(time_limit, solver, stop).noting_failures()
    began = budget.clock.now()
    context = Context(loaded, parameters, budget, certify=certify)
    show = progress or (lambda done, total: None)

    is_curve = entry.name == "portfolio" and not swept
    if is_curve:
        entry.check(loaded, parameters)
        results = _curve(entry, context, show)
    else:
        points = swept or _usual_values(entry, over, loaded)
        results = _points(entry, [_at(context, over, point) for point in points], show)
    steps = tuple(SweepStep(**vars(result)) for result in results)
    found = Sweep(entry.name, steps, is_curve, budget.clock.now() - began, instance_of(loaded), over)
    budget.raise_failures(found)
    return found


def _check_depends_on(measure: Measure, over: str, names: Collection[str]) -> None:
    if over not in names:
        raise unknown(Message(Option("over"), " parameter"), over, names)
    if over not in measure.takes:
        able = [name for name, other in MEASURES.items() if over in other.takes]
        instead = [
            Message(" For it, pass ", Option("over", name), ".") for name in names if name in measure.takes
        ]
        symbol = "ε" if over == "epsilon" else over
        raise InputError(
            f"{measure.name} does not depend on {symbol}. These do: {listed(able, 20)}.", *instead
        )


def _values(name: str, given: object) -> list[Fraction]:
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return sorted({getattr(Parameters.of({name: each}), name) for each in several if each is not None})


def _at(context: Context, name: str, value: Any) -> Context:
    return replace(context, parameters=replace(context.parameters, **{name: value}))


def _points(measure: Measure, contexts: list[Context], show: StepsDone) -> Iterator[Result]:
    for context in contexts:
        measure.check(context.table, context.parameters)
    for done, context in enumerate(contexts):
        show(done, len(contexts))
        budget = context.budget
        try:
            yield evaluate(measure, replace(context, budget=budget.share(1 / (len(contexts) - done))))
        except SolverError as error:
            if not isinstance(error.partial, Result) or budget.failures is None:
                raise
            budget.failures.append(error.message)
            yield error.partial


def _usual_values(measure: Measure, over: str, table: RankedTable) -> list[Fraction]:
    if AXES[over].grid:
        values = _values(over, AXES[over].grid)
        is_zero_refused = over == "delta" and Refused.ZERO_DELTA in measure.refuses
        return [value for value in values if value > 0 or not is_zero_refused]
    epsilons = _round_epsilons(table)
    if Refused.ZERO_EPSILON in measure.refuses:
        return epsilons or [Fraction(1)]
    return [Fraction(0), *epsilons]


def _round_epsilons(table: RankedTable) -> list[Fraction]:
    """Some round numbers, up to the first at which one arm is good for every function."""
    regrets = RegretTable(table)
    safest_arm = int(regrets.rough.max(axis=0).argmin())
    worst = regrets.worst([safest_arm])
    top = table.span if worst in (0, math.inf) else Fraction(worst)
    if top == 0:
        return []
    magnitude = len(str(top.numerator)) - len(str(top.denominator))
    numbers = []
    for exponent in itertools.count(magnitude - 5):
        for digit in (1, 2, 5):
            numbers.append(digit * Fraction(10) ** exponent)
            if numbers[-1] >= top:
                return numbers[-_ROUND_EPSILONS:]
    raise AssertionError("the numbers rise without end")


def _curve(measure: Measure, context: Context, show: StepsDone) -> Iterator[Result]:
    """The portfolio changes only at the least worst regret of some number of arms."""
    distinct_tasks = np.unique(context.table.row_of, return_index=True)[1]
    regrets = RegretTable(context.table, distinct_tasks, context.parameters.relative)
    at_zero = Cover(Incidence(regrets.within(Fraction(0))))
    first_cover = greedy_cover(at_zero.hits, context.budget)
    curve = WorstRegretCurve(regrets, range(1, len(first_cover) + 1))
    curve.offer(first_cover)
    with suppress(OutOfTime):
        for _ in curve.narrow(context.budget.share(1 / 2 if context.certify else 1)):
            show(sum(bounds.lower == bounds.upper for bounds in curve.at.values()), len(curve.at))

    def just_below(end: Regret) -> Cover:
        """A step's lower bound has to hold up to the next step."""
        return Cover(Incidence(regrets.within(end, strictly=True))) if context.certify else at_zero

    changes = {end for bounds in curve.at.values() for end in (bounds.lower, bounds.upper)}
    starts = sorted(Fraction(end) for end in changes | {Fraction(0)} if end != math.inf)
    ends: list[Regret] = [*starts[1:], math.inf]
    lower = upper = len(first_cover)
    for epsilon, end in zip(starts, ends, strict=True):
        while upper > 1 and curve.at[upper - 1].upper <= epsilon:
            upper -= 1
        while lower > 1 and curve.at[lower - 1].lower <= epsilon:
            lower -= 1
        # Weights that bound a cover at one ε bound it at every smaller one.
        proof = curve.at[lower - 1].proof if lower > 1 else None
        packing = Packing({0: 1}) if proof is None else proof.packing
        answer = covers.named(
            context, CoverAnswer(curve.at[upper].columns, lower, packing), partial(just_below, end)
        )
        yield result_of(measure, answer, _at(context, "epsilon", epsilon), seconds=0)
