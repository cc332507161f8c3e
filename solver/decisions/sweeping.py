"""A measure as a function of ε, or of another parameter."""

import json
import math
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from banditdim.formulations.problems import Cover
from banditdim.formulations.regrets import Regret, RegretTable
from banditdim.instances.errors import InputError, SolverError, unknown
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import Number
from banditdim.instances.sources import load
from banditdim.instances.wording import counted, listed
from banditdim.solver.engines.cover.bounds import Packing
from banditdim.solver.engines.cover.search import CoverAnswer, search_cover
from banditdim.solver.engines.portfolio.frontier import Frontier
from banditdim.solver.measures.claims import claim_of
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.measures.registry import MEASURES, Measure, measure_named
from banditdim.solver.measures.run import Run
from banditdim.solver.result import FORMAT, Result, entry_of, instance_of
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget, OutOfTime
from banditdim.solver.witness import plain

_GRIDS = {
    "delta": "0 0.01 0.02 0.05 0.1 0.2 0.3 0.5 0.75",
    "gamma": "0 0.05 0.1 0.2 0.5 1 2 5 10",
    "horizon": "1 2 3 4 5 7 10 15 20",
}
Tally = Callable[[int, int], object]


@dataclass(frozen=True, repr=False)
class Step(Result):
    """The result at one value of the parameter."""

    @property
    def epsilon(self) -> Fraction:
        return Fraction(self.parameters["epsilon"])


@dataclass(frozen=True, repr=False)
class Sweep:
    """If `is_curve`, each step's bounds hold from its ε up to the next step's. Else, only at its own value of
    the parameter that the sweep is `over`.
    """

    measure: str
    steps: tuple[Step, ...]
    is_curve: bool
    seconds: float = field(compare=False)
    _instance: Mapping[str, Any] = field(compare=False)
    over: str = "epsilon"

    @property
    def is_optimal(self) -> bool:
        return all(step.is_optimal for step in self.steps)

    def to_json(self) -> str:
        """The document that `sweep --json` prints."""
        starts = [plain(step.parameters[self.over]) for step in self.steps]
        steps = [
            {self.over: start} | ({"until": end} if self.is_curve else {}) | entry_of(step)
            for start, end, step in zip(starts, [*starts[1:], None], self.steps, strict=True)
        ]
        head = {"format": FORMAT, "instance": self._instance, "measure": self.measure, "over": self.over}
        return json.dumps(
            head | {"is_curve": self.is_curve, "steps": steps, "seconds": round(self.seconds, 3)}
        )

    def __repr__(self) -> str:
        standing = "optimal" if self.is_optimal else "bounded"
        return f"<Sweep: {self.measure}, {counted(len(self.steps), 'step')}, {standing}>"


def sweep(
    table: Any,
    measure: str = "portfolio",
    *,
    over: str = "epsilon",
    epsilon: Number | Iterable[Number] | None = None,
    relative: Number | None = None,
    delta: Number | Iterable[Number] | None = None,
    gamma: Number | Iterable[Number] | None = None,
    horizon: int | Iterable[int] | None = None,
    reference: str | os.PathLike[str] | Mapping[str, Number] | None = None,
    certify: bool = False,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    stop: threading.Event | None = None,
    progress: Tally | None = None,
) -> Sweep:
    """The measure at each value of the parameter that it is `over`. By default, that is a grid; and for
    portfolio, the whole curve.

    The time limit is for all the steps together. `progress` gets the steps done and their total.

    >>> [(str(step.epsilon), str(step.value)) for step in sweep([[0.9, 0.8, 0.1], [0.1, 0.7, 0.9]]).steps]
    [('0', '2'), ('1/5', '1')]
    """
    entry, swept = (
        measure_named(measure),
        {"epsilon": epsilon, "delta": delta, "gamma": gamma, "horizon": horizon},
    )
    if over not in swept:
        raise unknown(Message(Option("over"), " parameter"), over, swept)
    if over not in entry.takes:
        able = [name for name, other in MEASURES.items() if over in other.takes]
        instead = [
            Message(" For it, pass ", Option("over", name), ".") for name in swept if name in entry.takes
        ]
        raise InputError(
            f"{entry.name} does not depend on {'ε' if over == 'epsilon' else over}. "
            f"These do: {listed(able, 20)}.",
            *instead,
        )
    values = {name: _values(name, given) for name, given in swept.items()}
    for name, own in values.items():
        if name != over and len(own) > 1:
            raise InputError(
                Option(name), " has several values. Give it one, or pass ", Option("over", name), "."
            )
    fixed = {name: own[0] for name, own in values.items() if own and name != over}
    parameters, loaded = Parameters.of({"relative": relative, "reference": reference, **fixed}), load(table)
    began, run = (
        time.monotonic(),
        Run(loaded, parameters, Budget.start(time_limit, solver, stop).noting_failures(), certify=certify),
    )
    tally, is_curve = progress or (lambda *_: None), entry.name == "portfolio" and not values[over]
    if is_curve:
        entry.check(loaded, parameters)
        results = _curve(entry, run, tally)
    else:
        usual = (
            _values(over, _GRIDS[over].split())
            if over in _GRIDS
            else _grid(loaded)["exact" in entry.refuses :]
        )
        results = _points(
            entry, [_at(run, **{over: each}) for each in values[over] or usual or [Fraction(1)]], tally
        )
    steps = tuple(Step(**vars(result)) for result in results)
    found = Sweep(entry.name, steps, is_curve, time.monotonic() - began, instance_of(loaded), over)
    run.budget.raise_failures(found)
    return found


