"""A measure as a function of ε."""

import json
import math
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
from banditdim.instances.errors import InputError, counted, listed
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import Number
from banditdim.instances.sources import load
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

Tally = Callable[[int, int], object]


@dataclass(frozen=True, repr=False)
class Step(Result):
    """The result at one ε."""

    @property
    def epsilon(self) -> Fraction:
        return self.parameters["epsilon"]


@dataclass(frozen=True, repr=False)
class Sweep:
    """If `is_curve`, each step's bounds hold from its ε up to the next step's. Else, only at that ε."""

    measure: str
    steps: tuple[Step, ...]
    is_curve: bool
    seconds: float = field(compare=False)
    _instance: Mapping[str, Any] = field(compare=False)

    @property
    def is_optimal(self) -> bool:
        return all(step.is_optimal for step in self.steps)

    def to_json(self) -> str:
        """The document that `sweep --json` prints."""
        starts = [plain(step.epsilon) for step in self.steps]
        steps = [
            {"epsilon": start} | ({"until": end} if self.is_curve else {}) | entry_of(step)
            for start, end, step in zip(starts, [*starts[1:], None], self.steps, strict=True)
        ]
        head = {"format": FORMAT, "instance": self._instance, "measure": self.measure}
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
    epsilon: Number | Iterable[Number] | None = None,
    relative: Number | None = None,
    delta: Number | None = None,
    certify: bool = False,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    stop: threading.Event | None = None,
    progress: Tally | None = None,
) -> Sweep:
    """The measure at each `epsilon`. By default, the whole curve of portfolio, and a grid for the others.

    The time limit is for all the steps together. `progress` gets the steps done and their total.

    >>> [(str(step.epsilon), str(step.value)) for step in sweep([[0.9, 0.8, 0.1], [0.1, 0.7, 0.9]]).steps]
    [('0', '2'), ('1/5', '1')]
    """
    entry, parameters = measure_named(measure), Parameters.of({"relative": relative, "delta": delta})
    if "epsilon" not in entry.takes:
        able = [name for name, other in MEASURES.items() if "epsilon" in other.takes]
        raise InputError(f"{entry.name} does not depend on ε. These do: {listed(able)}.")
    given = [epsilon] if isinstance(epsilon, str) or not isinstance(epsilon, Iterable) else list(epsilon)
    grid = sorted({Parameters.of({"epsilon": each}).epsilon for each in given if each is not None})
    loaded = load(table)
    entry.check(loaded, parameters)
    began, run = (
        time.monotonic(),
        Run(loaded, parameters, Budget.start(time_limit, solver, stop), certify=certify),
    )
    tally, is_curve = progress or (lambda *_: None), entry.name == "portfolio" and not grid
    results = _curve(entry, run, tally) if is_curve else _points(entry, run, grid or _grid(loaded), tally)
    steps = tuple(Step(**vars(result)) for result in results)
    return Sweep(entry.name, steps, is_curve, time.monotonic() - began, instance_of(loaded))


def _at(run: Run, epsilon: Fraction) -> Run:
    return replace(run, parameters=replace(run.parameters, epsilon=epsilon))


def _points(measure: Measure, run: Run, grid: list[Fraction], tally: Tally) -> Iterator[Result]:
    for done, epsilon in enumerate(grid):
        tally(done, len(grid))
        yield measure.result(replace(_at(run, epsilon), budget=run.budget.share(1 / (len(grid) - done))))


def _grid(table: FunctionClass) -> list[Fraction]:
    """0, then eight round numbers up to the first at which one arm is good for every function."""
    regrets = RegretTable(table)
    end = regrets.worst([int(regrets.rough.max(axis=0).argmin())])
    top = table.scale[len(table.scale) - 1] - table.scale[0] if end in (0, math.inf) else Fraction(end)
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
        yield measure.result_of(claim, _at(run, epsilon), 0)
