"""The one list of measures. Registering a measure also makes its public function."""

import inspect
import os
import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from functools import wraps
from types import MappingProxyType
from typing import Any, Protocol, TypeAlias, TypedDict, Unpack

from banditdim.formulations.problems import Levels, Problem
from banditdim.instances.errors import InputError, unknown
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.limits import CELL_LIMIT
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import Number
from banditdim.instances.sources import load
from banditdim.solver.measures.claims import Claim, Claims
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.measures.run import Run
from banditdim.solver.measures.solving import solve
from banditdim.solver.result import Bounds, Proof, Result, instance_of
from banditdim.solver.search.anytime import last_answer
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget
from banditdim.solver.witness import Witness

Progress = Callable[[Bounds], object]
TOLERANCE = ("epsilon", "relative")


class Group(StrEnum):
    CORE = "core"
    QUERIES = "randomized and adaptive"
    REGRET = "regret and noise"
    CLASSICAL = "classical"


class Keywords(TypedDict, total=False):
    epsilon: Number
    relative: Number
    delta: Number
    gamma: Number
    horizon: int
    reference: str | os.PathLike[str] | Mapping[str, Number]
    certify: bool
    time_limit: Number | None
    solver: str | None
    stop: threading.Event | None
    progress: Progress | None


class MeasureFunction(Protocol):
    def __call__(self, table: Any, **keywords: Unpack[Keywords]) -> Result: ...


Statement: TypeAlias = Callable[[Run], Problem | Levels | Claims]
"""A measure states its problem. One that is no single problem gives its claims."""


@dataclass(frozen=True)
class AtMost:
    """A relation: no more than this `measure`, `plus` so much; or than its reciprocal.

    Unless it `always_holds`, it needs a plain ε, exact replies and a value in every cell. If it `is_binary`,
    it needs a 0/1 table and ε < 1.
    """

    measure: str
    plus: int = 0
    is_binary: bool = False
    is_reciprocal: bool = False
    always_holds: bool = False


class Facts(TypedDict, total=False):
    instead: str | Option
    refuses: tuple[str, ...]
    at_most: Sequence[AtMost]
    is_maximum: bool
    is_sparse: bool
    ignores_labels: bool
    falls: bool
    is_slow: bool
    model: Statement | bool


