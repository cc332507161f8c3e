"""The one list of measures. Registering a measure also makes its public function."""

import inspect
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from types import MappingProxyType
from typing import Any, Protocol, TypedDict, Unpack

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.function_class import FunctionClass
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import Number
from banditdim.instances.sources import load
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.evaluation import Progress, evaluate
from banditdim.solver.measures.measure import AtMost, Category, Measure, ModelStatement, Refused, Statement
from banditdim.solver.measures.parameters import UNIFORM, FunctionWeights, Parameters
from banditdim.solver.results.result import Result
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget


class Keywords(TypedDict, total=False):
    epsilon: Number
    relative: Number
    delta: Number
    gamma: Number
    horizon: int
    reference: str | os.PathLike[str] | Mapping[str, Number]
    prior: str | os.PathLike[str] | Mapping[str, Number]
    certify: bool
    time_limit: Number | None
    solver: str | None
    stop: threading.Event | None
    progress: Progress | None


class MeasureFunction(Protocol):
    def __call__(self, table: Any, **keywords: Unpack[Keywords]) -> Result: ...


class Facts(TypedDict, total=False):
    """The optional fields of a `Measure`."""

    instead: str | Option
    refuses: tuple[Refused, ...]
    at_most: Sequence[AtMost]
    is_maximum: bool
    is_sparse: bool
    is_of_replies: bool
    obstacle: Callable[[FunctionClass, Parameters], Message | None]
    ignores_labels: bool
    falls: bool
    is_slow: bool
    model: ModelStatement | bool


_MEASURES: dict[str, Measure] = {}
MEASURES = MappingProxyType(_MEASURES)
FUNCTIONS: dict[str, MeasureFunction] = {}


def measure_named(name: object) -> Measure:
    key = str(name).replace("_", "-")
    if key not in MEASURES:
        raise unknown("measure", name, MEASURES)
    return MEASURES[key]


def measure(
    category: Category, meaning: str, takes: tuple[str, ...] = (), **facts: Unpack[Facts]
) -> Callable[[Statement], MeasureFunction]:
    def register(statement: Statement) -> MeasureFunction:
        entry = Measure(statement.__name__.replace("_", "-"), category, meaning, takes, statement, **facts)
        _MEASURES[entry.name] = entry
        FUNCTIONS[statement.__name__] = _public_function(entry)
        return FUNCTIONS[statement.__name__]

    return register


def _default(parameter: str) -> object:
    default = getattr(Parameters(), parameter)
    return UNIFORM if isinstance(default, FunctionWeights) else default


def _public_function(entry: Measure) -> MeasureFunction:
    @wraps(entry.statement, assigned=("__module__", "__name__", "__qualname__", "__doc__"))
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
        parameters = Parameters.of(given)
        loaded = load(table)
        entry.check(loaded, parameters)
        foreign = [name for name in given if name not in entry.takes]
        if foreign:
            raise InputError(f"{entry.name} does not take {foreign[0]}.")
        budget = Budget.start(time_limit, solver, stop)
        return evaluate(entry, Context(loaded, parameters, budget, certify=certify), progress)

    # `help` shows the measure's own parameters in the place of **given.
    table, *shared, _ = inspect.signature(function, follow_wrapped=False).parameters.values()
    own = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=_default(name), annotation=Number)
        for name in entry.takes
    ]
    vars(function)["__signature__"] = inspect.Signature([table, *own, *shared], return_annotation=Result)
    return function
