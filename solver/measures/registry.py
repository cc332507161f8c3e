"""The one list of measures. Registering a measure also makes its public function."""

import inspect
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from types import MappingProxyType
from typing import Any, ParamSpec, TypedDict, Unpack

from banditdim.instances.errors import InputError, unknown
from banditdim.instances.function_class import ranked_table
from banditdim.instances.messages import Message, Option
from banditdim.instances.numbers import Number
from banditdim.instances.table.ranked import RankedTable
from banditdim.instances.wording import listed
from banditdim.solver.measures.context import Context
from banditdim.solver.measures.evaluation import Progress, evaluate
from banditdim.solver.measures.measure import Category, Measure, ModelStatement, Refused, Statement
from banditdim.solver.measures.papers import Citation
from banditdim.solver.parameters import PARAMETERS, Parameters
from banditdim.solver.results.result import Result
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget

P = ParamSpec("P")


class Facts(TypedDict, total=False):
    """The optional fields of a `Measure`."""

    source: Citation
    instead: str | Option
    refuses: tuple[Refused, ...]
    is_maximum: bool
    is_sparse: bool
    is_of_replies: bool
    obstacle: Callable[[RankedTable, Parameters], Message | None]
    ignores_labels: bool
    identifies: bool
    falls: bool
    is_slow: bool
    model: ModelStatement | bool


_MEASURES: dict[str, Measure] = {}
MEASURES = MappingProxyType(_MEASURES)

_OTHER_NAMES = (
    "The generalized maximin volume is level-set-volume here, and the fractional covering number is its "
    "reciprocal. The pseudo-dimension is fat-shattering at ε = 0."
)


def measure_named(name: object) -> Measure:
    key = str(name).replace("_", "-")
    if key not in MEASURES:
        raise InputError(unknown("measure", name, MEASURES).message, f" {_OTHER_NAMES}")
    return MEASURES[key]


def check_taken(keywords: Mapping[str, object], asked: Iterable[Measure]) -> None:
    """Refuse a parameter among the keywords that none of the measures takes.

    Their values would look like the answer to a question that they do not answer.
    """
    measures = {entry.name: entry for entry in asked}
    for name in PARAMETERS:
        if keywords.get(name) is None or any(name in entry.takes for entry in measures.values()):
            continue
        fault = "no measure that is asked for takes "
        if len(measures) == 1:
            fault = f"{next(iter(measures))} does not take "
        takers = [entry.name for entry in MEASURES.values() if name in entry.takes]
        raise InputError(
            fault,
            Option(name),
            f". Leave it out, or ask for a measure that does: {listed(takers, len(takers))}.",
        )


def measure(
    category: Category, meaning: str, signature: Callable[P, None], **facts: Unpack[Facts]
) -> Callable[[Statement], Callable[P, Result]]:
    """The `signature`, one of those in `signatures.py`, says which parameters the measure takes."""
    public = inspect.signature(signature).replace(return_annotation=Result)
    takes = tuple(name for name in public.parameters if name in PARAMETERS)

    def register(statement: Statement) -> Callable[P, Result]:
        entry = Measure(statement.__name__.replace("_", "-"), category, meaning, takes, statement, **facts)
        _MEASURES[entry.name] = entry
        function = _public_function(entry)
        vars(function)["__signature__"] = public
        return function

    return register


def _public_function(entry: Measure) -> Callable[..., Result]:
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
        loaded = ranked_table(table)
        entry.check(loaded, parameters)
        check_taken(given, [entry])
        budget = Budget.start(time_limit, solver, stop)
        return evaluate(entry, Context(loaded, parameters, budget, certify=certify), progress)

    return function