@dataclass(frozen=True)
class Measure:
    """All that is known about a measure.

    `instead` marks a measure of 0/1 tables, and says what to use on others. `refuses` may hold "missing",
    "relative", "resolution", "improper" (a reward outside 0 to 1) and "exact" (ε = 0). The witness of a
    maximum always proves the lower bound, and that of any other measure the upper. `model` is true, or gives
    the problem, if the measure can be exported as one LP or ILP. It `ignores_labels` if swapping 0 and 1 on
    an arm keeps its value, and `falls` if more rows lower it. One that `is_slow` even on small tables gets
    little time unless it is asked for by name.
    """

    name: str
    group: Group
    meaning: str
    takes: tuple[str, ...]
    statement: Statement = field(repr=False)
    instead: str | Option | None = None
    refuses: tuple[str, ...] = ()
    at_most: Sequence[AtMost] = ()
    is_maximum: bool = False
    is_sparse: bool = False
    ignores_labels: bool = False
    falls: bool = False
    is_slow: bool = False
    model: Statement | bool = False

    def claims(self, run: Run) -> Claims:
        stated = self.statement(run)
        return stated if isinstance(stated, Generator) else solve(run, stated)

    def refusal(self, table: FunctionClass, parameters: Parameters) -> Message | None:
        """Why the measure does not apply, if it does not. It is the rest of a sentence, after the name."""
        if self.instead and not table.is_binary:
            direction = " in which 1 is better" if table.minimize else ""
            return Message(f"is for 0/1 tables{direction}. Use ", self.instead)
        if not self.is_sparse and not table.can_be_dense:
            return Message(
                f"needs the dense table, which is past the limit of {CELL_LIMIT:,} cells. Use a smaller one"
            )
        if "missing" in self.refuses and table.has_missing:
            return Message("needs a value in every cell. Fill in or exclude the missing and cut-off ones")
        if "relative" in self.refuses and parameters.relative:
            return Message("does not take ", Option("relative"), ". Use ", Option("epsilon"))
        if "resolution" in self.refuses and table.options.resolution is not None:
            return Message("needs exact replies. Leave out ", Option("resolution"))
        values = table.values_as_read
        if "improper" in self.refuses and (values[0] < 0 or values.highest > 1):
            rescaling = Option("normalize", "range")
            return Message(
                "needs rewards from 0 to 1, as each is a probability. Rescale them, as ", rescaling, " does"
            )
        if "exact" in self.refuses and parameters.epsilon == 0:
            return Message("needs an ", Option("epsilon"), " above 0, since no number of noisy pulls is sure")
        if "relative" in self.takes and parameters.relative > 1 and table.scale.highest > 0:
            return Message(
                "takes a ", Option("relative"), " above 1 only if no reward is positive. For 10%, pass 0.1"
            )
        return None

    def check(self, table: FunctionClass, parameters: Parameters) -> None:
        if reason := self.refusal(table, parameters):
            raise InputError(f"{self.name} ", reason, ".")

    def result(self, run: Run, progress: Progress | None = None) -> Result:
        """Search until the bounds meet or the budget ends."""
        began = time.monotonic()
        shown = None
        run = replace(run, budget=run.budget.noting_failures())

        def show(claim: Claim) -> None:
            nonlocal shown
            if progress is not None and self._bounds(claim, run) != shown:
                progress(shown := self._bounds(claim, run))

        result = self.result_of(last_answer(self.claims(run), show), run, time.monotonic() - began)
        if run.budget.failures:
            run.budget.raise_failures(
                replace(result, notes=(*result.notes, "a solver failed before the end"))
            )
        return result

    def with_loans(self, result: Result, run: Run) -> Result:
        """The result, with the bound that the run's loans give it, if that is tighter."""
        side = "upper" if self.is_maximum else "lower"
        bound = Fraction(
            run.capped(result.upper) if self.is_maximum else max(result.lower, run.floor or result.lower)
        )
        if bound == getattr(result, side):
            return result
        refutations = {other: steps for other, steps in result.refutations.items() if other != side}
        notes = tuple(note for note in result.notes if not note.startswith(f"the {side} bound"))
        result = replace(
            result, proof={**result.proof, side: Proof.SEARCH}, refutations=refutations, notes=notes
        )
        result = replace(result, upper=bound) if self.is_maximum else replace(result, lower=bound)
        if not run.certify:
            return result
        from banditdim.solver.measures.certifying import certified

        return certified(result, Claim(result.lower, result.upper), run, [side])

    def _bounds(self, claim: Claim, run: Run) -> Bounds:
        return Bounds(
            self.name, Fraction(max(claim.lower, run.floor or claim.lower)), Fraction(run.capped(claim.upper))
        )

    def result_of(self, claim: Claim, run: Run, seconds: float) -> Result:
        found = self._bounds(claim, run)
        is_certified = {
            "lower": claim.prove_lower is None and found.lower == claim.lower,
            "upper": claim.prove_upper is None and found.upper == claim.upper,
        }
        proof = {side: Proof.CERTIFICATE if holds else Proof.SEARCH for side, holds in is_certified.items()}
        parameters = run.parameters.recorded(self.takes, run.table)
        witness = Witness(claim.evidence())
        result = Result(
            self.name,
            found.lower,
            found.upper,
            parameters,
            proof,
            witness,
            seconds,
            instance_of(run.table),
            notes=claim.notes,
        )
        if not run.certify:
            return result
        from banditdim.solver.measures.certifying import certified

        return certified(result, claim, run)


_MEASURES: dict[str, Measure] = {}
MEASURES = MappingProxyType(_MEASURES)
FUNCTIONS: dict[str, MeasureFunction] = {}


def measure_named(name: object) -> Measure:
    key = str(name).replace("_", "-")
    if key not in MEASURES:
        raise unknown("measure", name, MEASURES)
    return MEASURES[key]


def measure(
    group: Group, meaning: str, takes: tuple[str, ...] = (), **facts: Unpack[Facts]
) -> Callable[[Statement], MeasureFunction]:
    def register(statement: Statement) -> MeasureFunction:
        entry = Measure(statement.__name__.replace("_", "-"), group, meaning, takes, statement, **facts)
        _MEASURES[entry.name] = entry

        @wraps(statement, assigned=("__module__", "__name__", "__qualname__", "__doc__"))
        def function(
            table: Any,
            *,
            certify: bool = False,
            time_limit: Number | None = DEFAULT_TIME_LIMIT,
            solver: str | None = None,
            stop: threading.Event | None = None,
            progress: Progress | None = None,
            **given: Any,
        ) -> Result:
            parameters, loaded = Parameters.of(given), load(table)
            entry.check(loaded, parameters)
            for name in given.keys() - set(takes):
                raise InputError(f"{entry.name} does not take {name}.")
            budget = Budget.start(time_limit, solver, stop)
            return entry.result(Run(loaded, parameters, budget, certify=certify), progress)

        table, *shared, _ = inspect.signature(function, follow_wrapped=False).parameters.values()
        own = [
            shared[0].replace(name=name, default=getattr(Parameters, name), annotation=Number)
            for name in takes
        ]
        vars(function)["__signature__"] = inspect.Signature([table, *own, *shared], return_annotation=Result)
        FUNCTIONS[statement.__name__] = function
        return function

    return register