def _values(name: str, given: object) -> list[Fraction]:
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return sorted({getattr(Parameters.of({name: each}), name) for each in several if each is not None})


def _at(run: Run, **values: Any) -> Run:
    return replace(run, parameters=replace(run.parameters, **values))


def _points(measure: Measure, runs: list[Run], tally: Tally) -> Iterator[Result]:
    for run in runs:
        measure.check(run.table, run.parameters)
    for done, run in enumerate(runs):
        tally(done, len(runs))
        try:
            yield measure.result(replace(run, budget=run.budget.share(1 / (len(runs) - done))))
        except SolverError as error:
            if not isinstance(error.partial, Result) or run.budget.failures is None:
                raise
            run.budget.failures.append(error.message)
            yield error.partial


def _grid(table: FunctionClass) -> list[Fraction]:
    """0, then eight round numbers up to the first at which one arm is good for every function."""
    regrets = RegretTable(table)
    end = regrets.worst([int(regrets.rough.max(axis=0).argmin())])
    top = table.span if end in (0, math.inf) else Fraction(end)
    if not top:
        return [top]
    power = len(str(top.numerator)) - len(str(top.denominator)) - 5
    grid: list[Fraction] = []
    for number in (digit * Fraction(10) ** exponent for exponent in count(power) for digit in (1, 2, 5)):
        grid.append(number)
        if number >= top:
            break
    return [Fraction(0), *grid[-8:]]


def _curve(measure: Measure, run: Run, tally: Tally) -> Iterator[Result]:
    regrets = RegretTable(
        run.table, np.unique(run.table.row_of, return_index=True)[1], run.parameters.relative
    )
    exact = Cover(regrets.within(Fraction(0)))
    exact_cover = next(search_cover(exact, run.budget)).columns
    frontier = Frontier(regrets, range(1, len(exact_cover) + 1))
    frontier.offer(exact_cover)
    reaches = frontier.reaches
    with suppress(OutOfTime):
        for _ in frontier.narrow(run.budget.share(1 / 2 if run.certify else 1)):
            tally(sum(reach.lower == reach.upper for reach in reaches.values()), len(reaches))
    ends = {end for reach in reaches.values() for end in (reach.lower, reach.upper) if end != math.inf}
    lower = upper = len(exact_cover)
    starts = sorted(Fraction(end) for end in ends | {Fraction(0)})

    def below(end: Regret) -> Cover:
        """A step's lower bound has to hold up to the next step."""
        return Cover(regrets.within(end, strictly=True)) if run.certify else exact

    stops: list[Regret] = [*starts[1:], math.inf]
    for epsilon, end in zip(starts, stops, strict=True):
        while upper > 1 and reaches[upper - 1].upper <= epsilon:
            upper -= 1
        while lower > 1 and reaches[lower - 1].lower <= epsilon:
            lower -= 1
        # Weights that bound a cover at one ε bound it at every smaller one.
        proof = (lower > 1 and reaches[lower - 1].proof) or CoverAnswer((), 1, Packing({0: 1}))
        claim = claim_of(
            run, replace(proof, columns=reaches[upper].columns, lower=lower), partial(below, end)
        )
        yield measure.result_of(claim, _at(run, epsilon=epsilon), 0)
