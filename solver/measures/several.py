"""Several measures of one table, each helped by those before it."""

import threading
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from banditdim.instances.function_class import FunctionClass
from banditdim.instances.numbers import Number
from banditdim.instances.options import names_of
from banditdim.instances.sources import load
from banditdim.solver.measures.parameters import Parameters
from banditdim.solver.measures.registry import MEASURES, Group, Measure, Progress, measure_named
from banditdim.solver.measures.relations import loans_to
from banditdim.solver.measures.run import Run
from banditdim.solver.result import Result
from banditdim.solver.search.budget import DEFAULT_TIME_LIMIT, Budget


@dataclass(frozen=True)
class Selection:
    """The measures to compute, and why each of the others that were asked for in bulk does not apply."""

    measures: list[Measure]
    skipped: dict[str, str]
    named: Collection[str] = ()

    def budget_for(self, measure: Measure, budget: Budget) -> Budget:
        """So that "all" still answers in seconds on a small table."""
        is_hurried = measure.is_slow and measure.name not in self.named
        return replace(budget, deadline=min(budget.deadline, time.monotonic() + 5)) if is_hurried else budget


def named(names: object) -> list[Measure]:
    """The measures that are asked for by name."""
    return [measure_named(name) for name in names_of(names or ()) if name != "all"]


def select(names: object, table: FunctionClass, parameters: Parameters) -> Selection:
    """No names stand for the core measures that apply, and "all" for all that do."""
    chosen = {measure.name: measure for measure in named(names)}
    for measure in chosen.values():
        measure.check(table, parameters)
    if "all" not in names_of(names or ()) and chosen:
        return Selection(list(chosen.values()), {}, chosen)
    wanted = [measure for measure in MEASURES.values() if names or measure.group is Group.CORE]
    reasons = {measure.name: measure.refusal(table, parameters) for measure in wanted}
    MEASURES["portfolio"].check(table, parameters)  # It refuses only parameters that are wrong for the table.
    skipped = {name: reason for name, reason in reasons.items() if reason}
    return Selection([measure for measure in wanted if measure.name not in skipped], skipped, chosen)


def next_result(
    measure: Measure,
    table: FunctionClass,
    parameters: Parameters,
    budget: Budget,
    done: Sequence[Result],
    certify: bool,
    progress: Progress | None = None,
) -> Result:
    """One more measure, starting from the bounds and the covers in the results so far."""
    loans = list(loans_to(measure, done, table, parameters))
    covers = [tuple(map(table.column, result.witness.arms)) for result in done if "arms" in result.witness]
    return measure.result(Run(table, parameters, budget, loans, covers, certify), progress)


def compute(
    table: Any,
    measures: str | Iterable[str] = (),
    *,
    certify: bool = False,
    time_limit: Number | None = DEFAULT_TIME_LIMIT,
    solver: str | None = None,
    stop: threading.Event | None = None,
    progress: Progress | None = None,
    **parameters: Number,
) -> dict[str, Result]:
    """Several measures by name: the core ones that apply by default, or "all". The time limit is for each.

    >>> compute("needle:3", ["portfolio", "vc"])
    {'portfolio': <Result: portfolio = 3, optimal>, 'vc': <Result: vc = 1, optimal>}
    """
    checked, loaded = Parameters.of(parameters), load(table)
    done: list[Result] = []
    selection = select(names_of(measures or ()), loaded, checked)
    for measure in selection.measures:
        budget = selection.budget_for(measure, Budget.start(time_limit, solver, stop))
        done.append(next_result(measure, loaded, checked, budget, done, certify, progress))
    return {result.measure: result for result in done}
